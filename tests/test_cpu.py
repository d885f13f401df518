"""The CPU renderer: threads, processes, the early exit and the kernel cache."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import inkplane as ip
import scenes
from inkplane.cpu.layout import new_target
from inkplane.cpu.target import read
from inkplane.cpu.workers import share_out
from reference import build, drawn, random_contents
from support import python

SIZE = 500, 300


def busy_picture(seed=0):
    picture = scenes.picture(scenes.make("ink", seed, count=1500))
    return build(random_contents(np.random.default_rng(seed), SIZE, 300), picture)


def busy_pixels(seed=0, threads=2):
    return drawn(busy_picture(seed), SIZE, ip.View((400, 300), 0.6, 10), threads=threads).tobytes()


@pytest.mark.kernels
@pytest.mark.parametrize("threads", [2, 3, 7, 64])
def test_the_bytes_do_not_depend_on_the_threads(threads):
    assert busy_pixels(threads=threads) == busy_pixels(threads=1)


def test_surfaces_draw_at_once_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(busy_pixels, [0, 1] * 4)) == [busy_pixels(0), busy_pixels(1)] * 4


@pytest.mark.kernels
def test_a_picture_rebuilt_during_a_draw_is_drawn_whole():
    picture, surface, stop = ip.Picture(), ip.Surface(200, 200), threading.Event()
    centers = np.random.default_rng(0).uniform(0, 200, (60_000, 2))

    def rebuild():
        while not stop.is_set():
            for count, color in ((20_000, "red"), (60_000, "blue")):
                picture.clear()
                picture.discs(centers[:count], radius=9, color=color)

    builder = threading.Thread(target=rebuild)
    builder.start()
    try:
        for _ in range(30):
            surface.clear()
            surface.draw(picture)
            assert not surface.pixels()[..., [0, 2]].any(axis=(0, 1)).all()
    finally:
        stop.set()
        builder.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_worker_process_draws_the_same(method):
    here = busy_pixels()
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(busy_pixels).get(60) == here


def test_an_interrupt_waits_for_the_helpers():
    begun, state = threading.Event(), []

    def work(worker, tickets):
        if worker == 0:
            begun.wait(10)
            raise KeyboardInterrupt
        begun.set()
        if tickets[0] == 0:
            return False
        state.append("stopped")
        return True

    with pytest.raises(KeyboardInterrupt):
        share_out(work, 2)
    assert state == ["stopped"]


def test_a_helper_that_comes_after_the_end_reads_no_pixels():
    spent = []
    share_out(lambda _, tickets: spent.append(tickets) or True, 1)
    out = np.full((64, 128), 7, np.uint32)
    assert read(new_target(8), out, 0, False, False, np.empty(16, np.uint32), spent[0])
    assert (out == 7).all()


def blocks_shaded(picture):
    surface = ip.Surface(scenes.WIDTH, scenes.HEIGHT)
    surface.draw(picture)
    return surface._renderer.blocks_shaded


@pytest.mark.parametrize(("eraser", "cut"), [(None, 0.95), ("below", 0.9), ("above", 0.9), ("higher layer", 0.9)])
@pytest.mark.parametrize("opacity", [None, 1, 0.5])
def test_an_opaque_cover_ends_the_work(eraser, cut, opacity):
    def erase(where):
        if eraser == where:
            picture.stroke([(900, 500), (1000, 560)], width=30, erase=True)

    picture = scenes.picture(scenes.make("paint"))
    uncovered = blocks_shaded(picture)
    erase("below")
    picture.stroke([(0, 540), (1920, 540)], width=1300, color="teal")
    erase("above")
    with picture.layer(0.5):
        erase("higher layer")
    if opacity:
        inner, picture = picture, ip.Picture()
        with picture.layer(opacity):
            inner.add_to(picture, ip.View(), (1, 1))
    # A translucent layer must still blend its cover into every block.
    assert blocks_shaded(picture) <= uncovered * (1 - (0.9 if opacity == 0.5 else cut))


def test_opaque_sprites_end_the_work_too():
    picture = scenes.picture(scenes.make("paint"))
    picture.sprites(ip.Image(np.ones((9, 16, 3))), [(960, 540)] * 5, scale=130)
    assert blocks_shaded(picture) == 60 * 34 * 64  # each block once


def test_importing_and_building_load_no_compiler():
    program = "import sys, inkplane; inkplane.Picture().discs([(1, 1)]); print(*sys.modules)"
    assert not {"numba", "PySide6", "wgpu"} & set(python("-c", program).stdout.split())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_cache_follows_an_edit_to_a_helper_and_only_a_compile_is_announced(tmp_path):
    import pty

    shutil.copytree(Path(ip.__file__).parent, tmp_path / "inkplane", ignore=shutil.ignore_patterns("__pycache__"))
    program = "import inkplane as ip; s = ip.Surface(1, 1); s.clear((1, 1, 1, 0.2)); print(s.pixels()[0, 0, 0])"

    def run():
        ours, theirs = pty.openpty()
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        red = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, stderr=theirs, env=environment)
        os.write(theirs, b".")
        said = os.read(ours, 1000)
        os.close(ours), os.close(theirs)
        return int(red), said.count(b"compiling")

    assert [run(), run()] == [(255, 1), (255, 0)]
    assert [file.name.split("_")[0] for file in (tmp_path / "cache").rglob("*.nbi")] == ["target.read"]
    helper = tmp_path / "inkplane" / "cpu" / "lanes.py"  # not the kernel's own file, and the same size and time
    stamp = helper.stat()
    helper.write_text(helper.read_text().replace('"fdiv"', '"fsub"').replace('"fmul"', '"fsub"'))
    os.utime(helper, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert run() != (255, 0)


@pytest.mark.kernels
def test_bounds_checks_reach_vector_loads():
    from inkplane.cpu.lanes import below, load
    from numba import njit

    read = njit(boundscheck=True)(lambda array, at: below(load(array, at), 1.0))
    assert read(np.zeros(20, np.float32), 4) == 0xFFFF
    with pytest.raises(IndexError):
        read(np.zeros(20, np.float32), 5)
