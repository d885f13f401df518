"""Python loops of single calls beside the same loops over Skia, and a million copies beside a million discs."""

import numpy as np
import skia

import inkplane as ip
from scenes import HEIGHT, WIDTH
from timing import best_ms, print_machine, print_table

CALLS = 20_000
COLOR = 0.9, 0.2, 0.1, 0.5
_rng = np.random.default_rng(1)
PLACES = (_rng.random((CALLS, 2)) * (WIDTH, HEIGHT)).tolist()
PIXELS = _rng.integers(0, 256, (16, 16, 4), np.uint8)


def ours(build, paper="white"):
    """From building the picture to pixels in memory."""
    picture, surface = ip.Picture(), ip.Surface(WIDTH, HEIGHT, renderer="cpu", threads=2)
    pixels = surface.pixels()

    def frame():
        picture.clear()
        build(picture)
        surface.clear(paper)
        surface.draw(picture)
        return surface.pixels(pixels)

    return frame


def skias(loop):
    page = skia.Surface(WIDTH, HEIGHT)
    return lambda: (page.getCanvas().clear(skia.ColorWHITE), loop(page.getCanvas()))


def single_calls():
    """Skia has one paint for the whole loop, and its sprites are premultiplied beforehand."""
    paint = skia.Paint(AntiAlias=True, Color4f=skia.Color4f(*COLOR), StrokeWidth=2, StrokeCap=skia.Paint.kRound_Cap)
    image, linear = ip.Image(PIXELS), skia.SamplingOptions(skia.FilterMode.kLinear)
    premultiplied = skia.Surface(16, 16)
    premultiplied.getCanvas().drawImage(skia.Image.fromarray(PIXELS, skia.kRGBA_8888_ColorType), 0, 0)
    theirs = premultiplied.makeImageSnapshot()
    loops = {
        "disc": (
            lambda p: [p.disc((x, y), radius=5, color=COLOR) for x, y in PLACES],
            lambda p: [p.discs([(x, y)], radius=5, color=COLOR) for x, y in PLACES],
            lambda c: [c.drawCircle(x, y, 5, paint) for x, y in PLACES],
        ),
        "line": (
            lambda p: [p.line((x, y), (x + 20, y + 10), width=2, color=COLOR) for x, y in PLACES],
            lambda p: [p.lines([(x, y)], [(x + 20, y + 10)], width=2, color=COLOR) for x, y in PLACES],
            lambda c: [c.drawLine(x, y, x + 20, y + 10, paint) for x, y in PLACES],
        ),
        "rect": (
            lambda p: [p.rect((x, y, x + 10, y + 10), color=COLOR) for x, y in PLACES],
            lambda p: [p.rects([(x, y, x + 10, y + 10)], color=COLOR) for x, y in PLACES],
            lambda c: [c.drawRect(skia.Rect(x, y, x + 10, y + 10), paint) for x, y in PLACES],
        ),
        "sprite": (
            lambda p: [p.sprite(image, (x, y)) for x, y in PLACES],
            lambda p: [p.sprites(image, [(x, y)]) for x, y in PLACES],
            lambda c: [c.drawImage(theirs, x - 8, y - 8, linear) for x, y in PLACES],
        ),
    }
    for name, (single, plural, peer) in loops.items():
        ms = best_ms({"single": ours(single), "plural": ours(plural), "Skia": skias(peer)})
        yield (
            name,
            f"{ms['single']:.1f}",
            f"{ms['Skia']:.1f}",
            *[f"{ms['Skia'] / ms[n]:.1f}" for n in ("single", "plural")],
        )


def copies():
    places, colors = _rng.random((1_000_000, 2)) * (WIDTH, HEIGHT), _rng.random((1_000_000, 4), np.float32)
    outlines = {"squares": [(-1, -1), (1, -1), (1, 1), (-1, 1)], "triangles": [(-1, 1), (1, 1), (0, -1)]}
    for radius in (1.5, 4):
        frames = {"discs": ours(lambda p, radius=radius: p.discs(places, radius=radius, color=colors))}
        for name, outline in outlines.items():
            frames[name] = ours(lambda p, o=outline, radius=radius: p.shapes(o, places, scale=radius, color=colors))
        ms = best_ms(frames, rounds=3)
        yield 2 * radius, f"{ms['discs']:.0f}", *[f"{ms[name] / ms['discs']:.2f}" for name in outlines]


if __name__ == "__main__":
    print_machine()
    print_table(["20,000 calls", "ms", "Skia, ms", "times as fast", "the plural with one item"], single_calls())
    print_table(["a million, pixels across", "discs, ms", "squares, times as long", "triangles"], copies())
