"""A small program on each front end, written against a release. Add programs; never edit one.

`python front_ends.py FOLDER` writes a PNG for each.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import inkplane as ip

SIZE = 160, 120


def _scatter(*shape):
    """Evenly spread numbers from 0 to 1. A formula, since NumPy may change what a seed gives."""
    return (np.arange(1, np.prod(shape) + 1) ** 2 * 0.6180339887 % 1).reshape(shape)


def _checkers():
    squares = np.indices((16, 16)).sum(axis=0) // 4 % 2
    return ip.Image(np.array([(0.9, 0.2, 0.1, 1), (0.1, 0.3, 0.8, 0.6)])[squares])


def strokes():
    picture = ip.Picture()
    picture.lines(_scatter(30, 2) * SIZE, _scatter(2, 30).T * SIZE, color=_scatter(30, 4))
    picture.stroke([(20, 80), (80, 20), (140, 80)], width=[2, 14, 2], color="teal")
    with picture.layer(opacity=0.5):
        picture.discs([(60, 70), (90, 70)], radius=25, color=["gold", "tomato"])
        picture.stroke([(30, 70), (130, 70)], width=6, erase=True)
    picture.strokes([[(5, 110), (40, 100), (80, 115)], [(90, 110), (150, 100)]], width=3, color=ip.rgb(80, 0, 160))
    return ip.render(picture, SIZE, view=ip.View((80, 60), 0.9, 10))


def fills():
    picture = ip.Picture()
    picture.polygons([[(10, 10), (70.5, 20), (30, 60)], [(90, 10), (150, 10), (150, 50.5), (90, 50.5)]], color="#08a8")
    ring = [(20, 70), (140, 65), (130, 115), (25, 110), (np.nan, np.nan), (50, 80), (110, 80), (80, 105)]
    picture.polygon(ring, color="tomato", rule="evenodd")
    return ip.render(picture, SIZE)


def sprites():
    picture = ip.Picture()
    picture.sprites(_checkers(), [(30, 30), (90, 50), (140, 100)], angle=[0, 30, 70], scale=[1, 3, 0.4], opacity=0.9)
    picture.sprites(_checkers(), [(35, 90)], scale=[(-2, 2)], smooth=False)
    return ip.render(picture, SIZE)


def text():
    picture = ip.Picture()
    picture.text("Left", (10, 30), size=24)
    picture.text("Middle", (80, 70), size=24, color="teal", align="center")
    picture.text("Right", (150, 105), size=24, align="right")
    return ip.render(picture, SIZE)


def frames():
    picture = ip.Picture()
    with tempfile.TemporaryDirectory() as folder:
        for frame in ip.frames(*SIZE, fps=10, seconds=1, to=Path(folder) / "clip.gif"):
            picture.clear()
            picture.discs([(15 + 140 * frame.time, 60)], radius=12, color="navy")
            frame.surface.fade(0.2)
            frame.surface.draw(picture)
            pixels = frame.surface.pixels(format="bgra_premultiplied")
    return pixels


def document():
    with tempfile.TemporaryDirectory() as folder:
        with ip.Document(Path(folder) / "board.inkplane") as board:
            board.layers[0].strokes(_scatter(5000, 1, 2) * SIZE, width=1.5, color=(0, 0, 0, 0.2))
            marks = board.add_layer("Marks")
            tick = marks.stroke([(20, 30), (30, 40), (60, 10)], width=3, color="green")
            board.transform(board.find((30, 40), layer=marks), scale=2)
            board.delete(board.find(lasso=[(100, 60), (160, 60), (160, 120)]))
            board.recolor(tick, "red")
            board.undo()
        loaded = ip.load(Path(folder) / "board.inkplane")
        for suffix in ("svg", "pdf", "png"):
            ip.export(loaded, Path(folder) / f"board.{suffix}")
        return ip.render(loaded, SIZE)


def smoothing():
    from inkplane.smoothing import smooth

    points, pressures = smooth([(10, 10), (100, 30), (140, 80), (60, 110)], [0.2, 0.9, 0.8, 0.3])
    picture = ip.Picture()
    picture.stroke(points, width=8 * pressures)
    return ip.render(picture, SIZE)


def pen():
    from inkplane.pen import Stage

    stage = Stage(*SIZE)
    sprite = stage.sprite()
    sprite.set_color("#ff8800")
    sprite.set_size(2)
    sprite.pen_down()
    for step in range(45):
        sprite.move(2 * step)
        sprite.turn_right(91)
        sprite.change_param("color", 2)
    return ip.render(stage, SIZE, view=ip.View.fit(stage.bounds, SIZE))


def turtle():
    import inkplane.turtle as turtle

    turtle.setup(*SIZE)
    turtle.tracer(0)
    turtle.pensize(3)
    turtle.color("navy", "gold")
    turtle.begin_fill()
    turtle.circle(25)
    turtle.end_fill()
    turtle.goto(-50, -30)
    turtle.dot(14, "red")
    turtle.goto(50, -40)
    turtle.update()
    with tempfile.TemporaryDirectory() as folder:
        turtle.save(Path(folder) / "turtle.png")
        with Image.open(Path(folder) / "turtle.png") as image:
            return np.asarray(image.convert("RGBA"))


def circles():
    from inkplane.circles import Circles

    world = Circles(size=SIZE, gravity=(0, 100), restitution=0.5)
    world.add([(30, 40), (100, 45), (140, 20)], velocities=[(90, 0), (-60, 0), (0, 0)], radius=14, color="teal")
    world.set(world.at(140, 20), color="tomato", selected=True)
    world.step(0.6)
    return ip.render(world, SIZE)


def wireframe():
    from inkplane.wireframe import Camera, Mesh, Wireframe, translation

    corners = [(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1), (0, 1.5, 0)]
    pyramid = Mesh(corners, [(0, 1, 2, 3), (1, 0, 4), (2, 1, 4), (3, 2, 4), (0, 3, 4)])
    meshes = [pyramid, pyramid.placed(translation((0.5, 0, -3)))]
    return ip.render(Wireframe(meshes, Camera((2, 2, 5)), width=2, hidden_lines=True, cull=True), SIZE)


def mode7():
    from inkplane.mode7 import Camera, Ground, TileMap

    tileset = ip.Image(np.repeat([[(0.3, 0.7, 0.3), (0.9, 0.9, 0.8)]], 16, axis=0).repeat(16, axis=1))
    tiles = TileMap(tileset, 16, 1 + np.indices((64, 64)).sum(axis=0) % 2)
    ground = Ground(tiles, Camera((0, 500), height=40, pitch=15), sky="skyblue", fog="skyblue")
    ground.sprites(_checkers(), [(150, 480), (250, 540)], scale=2)
    return ip.render(ground, SIZE)


def paths():
    picture, leaf = ip.Picture(), ip.Path("M 0 0 C 20 -30 60 -30 80 0 C 60 30 20 30 0 0 Z")
    with picture.transform(offset=(12, 45), angle=-10):
        picture.polygon(leaf, color=ip.Gradient.linear((0, 0), (80, 0), ["gold", "seagreen"]))
        picture.stroke(leaf, width=3, join="miter", dash=[12, 4], cap="butt")
    with picture.layer(clip=ip.Path().arc((120, 80), 32, 0, 360)):
        picture.rect((80, 40, 160, 120), color="midnightblue", radius=6)
        picture.discs(_scatter(20, 2) * 70 + (85, 45), radius=10, color="#f84", softness=2, blend="add")
    picture.shapes([(-6, 5), (6, 5), (0, -7)], [(20, 100), (45, 95)], angle=[0, 40], color="tomato", edge="black")
    picture.curves([[(5, 70), (30, 110), (75, 70)]], width=5, color="#08f8", blend="multiply", units="screen")
    return ip.render(picture, SIZE)


def lesson():
    with tempfile.TemporaryDirectory() as folder:
        sheet, board = ip.Picture(), ip.Document(Path(folder) / "lesson.inkplane")
        sheet.rect((12, 12, 60, 36), color="teal")
        ip.export(sheet, Path(folder) / "sheet.pdf", region=(0, 0, 72, 120))
        with board:
            board.add_pdf(Path(folder) / "sheet.pdf")
            board.add_page((80, 0, 160, 120), color="ivory", ruling="grid")
            layer = board.layers[0]
            layer.image(_checkers(), (90, 10, 122, 42))
            board.transform(layer.polygon([(10, 60), (60, 70), (30, 110)], color="gold"), angle=5)
            layer.stroke([(20, 80), (150, 90)], width=16, softness=1, opacities=[1, 0.3], times=[0, 1])
            layer.stroke([(100, 0), (110, 120)], width=6, erase=True)
        for suffix in ("svg", "pdf"):
            ip.export(ip.load(Path(folder) / "lesson.inkplane"), Path(folder) / f"lesson.{suffix}")
        return ip.render(ip.load(Path(folder) / "lesson.inkplane"), SIZE, view=ip.View((80, 60)))


_FIRST = strokes, fills, sprites, text, frames, document, smoothing, pen, turtle, circles, wireframe, mode7
PROGRAMS = *_FIRST, paths, lesson
RELEASES = {"498e1df": _FIRST, "8d0f407": PROGRAMS}


def draw_all(folder):
    for program in PROGRAMS:
        Image.fromarray(program()).save(Path(folder) / f"{program.__name__}.png")


if __name__ == "__main__":
    draw_all(sys.argv[1])
