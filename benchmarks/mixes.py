"""Seeded random mixes of single calls beside Skia, and how long real scenes take to build: `python mixes.py [SEED]`.

A mix is one shape, paint, stroke style, transform, clip, unit and type of argument. Both sides run a Python loop that
makes its arguments afresh, from an empty picture to pixels in memory.
"""

import itertools
import math
import random
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import skia

import inkplane as ip
from everyday import PEN, PLACES, race
from timing import print_machine, print_table

SCENES = Path(__file__).parents[2] / "shared" / "data" / "vector" / "scenes"
MIXES = 80
FILLED, STROKED = ["rect", "rounded", "ellipse", "disc", "polygon", "filled path"], ["line", "polyline", "curve", "arc"]
PENS = {
    "round": {},
    "butt": {"cap": "butt"},
    "miter": {"cap": "square", "join": "miter"},
    "bevel": {"cap": "butt", "join": "bevel"},
    "dashed": {"cap": "butt", "dash": [4, 3]},
}
CHOICES = {
    "shape": FILLED + STROKED,
    "paint": ["name", "rgba", "uint8", "linear", "radial", "pattern"],
    "edge": ["none", "none", "edge"],
    "pen": list(PENS),
    "transform": ["none", "offset", "turn", "matrix"],
    "clip": ["none", "none", "box", "path"],
    "units": ["canvas", "canvas", "screen"],
    "type": ["tuples", "lists", "ints", "scalars", "arrays"],
}
TEXELS = np.random.default_rng(0).integers(0, 256, (16, 16, 4), np.uint8)
REPEAT, SMOOTH = skia.TileMode.kRepeat, skia.SamplingOptions(skia.FilterMode.kLinear)
ZIGZAG = np.array([(0, 0), (12, 28), (24, 4), (36, 30), (48, 2), (20, 14.0)])
CAPS = {"round": skia.Paint.kRound_Cap, "butt": skia.Paint.kButt_Cap, "square": skia.Paint.kSquare_Cap}
JOINS = {"round": skia.Paint.kRound_Join, "miter": skia.Paint.kMiter_Join, "bevel": skia.Paint.kBevel_Join}
TYPES = {
    "tuples": lambda values: tuple(map(tuple, values.tolist())) if values.ndim == 2 else tuple(values.tolist()),
    "lists": np.ndarray.tolist,
    "ints": lambda values: values.astype(int).tolist(),
    "scalars": lambda values: [tuple(row) for row in values] if values.ndim == 2 else tuple(values),
    "arrays": lambda values: values.astype(np.float32),
}


def arguments_of(mix):
    """For each call: its place, and its points and box in the mix's type. Transforms make them local."""
    own = TYPES[mix["type"]]
    corners = [np.array(place) * (mix["transform"] == "none") for place in PLACES]
    return [
        (own(np.array(place)), own(ZIGZAG + at), own(np.r_[at, at + (50, 30)]))
        for place, at in zip(PLACES, corners, strict=True)
    ]


def our_call(mix):
    shape, paint, pen = mix["shape"], mix["paint"], PENS[mix["pen"]] | {"width": 2}
    units = {"units": "screen"} if mix["units"] == "screen" else {}
    pen, flat = pen | units, {"name": "#336699", "rgba": (0.2, 0.4, 0.6, 0.5), "uint8": np.uint8([51, 102, 153])}
    flat["pattern"], edge = (
        ip.Pattern(ip.Image(TEXELS)),
        {"edge": "black", "edge_width": 2} if mix["edge"] == "edge" else {},
    )

    def call(p, points, box):
        a, b, c, d, _, middle = points
        color = flat.get(paint)
        if paint == "linear":
            color = ip.Gradient.linear(a, d, ["red", "blue"])
        elif paint == "radial":
            color = ip.Gradient.radial(middle, 20, ["red", "lime", "blue"])
        match shape:
            case "rect" | "rounded":
                p.rect(box, radius=6 if shape == "rounded" else 0, color=color, **edge, **units)
            case "ellipse":
                p.ellipse(middle, (20, 12), color=color, **edge, **units)
            case "disc":
                p.disc(middle, radius=12, color=color, **edge, **units)
            case "polygon":
                p.polygon(points, color=color, **edge)
            case "filled path":
                p.polygon(ip.Path().move_to(a).curve_to(b, c, d).line_to(middle).close(), color=color, **edge)
            case "line":
                p.line(a, d, color=color, **pen)
            case "polyline":
                p.stroke(points, color=color, **pen)
            case "curve":
                p.stroke(ip.Path().move_to(a).curve_to(b, c, d), color=color, **pen)
            case "arc":
                p.stroke(ip.Path().arc(middle, 12, 0, 200), color=color, **pen)

    def clipped(p, points, box):
        clip = (
            box
            if mix["clip"] == "box"
            else ip.Path().move_to(points[0]).quad_to(points[1], points[3]).line_to(points[4])
        )
        with p.layer(clip=clip):
            call(p, points, box)

    inner, transform = call if mix["clip"] == "none" else clipped, mix["transform"]

    def placed(p, place, points, box):
        if transform == "none":
            return inner(p, points, box)
        if transform == "matrix":
            block = p.transform(matrix=((1, 0.2, place[0]), (0.1, 0.9, place[1])))
        else:
            block = (
                p.transform(offset=place) if transform == "offset" else p.transform(offset=place, angle=20, scale=1.2)
            )
        with block:
            return inner(p, points, box)

    return placed


