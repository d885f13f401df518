"""Puts every kernel's machine code into the wheel, for each level of this machine's architecture."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelsHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        if version == "editable":  # a clone's kernels follow its source
            return
        path = os.pathsep.join(filter(None, [str(Path(self.root, "src")), os.environ.get("PYTHONPATH")]))
        subprocess.run(
            [sys.executable, "-B", "-m", "inkplane.jit.build", "--all-levels", "--into", self._folder.name],
            env=os.environ | {"PYTHONPATH": path, "NUMBA_BOUNDSCHECK": "0"},
            check=True,
        )
        build_data["force_include"][self._folder.name] = "inkplane/jit/built"
        # The code suits any version of Python, but only this system.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
