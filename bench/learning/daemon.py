"""Is the daemon any slower while it learns?

    python -m bench.learning.daemon DATA_DIR

Two daemons hear each recorded request, and take turns to go first, so that drift cancels. One has
learned nothing. The other has thousands of learned words, and its learning process is at work when
the speech begins. Then the reflex is timed beside a `lyra learn` that runs throughout.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from bench.hearing.latency import _come_to_rest, _timed_turn, recordings
from bench.learning.loop import _lines
from lab.processes import children
from lab.session import Session
from lyra_voice.learning import checkpoint
from lyra_voice.locale.loading import load_locale

_LYRA = (sys.executable, "-m", "lyra_voice")
_IDLE_SECONDS = 30
_STANDING_PROCESSES = 3  # sound, recognition and synthesis


def _with_a_backlog(text: Path, folder: Path) -> Path:
    """A trained checkpoint that has its whole replay buffer still to study."""
    subprocess.run([*_LYRA, "learn", text, "--state-dir", folder], check=True, capture_output=True)
    learned = checkpoint.load(folder, load_locale("en"))
    learned.progress.unstudied = len(learned.loop.replay.kept)
    checkpoint.save(learned, folder)
    return folder / checkpoint.FILE


def _is_learning(session: Session) -> bool:
    return len(children(session.process.pid)) > _STANDING_PROCESSES


def gaps(data: Path, backlog: Path) -> None:
    options = ["--set=attention.mode=open", f"--set=learning.idle_seconds={_IDLE_SECONDS}"]
    with (
        Session(options=[*options, "--set=learning.from_turns=false"]) as blank,
        Session(options=options) as learner,
    ):
        order, pairs, overlaps = [blank, learner], [], 0
        for request in list(recordings(data))[::2]:
            shutil.copy(backlog, learner.folder)  # or it would soon have nothing left to study
            turns = {}
            for session in order:
                _come_to_rest(session)
                for _ in range(_IDLE_SECONDS):
                    session.wait(0 if _is_learning(session) else 1)
                time.sleep(0.5)  # past its imports
                overlaps += _is_learning(session)
                turns[session] = _timed_turn(session, request)
            order.reverse()
            if all(turns.values()):
                pairs.append([sum(turns[each].stages.values()) for each in (blank, learner)])
    assert overlaps, "no request found it learning, so nothing was measured"
    seconds = np.array(pairs)
    for name, column in zip(("with nothing learned", "while learning"), seconds.T, strict=True):
        median, p95 = 1000 * np.percentile(column, [50, 95])
        print(f"{name}: median {median:.0f} ms, p95 {p95:.0f} ms")
    print(
        f"median change, request by request: {np.median(seconds[:, 1] / seconds[:, 0]) - 1:+.1%}; "
        f"both answered {len(pairs)}; {overlaps} requests found it at work",
        flush=True,
    )


def reflex(text: Path, folder: Path) -> None:
    with subprocess.Popen([*_LYRA, "bench", "reflex", "--json"], stdout=subprocess.PIPE) as timing:
        while timing.poll() is None:
            state = tempfile.mkdtemp(dir=folder)  # a text that it knows is passed over
            learn = [*_LYRA, "learn", text, "--state-dir", state]
            subprocess.run(learn, check=True, capture_output=True)
        p99 = {load: times["p99_us"] for load, times in json.load(timing.stdout).items()}
    print(f"reflex p99 beside `lyra learn`, in microseconds: {p99}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as name:
        folder, lines = Path(name), _lines(data / "train" / "topical_chat.tsv")
        (text := folder / "text.txt").write_text("\n".join(lines)[:450_000], encoding="utf-8")
        gaps(data, _with_a_backlog(text, folder))
        reflex(text, folder)


if __name__ == "__main__":
    main()
