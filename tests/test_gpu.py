"""The GPU renderer: agreement with the CPU, what crosses the bus, its memory, and being chosen.

Tests of what a pixel is take the `renderer` fixture, and so run here too.
"""

import functools
import gc
import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import inkplane as ip
import scenes
from inkplane.cli.main import main
from inkplane.gpu import context, device, pages
from inkplane.gpu.packing import ITEM
from inkplane.gpu.packing import LOCAL_POINT as POINT
from inkplane.pen import Stage
from inkplane.picture.picture import builder_of
from inkplane.surface import choice
from oracle import Stroke
from reference import assert_close, build, drawn, random_contents
from support import RENDERERS, items_of, load_quietly, python, sample

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("gpu")]
on_both_gpus = pytest.mark.parametrize("renderer", RENDERERS[1:], indirect=True)

SIZE = 200, 150
NOISE = np.random.default_rng(0).integers(0, 256, (41, 60, 4), dtype=np.uint8)


def assert_agree(thing, size, view=None, share=0.9999, **options):
    on_gpu, on_cpu = (drawn(thing, size, view, renderer=name, **options) for name in ("gpu", "cpu"))
    assert len(np.unique(on_cpu)) > 2, "there is nothing to compare"
    error = np.abs(on_gpu - on_cpu)
    assert (error.max(axis=2) <= 2).mean() >= share


@pytest.mark.parametrize("name", scenes.SCENES)
def test_the_scenes_agree(name):
    assert_agree(scenes.picture(scenes.make(name)), (400, 250), ip.View((700, 400)))


@pytest.mark.parametrize("name", ["mlt/aztec-sketch-v9.mlt", "xopp/raycast-notes.xopp"])
def test_real_drawings_agree(name):
    document = load_quietly(sample(f"ink/{name}"))
    assert_agree(document, (500, 500), ip.View.fit(document.bounds, (500, 500)))


@on_both_gpus
@pytest.mark.parametrize("seed", range(4))
def test_mixed_pictures_agree(seed, renderer):
    rng, picture = np.random.default_rng(seed), ip.Picture()
    for step in range(5):
        build(random_contents(rng, SIZE, 6), picture)
        with picture.layer(0.9):
            scale, angle = rng.uniform(0.05, 2, (3, 1)) * (1, -1), rng.uniform(0, 360, 3)
            picture.sprites(
                ip.Image(NOISE[step:]), rng.random((3, 2)) * SIZE, angle=angle, scale=scale, smooth=step > 0
            )
            picture.text("agree", rng.random(2) * SIZE, size=rng.uniform(4, 40))
    view = ip.View((100, 75), rng.choice([0.2, 1, 3]), rng.uniform(0, 360))
    # Turned glyphs of a pixel or two are masks on the CPU, and a few of their pixels differ by more.
    assert_agree(picture, SIZE, view, 0.999 if view.zoom < 1 else 0.9999, scale=[1, 1.5, (1, 0.5)][seed % 3])


@pytest.mark.parametrize("layered", [False, True])
def test_one_tile_takes_any_number_of_strokes_and_layers(layered):
    """More than Mesa's software driver allows one thread's loops."""
    picture, faint = ip.Picture(), (0, 0, 0, 1e-5)
    for _ in range(4000 * layered):
        with picture.layer(0.9), picture.layer(0.9), picture.layer(0.9), picture.layer(0.9), picture.layer(0.9):
            picture.discs([(4, 4)] * 5, radius=9, color=faint)
    picture.discs(np.full((80_000, 2), 4), radius=9, color=faint)
    assert_close(drawn(picture, (8, 8))[..., 3], 255 * (1 - np.exp(-0.8 - layered * 0.2 * 0.9**5)), 1)


def test_the_device_has_only_webgpus_default_limits(gpu):
    assert {name: gpu.device.raw.limits[name] for name in device.DEFAULT_LIMITS} == device.DEFAULT_LIMITS
    assert gpu.device.binding_bytes == 128 * 2**20


def counted(context, action):
    before = context.device.counts.copy()
    action()
    return context.device.counts - before


def discs(count, seed=0):
    picture = ip.Picture()
    picture.discs(np.random.default_rng(seed).random((count, 2)) * 2000, radius=3)
    return picture


@pytest.mark.parametrize("kind", [lambda picture: picture, lambda picture: [picture]])
def test_a_pan_uploads_only_the_view_and_reads_nothing_back(gpu, kind):
    def pan(count):
        thing, surface = kind(discs(count)), ip.Surface(64, 64)
        assert counted(gpu, lambda: surface.draw(thing, ip.View((500, 500))))["bytes uploaded"] > count * POINT.itemsize
        surface.clear()
        return counted(gpu, lambda: surface.draw(thing, ip.View((1500, 900), 2, 30)))

    small, large = pan(100), pan(100_000)
    assert small["bytes uploaded"] == large["bytes uploaded"] == 96
    assert large["read-backs"] == 0


