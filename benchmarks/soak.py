"""Every demo in a window for ten minutes, all at once, and its resident memory. Linux only."""

import sys
import time
from contextlib import ExitStack
from pathlib import Path

from inkplane.cli.demo import DEMOS
from timing import print_table

MINUTES = 2, 6, 10


def megabytes(process):
    assert process.poll() is None, f"{process.args[-1]} has ended"
    return round(int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096 / 1e6)


if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from desktop import running, virtual_screen

    with virtual_screen() as screen, ExitStack() as stack:
        demos = [
            stack.enter_context(running(sys.executable, "-m", "inkplane", "demo", name, env=screen)) for name in DEMOS
        ]
        start, readings = time.monotonic(), []
        for minute in MINUTES:
            time.sleep(start + 60 * minute - time.monotonic())
            readings.append([megabytes(demo) for demo in demos])
    print_table(["MB after", *[f"{minute} minutes" for minute in MINUTES]], zip(DEMOS, *readings, strict=True))
