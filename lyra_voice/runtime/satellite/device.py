"""Hands each of Home Assistant's messages to its part, and keeps it told of the mind's state."""

import contextlib
import string
import threading
from collections.abc import Iterator

from aioesphomeapi import VoiceAssistantFeature as Feature

from lyra_voice import __version__
from lyra_voice.adapters.esphome.connection import Connection, Message
from lyra_voice.adapters.esphome.identity import Identity
from lyra_voice.adapters.esphome.server import Server, api
from lyra_voice.adapters.mqtt.topics import room_name
from lyra_voice.config import Config
from lyra_voice.core.errors import LyraError
from lyra_voice.core.reports import Failed
from lyra_voice.runtime.messaging.intake import Intake
from lyra_voice.runtime.satellite import entities
from lyra_voice.runtime.satellite.announcements import Announcements
from lyra_voice.runtime.satellite.pipeline import Pipeline

_FEATURES = (
    Feature.VOICE_ASSISTANT | Feature.API_AUDIO | Feature.ANNOUNCE | Feature.START_CONVERSATION
)
_GLANCE_SECONDS = 0.1


@contextlib.contextmanager
def serving(config: Config, intake: Intake) -> Iterator[None]:
    device, settings = _Device(config, intake), config.satellite
    with contextlib.ExitStack() as stack:
        stack.enter_context(device.server.running())
        stack.enter_context(device.pipeline.fitted())
        threading.Thread(target=device.watch, name="satellite", daemon=True).start()
        stack.callback(device.ended.set)
        if settings.discoverable:
            from lyra_voice.adapters.esphome.mdns import advertised

            stack.enter_context(
                advertised(settings, device.identity, device.title, device.complain)
            )
        yield


class _Device:
    def __init__(self, config: Config, intake: Intake) -> None:
        room = room_name(config.mqtt)
        self.identity, self.title = Identity.on_port(config.satellite.port), f"Lyra {room}"
        self.ended = threading.Event()
        self.server = Server(config.satellite, self.identity, self._take)
        self.pipeline = Pipeline(intake.conductor)
        self._area = string.capwords(room) if config.mqtt.room else ""
        self._intake = intake
        self._announcements = Announcements(intake, self.pipeline, self.complain)
        self._controls = entities.Controls(intake.conductor)
        self._told: dict[Connection, list[Message]] = {}
        """The states that each subscriber was last sent."""

    def complain(self, message: str) -> None:
        with contextlib.suppress(LyraError):
            self._intake.within_loop(lambda: self._intake.conductor.report(Failed(message)))

    def watch(self) -> None:
        """The mind's state is replaced and never changed, so any thread may read it."""
        while not self.ended.wait(_GLANCE_SECONDS):
            state = self._intake.conductor.state
            for client, told in self._told.copy().items():
                if client not in self.server.clients:
                    del self._told[client]
                elif (states := self._controls.states(state)) != told:
                    client.send(*(each for each in states if each not in told))
                    told[:] = states
            self._announcements.follow()
            if (client_of_voice := self.pipeline.client) not in (None, *self.server.clients.copy()):
                self.pipeline.part_from(client_of_voice)
            self.pipeline.follow()

    def _take(self, client: Connection, message: Message) -> None:
        match message:
            case api.DeviceInfoRequest():
                client.send(self._description())
            case api.ListEntitiesRequest():
                client.send(*entities.LISTED, api.ListEntitiesDoneResponse())
            case api.SubscribeStatesRequest():
                self._told[client] = []
            case api.VoiceAssistantConfigurationRequest():  # Lyra's name is in its own settings
                client.send(api.VoiceAssistantConfigurationResponse())
            case api.SubscribeVoiceAssistantRequest() if message.subscribe:
                self.pipeline.hand_to(client)
            case api.SubscribeVoiceAssistantRequest():
                self.pipeline.part_from(client)
            case api.VoiceAssistantResponse() | api.VoiceAssistantEventResponse():
                self.pipeline.take(client, message)
            case api.VoiceAssistantAnnounceRequest():
                self._announcements.begin(message, client)
            case api.MediaPlayerCommandRequest(announcement=True, has_media_url=True):
                self._announcements.begin(
                    api.VoiceAssistantAnnounceRequest(media_id=message.media_url)
                )
            case (
                api.MediaPlayerCommandRequest()
                | api.SwitchCommandRequest()
                | api.NumberCommandRequest()
            ):
                with contextlib.suppress(LyraError):  # the loop has ended
                    self._intake.within_loop(lambda: self._controls.obey(message))

    def _description(self) -> Message:
        return api.DeviceInfoResponse(
            name=self.identity.name,
            friendly_name=self.title,
            mac_address=self.identity.mac.hex(":").upper(),
            suggested_area=self._area,
            manufacturer="Lyra",
            model="Voice assistant",
            esphome_version=__version__,
            voice_assistant_feature_flags=_FEATURES,
        )