def test_points_go_as_float32_until_a_zoom_needs_more(gpu):
    picture, surface, far = ip.Picture(), ip.Surface(64, 64), 1e9 + 0.123456
    picture.discs(far + np.random.default_rng(0).random((1000, 2)) * 999, radius=1e-5)
    picture.disc((far + 700, far), radius=1e-5)
    for zoom, point_bytes in ((1, 20), (2e6, 32), (1, 0), (2e6, 0)):
        view = ip.View((far + 700, far), zoom)
        surface.clear()
        sent = counted(gpu, functools.partial(surface.draw, picture, view))["bytes uploaded"]
        assert sent // 1000 == point_bytes + ITEM.itemsize * (point_bytes > 0)
        assert_close(surface.pixels()[..., 3], drawn(picture, (64, 64), view, renderer="cpu")[..., 3], 1)
    assert surface.pixels()[32, 32, 3] == 255


def test_on_a_card_no_draw_compiles_a_pipeline(monkeypatch):
    monkeypatch.setattr(device, "is_software", lambda adapter: False)
    card = context.Context(context.adapter(), device.DEFAULT_LIMITS)
    monkeypatch.setattr(context, "_shared", card)
    monkeypatch.setattr(card.device.raw, "create_compute_pipeline", None)
    picture = discs(500)
    picture.disc((30, 30), radius=9, color="red")
    for add in (len, lambda _: picture.text("a", (9, 30)), lambda _: picture.disc((9, 9), radius=20, blend="add")):
        add("")
        assert_agree(picture, (64, 64))
    assert np.abs(choice._probe("gpu") - choice._probe("cpu")).max() <= 2
    ip.Surface(4, 4).fade(0.5)


@pytest.mark.parametrize("listed", [False, True])
def test_appending_uploads_only_what_is_new(gpu, listed):
    picture, surface = discs(50_000), ip.Surface(64, 64)
    thing = [picture] if listed else picture
    surface.draw(thing)
    picture.discs([(30, 30)] * 10, radius=20, color="red")
    assert counted(gpu, lambda: surface.draw(thing))["bytes uploaded"] < 10 * (POINT.itemsize + ITEM.itemsize) + 300
    assert surface.pixels()[30, 30].tolist() == [255, 0, 0, 255]


