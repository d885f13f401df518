"""Scratch's pen from a Python loop, beside skia-python; and lines and stamps, alternating or grouped."""

import numpy as np
import skia

from inkplane.pen import Stage
from timing import best_ms, print_machine, print_table

COUNT = 100_000
COSTUME = np.random.default_rng(1).integers(0, 256, (32, 32, 4), dtype=np.uint8)


def walk():
    """Steps of 30 pixels that turn back before the edge, so that the peer draws the same lines."""
    here, points = 0j, []
    for step in 30 * np.exp(2j * np.pi * np.random.default_rng(1).random(COUNT)):
        across = step.real if abs(here.real + step.real) < 235 else -step.real
        here += complex(across, step.imag if abs(here.imag + step.imag) < 175 else -step.imag)
        points.append((here.real, here.imag))
    return points


def pen_program(size, steps):
    stage = Stage()
    sprite = stage.sprite(COSTUME)
    sprite.set_size(size)
    sprite.pen_down()

    def run():
        stage.erase_all()
        steps(sprite)
        stage.pixels()

    return run


def lines(points, size):
    def steps(sprite):
        for x, y in points:
            sprite.goto(x, y)

    surface = skia.Surface(480, 360)
    canvas = surface.getCanvas()
    canvas.setMatrix(skia.Matrix.MakeAll(1, 0, 240.5, 0, -1, 179.5, 0, 0, 1))
    paint = skia.Paint(AntiAlias=True, Color=skia.ColorBLUE, StrokeWidth=size, StrokeCap=skia.Paint.kRound_Cap)

    def theirs():
        canvas.clear(0)
        last_x = last_y = 0.0
        for x, y in points:
            canvas.drawLine(last_x, last_y, x, y, paint)
            last_x, last_y = x, y

    ms = best_ms({"ours": pen_program(size, steps), "theirs": theirs})
    return [size, f"{ms['ours']:.0f}", f"{ms['theirs']:.0f}", f"{ms['theirs'] / ms['ours']:.1f}"]


def mixed(points):
    """Both draw each line of the walk and stamp at each of its points, with the same calls."""

    def alternating(sprite):
        for x, y in points:
            sprite.goto(x, y)
            sprite.stamp()
            sprite.drag_to(x, y)

    def grouped(sprite):
        for x, y in points:
            sprite.goto(x, y)
        for x, y in points:
            sprite.drag_to(x, y)
            sprite.stamp()

    ms = best_ms({"alternating": pen_program(3, alternating), "grouped": pen_program(3, grouped)})
    return [f"{ms['alternating']:.0f}", f"{ms['grouped']:.0f}", f"{ms['alternating'] / ms['grouped']:.2f}"]


if __name__ == "__main__":
    print_machine()
    print("Skia runs on one thread, through its Python bindings. Times include the loop and all drawing.")
    path = walk()
    print_table(["pen size", "inkplane, ms", "skia, ms", "times as fast"], [lines(path, 3), lines(path, 1)])
    print_table(["alternating, ms", "grouped, ms", "ratio"], [mixed(path)])
