"""Kill a drawing program at random moments, and see what its file holds. The tests run a few rounds."""

import io
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import PIL.Image

import inkplane as ip

VERSION_1 = Path(__file__).parent.parent / "tests" / "data" / "version-1.inkplane"
FIRST_ID = 4  # the next in that file


def points_for(id):
    return np.random.default_rng(id).normal(0, 99, (3 + id * id % 3000, 2))


def picture_for(id):
    pixels = np.random.default_rng(id).integers(0, 256, (1 + id % 200, 99), np.uint8)
    PIL.Image.fromarray(pixels).save(file := io.BytesIO(), "BMP")
    return file.getvalue()


def add(document, id):
    """An item of each kind in turn, which is moved in the same step. A picture comes with a page."""
    layer, points = document.layers[0], points_for(id)
    with document.edit():
        if id % 5 == 0:
            layer.stroke(points)
        elif id % 5 == 1:
            layer.stroke(points, softness=1, times=np.arange(len(points)))
        elif id % 5 == 2:
            layer.polygon(points)
        elif id % 5 == 3:
            layer.text(str(id), points[0])
        else:
            layer.image(picture_for(id), (0, 0, 9, 9))
            document.add_page((id, 0, id + 1, 1))
        document.transform(id, offset=(1, 0))


def check(document, id):
    item, points = document.item(id), points_for(id) + (1, 0)
    if id % 5 == 4:
        assert (item.data, item.bounds) == (picture_for(id), (1, 0, 10, 9))
        assert (id, 0, id + 1, 1) in [page.box for page in document.pages]
    elif id % 5 == 3:
        assert (item.text, item.position) == (str(id), tuple(points[0]))
    else:
        assert (item.points[: len(points)] == points).all() and (id % 5 != 1 or item.times[-1] == len(points) - 1)


def draw_for_ever(path, report):
    document = ip.Document(path)
    while True:
        id = document._history.next_id
        add(document, id)
        flushed = random.random() < 0.2
        if flushed:
            document.flush()
        os.write(report, f"{id} {time.monotonic()} {flushed:d}\n".encode())
        time.sleep(random.random() * 0.008)


def kill_once(path, delay):
    """Gives the number of items promised and the age of the oldest that was lost. Raises if a promise broke."""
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
        first, *ids = document.layers[0].items.tolist()
        end = FIRST_ID + len(ids)
        assert (first, document.layers[1].ids.tolist()) == (0, [1, 2]), "the strokes of version 1 are not whole"
        assert ids == list(range(FIRST_ID, end)), "an item is missing between others"
        for id in ids[-len(reports) - 2 :]:
            check(document, id)
    promised = [id for id, age, flushed in reports if flushed or age >= 1]
    assert max(promised, default=-1) < end, "an item that was flushed, or a second old, is lost"
    return len(promised), max((age for id, age, _ in reports if id >= end), default=0)


def kill_often(folder, count, longest=1.3):
    """Each file starts as version 1. Its first kills come early, to fall about the upgrade."""
    warm = ip.Document()
    for id in range(5):  # loads what the children will need
        add(warm, id)
    rng, results = random.Random(1), []
    for round in range(count):
        path = Path(folder, f"{round // 10}.inkplane")
        if not path.exists():
            shutil.copy(VERSION_1, path)
        results.append(kill_once(path, 0.02 * rng.random() if round % 10 < 3 else longest * rng.random() ** 3))
    return sum(promised for promised, _ in results), max(age for _, age in results)


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    with tempfile.TemporaryDirectory() as folder:
        promised, age = kill_often(folder, rounds)
    print(f"{rounds} kills: every file opened, with all {promised} items that were flushed or a second old.")
    print(f"The oldest item lost had been finished for {age * 1000:.0f} ms.")
