"""Reads scenario files: JSON Lines of what is heard or sent, and when."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lyra_voice.core.errors import LyraError
from lyra_voice.core.limits import LONGEST_TEXT
from lyra_voice.core.messaging.messages import MessageRefusedError, notice_message
from lyra_voice.files.text import read_text

_MAX_BYTES = 50_000_000
_LONGEST_LINE = 200_000  # holds the longest text even if all of it is escaped
_TEN_YEARS = 3653 * 86_400
_EXAMPLE = '{"at": 0, "hear": "Lyra, what time is it?"}'


class Line(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    at: float = Field(ge=0, le=_TEN_YEARS)
    hear: str | None = Field(default=None, max_length=LONGEST_TEXT)
    confidence: float = Field(default=1.0, ge=0, le=1)
    notify: dict[str, Any] | None = None


def read_scenario(path: Path) -> Iterator[Line]:
    """Checks the whole file first, so that a mistake near its end changes nothing.

    It is parsed twice, because parsed lines take some thirty times the memory of their text.
    """
    content = read_text(path, max_bytes=_MAX_BYTES)
    if not sum(1 for _ in _lines(path, content)):
        raise LyraError(f"{path} is empty. Write lines as {_EXAMPLE}")
    return _lines(path, content)


def _lines(path: Path, content: str) -> Iterator[Line]:
    latest, number, counted = 0.0, 1, 0
    for found in re.finditer(r"\S.*", content):
        number += content.count("\n", counted, found.start())
        text, counted = found[0], found.end()
        if len(text) > _LONGEST_LINE:
            raise LyraError(
                f"{path}, line {number}: over the limit of {_LONGEST_LINE:,} characters. "
                f"Write one object a line, as {_EXAMPLE}"
            )
        try:
            line = Line.model_validate(json.loads(text.strip().lstrip("\N{BYTE ORDER MARK}")))
            if line.notify is not None:
                notice_message(line.notify, "lyra", 0)
        except MessageRefusedError as error:
            raise LyraError(f"{path}, line {number}: {error}") from None
        except ValidationError as error:
            problem = error.errors()[0]
            field = f'"{problem["loc"][0]}": {problem["msg"]}' if problem["loc"] else "no object"
            raise LyraError(f"{path}, line {number}: {field}. Write lines as {_EXAMPLE}") from None
        except (ValueError, RecursionError):
            raise LyraError(f"{path}, line {number}: not JSON. Write lines as {_EXAMPLE}") from None
        if line.at < latest:
            raise LyraError(f'{path}, line {number}: "at" goes back in time. Sort the lines.')
        latest = line.at
        yield line
