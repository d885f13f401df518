"""A board of handwriting-like strokes: letters of 25 points, in words, in lines. Any size has the same density."""

import io

import numpy as np
import PIL.Image

import inkplane as ip

POINTS, LETTER, LINE = 25, 22, 60  # a letter's advance and a line's height, in canvas units
INKS = np.array([(0.1, 0.1, 0.15), (0.1, 0.25, 0.7), (0.7, 0.1, 0.1), (0.1, 0.45, 0.2)])


def letters(rng, places):
    """(N, 25, 2) points and (N, 25) widths."""
    count, t = len(places), np.linspace(0, 1, POINTS)
    turns, phases = rng.uniform(1, 2.4, (count, 1, 2)), rng.random((count, 1, 2))
    loops = np.sin(2 * np.pi * (turns * t[:, None] + phases)) * rng.uniform((3, 6), (6, 14), (count, 1, 2))
    points = places[:, None] + loops + np.c_[12 * t, 0 * t]
    return points, rng.uniform(1.2, 2.2, (count, 1)) * (0.4 + 0.6 * np.sin(np.pi * t))


def fill(document, count, shuffled=False):
    """Centred on the origin, 16 by 9. Shuffled, each stroke is added in a random place."""
    rng, across = np.random.default_rng(1), round((count * LINE / (LETTER * 1.2) * 16 / 9) ** 0.5)
    order = rng.permutation(count) if shuffled else np.arange(count)
    for part in np.array_split(order, -(-count // 50_000)):
        line, column = np.divmod(part, across)
        places = np.c_[
            (column + (column + line * 3) // 5 - across * 0.6 - line * 0.6) * LETTER, (line - count / across / 2) * LINE
        ]
        points, widths = letters(rng, places)
        document.layers[0].strokes(points, width=widths, color=INKS[(line // 12 + column // 150) % len(INKS)])
    return document


def illustrate(document, texts=10_000, photographs=200):
    """At random places. Each photograph is a JPEG of its own, of 3 megapixels."""
    rng, layer, bounds = np.random.default_rng(3), document.add_layer(), document.bounds
    for index, place in enumerate(rng.uniform(bounds[:2], bounds[2:], (texts, 2))):
        layer.text(f"Exercise {index}: solve for x", place, size=24)
    for x, y in rng.uniform(bounds[:2], bounds[2:], (photographs, 2)):
        blotches = PIL.Image.fromarray(rng.integers(0, 256, (150, 200, 3), np.uint8))
        blotches.resize((2000, 1500)).save(file := io.BytesIO(), "JPEG", quality=90)
        layer.image(file.getvalue(), (x, y, x + 600, y + 450))


def write(path, count, shuffled=False, illustrated=False):
    with ip.Document(path) as document:
        fill(document, count, shuffled)
        if illustrated:
            illustrate(document)
