"""A Python of some platform, and how to run it."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 3600  # seconds; compiling under emulation takes minutes


class Failure(Exception):
    """Something that ends one platform's check. The message is for the user."""


def call(*command, env=None):
    """What the command printed. Its streams are pipes, without which Python does not start under Wine."""
    command = [str(word) for word in command]
    try:
        done = subprocess.run(command, input=b"", capture_output=True, env=os.environ | (env or {}), timeout=PATIENCE)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from None
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise Failure(f"status {done.returncode} from {' '.join(command)}\n{said}")
    return done.stdout.decode(errors="replace").strip()


@dataclass
class Interpreter:
    command: list
    emulator: str = ""
    packages: list[Path] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    spell: Callable[[Path], str] = str  # a path as the platform writes it
    separator: str = os.pathsep

    def run(self, script, folder, *, cache):
        """Runs a script on this checkout's source, with `folder` as its argument and its kernels in `cache`."""
        env = self.env | {
            "PYTHONPATH": self.separator.join(map(self.spell, [ROOT / "src", *self.packages])),
            "INKPLANE_CACHE": self.spell(cache),
        }
        return call(*self.command, self.spell(script), self.spell(folder), env=env)


def native(folder):
    """The Python that is running, which needs nothing set up."""
    return Interpreter([sys.executable])
