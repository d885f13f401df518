"""Colliding circles beside pymunk, and frame rates with the physics off, inline and threaded."""

import time
from contextlib import nullcontext

import numpy as np

import inkplane as ip
from inkplane.circles import Circles
from scenes import HEIGHT, WIDTH
from timing import best_ms, print_machine, print_table

STEP = 1 / 120


def gas(count, smallest, largest, size=None, **rules):
    """Speeds to 200 a second, in a box that it fills by 30% unless a size is given."""
    rng = np.random.default_rng(1)
    radii = rng.uniform(smallest, largest, count)
    side = np.sqrt(np.pi * (radii**2).sum() / 0.3)
    world = Circles(size or (side * 4 / 3, side * 3 / 4), **rules)
    velocities = (rng.uniform(0, 200, count) * np.exp(2j * np.pi * rng.random(count))).view(float).reshape(-1, 2)
    world.add(rng.random((count, 2)) * world.size, velocities=velocities, radius=radii, color=rng.random((count, 3)))
    world.step(0.5)  # they start overlapping
    return world


def pymunk_copy(world, cell, walls=()):
    import pymunk

    space = pymunk.Space(threaded=True)
    space.threads = 2
    space.gravity = world.gravity
    if cell:
        space.use_spatial_hash(cell, 10 * len(world))
    width, height = world.size
    corners = [(-20, -20), (width + 20, -20), (width + 20, height + 20), (-20, height + 20)]
    shapes = [pymunk.Segment(space.static_body, corners[k - 1], corners[k], 20) for k in range(4)]
    shapes += [pymunk.Segment(space.static_body, tuple(start), tuple(end), 1) for start, end in walls]
    for position, velocity, radius, mass in zip(
        world.positions, world.velocities, world.radii, world.masses, strict=True
    ):
        body = pymunk.Body(mass, mass * radius**2 / 2 if world.friction else float("inf"))
        body.position, body.velocity = tuple(position), tuple(velocity)
        space.add(body)
        shapes.append(pymunk.Circle(body, radius))
    for shape in shapes:
        shape.elasticity, shape.friction = world.restitution**0.5, (world.friction or 0) ** 0.5  # a pair's are products
    space.add(*shapes)
    return lambda: space.step(STEP)


def with_friction_and_walls(count, is_pile):
    world = gas(count, 2, 4, friction=0.3, **({"gravity": (0, 600), "restitution": 0.3} if is_pile else {}))
    rng = np.random.default_rng(2)
    starts = rng.random((1000, 2)) * world.size
    ends = starts + rng.normal(0, world.size[0] / 250, (1000, 2))
    world.add_walls(starts, ends)
    world.step(8 if is_pile else 0.2)
    peers = {cell: pymunk_copy(world, cell, zip(starts, ends, strict=True)) for cell in (0, 8, 16)}
    ms = best_ms({"ours": world.step} | peers)
    ours = ms.pop("ours")
    return [
        f"{'a pile' if is_pile else 'a gas'} of {count:,}",
        f"{ours:.2f}",
        f"{min(ms.values()):.1f}",
        f"{min(ms.values()) / ours:.1f}",
    ]


def beside_pymunk():
    world, with_giant = gas(20_000, 2, 4), gas(20_000, 2, 4)
    with_giant.add([np.divide(world.size, 2)], radius=300)
    with_giant.step(2)
    ms = best_ms(
        {"ours": world.step, "giant": with_giant.step} | {cell: pymunk_copy(world, cell) for cell in (6, 8, 12, 16)}
    )
    ours, giant = ms.pop("ours"), ms.pop("giant")
    return [f"{ours:.2f}", f"{min(ms.values()):.1f}", f"{min(ms.values()) / ours:.1f}", f"{giant:.2f}"]


def frame_rate(count, physics):
    world, surface = gas(count, 1, 2, (WIDTH, HEIGHT)), ip.Surface(WIDTH, HEIGHT)
    out, frames = surface.pixels(), 0
    surface.draw(world)
    with world.running() if physics == "threaded" else nullcontext():
        start = last = time.perf_counter()
        simulated = world.time
        while (now := time.perf_counter()) < start + 3:
            if physics == "inline":
                world.step(min(now - last, 0.1))
            surface.clear("white")
            surface.draw(world)
            surface.pixels(out, format="bgra_premultiplied")
            frames, last = frames + 1, now
        pace = (world.time - simulated) / (now - start)
    return f"{frames / (now - start):.0f}" + (f" ({pace:.0%})" if physics != "off" else "")


def turnover(threaded):
    """Milliseconds for a frame of 100,000: as it is, and with 100 calls each of `add` and `remove`."""
    world, surface, rng = gas(100_000, 1, 2), ip.Surface(WIDTH, HEIGHT), np.random.default_rng(2)
    victims, out = iter(rng.permutation(world.ids).tolist()), surface.pixels()

    def frames(calls):
        for places in (rng.random((10, calls, 2)) * world.size).tolist():
            for place in places:
                world.remove(next(victims))
                world.add([place], velocities=(50, 20), radius=1.5, color="red")
            if not threaded:
                world.step()
            surface.clear("white")
            surface.draw(world)
            surface.pixels(out)

    with world.running() if threaded else nullcontext():
        plain, busy = (ms / 10 for ms in best_ms({0: lambda: frames(0), 100: lambda: frames(100)}).values())
    return ["threaded" if threaded else "inline", f"{plain:.1f}", f"{busy:.1f}", f"{busy / plain:.2f}"]


if __name__ == "__main__":
    print_machine()
    rows = [with_friction_and_walls(count, is_pile) for count in (20_000, 1000) for is_pile in (False, True)]
    print_table(["with friction and 1,000 walls", "ms", "pymunk, ms", "ratio"], rows)
    print_table(["a step of 20,000, ms", "pymunk, ms", "ratio", "with one 100 times the size, ms"], [beside_pymunk()])
    print_table(["a frame of 100,000", "ms", "with 100 added and removed, ms", "ratio"], map(turnover, (False, True)))
    modes = "off", "inline", "threaded"
    print_table(
        ["frames a second (share of real time)", *modes],
        ([f"{count:,}", *(frame_rate(count, mode) for mode in modes)] for count in (50, 500, 50_000)),
    )
