"""The CPU renderer: threads, processes and the early exit."""

import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import inkplane as ip
import scenes
from desktop import eventually
from inkplane.cpu.layout import new_target
from inkplane.cpu.target import read
from inkplane.jit.workers import share_out
from reference import build, drawn, random_contents

SIZE = 500, 300


def busy_picture(seed=0):
    picture = scenes.picture(scenes.make("ink", seed, count=1500))
    return build(random_contents(np.random.default_rng(seed), SIZE, 300), picture)


def busy_pixels(seed=0, threads=2):
    pixels = drawn(busy_picture(seed), SIZE, ip.View((400, 300), 0.6, 10), threads=threads)
    assert pixels.any()
    return pixels.tobytes()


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
                time.sleep(0.001)  # so that a draw can begin, and is then overtaken

    builder = threading.Thread(target=rebuild)
    builder.start()
    try:
        seen = set()

        def saw_both():
            surface.clear()
            surface.draw(picture)
            colors = np.unique(surface.pixels().view(np.uint32))  # either picture covers every pixel
            assert len(colors) == 1
            seen.add(tuple(colors.view(np.uint8).tolist()))
            return seen - {(0, 0, 0, 0)} == {(255, 0, 0, 255), (0, 0, 255, 255)}

        for _ in range(30):
            saw_both()
        eventually(saw_both)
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
    assert uncovered > 0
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
