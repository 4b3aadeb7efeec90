"""The configured services. Each is asked something that changes nothing, and no other is."""

import re
import shutil
import ssl
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from threading import Event
from typing import NoReturn
from urllib.parse import urlsplit

from lyra_voice.adapters.control import Message
from lyra_voice.core.calls import ServiceError
from lyra_voice.core.config import Config
from lyra_voice.core.config.notices import Mqtt
from lyra_voice.core.errors import ConfigError, LyraError
from lyra_voice.core.secrets import secrets_in, source_of
from lyra_voice.runtime.doctor.finding import Finding, Verdict, explained

_BROKER_SECONDS = 10.0
_LOGIN = re.compile(r"[^\s/'\"]*@")


def checks(config: Config, status: Message | None) -> Iterator[tuple[str, Callable[[], Finding]]]:
    rooms = status and status.get("rooms")
    for name, configured, check, secret in (
        ("hearing.server", config.hearing.server, _recognition, ""),
        ("speaking.server", config.speaking.server, _speech, ""),
        ("weather", config.weather.place, _weather, ""),
        ("home_assistant", config.home_assistant.url, _home_assistant, "home_assistant.token"),
        ("chat", config.chat.url, _chat, "chat.api_key"),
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

    uri = config.hearing.server
    return _wyoming(
        uri, "hearing.server", lambda: RemoteRecogniser(uri).transcribe(SILENCE.repeat(100))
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
    from lyra_voice.adapters.http import Deadline, Query, fetch_json, token_of

    settings = config.home_assistant
    url = settings.url.removesuffix("/api/conversation/process").removesuffix("/api")
    new_token = "Make a long-lived access token in your profile there, for home_assistant.token."
    if not settings.token:  # each refusal counts toward a ban of this machine
        return Finding(Verdict.FAULT, "Home Assistant needs a token.", new_token)
    try:
        query = Query(f"{url}/api/", token=token_of(settings.token, "home_assistant.token"))
        answer = fetch_json(query, Deadline(config.timeouts.home_assistant))
    except ServiceError as error:
        return _failure(error, "home_assistant.url", if_refused=new_token)
    if not (isinstance(answer, dict) and "message" in answer):
        return Finding(
            Verdict.FAULT, f"{url} is not Home Assistant.", "Correct home_assistant.url."
        )
    return Finding(Verdict.OK, f"{url} accepts the token.")


def _chat(config: Config) -> Finding:
    from lyra_voice.adapters.http import Deadline, Query, fetch_json, token_of

    base, model = config.chat.url.removesuffix("/chat/completions"), config.chat.model
    url = base + ("" if urlsplit(base).path else "/v1")
    try:
        query = Query(f"{url}/models", token=token_of(config.chat.api_key, "chat.api_key"))
        answer = fetch_json(query, Deadline(config.timeouts.chat))
        offered = [entry["id"].removesuffix(":latest") for entry in answer["data"] or ()]
    except ServiceError as error:
        return _failure(error, "chat.url", if_refused="Correct chat.api_key.")
    except (LookupError, TypeError, AttributeError):
        return Finding(Verdict.FAULT, f"{url} is not an OpenAI-style server.", "Correct chat.url.")
    # Only a warning: a server with one model answers to any name.
    if model.removesuffix(":latest") not in offered and (model or len(offered) != 1):
        detail = f"{url} does not list {model!r}." if model else "chat.model is not set."
        fix = f"Set chat.model to one of these: {', '.join(map(repr, offered[:8]))}."
        return Finding(Verdict.WARNING, detail, fix if offered else "Load a model on the server.")
    return Finding(Verdict.OK, f"{url} offers {model or offered[0]!r}.")


def _failure(error: ServiceError, settings: str, if_refused: str = "") -> Finding:
    if error.kind == "no_token":
        return explained(str(error))
    cause = str(error).partition("; ")[0]
    detail = f"{cause if cause.startswith('http') else cause[:1].upper() + cause[1:]}."
    if error.kind == "busy":
        return Finding(Verdict.WARNING, detail, "It is busy or still loading. Check again soon.")
    if error.kind == "refused" and if_refused:
        return Finding(Verdict.FAULT, detail, if_refused)
    return Finding(Verdict.FAULT, detail, f"Check that it runs and can be reached, and {settings}.")


def _connected(rooms: Message, _config: Config) -> Finding:
    if rooms["connected"]:
        return Finding(Verdict.OK, f"Lyra is connected, as {rooms['here']}.")
    if rooms["trouble"]:
        return explained(rooms["trouble"])
    return Finding(Verdict.WARNING, "Lyra is still connecting.", "Check again soon.")


def _mqtt(config: Config) -> Finding:
    settings = config.mqtt
    tls = settings.tls or bool(settings.ca_file)
    port = settings.port or (8883 if tls else 1883)
    fix = "Check that it runs and speaks MQTT 5, and mqtt.host, mqtt.port and mqtt.tls."
    try:
        refusal = _broker_refusal(settings, port, tls=tls)
    except ssl.SSLCertVerificationError:
        refusal, fix = "its certificate is not trusted for that name", "Correct mqtt.ca_file."
    except (OSError, UnicodeError) as error:
        refusal = getattr(error, "strerror", None) or "it does not answer"
    else:
        if not refusal:
            return Finding(Verdict.OK, f"{settings.host}:{port} accepts the connection.")
        fix = fix if "protocol" in refusal else "Correct mqtt.username and mqtt.password."
    detail = f"No connection to the broker at {settings.host}:{port}: {refusal.lower()}."
    return Finding(Verdict.FAULT, detail, fix)


def _broker_refusal(settings: Mqtt, port: int, *, tls: bool) -> str:
    """Under a name of its own and with no last will, so that no room's Lyra is disturbed."""
    from paho.mqtt.client import Client, MQTTv5
    from paho.mqtt.enums import CallbackAPIVersion

    client = Client(
        CallbackAPIVersion.VERSION2, f"lyra-doctor-{uuid.uuid4().hex[:8]}", protocol=MQTTv5
    )
    if settings.username or settings.password:
        client.username_pw_set(settings.username, settings.password.reveal("mqtt.password"))
    if tls:
        client.tls_set_context(_trusting(settings.ca_file))
    answers: list[str] = []
    client.on_connect = lambda _client, _data, _flags, why, _more: answers.append(
        str(why) if why.is_failure else ""
    )
    deadline = time.monotonic() + _BROKER_SECONDS
    client.connect(settings.host, port, keepalive=int(_BROKER_SECONDS), clean_start=True)
    try:
        while not answers:
            if (client.loop(0.1) or time.monotonic() > deadline) and not answers:
                raise TimeoutError
    finally:
        client.disconnect()
    return answers[0]


def _trusting(ca_file: str) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=Path(ca_file).expanduser() if ca_file else None)
    except (OSError, ValueError, RuntimeError):
        raise ConfigError("mqtt.ca_file is missing or no certificate. Give a PEM file.") from None


def _notices(config: Config) -> Finding:
    """Opens the port for a moment, as the daemon would."""
    from lyra_voice.adapters.notify_http import serving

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
