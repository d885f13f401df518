"""Fills: the error against a supersampled reference beside Skia's, and the time beside native Blend2D's and Skia's."""

import itertools
from statistics import geometric_mean

import numpy as np
import skia

import fill_scenes
import inkplane as ip
from native_blend2d import native_blend2d
from scenes import HEIGHT, WIDTH, Strokes
from timing import best_ms, print_machine, print_table

SIDE = 200
RULES = {"nonzero": skia.PathFillType.kWinding, "evenodd": skia.PathFillType.kEvenOdd}


def ring(count, radius, turns=1, center=(100.3, 99.6)):
    angles = 0.1 + np.arange(count) * 2 * np.pi * turns / count
    return center + np.c_[radius * np.cos(angles), radius * np.sin(angles)]


def outlines():
    rng = np.random.default_rng(0)
    return {
        "triangle": np.array([(10.2, 20.7), (190.1, 60.3), (70.6, 180.9)]),
        "circle": ring(200, 90),
        "sliver": np.array([(5, 10), (195, 120.2), (195, 121)]),
        "pentagram": ring(5, 90, 2),
        "star of 36": ring(36, 95, 17),
        "20 random points": rng.random((20, 2)) * SIDE,
        "200 random points": rng.random((200, 2)) * SIDE,
    }


def supersampled(points, rule, size=(SIDE, SIDE), samples=32):
    """The share of each pixel's samples by samples points that are inside, by counting crossings."""
    width, height = size[0] * samples, size[1] * samples
    crossings = np.zeros((height, width + 1), np.int16)
    points = np.asarray(points, float) * samples - 0.5
    for part in np.split(points, np.flatnonzero(np.isnan(points).any(axis=1))):
        part = part[~np.isnan(part).any(axis=1)]
        for (x0, y0), (x1, y1) in zip(part, np.roll(part, -1, axis=0), strict=True):
            rows = np.arange(*np.ceil(sorted([y0, y1])).clip(0, height).astype(int))
            columns = np.ceil(x0 + (rows - y0) * (x1 - x0) / (y1 - y0 or 1)).clip(0, width).astype(int)
            crossings[rows, columns] += 1 if y1 > y0 else -1
    windings = crossings.cumsum(axis=1, dtype=np.int16)[:, :-1]
    inside = windings != 0 if rule == "nonzero" else windings & 1
    return inside.reshape(size[1], samples, size[0], samples).mean(axis=(1, 3))


def skia_path(points, rule):
    path = skia.Path()
    path.addPoly([skia.Point(*point) for point in points.tolist()], True)
    path.setFillType(RULES[rule])
    return path


def errors(points, rule):
    """Ours and Skia's: the mean in levels, over the pixels that an edge crosses."""
    wanted, picture, theirs = supersampled(points, rule) * 255, ip.Picture(), np.zeros((SIDE, SIDE, 4), np.uint8)
    picture.polygon(points, rule=rule)
    skia.Canvas(theirs).drawPath(skia_path(points, rule), skia.Paint(AntiAlias=True))
    ours = ip.render(picture, (SIDE, SIDE), background="transparent")
    return [np.abs(pixels[..., 3] - wanted).sum() / max((wanted % 255 != 0).sum(), 1) for pixels in (ours, theirs)]


def race(name, scene, kind="fill"):
    """Milliseconds from `clear` to pixels in memory: ours, native Blend2D at its best, and Skia."""
    picture, surface = ip.Picture(), ip.Surface(WIDTH, HEIGHT, renderer="cpu", threads=2)
    picture.polygons(scene.points, scene.offsets, color=scene.colors)
    pixels, page, recorder = surface.pixels(), skia.Surface(WIDTH, HEIGHT), skia.PictureRecorder()
    canvas = recorder.beginRecording(skia.Rect(WIDTH, HEIGHT))
    canvas.clear(skia.ColorWHITE)
    for points, color in zip(np.split(scene.points, scene.offsets[1:-1]), scene.colors.tolist(), strict=True):
        canvas.drawPath(skia_path(points, "nonzero"), skia.Paint(AntiAlias=True, Color4f=skia.Color4f(*color)))
    recording = recorder.finishRecordingAsPicture()
    peers = {threads: native_blend2d(scene, kind, threads) for threads in (0, 2)}
    ms = best_ms(
        {
            "ours": lambda: (surface.clear("white"), surface.draw(picture), surface.pixels(pixels)),
            "Skia": lambda: page.getCanvas().drawPicture(recording),
            **{threads: draw for threads, (draw, _) in peers.items()},
        },
        rounds=3,
    )
    assert np.abs(pixels[..., :3] - peers[2][1]().astype(int)).mean() < 8, "they must draw the same picture"
    return name, ms["ours"], min(ms[0], ms[2]), ms["Skia"]


def coast():
    radii = 450 + sum(np.sin(np.linspace(0, 2 * np.pi, 200_000) * 3**k) * 60 / 2**k for k in range(1, 9))
    points = ring(200_000, radii, 1, (960, 540)).astype(np.float32)
    return Strokes(points, np.zeros(len(points)), np.array([0, len(points)]), np.array([(0.5, 0.9, 0.1, 1)], "f4"))


def races():
    ratios = []
    for shape, size in itertools.product(fill_scenes.SHAPES, fill_scenes.COUNTS):
        kind = "box" if shape == "box" else "fill"
        name, ours, blend2d, skias = race(f"{shape}, {size}", fill_scenes.make(shape, size), kind)
        ratios.append((blend2d / ours, skias / ours))
        yield name, f"{ours:.2f}", f"{blend2d:.2f}", *[f"{ratio:.1f}" for ratio in ratios[-1]]
    yield "geometric mean", "", "", *[f"{geometric_mean(column):.1f}" for column in zip(*ratios, strict=True)]
    name, ours, blend2d, skias = race("a coast of 200,000 points", coast())
    yield name, f"{ours:.2f}", f"{blend2d:.2f}", f"{blend2d / ours:.1f}", f"{skias / ours:.1f}"


if __name__ == "__main__":
    print_machine()
    print_table(
        ["outline", "non-zero: inkplane", "Skia", "even-odd: inkplane", "Skia"],
        (
            [name, *[f"{error:.2f}" for rule in RULES for error in errors(points, rule)]]
            for name, points in outlines().items()
        ),
    )
    print_table(["fills", "inkplane, ms", "native Blend2D, ms", "times as fast", "times as fast as Skia"], races())
