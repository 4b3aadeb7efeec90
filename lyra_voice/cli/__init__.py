"""The `lyra` command."""

import os
import signal
import sys

from lyra_voice.core.errors import LyraError


def main() -> None:
    from lyra_voice.cli.app import app

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on matrices this small, more only spin
    # Unwinding, as for Ctrl-C, is what ends the child processes and removes the socket.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        app(prog_name="lyra")
    except LyraError as error:
        print("lyra:", " ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(error.exit_code)
