"""Reads scenario files: JSON Lines of what is heard or sent, and when."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lyra_voice.core.errors import LyraError
from lyra_voice.core.limits import LONGEST_TEXT
from lyra_voice.core.messages import MessageRefusedError, notice_message
from lyra_voice.core.textfile import read_text

_MAX_BYTES = 50_000_000
_TEN_YEARS = 3653 * 86_400
_EXAMPLE = '{"at": 0, "hear": "Lyra, what time is it?"}'


class Line(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    at: float = Field(ge=0, le=_TEN_YEARS)
    hear: str | None = Field(default=None, max_length=LONGEST_TEXT)
    confidence: float = Field(default=1.0, ge=0, le=1)
    notify: dict[str, Any] | None = None


def read_scenario(path: Path) -> list[Line]:
    """Checks the whole file, so that a mistake near its end changes nothing."""
    lines: list[Line] = []
    for number, text in enumerate(read_text(path, max_bytes=_MAX_BYTES).split("\n"), 1):
        if not text.strip():
            continue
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
        if lines and line.at < lines[-1].at:
            raise LyraError(f'{path}, line {number}: "at" goes back in time. Sort the lines.')
        lines.append(line)
    if not lines:
        raise LyraError(f"{path} is empty. Write lines as {_EXAMPLE}")
    return lines
