"""Colliding circles on their own thread. Drag to throw, right button to pour, G for gravity."""

from contextlib import nullcontext

import numpy as np

import inkplane as ip
from inkplane.circles import Circles
from inkplane.images.image import read_image

SIZE = 1280, 720
PALETTE = np.array([(255, 183, 77), (240, 84, 100), (150, 100, 230), (60, 150, 240), (60, 210, 190)], np.uint8)


def make_world(file: str | None) -> Circles:
    """A block of small circles, in the colors of an image if there is one, and a large one on its way."""
    rng, world = np.random.default_rng(1), Circles(SIZE, restitution=0.9)
    row, column = np.mgrid[:70, :110].reshape(2, -1)
    if file:
        colors = np.asarray(read_image(file).resize((110, 70))).reshape(-1, 4)
    else:
        colors = PALETTE[(np.hypot(column - 55, row - 35) // 7).astype(int) % len(PALETTE)]
    world.add(np.c_[380 + 7 * column, 118 + 7 * row], radius=rng.uniform(2.6, 3.4, len(row)), color=colors)
    world.add([(70, 430)], velocities=(420, -60), radius=48, mass=150_000, color="#f4f1ea")
    return world


def main(to: str | None = None, seconds: float | None = None, file: str | None = None) -> None:
    rng, world, held, hint = np.random.default_rng(2), make_world(file), None, ip.Picture()
    hint.text("Drag to throw. Right button: pour. G: gravity.", (14, 24), size=15, color="#8b93a1")
    # A file is made at its own pace, so there the loop takes the steps.
    with nullcontext() if to else world.running():
        for frame in ip.frames(*SIZE, title="Circles", to=to, seconds=seconds):
            mouse, world.size = frame.mouse, frame.surface.size
            if "left" in mouse.pressed and held is None and (held := world.at(*mouse.position)) is not None:
                world.set(held, selected=True)
            if held is not None:
                place = world.positions[world.ids.searchsorted(held)]
                if "left" in mouse.buttons:
                    world.set(held, velocities=(mouse.position - place) * 20)
                else:  # it keeps the speed that it was let go with
                    world.set(held, selected=False)
                    held = None
            if "right" in mouse.buttons | mouse.pressed:
                world.add(
                    rng.normal(mouse.position, 12, (6, 2)), radius=rng.uniform(3, 8, 6), color=rng.choice(PALETTE)
                )
            if "g" in frame.pressed:
                world.gravity, world.restitution = ((0, 0), 0.9) if np.any(world.gravity) else ((0, 700), 0.3)
            if to:
                world.step(frame.dt)
            frame.surface.clear("#171b22")
            frame.surface.draw([world, hint])
