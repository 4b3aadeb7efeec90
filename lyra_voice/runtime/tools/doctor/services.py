"""The configured services. Each is asked something that changes nothing, and no other is."""

import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from threading import Event
from typing import NoReturn

from lyra_voice.adapters.control import Message
from lyra_voice.config import Config
from lyra_voice.config.secret import secrets_in, source_of
from lyra_voice.core.calls import ServiceError
from lyra_voice.core.clock import RealClock
from lyra_voice.core.errors import ConfigError, LyraError
from lyra_voice.runtime.tools.doctor.finding import Finding, Verdict, explained

_LOGIN = re.compile(r"[^\s/'\"]*@")


def checks(config: Config, status: Message | None) -> Iterator[tuple[str, Callable[[], Finding]]]:
    rooms = status and status.get("rooms")
    for name, configured, check, secret in (
        ("hearing.server", config.hearing.server, _recognition, ""),
        ("speaking.server", config.speaking.server, _speech, ""),
        ("weather", config.weather.place, _weather, ""),
        ("home_assistant", config.home_assistant.url, _home_assistant, "home_assistant.token"),
        ("satellite", config.satellite.port and not status, _satellite, "satellite.key"),
        ("chat", config.chat.url, _chat, "chat.api_key"),
        ("caldav", config.caldav.url, _caldav, "caldav.password"),
        ("mqtt", config.mqtt.host and not rooms, _mqtt, "mqtt.password"),
        ("mqtt", rooms, partial(_connected, rooms or {}), ""),
        ("notices", config.notices.http_port and not status, _notices, "notices.http_token"),
        ("commands", config.commands, _commands, ""),
    ):
        if configured:
            yield name, partial(_checked, check, config, secret, running=status is not None)


def _checked(
    check: Callable[[Config], Finding], config: Config, key: str, *, running: bool
) -> Finding:
    if secret := secrets_in(config).get(key):
        try:
            secret.reveal(key)
        except ConfigError as error:
            if running and source_of(secret) == "env":  # the daemon may have it all the same
                detail = f"The variable that {key} names is not set in this shell."
                return Finding(Verdict.SKIPPED, detail, "Set it here too, and check again.")
            return explained(str(error))
    return check(config)


def _recognition(config: Config) -> Finding:
    from lyra_voice.adapters.wyoming import RemoteRecogniser
    from lyra_voice.core.sound import SILENCE

    uri, language = config.hearing.server, config.locale.code
    return _wyoming(
        uri,
        "hearing.server",
        lambda: RemoteRecogniser(uri, language).transcribe(SILENCE.repeat(100)),
    )


def _speech(config: Config) -> Finding:
    from lyra_voice.adapters.wyoming import RemoteVoice

    uri, voice = config.speaking.server, config.speaking.server_voice or None
    settings = "speaking.server" + " and speaking.server_voice" * bool(voice)
    return _wyoming(uri, settings, lambda: RemoteVoice(uri, voice).synthesise("This is a test."))


def _wyoming(uri: str, settings: str, ask: Callable[[], object]) -> Finding:
    from lyra_voice.adapters.wyoming import WyomingError

    began = time.monotonic()
    try:
        ask()
    except ConfigError as error:
        return explained(_LOGIN.sub("", str(error)))
    except WyomingError as error:
        fix = f"Start it, or correct {settings}. The local model stands in meanwhile."
        return Finding(Verdict.FAULT, _LOGIN.sub("", str(error)), fix)
    return Finding(
        Verdict.OK, f"{_LOGIN.sub('', uri)} answers in {time.monotonic() - began:.1f} s."
    )


def _weather(config: Config) -> Finding:
    from lyra_voice.adapters.services import weather

    place = config.weather.place
    try:
        values = weather.open(config)({"place": place}, Event())
    except ServiceError as error:
        return _failure(error, "weather.forecast_url and weather.geocoding_url")
    if not (forecast := values.get("forecast") if isinstance(values, Mapping) else None):
        fix = 'Write weather.place as "Town, Country", or as latitude and longitude.'
        return Finding(Verdict.FAULT, f"The weather service knows no {place!r}.", fix)
    return Finding(Verdict.OK, f"There is a forecast for {forecast.place}.")


def _home_assistant(config: Config) -> Finding:
    from lyra_voice.adapters.services import home

    new_token = "Make a long-lived access token in your profile there, for home_assistant.token."
    if not config.home_assistant.token:  # each refusal counts toward a ban of this machine
        return Finding(Verdict.FAULT, "Home Assistant needs a token.", new_token)
    try:
        return Finding(Verdict.OK, f"{home.check(config)} accepts the token.")
    except ServiceError as error:
        return _failure(error, "home_assistant.url", if_refused=new_token)


