"""Layers with effects, patterns and edges beside Skia, and a map beside GeoPandas: from an empty picture to pixels.

Every frame has its shapes in a new place, so that no layer can be kept from the last.
"""

import itertools

import numpy as np
import skia

import inkplane as ip
from real_scenes import FOLDER
from scenes import HEIGHT, WIDTH
from shapes import ours, skias
from timing import best_ms, print_machine, print_table

RNG = np.random.default_rng(0)
PLACES, COLORS = RNG.random((2000, 2)) * (WIDTH, HEIGHT), RNG.integers(0, 256, (2000, 3), np.uint8)
PAINTS = [skia.Paint(Color=skia.Color(*color.tolist()), AntiAlias=True) for color in COLORS]
PEN = skia.Paint(AntiAlias=True, Style=skia.Paint.kStroke_Style, StrokeWidth=2)
TEXELS = np.dstack([RNG.integers(0, 256, (64, 64, 3), np.uint8), np.full((64, 64), 255, np.uint8)])
IMAGE, THEIR_IMAGE = ip.Image(TEXELS), skia.Image.fromarray(TEXELS)
FONT = skia.Font(skia.Typeface("DejaVu Sans"), 14)
_turns = itertools.count()


def moved(first, stop):
    return PLACES[first:stop] + next(_turns) % 997 / 100


def discs(picture, first=0):
    """A hundred large ones, which cover most of the screen."""
    picture.discs(moved(first, first + 100), radius=120, color=COLORS[first : first + 100])


def their_discs(canvas, first=0):
    for (x, y), paint in zip(moved(first, first + 100).tolist(), PAINTS[first:], strict=False):
        canvas.drawCircle(x, y, 120, paint)


def layer(ground=False, **effects):
    def add(picture):
        ground and discs(picture, 100)
        with picture.layer(**effects):
            discs(picture)

    return add


def their_layer(ground=False, **effects):
    def draw(canvas):
        ground and their_discs(canvas, 100)
        canvas.saveLayer(None, skia.Paint(**effects)), their_discs(canvas), canvas.restore()

    return draw


def masked(picture):
    discs(mask := ip.Picture(), 100)
    layer(mask=mask)(picture)


def their_masked(canvas):
    canvas.saveLayer(), their_discs(canvas, 100), their_layer(BlendMode=skia.BlendMode.kSrcIn)(canvas), canvas.restore()


def cards(picture):
    for x, y in moved(0, 200).tolist():
        with picture.layer(shadow=ip.Shadow((0, 4), 6)):
            picture.rect((x, y, x + 160, y + 100), radius=10, color="#eef")
            picture.text(f"card {x:.0f}", (x + 12, y + 24), size=14, font="DejaVu Sans")


def their_cards(canvas):
    for x, y in moved(0, 200).tolist():
        box = skia.Rect(x, y, x + 160, y + 100)
        canvas.saveLayer(box, skia.Paint(ImageFilter=skia.ImageFilters.DropShadow(0, 4, 6, 6, 0x80000000)))
        (
            canvas.drawRoundRect(box, 10, 10, PAINTS[0]),
            canvas.drawString(f"card {x:.0f}", x + 12, y + 24, FONT, PAINTS[1]),
        )
        canvas.restore()


def patterned(angle, scale):
    matrix, repeat = skia.Matrix.RotateDeg(angle).preScale(scale, scale), skia.TileMode.kRepeat
    shader = THEIR_IMAGE.makeShader(repeat, repeat, skia.SamplingOptions(skia.FilterMode.kLinear), matrix)
    paint = skia.Paint(Shader=shader, AntiAlias=True)
    return (
        lambda p: p.discs(moved(0, 100), radius=120, color=ip.Pattern(IMAGE, angle=angle, scale=scale)),
        lambda c: [c.drawCircle(x, y, 120, paint) for x, y in moved(0, 100).tolist()],
    )


def ovals():
    return [skia.Rect(x - 25, y - 15, x + 25, y + 15) for x, y in moved(0, 2000).tolist()]


RACES = {
    **{
        f"a full layer, blur {blur}": (layer(blur=blur), their_layer(ImageFilter=skia.ImageFilters.Blur(blur, blur)))
        for blur in (1, 3, 10, 50, 200)
    },
    "200 cards with shadows": (cards, their_cards),
    "a full layer with a mask": (masked, their_masked),
    **{
        f"a full layer, {name}": (
            layer(True, blend=name),
            their_layer(True, BlendMode=getattr(skia.BlendMode, f"k{name.title()}")),
        )
        for name in ("multiply", "screen", "overlay", "hue")
    },
    "a pattern": patterned(0, 1),
    "a turned pattern": patterned(30, 1.5),
    "2,000 ellipses": (
        lambda p: p.ellipses(moved(0, 2000), (25, 15), color=COLORS),
        lambda c: [c.drawOval(box, paint) for box, paint in zip(ovals(), PAINTS, strict=True)],
    ),
    "the same with edges": (
        lambda p: p.ellipses(moved(0, 2000), (25, 15), color=COLORS, edge="black", edge_width=2),
        lambda c: [(c.drawOval(box, paint), c.drawOval(box, PEN)) for box, paint in zip(ovals(), PAINTS, strict=True)],
    ),
}


def race_countries():
    import geopandas
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    frame = geopandas.read_file(FOLDER.parent / "countries-50m.json", layer="countries")
    colors = RNG.random((len(frame), 3))

    def add(picture):
        with picture.transform(offset=(WIDTH / 2, HEIGHT / 2), scale=(WIDTH / 360, -WIDTH / 360)):
            picture.polygons(frame.geometry, color=colors, edge="white", edge_width=0.2)

    def plot():
        figure = plt.figure(figsize=(WIDTH / 100, HEIGHT / 100), dpi=100)
        frame.plot(
            ax=figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[]),
            color=colors,
            edgecolor="white",
            linewidth=0.77,
        )
        plt.close(figure)  # `plot` has drawn it

    return best_ms({"ours": ours(add), "theirs": plot})


if __name__ == "__main__":
    print_machine()
    times = {name: best_ms({"ours": ours(add), "theirs": skias(draw)}) for name, (add, draw) in RACES.items()}
    times["countries, beside GeoPandas"] = race_countries()
    rows = [
        [name, *[f"{each:.1f}" for each in (ms["ours"], ms["theirs"], ms["theirs"] / ms["ours"])]]
        for name, ms in times.items()
    ]
    print_table(["scene", "ms", "the peer's", "times as fast"], rows)
