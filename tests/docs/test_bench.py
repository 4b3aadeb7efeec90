"""`python -m bench`, with small programs in place of the benchmarks."""

import re
from pathlib import Path

import pytest

from bench import __main__ as runner


@pytest.fixture
def stand_ins(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    (tmp_path / "shows.py").write_text("import sys; print(sys.argv[1:])")
    (tmp_path / "breaks.py").write_text("1 / 0")
    monkeypatch.setattr(runner, "ROOT", tmp_path)
    monkeypatch.setattr(runner, "RUNS", {"bad": "breaks", "good": "shows DATA --flag"})


def test_every_benchmark_is_run_or_left_out_on_purpose() -> None:
    scripts = {
        ".".join(file.relative_to(runner.ROOT).with_suffix("").parts)
        for file in (runner.ROOT / "bench").rglob("[!_]*.py")
        if re.search(r"^if __name__ ==", file.read_text(), re.MULTILINE)
    }
    modules = {command.split()[0] for command in runner.RUNS.values()} - {"lyra_voice"}
    assert modules == scripts - set(runner.LEFT_OUT)
    assert set(runner.LEFT_OUT) <= scripts


@pytest.mark.usefixtures("stand_ins")
def test_it_goes_on_after_a_failure_and_then_fails(tmp_path: Path) -> None:
    (data := tmp_path / "my data").mkdir()
    assert runner.main([str(data), "--output", str(tmp_path / "out")]) == 1
    assert "ZeroDivisionError" in (tmp_path / "out" / "bad.txt").read_text()
    assert str([str(data), "--flag"]) in (tmp_path / "out" / "good.txt").read_text()


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize("choice", [["--only", "g*"], ["--skip", "bad"]])
def test_some_are_chosen(choice: list[str], tmp_path: Path) -> None:
    assert runner.main([str(tmp_path), *choice]) == 0
    assert [file.name for file in (tmp_path / "dist" / "bench").iterdir()] == ["good.txt"]


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize("options", [[], ["no-such-folder"], [".", "--skip", "misspelt"]])
def test_a_mistake_is_refused_before_anything_runs(options: list[str], tmp_path: Path) -> None:
    with pytest.raises(SystemExit, match="2"):
        runner.main(options)
    assert not (tmp_path / "dist").exists()
