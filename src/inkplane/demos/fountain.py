"""100,000 particles from NumPy, rebuilt in every frame, with fading trails."""

import numpy as np

import inkplane as ip


def main(to: str | None = None, seconds: float | None = None) -> None:
    rng = np.random.default_rng(1)
    velocities = rng.normal((0, -560), (110, 60), (100_000, 2))
    births = rng.uniform(0, 2.7, (100_000, 1))
    colors = np.c_[rng.uniform((0, 0.3, 0.7), (0.3, 0.8, 1), (100_000, 3)), np.full(100_000, 0.4)]
    picture = ip.Picture()
    for frame in ip.frames(1280, 720, title="Fountain", to=to, seconds=seconds):
        age = (frame.time + births) % 2.7
        width, height = frame.surface.size
        picture.clear()
        picture.discs((width / 2, height) + (velocities + (0, 240) * age) * age, radius=0.8, color=colors)
        frame.surface.fade(0.3)
        frame.surface.draw(picture)
