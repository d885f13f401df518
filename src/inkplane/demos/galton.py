"""A Galton board: 1,200 balls roll off its pegs, and pile up as a bell curve."""

import numpy as np

import inkplane as ip
from inkplane.circles import Circles

SIZE, BALLS, RADIUS = (720, 900), 1200, 2.6
ROWS, PITCH, FIRST_ROW, BINS_FROM = 10, 36, 110, 490
STEPS_A_BALL = 5


def make_board() -> Circles:
    """Staggered rows of pegs, over bins. The pegs are tall, so that a ball forgets which way it last went."""
    world = Circles(SIZE, gravity=(0, 900), restitution=0.5, friction=0.1)
    row, column = np.mgrid[:ROWS, -9:10].reshape(2, -1)
    pegs = np.c_[SIZE[0] / 2 + PITCH * (column + row % 2 / 2), FIRST_ROW + 41 * row]
    world.add_walls(pegs, pegs + (0, 14), radius=12.5, color="#3a414e")
    xs = SIZE[0] / 2 + PITCH * (np.arange(-10, 10) + 0.5)
    world.add_walls(np.c_[xs, xs * 0 + BINS_FROM], np.c_[xs, xs * 0 + SIZE[1]], color="#3a414e")
    return world


def advance(world: Circles, rng: np.random.Generator) -> None:
    """Drop a ball, if any is left, and let a moment pass."""
    if len(world) < BALLS:
        warmth = len(world) / BALLS
        world.add(
            [(SIZE[0] / 2 + rng.uniform(-2, 2), 70)], radius=RADIUS, color=(1, 0.85 - 0.5 * warmth, 0.3 + 0.2 * warmth)
        )
    world.step(STEPS_A_BALL / 120)


def main(to: str | None = None, seconds: float | None = None) -> None:
    world, rng = make_board(), np.random.default_rng(1)
    for frame in ip.frames(*SIZE, title="Galton board", to=to, seconds=seconds):
        for _ in range(min(round((2 * frame.time - world.time) * 120 / STEPS_A_BALL), 8)):  # at twice the true pace
            advance(world, rng)
        frame.surface.clear("#171b22")
        frame.surface.draw(world, ip.View.fit(world.bounds, frame.surface.size))
