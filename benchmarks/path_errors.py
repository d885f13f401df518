"""Random paths with every cap, join, dash and transform: our error and Skia's, against Skia at 8 times the size."""

import itertools
from typing import NamedTuple

import numpy as np
import skia

import inkplane as ip
from timing import print_table

SIDE, LARGER = 120, 8
CAPS = {"round": skia.Paint.kRound_Cap, "butt": skia.Paint.kButt_Cap, "square": skia.Paint.kSquare_Cap}
JOINS = {"round": skia.Paint.kRound_Join, "miter": skia.Paint.kMiter_Join, "bevel": skia.Paint.kBevel_Join}
STYLES = list(itertools.product(CAPS, JOINS, ("solid", "dashed")))


class Case(NamedTuple):
    steps: list  # each a method of `ip.Path` and its points
    matrix: np.ndarray
    width: float
    style: dict


def random_steps(rng):
    """Lines and curves, with cusps, pieces of no length, closed subpaths and several of them."""
    here = rng.uniform(-40, 40, 2)
    steps = [("move_to", [here])]
    for kind in rng.choice(["line", "quad", "cubic", "cusp", "nothing", "close"], rng.integers(2, 6)):
        points = rng.uniform(-40, 40, (3, 2))
        if kind == "cusp":
            along, across = points[0] / 2, points[0, ::-1] * (-0.5, 0.5)
            points = np.array([here + along + across, here + across, here + along])
        if kind == "close":
            steps += [("line_to", points[:1]), ("close", []), ("move_to", points[1:2]), ("line_to", points[2:])]
        elif kind == "nothing":
            steps += [("line_to", [here]), ("line_to", points[2:])]
        else:
            method, count = {"line": ("line_to", 1), "quad": ("quad_to", 2)}.get(kind, ("curve_to", 3))
            steps.append((method, points[-count:]))
        here = points[2]
    return steps


def random_case(rng, cap, join, dashed):
    style = {"cap": cap, "join": join, "miter_limit": rng.uniform(1, 8)}
    if dashed == "dashed":
        style |= {"dash": rng.uniform(4, 25, 2 * rng.integers(1, 3)).tolist(), "dash_offset": rng.uniform(-30, 30)}
    angle = rng.uniform(0, 7)
    turned = np.array([(np.cos(angle), -np.sin(angle)), (np.sin(angle), np.cos(angle))])
    stretched = np.array([(rng.uniform(0.6, 1.4) * rng.choice([-1, 1]), rng.uniform(-0.4, 0.4)), (0, 1)])
    return Case(random_steps(rng), np.c_[turned @ stretched, [SIDE / 2] * 2], rng.uniform(1.5, 9), style)


def our_alpha(case):
    path, picture = ip.Path(), ip.Picture()
    for method, points in case.steps:
        getattr(path, method)(*points)
    with picture.transform(matrix=case.matrix):
        picture.stroke(path, width=case.width, **case.style)
    return ip.render(picture, (SIDE, SIDE), background="transparent")[..., 3].astype(float)


def skias_alpha(case, times):
    path, matrix, style = skia.Path(), case.matrix * times, case.style
    calls = {"move_to": path.moveTo, "line_to": path.lineTo, "quad_to": path.quadTo, "curve_to": path.cubicTo}
    for method, points in case.steps:
        calls.get(method, path.close)(*(np.reshape(points, (-1, 2)) @ matrix[:, :2].T + matrix[:, 2]).ravel())
    growth = abs(np.linalg.det(matrix[:, :2])) ** 0.5
    paint = skia.Paint(AntiAlias=True, Style=skia.Paint.kStroke_Style, StrokeWidth=case.width * growth)
    paint.setStrokeCap(CAPS[style["cap"]])
    paint.setStrokeJoin(JOINS[style["join"]])
    paint.setStrokeMiter(style["miter_limit"])
    if "dash" in style:
        lengths = [length * growth for length in style["dash"]]
        paint.setPathEffect(skia.DashPathEffect.Make(lengths, style["dash_offset"] * growth))
    pixels = np.zeros((SIDE * times, SIDE * times, 4), np.uint8)
    skia.Canvas(pixels).drawPath(path, paint)
    return pixels[..., 3].reshape(SIDE, times, SIDE, times).mean(axis=(1, 3))


def errors(style, count):
    """Ours and Skia's: the mean in levels, over the pixels that an edge crosses."""
    rng, sums = np.random.default_rng(STYLES.index(style)), np.zeros(3)
    for case in (random_case(rng, *style) for _ in range(count)):
        wanted = skias_alpha(case, LARGER)
        off = [np.abs(alpha - wanted).sum() for alpha in (our_alpha(case), skias_alpha(case, 1))]
        sums += *off, (wanted % 255 != 0).sum()
    return sums[:2] / sums[2]


if __name__ == "__main__":
    rows = [(*style, *[f"{error:.1f}" for error in errors(style, 100)]) for style in STYLES]
    print_table(["cap", "join", "", "our error", "Skia's"], rows)
