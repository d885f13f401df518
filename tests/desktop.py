"""A virtual screen with a window manager, and a program on it."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import numpy as np
from PIL import ImageGrab

from support import need_tool

PATIENCE = 90  # seconds; a program may have kernels to compile


def eventually(look):
    """The first true result. Waiting for a state, not for a time, keeps tests steady on a busy machine."""
    deadline = time.monotonic() + PATIENCE
    while not (result := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return result


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def virtual_screen():
    """Gives the environment for programs on it."""
    for command, package in (("Xvfb", "xvfb"), ("xdotool", "xdotool"), ("openbox", "openbox")):
        need_tool(command, package)
    with ExitStack() as stack:
        quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        server = stack.enter_context(
            running("Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-noreset", **quiet)
        )
        display = ":" + server.stdout.readline().strip()
        environment = {k: v for k, v in os.environ.items() if k != "WAYLAND_DISPLAY" and not k.startswith("QT_")}
        environment |= {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        manager = stack.enter_context(running("openbox", "--startup", "echo ready", env=environment, **quiet))
        while manager.stdout.readline().strip() not in ("ready", ""):
            pass
        yield environment


class Program:
    """A script that keeps its state as JSON in state.json, and has one window."""

    def __init__(self, script, folder, environment, title="under test"):
        self._environment, self._state = environment, folder / "state.json"
        self.process = subprocess.Popen(
            [sys.executable, "-c", script],
            cwd=folder,
            env=environment,
            stderr=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.reaches(lambda state: True)
        self.window = self.xdotool("search", "--sync", "--onlyvisible", "--name", title).split()[0]
        self.xdotool("windowactivate", "--sync", self.window)

    def xdotool(self, *arguments):
        return subprocess.check_output(
            ["xdotool", *map(str, arguments)], env=self._environment, text=True, timeout=PATIENCE
        )

    def reaches(self, test):
        def look():
            assert self.process.poll() is None, self.process.stderr.read()
            state = self._state.exists() and json.loads(self._state.read_text())
            return state and test(state) and state

        return eventually(look)

    def screenshot(self):
        """From the window's top left corner, which is where the pointer is sent to find it."""
        self.xdotool("mousemove", "--window", self.window, 0, 0)
        x, y = (int(part[2:]) for part in self.xdotool("getmouselocation").split()[:2])
        return np.asarray(ImageGrab.grab(xdisplay=self._environment["DISPLAY"]).convert("RGB"))[y:, x:]

    def ends_cleanly(self):
        out, err = self.process.communicate(timeout=PATIENCE)
        return (self.process.returncode, out, "Traceback" in err) == (0, "ended\n", False)
