"""10,000 sprites of 64 by 64 at 1920 by 1080, and a new 720p array in each frame, beside pygame-ce."""

import itertools
import os

import numpy as np

import inkplane as ip
from scenes import HEIGHT, WIDTH
from timing import best_ms, print_machine, print_table

os.environ.update(SDL_VIDEODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")
import pygame

COUNT = 10_000
VIDEO = 1280, 720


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


def video_frames(channels, opaque):
    """Eight different arrays, as from a decoder, so that none is still in the nearer caches when its turn comes."""
    frames = np.random.default_rng(2).integers(0, 256, (8, VIDEO[1], VIDEO[0], channels), np.uint8)
    if opaque:
        frames[..., 3:] = 255
    return frames


def race_new_arrays(screen, name, channels, opaque):
    frames = video_frames(channels, opaque)
    picture, surface, out = ip.Picture(), ip.Surface(*VIDEO, threads=2), np.empty((VIDEO[1], VIDEO[0], 4), np.uint8)
    kept = pygame.Surface(VIDEO, pygame.SRCALPHA if channels == 4 else 0)

    def ours(frame):
        picture.clear()
        picture.sprites(ip.Image(frame), [(VIDEO[0] / 2, VIDEO[1] / 2)])
        surface.clear("white")
        surface.draw(picture)

    def ours_read_out(frame):
        ours(frame)
        surface.pixels(out, format="bgra_premultiplied")

    def show(image):
        if not opaque:
            screen.fill("white")
        screen.blit(image, (0, 0))

    def make_surface(frame):
        show(pygame.surfarray.make_surface(frame[..., :3].swapaxes(0, 1)))

    def blit_array(frame):
        """Straight to the screen where it can; surfarray takes alpha only as a plane of its own."""
        pygame.surfarray.blit_array(screen if opaque else kept, frame[..., :3].swapaxes(0, 1))
        if not opaque:
            pygame.surfarray.pixels_alpha(kept)[:] = frame[..., 3].T
            show(kept)

    def frombuffer(frame):
        image = pygame.image.frombuffer(frame, VIDEO, "RGB" if channels == 3 else "RGBX" if opaque else "RGBA")
        show(image if opaque else image.convert_alpha())  # blending is far quicker in the screen's own order

    def in_turn(contestant):
        upcoming = itertools.cycle(frames)
        return lambda: contestant(next(upcoming))

    peers = [make_surface] * opaque + [blit_array, frombuffer]
    ours(frames[0])
    for peer in peers:
        peer(frames[0])
        shown = pygame.surfarray.array3d(screen).swapaxes(0, 1).astype(int)
        assert np.abs(surface.pixels()[..., :3] - shown).max() <= 2, peer.__name__
    ms = best_ms({each.__name__: in_turn(each) for each in (ours, ours_read_out, *peers)})
    surfarray = min(ms["blit_array"], ms.get("make_surface", np.inf))
    columns = "ours", "ours_read_out", "make_surface", "blit_array", "frombuffer"
    times = [f"{ms[each]:.2f}" if each in ms else "no alpha" for each in columns]
    return [name, *times, f"{ms['ours'] / surfarray:.2f}", f"{ms['ours'] / ms['frombuffer']:.2f}"]


def print_new_arrays():
    screen = pygame.display.set_mode(VIDEO)
    kinds = ("RGB", 3, True), ("RGBA, opaque", 4, True), ("RGBA, translucent", 4, False)
    times = ["inkplane, ms", "with `pixels`", "`make_surface`", "`blit_array`", "`frombuffer`"]
    print_table(
        ["new array", *times, "cost over the faster `surfarray`", "cost over `frombuffer`"],
        (race_new_arrays(screen, *kind) for kind in kinds),
    )


if __name__ == "__main__":
    print_machine()
    print("pygame-ce runs on one thread, inkplane on two. inkplane's time includes building the picture.")
    display = pygame.display.set_mode((WIDTH, HEIGHT))
    print_table(
        ["sprites", "opacity", "inkplane, ms", "pygame-ce, ms", "times as fast", "mean difference, levels"],
        (race(display, turned, opacity) for turned in (True, False) for opacity in (1, 0.5)),
    )
    print_new_arrays()
