"""Curves, caps, dashes and paint on two threads, with our picture rebuilt in every frame and the peers' beforehand."""

import numpy as np

import fill_scenes
import inkplane as ip
import scenes
from native_blend2d import native_blend2d
from peers import skia
from shapes import ours
from timing import best_ms, print_machine, print_table

DASH = [6, 6]


def strokes(scene, **style):
    points = scene.points.reshape(len(scene.colors), -1, 2)
    options = {"width": 2 * scene.radii[scene.offsets[:-1]], "color": scene.colors} | style
    return lambda picture: picture.strokes(points, **options)


def cubics(count=100_000):
    """Bent strokes up to about 60 pixels long, like those of `lines`."""
    rng = np.random.default_rng(1)
    controls = rng.random((count, 1, 2)) * (scenes.WIDTH, scenes.HEIGHT) + rng.uniform(-20, 20, (count, 4, 2)).cumsum(1)
    radii, colors = rng.uniform(0.5, 2, count), rng.uniform((0, 0, 0, 0.2), (1, 1, 1, 0.8), (count, 4))
    scene = scenes.Strokes(controls.reshape(-1, 2), radii.repeat(4), np.arange(count + 1) * 4, colors)
    return scene, lambda picture: picture.curves(controls, width=2 * radii, color=colors)


def shaded(count=2000):
    """Stars of ten points and 256 pixels, each with a gradient of its own. As for the peer, those are made once."""
    halves = [fill_scenes.make("10 points", 256, seed) for seed in (1, 2)]
    points, colors = np.vstack([half.points for half in halves]), np.vstack([half.colors for half in halves])
    scene = scenes.Strokes(points, np.zeros(len(points)), np.arange(count + 1) * 10, colors)
    points = points.reshape(count, 10, 2)
    middle, pairs = points.shape[1] // 2, np.stack([colors, np.roll(colors, -1, axis=0)], axis=1)
    gradients = [ip.Gradient.linear(own[0], own[middle], pair) for own, pair in zip(points, pairs, strict=True)]
    return scene, lambda picture: picture.polygons(points, color=gradients)


def race(name, scene, build, kind):
    frame = ours(build, "black" if kind == "added" else "white")
    peers = [skia(scene, dash=DASH)] if kind == "dashed" else [native_blend2d(scene, kind, n) for n in (0, 2)]
    ms = best_ms({"ours": frame, **{index: draw for index, (draw, _) in enumerate(peers)}}, rounds=3)
    assert np.abs(frame()[..., :3] - peers[-1][1]().astype(int)).mean() < 8, "they must draw the same picture"
    own, theirs = ms.pop("ours"), min(ms.values())
    return name, f"{own:.1f}", "Skia" if kind == "dashed" else "Blend2D", f"{theirs:.1f}", f"{theirs / own:.1f}"


def races():
    ink, discs = scenes.make("ink"), scenes.make("discs")
    yield race("100,000 cubics", *cubics(), "cubic")
    yield race("ink, butt and miter", ink, strokes(ink, cap="butt", join="miter"), "mitered")
    yield race("ink, dashed", ink, strokes(ink, dash=DASH), "dashed")
    yield race("2,000 gradient fills", *shaded(), "shaded")
    yield race("discs, added", discs, strokes(discs, blend="add"), "added")


def costs(name):
    scene = scenes.make(name)
    tints = np.random.default_rng(2).random((len(scene.colors), scene.offsets[1], 4), np.float32)
    tints[..., 3] = scene.colors[:, 3:]

    def clipped(picture):
        with picture.layer(clip=(20.5, 20.5, scenes.WIDTH - 20, scenes.HEIGHT - 20)):
            plain(picture)

    plain = strokes(scene)
    builds = plain, strokes(scene, color=tints), strokes(scene, softness=1), clipped
    ms = best_ms(dict(enumerate(map(ours, builds))), rounds=3)
    return name, *[f"{ms[index] / ms[0]:.2f}" for index in (1, 2, 3)]


if __name__ == "__main__":
    print_machine()
    print_table(["scene", "ms", "peer", "its ms", "times as fast"], races())
    print_table(
        ["times as long", "colors per point", "softness", "a box as a clip"], map(costs, ("lines", "ink", "paint"))
    )
