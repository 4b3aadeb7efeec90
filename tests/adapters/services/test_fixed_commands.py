"""With real programs."""

import shlex

import pytest

from lab.processes import alive, wait_for


@pytest.fixture
def run(lyra_with):
    def run(argv, *settings):
        lyra = lyra_with(f"commands.Do The Thing={shlex.join(map(str, argv))}", *settings)
        return lyra("command.run", "do the thing", label="do the thing"), lyra.of("error")

    return run


def test_arguments_reach_the_program_untouched_by_a_shell(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "made").mkdir()
    name = " a b; $(echo c) $HOME * "
    assert run(["touch", f"~/made/{name}"]) == ("Done.", [])
    assert [path.name for path in (tmp_path / "made").iterdir()] == [name]


def test_a_failure_is_not_called_done_and_its_arguments_are_not_logged(run):
    said, (error,) = run(["false", "--password=hunter2"])
    assert said == "That command failed."
    assert "status 1" in error["message"] and "hunter2" not in error["message"]


def test_a_missing_program_is_named_in_the_log(run, tmp_path):
    said, (error,) = run([tmp_path / "absent"])
    assert said == "I couldn't start that command."
    assert "absent" in error["message"]


def test_a_command_past_its_time_is_stopped_with_its_children(run, tmp_path):
    file = tmp_path / "pid"
    argv = ["sh", "-c", f"sleep 600 & echo $! > {file}; wait"]
    for seconds in (0.3, 3, 30):  # a slow machine may need longer to start the child
        said, _ = run(argv, f"timeouts.commands={seconds}")
        assert said == "That command took too long, so I stopped it."
        if child := file.exists() and file.read_text().strip():
            break
    assert child
    wait_for(lambda: not alive(child))


def test_a_command_cannot_touch_lyras_sound(run, capfd):
    assert run(["echo", "noise"])[0] == "Done."
    assert capfd.readouterr().out == ""


def test_only_a_configured_phrase_runs(lyra_with):
    assert lyra_with()("command.run", "true", label="true") == "I don't have that command."
