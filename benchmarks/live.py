"""Steady frames, and drawing within a budget."""

import gc
import time
import tracemalloc

import numpy as np

import inkplane as ip
import scenes
from timing import best_ms, print_machine, print_table

BUDGET_MS = 12


def steady_frames(count=1000):
    scene, picture, surface = scenes.make("discs"), ip.Picture(), ip.Surface(scenes.WIDTH, scenes.HEIGHT)
    centers, out = scene.points.copy(), surface.pixels()

    def frame():
        np.add(centers, 0.01, out=centers)
        picture.clear()
        picture.discs(centers, radius=scene.radii, color=scene.colors)
        surface.clear("white")
        surface.draw(picture)
        surface.pixels(out)

    ms = best_ms({"frame": frame})["frame"]
    gc.collect()
    collections = sum(generation["collections"] for generation in gc.get_stats())
    tracemalloc.start()
    largest = halfway = 0
    for index in range(count):
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        frame()
        now, peak = tracemalloc.get_traced_memory()
        largest, halfway = max(largest, peak - before), now if index == count // 2 else halfway
    tracemalloc.stop()
    collections = sum(generation["collections"] for generation in gc.get_stats()) - collections
    return [f"{ms:.1f}", collections, now - halfway, f"{largest / 1024:.1f}"]


def budgeted(name, count, opacity, moving):
    """Faint strokes, so that no tile ends early."""
    scene = scenes.make(name, count=count)
    scene.colors[:, 3] = opacity
    picture, surface = scenes.picture(scene), ip.Surface(scenes.WIDTH, scenes.HEIGHT)
    whole_ms = best_ms({"whole": lambda: (surface.clear("white"), surface.draw(picture))}, rounds=3)["whole"]
    whole, times = surface.pixels(), []
    for _ in range(5):
        surface.clear("white")
        done, drift = False, 30 if moving else 0
        while not done:
            view = ip.View((scenes.WIDTH / 2 + drift, scenes.HEIGHT / 2))
            start = time.perf_counter()
            done = surface.draw(picture, view, budget_ms=BUDGET_MS) and not drift
            if drift or not moving:
                times.append((time.perf_counter() - start) * 1000)
            drift = max(drift - 1, 0)
    within = np.mean(np.array(times) <= 15)
    label = f"{count:,} of `{name}`" + (", moving" if moving else "")
    return [
        label,
        f"{whole_ms:.0f}",
        f"{within:.0%}",
        f"{np.percentile(times, 95):.1f}",
        (surface.pixels() == whole).all(),
    ]


if __name__ == "__main__":
    print_machine()
    print_table(["frame, ms", "collections", "bytes grown in the last 500", "largest frame, KiB"], [steady_frames()])
    cases = ("long", 170_000, 0.002), ("paint", 32_000, 0.02), ("lines", 1_800_000, 0.02), ("ink", 130_000, 0.05)
    print_table(
        [f"budget_ms={BUDGET_MS}", "one call, ms", "calls within 15 ms", "95th percentile, ms", "same pixels"],
        (budgeted(*case, moving) for moving in (False, True) for case in cases),
    )
