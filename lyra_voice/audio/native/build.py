"""Compiles the library. The package's build hook runs this file too, so it imports nothing else."""

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

FOLDER = Path(__file__).parent
# No fused or reordered arithmetic, and nothing that only this processor can run.
_FLAGS = ("-O3", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-shared", "-fPIC")
OLDEST_GLIBC = "2.28"


def library_name() -> str:
    """It follows the source, so a library that is left from other source is never loaded."""
    source = b"".join(file.read_bytes() for file in sorted(FOLDER.glob("*.c")))
    return f"libaudio-{zlib.crc32(source):08x}.so"


def system_compiler() -> list[str] | None:
    """One that is installed along with the C library's headers, which is not always so."""
    command = shlex.split(os.environ.get("CC") or "cc")
    if not shutil.which(command[0]):
        return None
    trial = subprocess.run([*command, "-E", FOLDER / "library.c"], capture_output=True)
    return None if trial.returncode else command


def zig(machine: str) -> list[str]:
    """Zig's C compiler comes as a wheel, and builds for any machine."""
    if not importlib.util.find_spec("ziglang"):
        raise OSError("there is no C compiler")
    target = f"{machine}-linux-gnu.{OLDEST_GLIBC}"
    return [sys.executable, "-m", "ziglang", "cc", "-s", "-target", target]


def compile_to(library: Path, compiler: list[str]) -> None:
    # Renamed into place, because another process may be loading it.
    fresh = library.with_suffix(f".{os.getpid()}.so")
    command = [*compiler, *_FLAGS, str(FOLDER / "library.c"), "-o", str(fresh), "-lm"]
    if (run := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise OSError(run.stderr.strip())
    fresh.replace(library)
