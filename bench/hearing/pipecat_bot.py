"""Pipecat's own template for a local bot, on pipes as `lyra run --audio stdio` is.

    PIPECAT_PYTHON pipecat_bot.py WHISPER_FOLDER VOICE_FILE FOLDER

It runs in an environment of its own, and imports nothing of Lyra. In place of a language model it
says what the file FOLDER/reply holds, at once. It adds a line to FOLDER/events for each event.
"""

import asyncio
import json
import sys
from pathlib import Path

from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

_RATE, _FRAME_BYTES = 16_000, 320
_PARAMS = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
_EVENTS = {
    frames.BotStartedSpeakingFrame: "say",
    frames.BotStoppedSpeakingFrame: "closure",
    frames.InterruptionFrame: "duck",
}


class SoundCard:
    def __init__(self, folder: Path) -> None:
        self.folder, self.seconds = folder, 0.0
        self.unplayed, self.has_room = bytearray(), asyncio.Event()

    def publish(self, event: str) -> None:
        with (self.folder / "events").open("a") as file:
            print(json.dumps({"t": self.seconds, "event": event}), file=file)

    def play(self) -> None:
        sys.stdout.buffer.write(self.unplayed[:_FRAME_BYTES].ljust(_FRAME_BYTES, b"\0"))
        sys.stdout.buffer.flush()
        del self.unplayed[:_FRAME_BYTES]
        self.seconds += 0.01
        if len(self.unplayed) <= 2 * _FRAME_BYTES:
            self.has_room.set()


class Microphone(BaseInputTransport):
    def __init__(self, card: SoundCard) -> None:
        super().__init__(_PARAMS)
        self._card = card

    async def start(self, frame: frames.StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)
        self.create_task(self._record())

    async def _record(self) -> None:
        reader = asyncio.StreamReader()
        protocol = asyncio.StreamReaderProtocol(reader)
        await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, sys.stdin)
        self._card.publish("ready")
        while sound := await reader.read(_FRAME_BYTES):
            self._card.play()
            await self.push_audio_frame(frames.InputAudioRawFrame(sound, _RATE, 1))


class Speaker(BaseOutputTransport):
    def __init__(self, card: SoundCard) -> None:
        super().__init__(_PARAMS)
        self._card = card

    async def start(self, frame: frames.StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame: frames.OutputAudioRawFrame) -> bool:
        self._card.unplayed += frame.audio
        self._card.has_room.clear()
        await self._card.has_room.wait()
        return True


class GivenReply(FrameProcessor):
    def __init__(self, card: SoundCard) -> None:
        super().__init__()
        self._card = card

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if event := _EVENTS.get(type(frame)):
            self._card.publish(event)
        if not isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frame, direction)
        elif reply := (self._card.folder / "reply").read_text():
            await self.push_frame(frames.LLMFullResponseStartFrame())
            await self.push_frame(frames.LLMTextFrame(reply))
            await self.push_frame(frames.LLMFullResponseEndFrame())


async def main(whisper: Path, voice: Path, folder: Path) -> None:
    card = SoundCard(folder)
    user, assistant = LLMContextAggregatorPair(
        LLMContext(), user_params=LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    )
    hearing = WhisperSTTService(
        compute_type="int8", settings=WhisperSTTService.Settings(model=str(whisper))
    )
    speaking = PiperTTSService(
        download_dir=voice.parent, settings=PiperTTSService.Settings(voice=voice.stem)
    )
    stages = [Microphone(card), hearing, user, GivenReply(card), speaking, Speaker(card), assistant]
    rates = PipelineParams(audio_in_sample_rate=_RATE, audio_out_sample_rate=_RATE)
    runner = WorkerRunner()
    await runner.add_workers(PipelineWorker(Pipeline(stages), params=rates))
    await runner.run()


if __name__ == "__main__":
    asyncio.run(main(*map(Path, sys.argv[1:])))
