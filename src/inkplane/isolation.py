"""Running a library in a process of its own, where it may crash without taking the program along."""

import os
import subprocess
import sys


def run_python(code: str, given: bytes = b"", seconds: float | None = None) -> subprocess.CompletedProcess[bytes]:
    """It imports what this process would, and writes no bytecode. Raises subprocess.TimeoutExpired after `seconds`."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.run(
        [sys.executable, "-B", "-P", "-c", code], input=given, capture_output=True, env=environment, timeout=seconds
    )
