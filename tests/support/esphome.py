"""Home Assistant's own ESPHome client, for tests that are not asynchronous."""

import asyncio
import base64
import contextlib
import inspect
import io
import threading
import wave

import numpy as np
from aioesphomeapi import APIClient, VoiceAssistantEventType

from lab.processes import PATIENCE, wait_for
from lyra_voice.core.sound import RATE, to_pcm

KEY = base64.b64encode(bytes(range(32))).decode()
ANOTHER_KEY = base64.b64encode(b"another key, of thirty-two bytes").decode()


def settings(port, *, discoverable=False):
    values = {"address": "127.0.0.1", "port": port, "key": KEY, "discoverable": discoverable}
    return [f"satellite.{name}={value}" for name, value in values.items()]


def tone(seconds, pitch=30):
    """As a WAV file. The usual pitch is low enough for the virtual voice's rate."""
    samples = 0.5 * np.sin(2 * np.pi * pitch * np.arange(int(seconds * RATE)) / RATE)
    with wave.open(file := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        wav.writeframes(to_pcm(samples))
    return file.getvalue()


class Client:
    """Any method of `APIClient` can be called on it."""

    def __init__(self, loop, port, key):
        self._loop, self.states, self.runs, self.finished = loop, {}, [], []
        self._api = self._begin(APIClient, "127.0.0.1", port, None, noise_psk=key).result()

    def __getattr__(self, name):
        method = getattr(self._api, name)
        return lambda *given, **named: self._begin(method, *given, **named).result(PATIENCE)

    def join(self):
        self.connect(login=True)
        self.keys = {each.object_id: each.key for each in self.list_entities_services()[0]}
        self.subscribe_states(lambda state: self.states.update({state.key: state}))
        self.subscribe_voice_assistant(
            handle_start=self._start,
            handle_stop=self._stop,
            handle_audio=self._audio,
            handle_announcement_finished=self._finish,
        )
        wait_for(lambda: len(self.states) == len(self.keys))

    def state(self, name):
        return self.states[self.keys[name]]

    def announce(self, url, text="", **more):
        """A future."""
        send = self._api.send_voice_assistant_announcement_await_response
        return self._begin(send, url, PATIENCE, text, **more)

    def stages(self, **stages):
        for name, data in stages.items():
            self.send_voice_assistant_event(
                VoiceAssistantEventType[f"VOICE_ASSISTANT_{name.upper()}"], data
            )

    async def _start(self, *_):
        self.runs.append({"sound": b"", "end": None})
        return 0

    async def _audio(self, data, _second=None):
        self.runs[-1]["sound"] += data

    async def _finish(self, announcement):
        self.finished.append(announcement.success)

    async def _stop(self, abort):
        self.runs[-1]["end"] = "called off" if abort else "answered"

    def _begin(self, function, *given, **named):
        async def call():
            result = function(*given, **named)
            return await result if inspect.isawaitable(result) else result

        return asyncio.run_coroutine_threadsafe(call(), self._loop)


@contextlib.contextmanager
def client_of(port, key=KEY):
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
        client = Client(loop, port, key)
        try:
            client.join()
            yield client
        finally:
            client.disconnect(force=True)
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
