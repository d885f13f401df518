"""A trail of stamps, with Scratch's effects. Hold the mouse button to lead it."""

import numpy as np

import inkplane as ip
from inkplane.pen import Stage


def flower() -> ip.Image:
    angles = np.linspace(0, 2 * np.pi, 6)[1:]
    petals = 80 + 52 * np.c_[np.cos(angles), np.sin(angles)]
    picture = ip.Picture()
    for rim, color in ((6, "#40104a"), (0, "#ff5d73")):
        picture.lines(np.full((5, 2), 80), petals, width=np.add([[6, 46]], rim), color=color)
    picture.discs([(80, 80)], radius=14, color="#fff4d6")
    return ip.Image(ip.render(picture, (160, 160), background="transparent"))


def main(to: str | None = None, seconds: float | None = None) -> None:
    stage = Stage(720, 540, scale=2)
    sprite = stage.sprite(flower())
    for frame in ip.frames(720, 540, title="Stamps", to=to, seconds=seconds):
        view = ip.View.fit(stage.bounds, frame.surface.size)
        x, y = view.to_canvas(frame.mouse.position, frame.surface.size)
        if frame.mouse.buttons:
            sprite.goto(x - 360, 270 - y)
        else:
            sprite.goto(300 * np.sin(3.1 * frame.time), 210 * np.sin(2.1 * frame.time))
        sprite.turn_right(7)
        sprite.set_sprite_size(75 + 25 * np.cos(5 * frame.time))
        sprite.change_effect("color", 1.5)
        sprite.set_effect("whirl", 120 * np.sin(frame.time))
        sprite.stamp()
        if "space" in frame.pressed:
            stage.erase_all()
        frame.surface.clear("#fffaf0")
        frame.surface.draw(stage, view)
