"""Running a library in a process of its own, where it may crash without taking the program along."""

import os
import subprocess
import sys


def start_python(code: str) -> subprocess.Popen[bytes]:
    """Start Python on some code, with pipes for all three streams.

    It imports what this process would, and writes no bytecode.
    """
    environment, pipe = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, subprocess.PIPE
    return subprocess.Popen(
        [sys.executable, "-B", "-P", "-c", code], stdin=pipe, stdout=pipe, stderr=pipe, env=environment
    )


def run_python(code: str, given: bytes = b"", seconds: float | None = None) -> subprocess.CompletedProcess[bytes]:
    """Give the same, to its end. Raises subprocess.TimeoutExpired after `seconds`."""
    with start_python(code) as process:
        try:
            printed = process.communicate(given, seconds)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, *printed)
