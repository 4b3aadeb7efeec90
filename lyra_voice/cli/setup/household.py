"""The steps for the language, the name and the town, for Home Assistant, and for other rooms."""

import base64
import secrets
import shlex
import socket
from collections.abc import Callable
from pathlib import Path

from lyra_voice.adapters.control import Message
from lyra_voice.cli.setup.draft import NONE, Draft
from lyra_voice.config.locale import defaults_of, known_languages
from lyra_voice.runtime.tools.doctor import services
from lyra_voice.runtime.tools.doctor.finding import attempt

_USUAL_SATELLITE_PORT = "6053"
_ASKED_ABOUT = ("weather", "home_assistant", "mqtt")


def introduce(draft: Draft) -> None:
    draft.heading("Language, name and town")
    if draft.asks:
        print(", ".join(f"{code}: {defaults_of(code)['name']}" for code in known_languages()))
    draft.ask("Language, with your country as in en-GB", "locale.language")
    draft.ask("The name that it answers to", "attention.name")
    question = f"Your town, which is sent to Open-Meteo for forecasts ({NONE} for none)"
    _until_it_works(draft, "weather", lambda: draft.ask(question, "weather.place"))


def home_assistant(draft: Draft) -> None:
    def log_in() -> None:
        draft.ask(f"Its address ({NONE} for none)", "home_assistant.url", usual)
        if draft.config.home_assistant.url:
            print("Create a long-lived access token there, in your profile, under Security.")
            draft.ask("The token", "home_assistant.token")

    draft.heading("Home Assistant")
    config, usual = draft.config, "http://homeassistant.local:8123"
    is_set_up = bool(config.home_assistant.url or config.satellite.port)
    question = "Change how Lyra reaches it?" if is_set_up else "Do you have Home Assistant?"
    if not draft.confirm(question, default=False):
        _check_if_new(draft, "home_assistant")
        return
    _until_it_works(draft, "home_assistant", log_in)
    question = "Be its satellite too, for announcements and this room's lights? This opens a port."
    if not draft.confirm(question, default=bool(config.satellite.port) or not is_set_up):
        draft.set({"satellite.port": "0"})
        return
    if not config.satellite.key:
        draft.set({"satellite.key": base64.b64encode(secrets.token_bytes(32)).decode()})
    if not config.satellite.port:
        draft.set({"satellite.port": _USUAL_SATELLITE_PORT})
    _name_the_room(draft)


def rooms(draft: Draft) -> None:
    def log_in() -> None:
        draft.ask(f"The broker's name or address ({NONE} for none)", "mqtt.host")
        if draft.config.mqtt.host:
            draft.ask("Its port", "mqtt.port", "8883" if draft.config.mqtt.tls else "1883")
            draft.ask(f"User name ({NONE} for none)", "mqtt.username")
            if draft.config.mqtt.username:
                draft.ask("Password", "mqtt.password")
            _name_the_room(draft)

    draft.heading("Other rooms")
    question = "Change" if draft.config.mqtt.host else "Join other Lyras, and share lists, through"
    broker = "the" if draft.config.mqtt.host else "an"
    if draft.confirm(f"{question} {broker} MQTT broker?", default=False):
        _until_it_works(draft, "mqtt", log_in)
    else:
        _check_if_new(draft, "mqtt")


def check_the_rest(draft: Draft, status: Message | None) -> None:
    """Whatever else --set has brought. A Lyra that runs may have the ports already."""
    for name, _ in services.checks(draft.config, status):
        if name not in _ASKED_ABOUT:
            _check_if_new(draft, name)


def tell_the_key(draft: Draft) -> None:
    """A script's output may be kept, so it has only the setting's name."""
    satellite = draft.config.satellite
    if satellite.port and satellite != draft.saved.satellite:
        key = satellite.key.reveal("satellite.key") if draft.asks else "that of satellite.key"
        print(
            f"Home Assistant will offer to add Lyra, under Devices & services. If not, add ESPHome "
            f"with {socket.gethostname()}.local and port {satellite.port}. The key is {key}"
        )


def last_words(draft: Draft, config: Path | None, state_dir: Path | None, *, started: bool) -> None:
    words = ["lyra", "run"]
    if not started:
        for flag, path in (("--config", config), ("--state-dir", state_dir)):
            words += [flag, str(path)] if path else []
        print(f"Start Lyra with `{shlex.join(words)}`.")
    print(f"Say its name, {draft.config.attention.name.title()}, and ask for the time.")


def _name_the_room(draft: Draft) -> None:
    if draft.config.mqtt.room == draft.saved.mqtt.room:  # or it has been answered
        draft.ask("This room's name, such as kitchen", "mqtt.room")


def _until_it_works(draft: Draft, name: str, ask: Callable[[], None]) -> None:
    """A server may just be down, so an answer that does not work can be kept."""
    ask()
    while not _check_if_new(draft, name) and draft.confirm("Correct it?", default=draft.asks):
        ask()


def _check_if_new(draft: Draft, name: str) -> bool:
    section = name.partition(".")[0]
    check = dict(services.checks(draft.config, None)).get(name)
    is_new = getattr(draft.config, section) != getattr(draft.saved, section)
    return draft.report(attempt(check)) if check and is_new else True
