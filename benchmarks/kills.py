"""Kill a drawing program at random moments, and see what its file holds. The tests run a few rounds."""

import io
import itertools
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

OLDER_FILES = [Path(__file__).parent.parent / "tests" / "data" / f"version-{each}.inkplane" for each in (1, 2)]
STRAY = 0.25  # the width of the tap that ends redo


def points_for(number):
    return np.random.default_rng(number).normal(0, 99, (3 + number * number % 3000, 2))


def picture_for(number):
    pixels = np.random.default_rng(number).integers(0, 256, (1 + number % 200, 99), np.uint8)
    PIL.Image.fromarray(pixels).save(file := io.BytesIO(), "BMP")
    return file.getvalue()


def add(document, number):
    """An item of each kind in turn, which is moved in the same step. Every seventh is undone, and then recovered."""
    layer, points = document.layers[0], points_for(number)
    with document.edit():
        if number % 5 == 0:
            id = layer.stroke(points)
        elif number % 5 == 1:
            id = layer.stroke(points, softness=1, times=np.arange(len(points)))
        elif number % 5 == 2:
            id = layer.polygon(points)
        elif number % 5 == 3:
            id = layer.text(str(number), points[0])
        else:
            id = layer.image(picture_for(number), (0, 0, 9, 9))
        document.transform(id, offset=(1, 0))
    if number % 7 == 6:
        for step in (document.undo, lambda: layer.stroke([(0, 0)], width=STRAY), document.recover):
            time.sleep(random.random() * 0.004)
            step()


def check(item, number):
    points = points_for(number) + (1, 0)
    if number % 5 == 4:
        assert (item.data, item.bounds) == (picture_for(number), (1, 0, 10, 9))
    elif number % 5 == 3:
        assert (item.text, item.position) == (str(number), tuple(points[0]))
    else:
        assert (item.points[: len(points)] == points).all() and (number % 5 != 1 or item.times[-1] == len(points) - 1)


def added_to(document, original):
    """The ids of the numbered items, once whatever a kill left undone has been brought back."""
    old, layer = original.layers[0].items, document.layers[0]
    assert layer.items[: len(old)].tolist() == old.tolist(), "the items of the older version are not whole"
    if len(layer.items) > len(old):
        document.redo()
    strokes = document.get(layer.ids)
    strays = layer.ids[strokes.widths[strokes.offsets[:-1]] == STRAY]
    if layer.items[-1] in strays:
        document.recover()
    return np.setdiff1d(layer.items[len(old) :], strays)


def draw_for_ever(path, original, report):
    document = ip.Document(path)
    for number in itertools.count(len(added_to(document, original))):
        add(document, number)
        flushed = random.random() < 0.2
        if flushed:
            document.flush()
        os.write(report, f"{number} {time.monotonic()} {flushed:d}\n".encode())
        time.sleep(random.random() * 0.008)


def kill_once(path, original, delay):
    """Gives the number of items promised and the age of the oldest that was lost. Raises if a promise broke."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            draw_for_ever(path, original, writing)
        finally:
            os._exit(1)
    os.close(writing)
    time.sleep(delay)
    killed = time.monotonic()
    os.kill(child, signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1]), "the program failed by itself"
    with os.fdopen(reading) as pipe:
        reports = [(int(each), killed - float(when), flushed == "1") for each, when, flushed in map(str.split, pipe)]
    with ip.Document(path) as document:
        ids = added_to(document, original)
        for number in range(len(ids))[-len(reports) - 2 :]:  # one that is missing or doubled would shift the rest
            check(document.item(ids[number]), number)
    promised = [number for number, age, flushed in reports if flushed or age >= 1]
    assert max(promised, default=-1) < len(ids), "an item that was flushed, or a second old, is lost"
    return len(promised), max((age for number, age, _ in reports if number >= len(ids)), default=0)


def kill_often(folder, count, longest=1.3):
    """Each file starts as version 1 or 2. Its first kills come early, to fall about the upgrade."""
    warm = ip.Document()
    for number in range(7):  # loads what the children will need
        add(warm, number)
    rng, results = random.Random(1), []
    for round in range(count):
        path, older = Path(folder, f"{round // 6}.inkplane"), OLDER_FILES[round // 6 % 2]
        if not path.exists():
            shutil.copy(older, path)
        delay = 0.02 * rng.random() if round % 6 < 2 else longest * rng.random() ** 3
        results.append(kill_once(path, ip.load(older), delay))
    return sum(promised for promised, _ in results), max(age for _, age in results)


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    with tempfile.TemporaryDirectory() as folder:
        promised, age = kill_often(folder, rounds)
    print(f"{rounds} kills: every file opened, with all {promised} items that were flushed or a second old.")
    print(f"The oldest item lost had been finished for {age * 1000:.0f} ms.")
