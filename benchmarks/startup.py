"""From starting Python to the first pixels, installed from a wheel, with an empty and read-only home.

It builds the wheel and a new environment itself, which takes a few minutes. `--python` names an
environment that is there already. A window has its first frame when the screen's memory shows it.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from timing import print_machine, print_table

ROOT = Path(__file__).parents[1]
ROUNDS = 9
SCREEN = 1280, 900

PILLOW = """
import numpy as np
from PIL import Image, ImageDraw
image = Image.new("RGBA", (800, 600), "white")
ImageDraw.Draw(image).line([(9, 9), (700, 500)], "black", 2)
np.asarray(image)
"""
STROKE = "import inkplane as ip\npicture = ip.Picture()\npicture.stroke([(9, 9), (700, 500)])\n"
MORE = "picture.polygon([(9, 9), (99, 9), (9, 99)])\npicture.text('hello', (9, 199))\n"
PICTURES = {
    "a stroke": STROKE + "ip.render(picture)",
    "a stroke, a fill and text": STROKE + MORE + "ip.render(picture)",
}
EMPTY_WINDOW = """
from PySide6.QtWidgets import QApplication, QWidget
application, window = QApplication([]), QWidget()
window.resize(1280, 800)
window.show()
application.exec()
"""
WINDOWS = {
    "the paint app": ["-m", "inkplane"],
    "a turtle": ["-c", "import inkplane.turtle as turtle\nturtle.dot(200, 'red')\nturtle.done()"],
}


def timed(*command, **options):
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
    return time.perf_counter() - start


def install(folder):
    """From a copy of the source with no stored kernels, as `pip install git+...` has it."""
    source, python = folder / "source", folder / "venv" / "bin" / "python"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "built", "__pycache__"))
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip, cold = (python, "-m", "pip", "-qq"), os.environ | {"INKPLANE_CACHE": str(folder / "no cache")}
    building = timed(*pip, "wheel", "--no-deps", "-w", folder, source, env=cold)
    installing = timed(*pip, "install", "-c", ROOT / "constraints.txt", *folder.glob("*.whl"))
    size = next(folder.glob("*.whl")).stat().st_size
    print_table(
        ["building the wheel, s", "its size, MB", "installing it and all it needs, s"],
        [[f"{building:.0f}", f"{size / 1e6:.2f}", f"{installing:.0f}"]],
    )
    return python


class NewUser:
    """Starts programs with nothing but an empty home that cannot be written, even by root."""

    def __init__(self, python, folder):
        (folder / "home").mkdir(0o555)
        unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        self._python, self._home = [*unprivileged, python], folder / "home"
        self._environment = {"HOME": str(self._home), "PATH": os.defpath, "LANG": "C.UTF-8"}

    def start(self, arguments, **more):
        return subprocess.Popen(
            [*self._python, *arguments], env=self._environment | more, cwd=self._home, stdout=subprocess.PIPE
        )

    def seconds_to_pixels(self, program):
        start = time.perf_counter()
        with self.start(["-c", f"{program}\nprint('drawn', flush=True)"]) as process:
            assert process.stdout.readline() == b"drawn\n"
            return time.perf_counter() - start

    def seconds_to_frame(self, arguments, screen, shows):
        display, pixels = screen
        while pixels.any():  # the last window is still there
            time.sleep(0.01)
        start = time.perf_counter()
        with self.start(arguments, DISPLAY=display) as process:
            while not shows(pixels):
                assert process.poll() is None, "it ended with no frame"
                time.sleep(0.002)
            seconds = time.perf_counter() - start
            process.kill()
        return seconds


@contextmanager
def watched_screen(folder):
    """Gives its name, and a live view of every 16th pixel as blue, green and red."""
    (width, height), quiet = SCREEN, {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    options = "-displayfd", "1", "-screen", "0", f"{width}x{height}x24", "-fbdir", folder, "-noreset", "-nocursor"
    with subprocess.Popen(["Xvfb", *options], **quiet) as server:
        try:
            display = ":" + server.stdout.readline().strip()
            memory = np.memmap(folder / "Xvfb_screen0", np.uint8, "r")[-4 * width * height :]
            yield display, memory.reshape(height, width, 4)[::16, ::16, :3]
        finally:
            server.terminate()


def shows_red_ink(pixels):
    return ((pixels[..., 2] > 200) & (pixels[..., 0] < 110)).sum() > 20


def race(peer, ours):
    """Rows of the very first run and the median, each beside the peer's in the same rounds."""
    for name, run in ours.items():
        theirs, own = zip(*[(peer(), run()) for _ in range(ROUNDS)], strict=True)
        usual, typical = statistics.median(theirs), statistics.median(own)
        yield name, f"{typical:.3f}", f"{usual:.3f}", f"{typical / usual:.2f}", f"{own[0] / theirs[0]:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", type=Path)
    print_machine()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        user = NewUser(parser.parse_args().python or install(folder), folder)
        columns = "times as long", "in the very first process"
        pictures = {name: lambda text=text: user.seconds_to_pixels(text) for name, text in PICTURES.items()}
        rows = race(lambda: user.seconds_to_pixels(PILLOW), pictures)
        print_table(["first pixels", "seconds", "NumPy and Pillow", *columns], rows)
        with watched_screen(folder) as screen:
            windows = {
                name: lambda arguments=arguments: user.seconds_to_frame(arguments, screen, shows_red_ink)
                for name, arguments in WINDOWS.items()
            }
            rows = race(lambda: user.seconds_to_frame(["-c", EMPTY_WINDOW], screen, np.any), windows)
            print_table(["first frame", "seconds", "an empty Qt window", *columns], rows)


if __name__ == "__main__":
    main()
