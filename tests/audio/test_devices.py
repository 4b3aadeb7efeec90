"""Choosing among devices that real ALSA and PortAudio list."""

import os
import subprocess
import sys

# Like a Pi's HDMI output, the first two are listed, but take no format that PortAudio can give.
DEVICES = """
pcm.!default { type mulaw; slave { pcm null; format S16_LE } }
pcm."Pi HDMI 0" { type mulaw; slave { pcm null; format S16_LE } }
pcm."Screen HDMI" { type plug; slave.pcm null }
pcm."Pi USB speaker" { type plug; slave.pcm null }
pcm.null { type null }
"""
CHOOSE = """
from lyra_voice import LyraError
from lyra_voice.audio.devices import find_device
from lyra_voice.runtime.tools.device_list import catalogue
for wanted in ("", "pi", "hdmi", "hdmi 0"):
    try:
        name = find_device("output", wanted).name
    except LyraError as error:
        name = str(error).partition(" or takes")[0]
    print(name, [entry.name for entry in catalogue("output", wanted, None) if entry.chosen])
"""


def test_a_device_that_does_not_open_hides_no_other(tmp_path):
    (alsa := tmp_path / "alsa.conf").write_text(DEVICES)
    printed = subprocess.check_output(
        [sys.executable, "-c", CHOOSE], env=os.environ | {"ALSA_CONFIG_PATH": str(alsa)}, text=True
    )
    assert printed.splitlines() == [
        "Pi USB speaker ['Pi USB speaker']",
        "Pi USB speaker ['Pi USB speaker']",
        "Screen HDMI ['Screen HDMI']",
        "The speaker 'Pi HDMI 0' is busy []",
    ]
