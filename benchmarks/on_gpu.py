"""`strokes.py --renderer gpu`: the scenes with their geometry resident, and a pan over 10 million segments."""

import itertools
import time

import numpy as np

import inkplane as ip
import scenes
from inkplane.gpu.context import adapter
from inkplane.gpu.device import is_software
from timing import best_ms, print_machine, print_table


def frames(picture, renderer):
    """Each call pans a little, draws, and waits until the work is done."""
    surface, steps = ip.Surface(scenes.WIDTH, scenes.HEIGHT, renderer=renderer), itertools.cycle(range(16))

    def draw(step=None):
        surface.clear("white")
        surface.draw(picture, ip.View((scenes.WIDTH / 2 + (next(steps) if step is None else step), scenes.HEIGHT / 2)))
        if renderer == "gpu":
            surface._renderer.wait()

    return draw, surface


def race(label, scene):
    picture = scenes.picture(scene)
    (gpu, on_gpu), (cpu, on_cpu) = frames(picture, "gpu"), frames(picture, "cpu")
    start = time.perf_counter()
    gpu()
    first_ms = (time.perf_counter() - start) * 1000
    ms = best_ms({"gpu": gpu, "cpu": cpu, "pixels": on_gpu.pixels}, rounds=3)
    gpu(0), cpu(0)
    agree = (np.abs(on_gpu.pixels().astype(int) - on_cpu.pixels()).max(axis=2) <= 2).mean()
    return [label, f"{ms['gpu']:.2f}", f"{first_ms:.1f}", f"{ms['pixels']:.2f}", f"{ms['cpu']:.2f}", f"{agree:.4%}"]


def main(names):
    print_machine()
    software = is_software(adapter())
    print(f"Adapter: {adapter().summary}")
    if software:
        print("This is a SOFTWARE adapter. Its times say nothing about a GPU, and the large pan is left out.")
    frames(scenes.picture(scenes.make("sparse", count=1)), "gpu")[0]()  # compiles the shaders
    cases = [(name, name, {}) for name in names]
    if not software:
        cases.append(("10 million segments of ink", "ink", {"count": 256_411}))
    print_table(
        ["ms", "software GPU" if software else "GPU", "first, with the upload", "pixels()", "CPU", "within 2 levels"],
        (race(label, scenes.make(name, **size)) for label, name, size in cases),
    )
