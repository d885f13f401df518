"""From starting Python to the first picture, with no kernel cache and with a warm one."""

import os
import subprocess
import sys
import tempfile
import time

from timing import print_machine, print_table

PROGRAM = "import inkplane as ip; p = ip.Picture(); p.stroke([(9, 9), (700, 500)]); ip.render(p)"


def seconds(cache):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", PROGRAM], check=True, env=os.environ | {"NUMBA_CACHE_DIR": cache})
    return f"{time.perf_counter() - start:.2f}"


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        print_table(["first picture", "seconds"], [["no cache", seconds(folder)], ["warm cache", seconds(folder)]])
