"""What ordinary programs do in every frame, beside the same code on Skia.

Each row is a Python loop that makes its arguments afresh, from an empty picture to pixels in memory. They are
examples, not a list to be special-cased: any other mix of the same features should cost about as much.
"""

import itertools
import statistics
import time

import numpy as np
import skia

import inkplane as ip
from scenes import HEIGHT, WIDTH
from timing import print_machine

DEJAVU = "DejaVu Sans"
COUNT, BLUE = 2000, "#336699"
PLACES = (np.random.default_rng(1).random((COUNT, 2)) * (WIDTH - 60, HEIGHT - 40)).tolist()
ICON = ip.Path("M0 0C20 -9 30 9 24 24L0 24Z")
THEIR_ICON = skia.Path().moveTo(0, 0).cubicTo(20, -9, 30, 9, 24, 24).lineTo(0, 24).close()
FILL = skia.Paint(Color=0xFF336699, AntiAlias=True)
PEN = skia.Paint(Color=0xFF336699, AntiAlias=True, Style=skia.Paint.kStroke_Style, StrokeWidth=2)
THEIR_FONT = skia.Font(skia.Typeface(DEJAVU), 12)
THEIR_FONT.setSubpixel(True)


def box(x, y):
    return x, y, x + 50, y + 30


def within(block, call, *arguments, **keywords):
    with block:
        call(*arguments, **keywords)


def saved(canvas, change, call, *arguments):
    canvas.save()
    change()
    call(*arguments)
    canvas.restore()


def shaded(x):
    return skia.Paint(
        Shader=skia.GradientShader.MakeLinear([(x, 0), (x + 50, 0)], [0xFFFF0000, 0xFF0000FF]), AntiAlias=True
    )


def dashed(x):
    paint = skia.Paint(PEN)
    paint.setPathEffect(skia.DashPathEffect.Make([4, 3], x % 7))
    return paint


def card(p, x, y):
    with p.transform(offset=(x, y), angle=x % 9), p.layer(clip=(0, 0, 50, 30)):
        p.rect((0, 0, 50, 30), radius=6, color=BLUE)
        p.stroke(ip.Path().arc((12, 15), 9, 0, y % 300), color=BLUE, cap="butt")
        p.text(f"{x:.0f} µs", (22, 20), size=12, font=DEJAVU, color=BLUE)


def their_card(c, x, y):
    c.save()
    c.translate(x, y), c.rotate(x % 9), c.clipRect(skia.Rect(0, 0, 50, 30), True)
    c.drawRoundRect(skia.Rect(0, 0, 50, 30), 6, 6, FILL)
    c.drawArc(skia.Rect(3, 6, 21, 24), 0, y % 300, False, PEN)
    c.drawString(f"{x:.0f} µs", 22, 20, THEIR_FONT, FILL)
    c.restore()


CALLS = {
    "box": (lambda p, x, y: p.rect(box(x, y), color=BLUE), lambda c, x, y: c.drawRect(skia.Rect(*box(x, y)), FILL)),
    "rounded box": (
        lambda p, x, y: p.rect(box(x, y), radius=6, color=BLUE),
        lambda c, x, y: c.drawRoundRect(skia.Rect(*box(x, y)), 6, 6, FILL),
    ),
    "gradient box": (
        lambda p, x, y: p.rect(box(x, y), color=ip.Gradient.linear((x, 0), (x + 50, 0), ["red", "blue"])),
        lambda c, x, y: c.drawRect(skia.Rect(*box(x, y)), shaded(x)),
    ),
    "clipped disc": (
        lambda p, x, y: within(p.layer(clip=box(x, y)), p.disc, (x, y), radius=25, color=BLUE),
        lambda c, x, y: saved(c, lambda: c.clipRect(skia.Rect(*box(x, y)), True), c.drawCircle, x, y, 25, FILL),
    ),
    "placed path": (
        lambda p, x, y: within(p.transform(offset=(x, y)), p.polygon, ICON, color=BLUE),
        lambda c, x, y: saved(c, lambda: c.translate(x, y), c.drawPath, THEIR_ICON, FILL),
    ),
    "new curve": (
        lambda p, x, y: p.stroke(
            ip.Path().move_to((x, y)).curve_to((x + 9, y + 30), (x + 30, y), (x + 50, y + 9)), color=BLUE
        ),
        lambda c, x, y: c.drawPath(skia.Path().moveTo(x, y).cubicTo(x + 9, y + 30, x + 30, y, x + 50, y + 9), PEN),
    ),
    "arc": (
        lambda p, x, y: p.stroke(ip.Path().arc((x, y), 20, 0, 200), color=BLUE, cap="butt"),
        lambda c, x, y: c.drawArc(skia.Rect(x - 20, y - 20, x + 20, y + 20), 0, 200, False, PEN),
    ),
    "moving dashes": (
        lambda p, x, y: p.line(
            (x, y), (x + 50, y + 30), width=2, color=BLUE, dash=[4, 3], dash_offset=x % 7, cap="butt"
        ),
        lambda c, x, y: c.drawLine(x, y, x + 50, y + 30, dashed(x)),
    ),
    "card": (card, their_card),
}
LABELS = "unit {} {:.1f}", "field {} {:.1f}", "Zürich {} {:.1f} °C", "Київ {} {:.1f}", "שלום {} {:.1f}"


def race(ours, theirs, rounds=5):
    """Times as fast: `ours(picture)` fills a picture, and `theirs(canvas)` draws."""
    picture, surface, their_surface = (
        ip.Picture(),
        ip.Surface(WIDTH, HEIGHT, renderer="cpu"),
        skia.Surface(WIDTH, HEIGHT),
    )
    out, canvas, table = surface.pixels(), their_surface.getCanvas(), []
    for _ in range(rounds):
        start = time.perf_counter()
        picture.clear(), ours(picture), surface.clear("white"), surface.draw(picture)
        surface.pixels(out, format="bgra_premultiplied")
        middle = time.perf_counter()
        canvas.clear(skia.ColorWHITE), theirs(canvas)
        table.append((middle - start, time.perf_counter() - middle))
    mine, peer = np.min(table, axis=0)
    return peer / mine


def race_calls(ours, theirs):
    return race(lambda p: [ours(p, x, y) for x, y in PLACES], lambda c: [theirs(c, x, y) for x, y in PLACES])


def race_labels(pattern, font):
    """All new in every frame. Skia does no shaping here, which is to its advantage."""
    turn = itertools.count()

    def labels():
        shift = next(turn) * 7.3
        return [pattern.format(index, shift + index) for index in range(COUNT)]

    return race(
        lambda p: p.texts(labels(), PLACES, size=12, font=font),
        lambda c: [c.drawString(label, x, y, THEIR_FONT, FILL) for label, (x, y) in zip(labels(), PLACES, strict=True)],
    )


def report(ratios):
    for name, ratio in ratios.items():
        print(f"| {name} | {ratio:.2f} |")
    print(f"geometric mean: {statistics.geometric_mean(ratios.values()):.2f} times as fast as Skia")


if __name__ == "__main__":
    print_machine()
    report({name: race_calls(*pair) for name, pair in CALLS.items()})
    report(
        {
            f"{each} in {'DejaVu' if font else 'the default'}": race_labels(each, font)
            for font in (None, DEJAVU)
            for each in LABELS
        }
    )
