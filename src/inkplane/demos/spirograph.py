"""A spirograph, drawn with Scratch's pen."""

from math import cos, sin

import inkplane as ip
from inkplane.pen import Stage


def main(to: str | None = None, seconds: float | None = None) -> None:
    stage = Stage(720, 720, scale=2)
    pen = stage.sprite()
    pen.set_size(1.4)
    pen.set_param("saturation", 70)
    pen.goto(330, 0)
    pen.pen_down()
    turned = 0.0
    for frame in ip.frames(720, 720, title="Spirograph", to=to, seconds=seconds):
        while turned < 62 * frame.time and turned < 365:
            turned += 0.02
            wheel = -turned * 141 / 58
            pen.goto(205 * cos(turned) + 125 * cos(wheel), 205 * sin(turned) + 125 * sin(wheel))
            pen.set_param("color", 62 + 24 * cos(turned - wheel))
        frame.surface.clear("#0b0d21")
        frame.surface.draw(stage, ip.View.fit(stage.bounds, frame.surface.size))