def _satellite(config: Config) -> Finding:
    """Opens the port for a moment, as the daemon would."""
    from lyra_voice.adapters.esphome.identity import Identity
    from lyra_voice.adapters.esphome.server import Server

    settings = config.satellite
    with Server(settings, Identity.on_port(settings.port), lambda *_: None):
        return Finding(Verdict.OK, f"Port {settings.port} is free for Home Assistant.")


def _chat(config: Config) -> Finding:
    from lyra_voice.adapters.chat.server import ServerModel
    from lyra_voice.adapters.http.client import Deadline

    server, model = ServerModel(config.chat), config.chat.model
    try:
        offered = server.offered(Deadline(config.timeouts.chat))
    except ServiceError as error:
        return _failure(error, "chat.url", if_refused="Correct chat.api_key.")
    if model.removesuffix(":latest") in offered or (not model and len(offered) == 1):
        return Finding(Verdict.OK, f"{server.address} offers {model or offered[0]!r}.")
    fix = f"Set chat.model to one of these: {', '.join(map(repr, offered[:8]))}."
    fix = fix if offered else "Load a model on the server."
    if not model:
        return Finding(Verdict.FAULT, "chat.model is not set.", fix)
    # Only a warning: some servers answer to any name.
    return Finding(Verdict.WARNING, f"{server.address} does not list {model!r}.", fix)


def _caldav(config: Config) -> Finding:
    from lyra_voice.adapters.calendar_server import CalendarServer

    try:
        found = CalendarServer(config).collections(RealClock()().wall.date())
    except ServiceError as error:
        return _failure(error, "caldav.url", if_refused="Correct caldav.user and caldav.password.")
    names = ", ".join(repr(collection.name) for collection in found) or "no calendar or list yet"
    detail, wanted = f"{config.caldav.url} has {names}.", config.caldav.calendar
    if wanted and all(wanted.casefold() != collection.name.casefold() for collection in found):
        return Finding(
            Verdict.WARNING, detail, f"Correct caldav.calendar, or {wanted!r} will be made."
        )
    return Finding(Verdict.OK, detail)


def _failure(error: ServiceError, settings: str, if_refused: str = "") -> Finding:
    if error.kind in ("no_token", "no_agent", "banned"):
        return explained(str(error))
    cause = str(error).partition("; ")[0]
    detail = f"{cause if cause.startswith('http') else cause[:1].upper() + cause[1:]}."
    if error.kind == "busy":
        return Finding(Verdict.WARNING, detail, "It is busy or still loading. Check again soon.")
    if error.kind in ("refused", "forbidden") and if_refused:
        return Finding(Verdict.FAULT, detail, if_refused)
    return Finding(Verdict.FAULT, detail, f"Check that it runs and can be reached, and {settings}.")


def _connected(rooms: Message, _config: Config) -> Finding:
    if rooms["trouble"]:
        return explained(rooms["trouble"])
    if rooms.get("doubt"):
        return explained(rooms["doubt"], Verdict.WARNING)
    if rooms["connected"]:
        return Finding(Verdict.OK, f"Lyra is connected, as {rooms['here']}.")
    return Finding(Verdict.WARNING, "Lyra is still connecting.", "Check again soon.")


def _mqtt(config: Config) -> Finding:
    from lyra_voice.adapters.mqtt.client import place, try_out
    from lyra_voice.adapters.mqtt.topics import Topics, room_name

    settings = config.mqtt
    if trouble := try_out(settings, Topics(settings.prefix, room_name(settings)).subscribed()):
        return explained(trouble)
    return Finding(Verdict.OK, f"{place(settings)} accepts the connection and its subscriptions.")


def _notices(config: Config) -> Finding:
    """Opens the port for a moment, as the daemon would."""
    from lyra_voice.adapters.http.notify_routes import serving

    def refuse(*_: object) -> NoReturn:
        raise LyraError("Lyra is not running. Send it again later.")

    with serving(config.notices, refuse):
        return Finding(Verdict.OK, f"Port {config.notices.http_port} is free for notices.")


def _commands(config: Config) -> Finding:
    """None is run."""
    missing = [
        repr(phrase)
        for phrase, (program, *_) in config.commands.items()
        if not shutil.which(Path(program).expanduser() if program.startswith("~/") else program)
    ]
    if missing:
        fix = "Install it, or give its full path under [commands]."
        return Finding(Verdict.FAULT, f"There is no program to run for {', '.join(missing)}.", fix)
    return Finding(Verdict.OK, "Each has its program.")