def their_call(mix):
    """Skia keeps one paint for the whole loop, and is given a new shader only for a gradient."""
    shape, kind, pen = mix["shape"], mix["paint"], PENS[mix["pen"]]
    paint = skia.Paint(AntiAlias=True, Color=0x80336699 if kind == "rgba" else 0xFF336699)
    if kind == "pattern":
        paint.setShader(
            skia.Image.fromarray(TEXELS, alphaType=skia.kUnpremul_AlphaType).makeShader(REPEAT, REPEAT, SMOOTH)
        )
    paints = [paint, PEN] if shape in FILLED and mix["edge"] == "edge" else [paint]
    if shape in STROKED:
        paint.setStyle(skia.Paint.kStroke_Style), paint.setStrokeWidth(2)
        paint.setStrokeCap(CAPS[pen.get("cap", "round")]), paint.setStrokeJoin(JOINS[pen.get("join", "round")])
        if "dash" in pen:
            paint.setPathEffect(skia.DashPathEffect.Make(pen["dash"], 0))

    def call(canvas, points, box):
        a, b, c, d, _, (x, y) = points
        if kind == "linear":
            paint.setShader(skia.GradientShader.MakeLinear([skia.Point(*a), skia.Point(*d)], [0xFFFF0000, 0xFF0000FF]))
        elif kind == "radial":
            paint.setShader(skia.GradientShader.MakeRadial(skia.Point(x, y), 20, [0xFFFF0000, 0xFF00FF00, 0xFF0000FF]))
        for each in paints:
            match shape:
                case "rect":
                    canvas.drawRect(skia.Rect(*box), each)
                case "rounded":
                    canvas.drawRoundRect(skia.Rect(*box), 6, 6, each)
                case "ellipse":
                    canvas.drawOval(skia.Rect(x - 20, y - 12, x + 20, y + 12), each)
                case "disc":
                    canvas.drawCircle(x, y, 12, each)
                case "polygon" | "polyline":
                    canvas.drawPath(skia.Path.Polygon([skia.Point(*each) for each in points], shape == "polygon"), each)
                case "filled path":
                    canvas.drawPath(skia.Path().moveTo(*a).cubicTo(*b, *c, *d).lineTo(x, y).close(), each)
                case "line":
                    canvas.drawLine(*a, *d, each)
                case "curve":
                    canvas.drawPath(skia.Path().moveTo(*a).cubicTo(*b, *c, *d), each)
                case "arc":
                    canvas.drawArc(skia.Rect(x - 12, y - 12, x + 12, y + 12), 0, 200, False, each)

    clip, transform = mix["clip"], mix["transform"]

    def placed(canvas, place, points, box):
        if clip == transform == "none":
            return call(canvas, points, box)
        canvas.save()
        if transform == "matrix":
            canvas.concat(skia.Matrix.MakeAll(1, 0.2, place[0], 0.1, 0.9, place[1], 0, 0, 1))
        elif transform != "none":
            canvas.translate(*place)
        if transform == "turn":
            canvas.rotate(20), canvas.scale(1.2, 1.2)
        if clip == "box":
            canvas.clipRect(skia.Rect(*box), True)
        elif clip == "path":
            canvas.clipPath(skia.Path().moveTo(*points[0]).quadTo(*points[1], *points[3]).lineTo(*points[4]), True)
        call(canvas, points, box)
        return canvas.restore()

    return placed


def race_mix(mix):
    arguments, ours, theirs = arguments_of(mix), our_call(mix), their_call(mix)
    return race(lambda p: [ours(p, *each) for each in arguments], lambda c: [theirs(c, *each) for each in arguments])


def builds():
    """One call a shape, from paths that are made beforehand."""
    for file in sorted(SCENES.glob("*.npz")):
        scene, paths, least = dict(np.load(file)), [], math.inf
        for start, stop in itertools.pairwise(scene["offsets"].tolist()):
            paths.append(path := ip.Path())
            steps = zip(scene["verbs"][start:stop].tolist(), scene["points"][start:stop].tolist(), strict=True)
            for verb, point in steps:
                more = [next(steps)[1], next(steps)[1]] if verb == 2 else []
                path.close() if verb == 3 else (path.move_to, path.line_to, path.curve_to)[verb](point, *more)
        rows = list(zip(paths, scene["colors"], scene["widths"].tolist(), scene["styles"].tolist(), strict=True))
        for _ in range(7):
            start, picture = time.perf_counter(), ip.Picture()
            for path, color, width, (first, second) in rows:
                if width:
                    cap, join = ("butt", "square", "round")[first], ("miter", "bevel", "round")[second]
                    picture.stroke(path, width=width, color=color, cap=cap, join=join)
                else:
                    picture.polygon(path, color=color, rule="evenodd" if first else "nonzero")
            picture.discs(np.empty((0, 2)))  # so that no command still waits
            least = min(least, time.perf_counter() - start)
        allowed = 5e-6 * len(paths) + 1e-8 * len(scene["verbs"])
        yield file.stem, len(paths), len(scene["verbs"]), f"{1e3 * least:.1f}", f"{least / allowed:.2f}"


if __name__ == "__main__":
    print_machine()
    print_table(["scene", "shapes", "points", "built in, ms", "share of 5 µs a shape and 10 ns a point"], builds())
    rng = random.Random(int(sys.argv[1]) if sys.argv[1:] else 0)
    mixes = [{name: rng.choice(choices) for name, choices in CHOICES.items()} for _ in range(MIXES)]
    results = sorted([(race_mix(mix), *mix.values()) for mix in mixes])
    print_table([f"the worst of {MIXES}: times as fast", *CHOICES], [(f"{own:.2f}", *mix) for own, *mix in results[:5]])
    print(f"geometric mean: {statistics.geometric_mean([each[0] for each in results]):.2f} times as fast as Skia")
