"""Compiles the echo canceller's kernel where there is a C compiler. Without it, numpy is used."""

import os
import shlex
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = "lyra_voice/audio/reflex/kernel.c"
LIBRARY = "lyra_voice/audio/reflex/libkernel.so"
# No fused or reordered arithmetic, and nothing that only this processor can run.
FLAGS = ("-O3", "-ffp-contract=off", "-shared", "-fPIC")


class KernelHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        compiler = shlex.split(os.environ.get("CC") or "cc")
        # Renamed into place, because a running Lyra may have the old library mapped.
        fresh = (root / LIBRARY).with_suffix(".new.so")
        try:
            command = [*compiler, *FLAGS, root / SOURCE, "-o", fresh, "-lm"]
            subprocess.run(command, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            return
        fresh.replace(root / LIBRARY)
        if version != "editable":
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data["artifacts"].append(f"/{LIBRARY}")
            build_data.update(pure_python=False, tag=f"py3-none-{platform}")
