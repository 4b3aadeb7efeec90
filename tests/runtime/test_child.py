import os
import signal

from lab.processes import wait_for
from lyra_voice.runtime.processes import run_isolated
from lyra_voice.runtime.processes.child import Child

STANDS_STILL = "import os, signal; os.kill(os.getpid(), signal.SIGSTOP)"


def test_a_child_that_is_slow_to_start_still_gets_large_options(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(STANDS_STILL)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with Child("slow", run_isolated._serve, (len, [bytes(2_000_000)])) as child:
        wait_for(child.is_frozen)
        child._process.send_signal(signal.SIGCONT)
        assert child.receive() == 2_000_000
