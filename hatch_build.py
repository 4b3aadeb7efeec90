"""Compiles the audio callback, with the system's C compiler or else with Zig's, which is a wheel.

`LYRA_WHEEL_FOR=aarch64` or `x86_64` builds a manylinux wheel for that processor, on any machine.
"""

import os
import platform
import runpy
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDER = "lyra_voice/audio/native"
BUILD = runpy.run_path(str(Path(__file__).parent / FOLDER / "build.py"))
TARGET = os.environ.get("LYRA_WHEEL_FOR")
SYSTEM_COMPILER = None if TARGET else BUILD["system_compiler"]()


class NativeHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        return [] if SYSTEM_COMPILER else ["ziglang>=0.13"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        machine, name = TARGET or platform.machine(), BUILD["library_name"]()
        compiler = SYSTEM_COMPILER or BUILD["zig"](machine)
        if version == "editable":
            BUILD["compile_to"](Path(self.root, FOLDER, name), compiler)
            return
        self._scratch = tempfile.TemporaryDirectory()
        BUILD["compile_to"](library := Path(self._scratch.name, name), compiler)
        build_data["force_include"][str(library)] = f"{FOLDER}/{name}"
        portable = f"manylinux_{BUILD['OLDEST_GLIBC']}_{machine}"
        system = sysconfig.get_platform() if SYSTEM_COMPILER else portable
        tag = system.replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{tag}")
