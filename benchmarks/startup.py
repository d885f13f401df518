"""From starting Python to the first picture, with no kernel cache and with a warm one."""

import os
import subprocess
import sys
import tempfile
import time

from timing import print_machine, print_table

PROGRAMS = {
    "strokes": "p.stroke([(9, 9), (700, 500)])",
    "with images": "p.text('hello', (9, 99))",
}


def seconds(drawing, cache):
    program = f"import inkplane as ip; p = ip.Picture(); {drawing}; ip.render(p)"
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | {"NUMBA_CACHE_DIR": cache})
    return f"{time.perf_counter() - start:.1f}"


def cold_and_warm(name):
    with tempfile.TemporaryDirectory() as cache:
        return name, seconds(PROGRAMS[name], cache), seconds(PROGRAMS[name], cache)


if __name__ == "__main__":
    print_machine()
    print_table(["first picture, seconds", "no cache", "warm cache"], map(cold_and_warm, PROGRAMS))
