"""10,000 sprites of 64 by 64 at 1920 by 1080, beside pygame-ce."""

import os

import numpy as np

import inkplane as ip
from scenes import HEIGHT, WIDTH
from timing import best_ms, print_machine, print_table

os.environ.update(SDL_VIDEODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")
import pygame

COUNT = 10_000


def patterned_disc():
    y, x = np.mgrid[:64, :64] - 31.5
    alpha = (32 - np.hypot(x, y)).clip(0, 1)
    return (np.dstack([(x // 8 + y // 8) % 2, x / 64 + 0.5, y / 64 + 0.5, alpha]) * 255).astype(np.uint8)


def race(screen, turned, opacity):
    rng, pixels = np.random.default_rng(1), patterned_disc()
    positions = rng.random((COUNT, 2)) * (WIDTH, HEIGHT)
    positions, angles = (positions, rng.uniform(0, 360, COUNT)) if turned else (positions.round(), np.zeros(COUNT))
    image, picture, surface = ip.Image(pixels), ip.Picture(), ip.Surface(WIDTH, HEIGHT, threads=2)

    def ours():
        picture.clear()
        picture.sprites(image, positions, angle=angles, opacity=opacity)
        surface.clear("white")
        surface.draw(picture)

    faded = pixels.copy()  # pygame is quickest with the opacity already in the pixels
    faded[..., 3] = np.round(pixels[..., 3] * opacity)
    sprite = pygame.image.frombytes(faded.tobytes(), (64, 64), "RGBA").convert_alpha()
    jobs = list(zip(positions.tolist(), angles.tolist(), strict=True))
    blits = [(sprite, (int(x) - 32, int(y) - 32)) for (x, y), _ in jobs]

    def theirs():
        screen.fill("white")
        if not turned:
            screen.fblits(blits)
            return
        for center, angle in jobs:
            rotated = pygame.transform.rotozoom(sprite, -angle, 1)
            screen.blit(rotated, rotated.get_rect(center=center))

    ms = best_ms({"ours": ours, "theirs": theirs})
    difference = np.abs(surface.pixels()[..., :3] - pygame.surfarray.array3d(screen).swapaxes(0, 1).astype(int)).mean()
    name = "turned, smooth; `rotozoom` and `blit`" if turned else "at whole pixels; `fblits`"
    return [
        name,
        opacity,
        f"{ms['ours']:.1f}",
        f"{ms['theirs']:.1f}",
        f"{ms['theirs'] / ms['ours']:.1f}",
        f"{difference:.1f}",
    ]


if __name__ == "__main__":
    print_machine()
    print("pygame-ce runs on one thread, inkplane on two. inkplane's time includes building the picture.")
    display = pygame.display.set_mode((WIDTH, HEIGHT))
    print_table(
        ["sprites", "opacity", "inkplane, ms", "pygame-ce, ms", "times as fast", "mean difference, levels"],
        (race(display, turned, opacity) for turned in (True, False) for opacity in (1, 0.5)),
    )
