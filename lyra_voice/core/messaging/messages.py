"""What scripts and other rooms send, and the checks that it must pass."""

import json
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from lyra_voice.core.errors import LyraError
from lyra_voice.core.limits import printable
from lyra_voice.core.priority import Priority

DEFAULT_TTL = 3600.0
LONGEST_TTL = 30 * 86_400
LONGEST_NOTICE = 1000
LONGEST_NAME = 100
LARGEST_MESSAGE = 16_384  # bytes of JSON, which holds the longest notice even if all is escaped
ANONYMOUS = "someone"
EVERYONE = "*"
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_NOTICE_FIELDS = ("text", "priority", "ttl", "from", "id")


class MessageType(StrEnum):
    NOTICE = "notice"
    STATE_UPDATE = "state_update"
    GOAL_UPDATE = "goal_update"
    BELIEF_UPDATE = "belief_update"
    LEARNING_SIGNAL = "learning_signal"
    COORDINATION = "coordination"
    NEGOTIATION = "negotiation"
    ACKNOWLEDGEMENT = "acknowledgement"
    HEARTBEAT = "heartbeat"


class Refusal(StrEnum):
    INVALID_FORMAT = "invalid_format"
    MALFORMED_CONTENT = "malformed_content"
    EXPIRED = "expired"
    DUPLICATE = "duplicate"
    BUSY = "busy"
    """Past the rate or the room that there is. It may be sent again later."""
    UNHANDLED = "unhandled"
    FAILED = "failed"


class MessageRefusedError(LyraError):
    def __init__(self, refusal: Refusal, message: str) -> None:
        super().__init__(message)
        self.refusal = refusal


def new_id() -> str:
    return uuid.uuid4().hex[:16]


@dataclass(frozen=True)
class Message:
    """Raises `MessageRefusedError` for a field or a content that cannot be right."""

    sender: str
    recipient: str
    type: MessageType
    content: Mapping[str, Any]
    timestamp: float
    """Seconds since 1970."""
    priority: Priority = Priority.MEDIUM
    ttl: float | None = None
    """Seconds. None is an hour, which for a notice does not run during quiet hours."""
    wants_acknowledgement: bool = False
    id: str = field(default_factory=new_id)

    def __post_init__(self) -> None:
        for name, value in (("id", self.id), ("from", self.sender), ("to", self.recipient)):
            if not isinstance(value, str) or not value.strip() or not value.isprintable():
                raise _invalid(f'"{name}" must be a name on one line.')
            if len(value) > LONGEST_NAME:
                raise _invalid(f'"{name}" is over the limit of {LONGEST_NAME} characters.')
        if not isinstance(self.type, MessageType) or not isinstance(self.priority, Priority):
            raise _invalid("Give the type as a MessageType, and the priority as a Priority.")
        if not _is_number(self.timestamp):
            raise _invalid('"timestamp" must be the seconds since 1970.')
        if self.ttl is not None and not (_is_number(self.ttl) and 0 <= self.ttl <= LONGEST_TTL):
            raise _invalid(f'"ttl" must be a number of seconds, from 0 to {LONGEST_TTL:,}.')
        _check_content(self.type, self.content)

    @property
    def expires(self) -> float:
        return self.timestamp + (DEFAULT_TTL if self.ttl is None else self.ttl)

    def to_json(self) -> str:
        return json.dumps(
            {
                "id": self.id,
                "from": self.sender,
                "to": self.recipient,
                "type": self.type,
                "content": dict(self.content),
                "timestamp": self.timestamp,
                "priority": self.priority.word,
                "ttl": self.ttl,
                "ack": self.wants_acknowledgement,
            }
        )

    @classmethod
    def from_json(cls, data: str | bytes) -> "Message":
        """Fields that it does not know are ignored, so that rooms may run different versions."""
        fields = json_object(data)
        for name in ("id", "from", "to", "type", "content", "timestamp"):
            if name not in fields:
                raise _invalid(f'The message has no "{name}".')
        if fields["type"] not in list(MessageType):
            raise _invalid(f'"type" must be one of {", ".join(MessageType)}.')
        return cls(
            fields["from"],
            fields["to"],
            MessageType(fields["type"]),
            fields["content"],
            fields["timestamp"],
            _priority(fields.get("priority")),
            fields.get("ttl"),
            fields.get("ack") is True,
            fields["id"],
        )


def plain_text(text: str) -> str:
    """On one line, without the colours and control characters of a script's output."""
    return " ".join(printable(_COLOUR_CODE.sub("", text)).split())


def json_object(data: str | bytes) -> dict[str, Any]:
    if len(data) > LARGEST_MESSAGE:
        raise too_large()
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise _invalid('That is no JSON object. Send one such as {"text": "Hello"}.')
    return fields


def too_large() -> MessageRefusedError:
    return _invalid(f"The message is over the limit of {LARGEST_MESSAGE:,} bytes. Shorten it.")


def notice_fields(body: bytes) -> dict[str, Any]:
    """From the body of a request: a JSON object, or only the words."""
    if len(body) > LARGEST_MESSAGE:
        raise too_large()
    try:
        text = body.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise _invalid("The notice is not UTF-8. Send it in that encoding.") from None
    return json_object(text) if text.startswith("{") else {"text": text}


def notice_message(fields: Mapping[str, Any], recipient: str, now: float) -> Message:
    """From the fields that `lyra notify`, HTTP, MQTT and scenarios have in common."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    for name in given:
        if name not in _NOTICE_FIELDS:
            raise _invalid(f"A notice has no {name[:40]!r}. Use {', '.join(_NOTICE_FIELDS)}.")
    return Message(
        _name(given.get("from", ANONYMOUS)),
        recipient,
        MessageType.NOTICE,
        {"text": given.get("text", "")},
        now,
        _priority(given.get("priority")),
        _seconds(given.get("ttl")),
        id=_name(given.get("id", new_id())),
    )


def _check_content(kind: MessageType, content: object) -> None:
    if not isinstance(content, Mapping):
        raise _malformed('"content" must be a JSON object.')
    if kind is MessageType.ACKNOWLEDGEMENT and not isinstance(content.get("id"), str):
        raise _malformed('An acknowledgement needs the "id" of the message that it answers.')
    if kind is MessageType.NOTICE:
        text = content.get("text")
        if isinstance(text, str) and len(text) > LONGEST_NOTICE:
            raise _malformed(
                f"The text is over the limit of {LONGEST_NOTICE:,} characters. Shorten it."
            )
        if not isinstance(text, str) or not any(map(str.isalnum, plain_text(text))):
            raise _malformed('There is nothing to say. Give some words as the "text".')


def _priority(value: object) -> Priority:
    name = "MEDIUM" if value is None else str(value).strip().upper()
    if name not in Priority.__members__:
        raise _invalid('"priority" must be low, medium, high or critical.')
    return Priority[name]


def _name(value: Any) -> Any:
    return str(value).strip() if type(value) in (str, int) else value


def _seconds(value: Any) -> Any:
    """Templates and shells give numbers as text."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15


def _invalid(message: str) -> MessageRefusedError:
    return MessageRefusedError(Refusal.INVALID_FORMAT, message)


def _malformed(message: str) -> MessageRefusedError:
    return MessageRefusedError(Refusal.MALFORMED_CONTENT, message)
