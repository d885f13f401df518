"""What runs on each platform. It writes pictures, a document and report.json to the folder it is given."""

import json
import platform
import sys
from pathlib import Path

import numpy as np
from PIL import features

import inkplane as ip

SIZE = 640, 480  # with 40,000 points, enough that both threads get work at every step


def between(random, low, high, *shape):
    """The same bits everywhere, which `uniform` and `normal` do not promise."""
    return low + random.random(shape) * np.subtract(high, low)


def walks(random, count, points, step):
    return between(random, 0, SIZE, count, 1, 2) + between(random, -step, step, count, points, 2).cumsum(1)


def strokes(random):
    picture = ip.Picture()
    picture.strokes(walks(random, 5000, 8, 5), width=between(random, 0.1, 2, 5000), color=random.random((5000, 4)))
    picture.strokes(walks(random, 40, 6, 40), width=between(random, 1, 16, 40, 6), color=random.random((40, 4)))
    with picture.layer(opacity=0.6):
        picture.discs(between(random, 0, SIZE, 30, 2), radius=between(random, 2, 40, 30), color=random.random((30, 3)))
        picture.strokes(walks(random, 10, 4, 80), width=9, erase=True)
    return picture


def fills(random):
    picture = ip.Picture()
    for rule in "nonzero", "evenodd":
        picture.polygons(walks(random, 60, 7, 50), color=random.random((60, 4)), rule=rule)
    return picture


def sprites(random):
    image, picture = ip.Image(random.integers(0, 256, (48, 64, 4), np.uint8)), ip.Picture()
    places = between(random, 0, SIZE, 4, 12, 2)
    angles = between(random, 0, 360, 12)
    picture.sprites(image, places[0].round())
    picture.sprites(image, places[1], scale=2, smooth=False)
    picture.sprites(image, places[2], angle=angles, scale=[(-1.3, 0.9)], opacity=0.8)
    picture.sprites(image, places[3], angle=angles, scale=between(random, 0.1, 0.7, 12))
    return picture


def text(random):
    picture = ip.Picture()
    for row, size in enumerate([6, 11, 16, 27, 48]):
        picture.text("Sphinx of black quartz,\njudge my vow", (8, 20 + 80 * row), size=size, color=random.random(3))
    return picture


def document(random, path):
    """Saves one with some history, and gives it as read back."""
    with ip.Document(path) as saved:
        ids = saved.layers[0].strokes(
            walks(random, 200, 9, 20), width=between(random, 1, 6, 200, 9), color=random.random((200, 4))
        )
        marks = saved.add_layer("Märks")
        marks.strokes(walks(random, 10, 5, 60), width=14, color="teal")
        marks.strokes(walks(random, 10, 5, 60), width=8, erase=True)
        saved.transform(ids[:20], offset=(16, -8), scale=0.5)
        saved.delete(saved.find(region=(200, 120, 280, 200)))
        saved.delete(saved.layers[0].ids)
    with ip.Document(path) as reopened:
        assert reopened.undo()
    return ip.load(path)


def save(thing, path, view=None):
    surface = ip.Surface(*SIZE, renderer="cpu", threads=2)
    surface.clear("white")
    surface.draw(thing, view)
    surface.save(path)


def main(folder):
    random = np.random.default_rng(0)
    for scene in strokes, fills, sprites, text:
        save(scene(random), folder / f"{scene.__name__}.png")
    view = ip.View(center=(320, 240), zoom=0.8, angle=20)
    save(document(random, folder / "document.inkplane"), folder / "document.png", view)
    report = {
        "python": f"Python {platform.python_version()} on {platform.system()} {platform.machine()}",
        "freetype": features.version("freetype2"),
        "numba": "numba" in sys.modules,
    }
    (folder / "report.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