@on_both_gpus
def test_a_picture_that_grows_and_is_rebuilt_never_shows_stale_geometry(renderer):
    rng, picture, surface = np.random.default_rng(1), ip.Picture(), ip.Surface(64, 64)
    for step in range(24):
        if step % 4 == 3:
            picture.clear()
            rng = np.random.default_rng(step // 12)  # often the same start as before
        with picture.layer(0.5 + step % 3 / 4):
            build(random_contents(rng, (64, 64), 3), picture)
        for thing in (picture, [picture]):
            surface.clear()
            surface.draw(thing)
            assert_close(
                surface.pixels(format="bgra_premultiplied")[..., [2, 1, 0, 3]],
                drawn(picture, (64, 64), renderer="cpu"),
                1,
            )


def test_alternating_lines_and_stamps_take_two_dispatches_a_batch_and_no_read_back(gpu):
    stage = Stage(96, 72)  # few tiles, since a software GPU is slow
    sprite = stage.sprite(NOISE[:8, :8])
    sprite.pen_down()

    def run():
        for step in range(50_000):
            sprite.goto(step % 90 - 45, step // 90 % 70 - 35)
            sprite.stamp()
        ip.Surface(*stage.size).draw(stage)

    counts = counted(gpu, run)
    # 7 batches; then the pen layer's snapshot, and the stage itself.
    assert (counts["dispatches"], counts["read-backs"]) == (2 * 7 + 1 + 2, 0)


def test_one_picture_of_100_000_alternating_lines_and_sprites_takes_two_dispatches(gpu, monkeypatch):
    monkeypatch.setattr(pages, "is_software", lambda adapter: False)  # no tile here needs the smaller pages
    picture, pair = ip.Picture(), ip.Picture()
    pair.lines([(9, 9)], [(20, 20)])
    pair.sprites(ip.Image(NOISE), [(99, 99)])
    for _ in range(10):
        pair.add_to(picture, ip.View(), SIZE)
    for times in (9, 9, 9, 4):
        with builder_of(picture).reading() as contents:
            for _ in range(times):
                builder_of(picture).extend(contents)
    assert len(items_of(picture).shapes) == 100_000
    assert counted(gpu, lambda: ip.Surface(8, 8).draw(picture, ip.View((15, 15))))["dispatches"] == 2


def test_resident_geometry_has_a_cap(tiny_gpu, monkeypatch):
    monkeypatch.setattr(tiny_gpu.pages, "cap", 6000)
    picture = build(random_contents(np.random.default_rng(0), (64, 64), 200))
    for _ in range(2):
        assert_agree(picture, (64, 64))
        assert 0 < tiny_gpu.pages.size <= 6000


def test_what_is_long_out_of_view_is_freed_and_comes_back(gpu, monkeypatch):
    monkeypatch.setattr(pages, "IDLE_DRAWS", 3)
    picture, surface = discs(1000), ip.Surface(64, 64)
    sizes = []
    for center in [500, -999, -999, -999, -999]:
        surface.draw(picture, ip.View((center, 500)))
        sizes.append(gpu.pages.size)
    assert sizes[3] > sizes[4] == 0
    assert_agree(picture, (64, 64), ip.View((500, 500), 0.1))
    assert gpu.pages.size > 0
    del picture
    gc.collect()
    assert gpu.pages.size == 0


def test_the_atlas_reuses_its_rows_and_has_a_cap(tiny_gpu, monkeypatch):
    def show(image):
        picture = ip.Picture()
        picture.sprites(image, [(20, 20)], scale=0.7)
        assert_agree(picture, (40, 40))

    show(ip.Image(NOISE))
    size = tiny_gpu.atlas.size
    images = [ip.Image(np.roll(NOISE, shift)) for shift in range(size // NOISE.size + 2)]  # more than it holds
    monkeypatch.setattr(tiny_gpu.atlas, "cap", size)
    for image in [*images, images[0]]:
        show(image)
    assert tiny_gpu.atlas.size == size


@on_both_gpus
@pytest.mark.parametrize(("source", "target"), [("gpu", "cpu"), ("cpu", "gpu"), ("gpu", "gpu")])
def test_a_surface_is_a_sprite_on_either_renderer(source, target, renderer):
    ink, surface, picture = (
        build([Stroke([(9, 9), (190, 140)], 30, (1, 0, 0, 0.5))]),
        ip.Surface(*SIZE, renderer=source),
        ip.Picture(),
    )
    surface.draw(ink)
    picture.sprites(surface, [(100, 75)])
    assert_close(drawn(picture, SIZE, renderer=target), drawn(ink, SIZE, renderer="cpu"), 1)


def test_threads_share_the_device():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: assert_agree(discs(3000, seed), (64, 64), ip.View(zoom=0.05)), range(12)))


def after_fork():
    with pytest.raises(ip.InkplaneError, match="fork"):
        ip.Surface(4, 4)
    return ip.Surface(4, 4, renderer="auto").renderer


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_worker_is_told_and_auto_takes_the_cpu():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(after_fork).get(60) == "cpu"


@pytest.mark.parametrize(
    ("software", "faulty", "chosen", "reason"),
    [(True, False, "cpu", "software"), (False, True, "cpu", "levels off"), (False, False, "gpu", "as the CPU does")],
)
def test_auto_wants_hardware_that_passes_the_self_check(software, faulty, chosen, reason, monkeypatch, capsys, request):
    monkeypatch.setattr(device, "is_software", lambda adapter: software)
    if faulty:
        monkeypatch.setattr("inkplane.gpu.renderer.GpuRenderer.draw", lambda *arguments: None)
    choice._automatic.cache_clear()
    request.addfinalizer(choice._automatic.cache_clear)
    assert ip.Surface(4, 4, renderer="auto").renderer == chosen
    assert main(["info", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["auto"] == chosen
    assert reason in facts["reason"]


def test_directx_is_passed_over_and_any_fault_of_a_driver_leaves_the_cpu(monkeypatch, request):
    def adapter(backend, kind):
        return SimpleNamespace(info={"backend_type": backend, "adapter_type": kind}, summary=backend)

    adapters = [adapter("D3D12", "DiscreteGPU"), adapter("Vulkan", "IntegratedGPU"), adapter("Vulkan", "DiscreteGPU")]
    monkeypatch.setattr("wgpu.gpu.request_adapter_sync", lambda **_: adapters[0])
    monkeypatch.setattr("wgpu.gpu.enumerate_adapters_sync", lambda: adapters)
    assert device.best_adapter() is adapters[2]
    del adapters[1:]
    with pytest.raises(ip.InkplaneError, match="no Vulkan or Metal"):
        device.best_adapter()
    monkeypatch.setattr("inkplane.gpu.context.adapter", lambda: 1 / 0)
    choice._automatic.cache_clear()
    request.addfinalizer(choice._automatic.cache_clear)
    assert ip.Surface(4, 4, renderer="auto").renderer == "cpu"


def test_a_hidden_window_skips_its_frame(screen):
    program = """if True:
        import inkplane as ip, wgpu
        from wgpu.backends.wgpu_native import GPUCanvasContext as Context
        real, asked = Context.get_current_texture, []
        def hidden_once(context):
            asked.append(context)
            if len(asked) == 3: raise wgpu.DrawCancelled("Occluded")
            return real(context)
        Context.get_current_texture = hidden_once
        for frame in ip.frames(64, 64):
            frame.surface.clear("red")
            if frame.index == 8: break
        print(len(asked) > 5)"""
    assert python("-c", program, **screen | {"INKPLANE_RENDERER": "gpu"}).stdout == "True\n"


def test_with_no_adapter_gpu_is_an_error_and_auto_is_the_cpu():
    program = (
        "import inkplane as ip; print(ip.Surface(1, 1, renderer='auto').renderer); ip.Surface(1, 1, renderer='gpu')"
    )
    result = python("-c", program, check=False, WGPUPY_WGPU_ADAPTER_NAME="nonesuch")
    assert result.stdout == "cpu\n"
    assert "InkplaneError: no GPU adapter" in result.stderr
