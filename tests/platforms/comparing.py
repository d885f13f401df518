"""Holding what the program wrote on one platform against what it wrote natively."""

import numpy as np
from PIL import Image

import inkplane as ip

# Processors round multiply-adds differently, which can tip a pixel to the next level.
# Text gets no more: its font and HarfBuzz are pinned.
TOLERANCE = 1


def picture_differences(folder, expected):
    """For each picture's name: the largest difference in levels, how many pixels differ, and how many it has."""
    found = {}
    for path in sorted(expected.glob("*.png")):
        gaps = np.abs(_pixels(folder / path.name) - _pixels(path)).max(axis=2)
        found[path.stem] = int(gaps.max()), np.count_nonzero(gaps), gaps.size
    return found


def same_document(folder, expected):
    """Whether, opened here, the two have the same layers and strokes to the bit."""
    return _contents(folder / "document.inkplane") == _contents(expected / "document.inkplane")


def _pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"), int)


def _contents(path):
    contents = []
    with ip.Document(path) as document:  # not ip.load, which would salvage a damaged file
        for layer in document.layers:
            strokes = document.get(layer.ids)
            arrays = layer.ids, strokes.points, strokes.widths, strokes.offsets, strokes.colors, strokes.erase
            contents.append((layer.name, *(array.tobytes() for array in arrays)))
    return contents
