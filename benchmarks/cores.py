"""How the scenes would share out among 64 threads, counted on one; and the GPU renderer's work on the host.

The 64 threads' jobs are all run on the calling thread, so their time is their work. What is spent outside the
shared kernels is the serial part.
"""

import time
from unittest import mock

import scenes
from inkplane.cpu import renderer
from inkplane.gpu.encode import Encoder, digest
from inkplane.gpu.packing import origin_near
from inkplane.jit.workers import share_out
from inkplane.picture.picture import builder_of
from strokes import frame
from timing import best_ms, print_machine, print_table

THREADS = 64


def sharing(name):
    picture, phases = scenes.picture(scenes.make(name)), []

    def alone(work, workers):
        start = time.perf_counter()
        share_out(work, 1)
        phases.append((workers, time.perf_counter() - start))

    with mock.patch.object(renderer, "share_out", alone):
        (one, _), (many, surface) = frame(picture, 1), frame(picture, THREADS)
        ms, shares = best_ms({1: one, THREADS: many}, rounds=10), []
        for _ in range(20):
            phases.clear()
            start = time.perf_counter()
            many()
            shares.append(1 - sum(spent for workers, spent in phases if workers > 1) / (time.perf_counter() - start))
    # One thread that takes the jobs in turn would bin a row once in any case, so count what separate threads would.
    jobs, binned_first = renderer._cut(surface._renderer.tiles, 1, THREADS, 1, True)
    binnings = (len(binned_first) + (jobs[:, 3] < 0).sum()) / surface._renderer.tiles.bottom
    threads = ", ".join(str(workers) for workers, _ in phases)
    return name, f"{ms[THREADS] / ms[1]:.2f}", f"{binnings:.0f}", threads, f"{sorted(shares)[10]:.1%}"


def host_side(name):
    """For a picture that is rebuilt in each frame: hashing it to see if it has changed, and packing it for the bus."""
    picture, encoder = scenes.picture(scenes.make(name)), Encoder()
    origin = origin_near(scenes.WIDTH / 2, scenes.HEIGHT / 2, 1)
    with builder_of(picture).reading() as contents:
        items, count = contents.items, len(contents.items.radii)
        host = {"host": lambda: (digest(items, 0, count), encoder.encode(items, 0, count, origin, (0, 0, 0)))}
        ms = best_ms(host | {"draw": frame(picture, 2)[0]})
    return name, f"{ms['host']:.2f}", f"{ms['draw']:.2f}", f"{ms['host'] / ms['draw']:.2f}"


if __name__ == "__main__":
    print_machine()
    print_table(
        ["64 threads", "work, over one thread's", "binnings a row", "threads that project, bin, shade, read", "serial"],
        map(sharing, scenes.SCENES),
    )
    print_table(["ms", "hash and pack", "a CPU draw", "ratio"], map(host_side, scenes.SCENES))
