"""The million-stroke board: opening, frames, edits, a scripted flight, and a gigapixel export."""

import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import PIL.Image

import board
import inkplane as ip
from inkplane.document.view.viewport import Viewport
from timing import best_ms, print_machine, print_table

SIZE, STROKES, FRAME_MS, BUDGET_MS = (1920, 1080), 1_000_000, 1000 / 60, 11


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_gb():
    """Linux only. Unlike ru_maxrss, it does not count the parent's memory from before the exec."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def flight(bounds):
    """Ten seconds: a pan along one word, then out to the whole board, with two more pans on the way."""
    whole, zoom, center = ip.View.fit(bounds, SIZE).zoom, 12.0, np.zeros(2)
    for frame in range(600):
        if frame // 60 in (0, 4, 7):
            center += np.array([14, 5]) / zoom
        else:
            zoom *= (whole / 12) ** (1 / 420)
            center *= 1 - (frame > 480) / 20
        yield ip.View(center, zoom)


def has_hole(pixels, sharp):
    """A square of 32 pixels that is blank, where the sharp picture has more than a speck."""
    shown, right = (
        255 - each[:1056, :, :3].min(axis=2).reshape(33, 32, 60, 32).astype(int) for each in (pixels, sharp)
    )
    return bool(((shown.sum(axis=(1, 3)) == 0) & (right.sum(axis=(1, 3)) > 4 * 255)).any())


def open_and_fly(path, warm_up):
    with ip.Document(warm_up) as small:
        first = Viewport(small, *SIZE)  # start-up: imports and cached kernels
        first.update(ip.View())
        first.update(ip.View(zoom=0.3), 0)
        del first
    start = time.perf_counter()
    with ip.Document(path) as document:
        viewport = Viewport(document, *SIZE)
        viewport.update(ip.View())
        out = viewport.surface.pixels()
        opening, times, views = time.perf_counter() - start, [], list(flight(document.bounds))
        for view in views:
            start = time.perf_counter()
            viewport.update(view, BUDGET_MS)
            viewport.surface.pixels(out)
            times.append((time.perf_counter() - start) * 1000)
        start, done = time.perf_counter(), False
        while not done:  # at rest, one frame follows another
            done = viewport.update(views[-1], BUDGET_MS)
            viewport.surface.pixels(out)
        waited = time.perf_counter() - start
        memory, holes, checked = peak_gb(), 0, 0
        for index, view in enumerate(views):  # again, since looking for holes takes far longer than a frame
            viewport.update(view, BUDGET_MS)
            if index % 10 == 9:
                holes, checked = (
                    holes + has_hole(viewport.surface.pixels(), ip.render(document, SIZE, view=view)),
                    checked + 1,
                )
    return [
        f"{opening:.2f}",
        f"{memory:.2f}",
        f"{os.path.getsize(path) / STROKES / board.POINTS:.1f}",
        f"{np.mean(np.array(times) <= FRAME_MS):.1%} ({max(times):.1f})",
        f"{holes} of {checked}",
        f"{waited:.1f}",
    ]


def costs(small_path, large_path):
    def actions(document):
        surface, stroke = ip.Surface(*SIZE), board.letters(np.random.default_rng(2), np.zeros((1, 2)))[0][0]
        return {
            "a frame at zoom 1": lambda: (surface.clear("white"), surface.draw(document, ip.View())),
            "a stroke, with its commit": lambda: (document.layers[0].stroke(stroke + 3000), document.flush()),
            "undo and redo, with theirs": lambda: (
                document.undo(),
                document.flush(),
                document.redo(),
                document.flush(),
            ),
        }

    with ip.Document(small_path) as small, ip.Document(large_path) as large:
        both, rows = {"small": actions(small), "large": actions(large)}, []
        for name in both["small"]:
            ms = best_ms({size: each[name] for size, each in both.items()})
            rows.append([name, f"{ms['small']:.2f}", f"{ms['large']:.2f}", f"{ms['large'] / ms['small']:.2f}"])
    return rows


def gigapixel(path, out):
    start, document = time.perf_counter(), ip.load(path)
    ip.export(document, out, region=(-20_000, -12_500, 20_000, 12_500))
    seconds, memory = time.perf_counter() - start, peak_gb()
    PIL.Image.MAX_IMAGE_PIXELS = None
    with PIL.Image.open(out) as image:  # only its first rows are decoded
        (width, height), image._size = image.size, (image.width, 1000)
        image.tile = [image.tile[0]._replace(extents=(0, 0, width, 1000))]
        corner = np.asarray(image.crop((3500, 0, 4500, 1000)))
    seam = np.abs(corner.astype(int) - ip.render(document, (1000, 1000), view=ip.View((-16_000, -12_000)))).max()
    return [f"{width:,} by {height:,}", f"{seconds:.0f}", f"{memory:.2f}", seam]


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        small, large, shuffled, mixed = (Path(folder, f"{name}.inkplane") for name in "abcd")
        board.write(small, 10_000)
        with ip.Document(small) as document:
            board.illustrate(document, 100, 2)
        in_new_process(board.write, large, STROKES)
        in_new_process(board.write, shuffled, STROKES, True)
        in_new_process(board.write, mixed, STROKES, False, True)
        print_table(
            [
                "strokes added",
                "open, s",
                "peak GB",
                "bytes a point",
                "frames in 16.7 ms (worst)",
                "holes",
                "sharp after, s",
            ],
            [
                [label, *in_new_process(open_and_fly, path, small)]
                for label, path in (("in order", large), ("at random", shuffled), ("with texts and photographs", mixed))
            ],
        )
        print_table(["ms", "10,000 strokes", "1,000,000 at random", "ratio"], in_new_process(costs, small, shuffled))
        header = ["PNG of the board", "seconds", "peak GB", "levels off across the seams"]
        print_table(header, [in_new_process(gigapixel, large, Path(folder, "board.png"))])
