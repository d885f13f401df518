"""Kill a drawing program at random moments, and see what its file holds. The tests run a few rounds."""

import os
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import inkplane as ip


def stroke_for(id):
    return np.random.default_rng(id).normal(0, 99, (1 + id * id % 3000, 2))


def draw_for_ever(path, report):
    document = ip.Document(path)
    layer = document.layers[0]
    while True:
        id = document._history.next_id
        layer.stroke(stroke_for(id))
        flushed = random.random() < 0.2
        if flushed:
            document.flush()
        os.write(report, f"{id} {time.monotonic()} {flushed:d}\n".encode())
        time.sleep(random.random() * 0.008)


def kill_once(path, delay):
    """Gives the number of strokes promised and the age of the oldest that was lost. Raises if a promise broke."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            draw_for_ever(path, writing)
        finally:
            os._exit(1)
    os.close(writing)
    time.sleep(delay)
    killed = time.monotonic()
    os.kill(child, signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), "the program failed by itself"
    with os.fdopen(reading) as pipe:
        reports = [(int(id), killed - float(when), flushed == "1") for id, when, flushed in map(str.split, pipe)]
    with ip.Document(path) as document:
        ids = document.layers[0].ids
        assert ids.tolist() == list(range(len(ids))), "a stroke is missing between others"
        for id in ids[-len(reports) - 2 :]:
            assert (document.get(id).points == stroke_for(int(id))).all()
    promised = [id for id, age, flushed in reports if flushed or age >= 1]
    assert max(promised, default=-1) < len(ids), "a stroke that was flushed, or a second old, is lost"
    return len(promised), max((age for id, age, _ in reports if id >= len(ids)), default=0)


def kill_often(folder, count, longest=1.3):
    ip.Document().layers[0].stroke([(0, 0)])  # loads the kernel that the children will need
    rng = random.Random(1)
    results = [kill_once(Path(folder, f"{n // 10}.inkplane"), longest * rng.random() ** 3) for n in range(count)]
    return sum(promised for promised, _ in results), max(age for _, age in results)


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    with tempfile.TemporaryDirectory() as folder:
        promised, age = kill_often(folder, rounds)
    print(f"{rounds} kills: every file opened, with all {promised} strokes that were flushed or a second old.")
    print(f"The oldest stroke lost had been finished for {age * 1000:.0f} ms.")
