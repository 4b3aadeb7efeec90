"""Input that is past a limit, or shaped to be costly, is refused in a process of little memory."""

import json
import os
import pty
import resource
import subprocess
import sys
import tracemalloc

import pytest

from lab.processes import PATIENCE
from lyra_voice import LyraError
from lyra_voice.runtime.headless.scenario import read_scenario

READ = """
import pathlib, sys
from lyra_voice import LyraError, load_config
from lyra_voice.runtime.headless.scenario import read_scenario
for path in map(pathlib.Path, sys.argv[1:]):
    try:
        (load_config if path.suffix == ".toml" else read_scenario)(path)
    except LyraError as error:
        print(error)
"""
CHAT = [sys.executable, "-m", "lyra_voice", "chat", "--state-dir"]


def test_costly_files_are_refused_in_little_memory(tmp_path):
    files = {
        "large.toml": ("#" * 1_000_001, "1,000,000 bytes"),
        "key.toml": ("a." * 400_000 + "a = 1", "too many dots"),
        "quoted.toml": ('"=".' * 200_000 + "a = 1", "too many dots"),
        "header.toml": ("[" + "a . " * 200_000 + "a]", "too many dots"),
        "section.toml": (
            f"[{'a' * 500_000}]\n" + "".join(f"k{n}=1\n" for n in range(5000)),
            "Unknown setting",
        ),
        "nested.toml": ("a = " + "[" * 900_000, "not valid TOML"),
        "open.toml": ("a = " + '"\\' * 400_000, "not valid TOML"),
        "large.jsonl": ("\n" * 50_000_001, "50,000,000 bytes"),
        "wide.jsonl": ("\n\n[" + "[]," * 10_000_000 + "0]", "line 3: over the limit of 200,000"),
        "heard.jsonl": (json.dumps({"at": 0, "hear": "😀" * 10_001}), "at most 10000 characters"),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_text(text)
    refusals = subprocess.check_output(
        [sys.executable, "-c", READ, *(tmp_path / name for name in files)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (500_000_000,) * 2),
        text=True,
    )
    for refusal, (name, (_, cause)) in zip(refusals.splitlines(), files.items(), strict=True):
        assert cause in refusal and len(refusal) < 600, name
        (tmp_path / name).unlink()


def test_a_scenario_is_checked_whole_but_not_held_whole(tmp_path):
    path, text = tmp_path / "long.jsonl", '{"at": 1}\n' * 10_000
    path.write_text(text + '\n{"at": 0}')
    with pytest.raises(LyraError, match=r"line 10002: .* goes back"):
        read_scenario(path)
    path.write_text(text)
    tracemalloc.start()
    lines = read_scenario(path)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 3 * len(text)
    assert sum(line.at for line in lines) == 10_000


def test_a_typed_line_that_is_too_long_is_refused_whole(tmp_path):
    lines = ["set a timer for ten minutes".ljust(10_000) + "?", "é" * 200_000]
    lines += ["make a note that" + " the boiler man came" * 15, "what time is it"]
    printed = subprocess.check_output([*CHAT, tmp_path], input="\n".join(lines), text=True)
    events = list(map(json.loads, printed.splitlines()))
    errors = [event["message"] for event in events if event["event"] == "error"]
    assert len(errors) == 2 and all("10,000 characters" in error for error in errors)
    assert [event["text"] for event in events if event["event"] == "heard"] == lines[2:]
    assert "up to 60 words" in next(event["text"] for event in events if event["event"] == "say")


def test_so_is_one_that_the_terminal_has_cut(tmp_path):
    keyboard, terminal = pty.openpty()
    with subprocess.Popen([*CHAT, tmp_path], stdin=terminal, stdout=subprocess.PIPE) as chat:
        os.write(keyboard, b"note that " + b"a" * 4200 + b"\n\x04")
        printed, _ = chat.communicate(timeout=PATIENCE)
    os.close(keyboard)
    os.close(terminal)
    assert b"terminal cut" in printed and b"heard" not in printed
