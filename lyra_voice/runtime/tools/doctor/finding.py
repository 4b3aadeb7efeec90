"""What a check finds, and the means to run one whatever goes wrong in it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from lyra_voice.core.errors import LyraError


class Verdict(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    WARNING = "warning"
    """Lyra works, but could do better."""
    FAULT = "fault"
    """Lyra, or something that it is set up to do, does not work."""


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    detail: str
    fix: str = ""


def attempt(check: Callable[[], Finding]) -> Finding:
    try:
        return check()
    except LyraError as error:
        return explained(str(error))
    except Exception as error:
        # Not its text, which could quote a secret.
        detail = f"The check itself failed, with {type(error).__name__}."
        return Finding(Verdict.FAULT, detail, "Put the other faults right, or reinstall Lyra.")


def explained(message: str, verdict: Verdict = Verdict.FAULT) -> Finding:
    """From a message that gives the cause and then the fix."""
    cause, *rest = re.split(r"\. (?=[A-Z`])|; ", " ".join(message.splitlines()), maxsplit=1)
    fix = "".join(rest)
    return Finding(verdict, cause.rstrip(".") + ".", fix[:1].upper() + fix[1:])
