"""A client for the configured MQTT broker, and what each of its refusals means."""

import ssl
import time
import uuid
from collections.abc import Sequence
from pathlib import Path

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from lyra_voice.config.notices import Mqtt
from lyra_voice.core.errors import ConfigError

_TRIAL_SECONDS = 10
_ADVICE = {  # by MQTT 5's reason code
    (0x84,): "Use a broker that speaks MQTT 5",
    (0x85,): "Have it accept Lyra's client id, which is made of mqtt.prefix and mqtt.room",
    (0x86, 0x87, 0x8C): "Correct mqtt.username and mqtt.password",
    (0x88, 0x89, 0x8B, 0x97, 0x9F): "Wait for it, or raise its limits",
    (0x8A,): "Lift its ban on this machine",
    (0x8E,): "Give each Lyra its own mqtt.room",
    (0x9A, 0x9B): "Have it allow retained messages and QoS 1",
    (0x9C, 0x9D): "Set mqtt.host to the one that took its place",
}


def client_for(settings: Mqtt, name: str) -> Client:
    client = Client(CallbackAPIVersion.VERSION2, name, protocol=MQTTv5, manual_ack=True)
    if settings.username or settings.password:
        client.username_pw_set(settings.username, settings.password.reveal("mqtt.password"))
    if settings.tls or settings.ca_file:
        client.tls_set_context(_trusting(settings.ca_file))
    return client


def port(settings: Mqtt) -> int:
    return settings.port or (8883 if settings.tls or settings.ca_file else 1883)


def place(settings: Mqtt) -> str:
    return f"{settings.host}:{port(settings)}"


def not_connected(settings: Mqtt, why: ReasonCode | BaseException | None) -> str:
    """The cause and the fix. With no `why`, the broker hung up."""
    if isinstance(why, ReasonCode):
        cause = f"it says {why}"
        fix = next((fix for codes, fix in _ADVICE.items() if why.value in codes), "See its log")
    elif isinstance(why, ssl.SSLCertVerificationError):
        cause, fix = "its certificate is not trusted for that name", "Correct mqtt.ca_file"
    elif why:
        cause = getattr(why, "strerror", None) or "it does not answer"
        fix = "Check that it runs and speaks MQTT 5, and mqtt.host, mqtt.port and mqtt.tls"
    else:
        cause, fix = "it hung up", "Check mqtt.tls, and that no other Lyra has this mqtt.room"
    return f"No connection to the MQTT broker at {place(settings)}: {cause.lower()}. {fix}."


def not_allowed(settings: Mqtt, deed: str, why: ReasonCode) -> str:
    return (
        f"The MQTT broker at {place(settings)} does not let Lyra {deed}: it says "
        f"{str(why).lower()}. Allow that in its access rules, then restart Lyra."
    )


def withheld(settings: Mqtt, topics: Sequence[str]) -> str:
    return (
        f"The MQTT broker at {place(settings)} does not pass on what is sent to "
        f"{', '.join(topics)}. Let Lyra read that in its access rules, then restart Lyra."
    )


def untested(settings: Mqtt, topics: Sequence[str]) -> str:
    return (
        f"The MQTT broker at {place(settings)} may withhold what is sent to {', '.join(topics)}. "
        "Let Lyra both read and write that in its access rules, so that it can test it."
    )


def not_subscribed(settings: Mqtt, topics: Sequence[str], why: Sequence[ReasonCode]) -> str | None:
    refused = {topic: code for topic, code in zip(topics, why, strict=False) if code.is_failure}
    if not refused:
        return None
    return not_allowed(settings, f"subscribe to {', '.join(refused)}", next(iter(refused.values())))


def try_out(settings: Mqtt, topics: Sequence[str]) -> str | None:
    """What is wrong, if anything. It has a name of its own and no last will, to disturb no Lyra."""
    client = client_for(settings, f"lyra-doctor-{uuid.uuid4().hex[:8]}")
    verdicts: list[str | None] = []

    def on_connect(
        _client: Client, _data: object, _flags: object, why: ReasonCode, _: object
    ) -> None:
        if why.is_failure:
            verdicts.append(not_connected(settings, why))
        else:
            client.subscribe([(topic, 0) for topic in topics])

    client.on_connect = on_connect
    client.on_subscribe = lambda _client, _data, _number, why, _more: verdicts.append(
        not_subscribed(settings, topics, why)
    )
    deadline = time.monotonic() + _TRIAL_SECONDS
    try:
        client.connect(settings.host, port(settings), _TRIAL_SECONDS, clean_start=True)
        while not verdicts:
            if (client.loop(0.1) or time.monotonic() > deadline) and not verdicts:
                raise TimeoutError
    except (OSError, UnicodeError) as error:
        return not_connected(settings, error)
    finally:
        client.disconnect()
    return verdicts[0]


def _trusting(ca_file: str) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=Path(ca_file).expanduser() if ca_file else None)
    except (OSError, ValueError, RuntimeError):
        raise ConfigError(
            f"mqtt.ca_file {ca_file} is missing or holds no certificate. Give a PEM file."
        ) from None
