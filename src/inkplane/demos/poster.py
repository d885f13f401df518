"""A poster: blurred lights, cards with shadows, a masked pattern, a blend, and shapes cut from each other."""

import numpy as np

import inkplane as ip

WIDTH, HEIGHT = 1280, 720
LIGHTS = "#ff5f6d", "#ffc371", "#36d1dc", "#7f5cff"


def add_cards(picture: ip.Picture, time: float) -> None:
    moon = ip.Path().arc((0, 0), 62, 0, 360) - ip.Path().arc((30, -16), 52, 0, 360)
    stripes = ip.Pattern(ip.Image(np.arange(16)[None] < 8), offset=(20 * time, 0), angle=35)
    fade = ip.Picture()
    fade.disc((0, -20), radius=85, color=ip.Gradient.radial((0, -20), 85, ["black", "black", "#0000"]))
    for number, title in enumerate(["Booleans", "Masks", "Formulas"]):
        place, turn = (320 + 320 * number, 450), 4 * np.sin(time + 2 * number)
        with picture.transform(offset=place, angle=turn), picture.layer(shadow=ip.Shadow((0, 16), 16)):
            picture.rect((-130, -140, 130, 140), radius=22, color="#fffaf2", edge="white", edge_width=3)
            picture.text(title, (0, 108), size=26, align="center", color="#2b2350")
            if number == 0:
                picture.polygon(moon.transformed(offset=(8, -20)), color="#ffc371", edge="#2b2350", edge_width=3)
            elif number == 1:
                with picture.layer(mask=fade):
                    picture.rect((-130, -140, 130, 140), color=stripes)
            else:
                picture.formula(r"\frac{e^{-x^2/2}}{\sqrt{2\pi}}", (0, -10), size=52, align="center", color="#7f5cff")


def main(to: str | None = None, seconds: float | None = None) -> None:
    picture, bold = ip.Picture(), ip.Font(bold=True)
    for frame in ip.frames(WIDTH, HEIGHT, title="Poster", to=to, seconds=seconds):
        turns = 0.4 * frame.time + np.arange(4) * np.pi / 2 + 0.6
        picture.clear()
        with picture.layer(blur=90):
            picture.ellipses((640, 360) + np.c_[480 * np.cos(turns), 260 * np.sin(turns)], (340, 220), color=LIGHTS)
        with picture.layer(blend="overlay"):
            picture.text("light and shade", (640, 210), size=136, font=bold, align="center", color="white")
        add_cards(picture, frame.time)
        frame.surface.clear("#2b2350")
        frame.surface.draw(picture, ip.View.fit((0, 0, WIDTH, HEIGHT), frame.surface.size))
