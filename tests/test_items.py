"""Texts, pictures, fills and styled strokes in a document, its pages, and edits to them."""

import contextlib
import io
import json
import pickle
import re
import shutil
import sqlite3
import subprocess
import threading
import tracemalloc

import numpy as np
import PIL.Image
import pytest

import inkplane as ip
from inkplane.document.storage.schema import checksum
from inkplane.document.view import pdf_pages, rasters
from inkplane.document.view.viewport import Viewport
from reference import assert_close
from support import ROOT, load_quietly, mutations, need_tool, python, too_big_for_a_tiny_gpu

SIZE, DATA = (240, 160), ROOT / "tests" / "data"
WHOLE = ip.View((120, 80))
WAVE = np.c_[np.linspace(10, 230, 12), 130 + 12 * np.sin(np.arange(12))]
FADE = np.linspace(0.1, 1, 12)
STAR = [(60, 10), (80, 70), (30, 30), (90, 30), (40, 70)]
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)


def encoded(pixels, format="PNG", **options):
    PIL.Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def draw_every_kind(target):
    """The same calls on a layer or a picture."""
    is_layer = not isinstance(target, ip.Picture)
    if is_layer:
        target.image(encoded(PIXELS), (120, 10, 200, 70))
    else:
        target.sprite(ip.Image(PIXELS), (160, 40), scale=10)
    target.polygon(STAR, color="teal", rule="evenodd")
    target.text("Größe fi", (120, 100), size=20, color="navy", align="center", angle=-8, halo="gold")
    target.text("two short lines", (10, 80), size=11, wrap=50, valign="top")
    target.stroke([(20, 95), (200, 95)], width=16, color="yellow", blend="multiply", cap="butt")
    target.stroke(WAVE - (0, 70), width=3, dash=(9, 6), color="red")
    paint = (
        {"color": "blue", "opacities": FADE, "times": FADE} if is_layer else {"color": np.c_[[(0, 0, 1)] * 12, FADE]}
    )
    target.stroke(WAVE, width=14, softness=1, **paint)
    target.stroke([(150, 0), (60, 160)], width=7, erase=True)


@pytest.fixture
def tiny_buffer_bytes():
    return 2**18  # one tile that multiplies inside a layer


@pytest.fixture
def document():
    document = ip.Document()
    draw_every_kind(document.layers[0])
    return document


@pytest.fixture
def worksheet(tmp_path):
    picture = ip.Picture()
    picture.text("Solve 2x + 3 = 7", (20, 40), size=20)
    picture.rect((20, 60, 100, 100), color="red")
    ip.export(picture, tmp_path / "sheet.pdf", region=(0, 0, 240, 160))
    return tmp_path / "sheet.pdf"


def seen(thing, view=WHOLE, **options):
    return ip.render(thing, SIZE, view=view, **options)


def rewrite(path, change):
    """Every chunk's (kind, encoding, items, data) through `change`, with right checksums, as another writer's."""
    with contextlib.closing(sqlite3.connect(path)) as file, file:
        file.execute("DROP TRIGGER IF EXISTS chunks_never_change")
        for number, step, *chunk in file.execute(
            "SELECT number, step, kind, encoding, items, data FROM chunks"
        ).fetchall():
            new = change(*chunk)
            update = "UPDATE chunks SET (kind, encoding, items, data, checksum) = (?, ?, ?, ?, ?) WHERE number = ?"
            file.execute(update, (*new, checksum(number, step, *new), number))


@pytest.mark.kernels
@pytest.mark.parametrize(("scale", "angle"), [(1, 0), (0.75, 20)])
@too_big_for_a_tiny_gpu
def test_every_kind_looks_as_in_a_picture_under_the_same_transform(document, scale, angle, renderer):
    picture = ip.Picture()
    with picture.transform(offset=(30, -9), angle=angle, scale=scale):
        draw_every_kind(picture)
    document.transform(document.layers[0].items, offset=(30, -9), angle=angle, scale=scale)
    assert_close(seen(document), seen(picture), 2)
    if not angle:
        assert document.bounds == pytest.approx(picture.bounds, abs=8)  # flat caps count as round


def test_released_calls_go_on_meaning_strokes(document):
    layer = document.layers[0]
    assert (layer.ids.tolist(), len(layer), layer.items.tolist()) == ([4, 5, 6, 7], 4, list(range(8)))
    assert document.find().tolist() == [4, 5, 6, 7]
    assert [document.item(id).kind for id in range(5)] == ["image", "fill", "text", "text", "stroke"]
    with pytest.raises(ValueError, match="2 is no stroke"):
        document.get([4, 2])


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({"point": (180, 20), "kinds": "all"}, [0]),
        ({"point": (60, 20), "kinds": "fill"}, [1]),
        ({"point": (60, 40), "kinds": "fill"}, []),  # the star's hole
        ({"point": (120, 95), "kinds": ["text", "image"]}, [2]),
        ({"region": (130, 15, 131, 16), "kinds": "image"}, [0]),
        ({"lasso": [(0, 0), (210, 0), (210, 75), (0, 75)], "kinds": "all"}, [0, 1]),
    ],
)
def test_find_by_kind(document, query, ids):
    assert document.find(**query).tolist() == ids


def test_an_item_is_a_copy_of_what_it_is_now(document):
    document.transform([0, 2, 5], scale=2, angle=90)
    document.recolor([0, 2], "red")
    document.update([2, 6], text="new", width=7)
    picture, text, dashed, soft = map(document.item, (0, 2, 5, 6))
    assert (picture.data, picture.bounds) == (encoded(PIXELS), (-140, 240, -20, 400))
    assert picture.color[:3] == pytest.approx(PIXELS.mean(axis=(0, 1)) / 255, abs=0.01)
    assert (text.text, text.position, text.size, text.angle, text.color) == ("new", (-200, 240), 40, 82, (1, 0, 0, 1))
    assert (dashed.dash, set(dashed.widths), set(soft.widths)) == ((18, 12), {6}, {7})
    assert soft.times == pytest.approx(FADE) and soft.opacities == pytest.approx(FADE)
    assert document.layers[0].items.tolist() == list(range(8))


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(4))
def test_undo_redo_and_reopening_restore_every_state_exactly(document, seed, tmp_path):
    def state():
        items = [vars(document.item(id)) for id in document.layers[0].items]
        return repr([{key: np.asarray(value).tolist() for key, value in item.items()} for item in items])

    rng, states = np.random.default_rng(seed), [state()]
    document.save_as(tmp_path / "a.inkplane")
    for _ in range(30):
        with document.edit():
            for _ in range(rng.integers(1, 3)):
                items = document.layers[0].items
                ids = items[rng.random(len(items)) < 0.5]
                [
                    lambda ids: document.transform(ids, offset=rng.normal(size=2), scale=1.1, angle=rng.normal()),
                    lambda ids: document.recolor(ids, rng.random((len(ids), 4))),
                    lambda ids: document.update(ids, text=str(rng.integers(99)), width=rng.random()),
                    lambda ids: (document.delete(ids[:1]), document.layers[0].text("more", (9, 9))),
                ][rng.integers(4)](ids)
        states.append(state())
        if rng.random() < 0.3:
            document.undo()
            assert state() == states[-2]
            states.pop()
    document.close()
    copy = pickle.loads(pickle.dumps(document))
    with ip.Document(tmp_path / "a.inkplane") as reopened:
        for document in (copy, reopened):
            for wanted in states[:0:-1]:
                assert state() == wanted
                document.undo()
            for wanted in states:
                assert state() == wanted
                document.redo()


@pytest.mark.kernels
def test_the_index_follows_moves_large_and_small():
    rng, document = np.random.default_rng(0), ip.Document()
    places = rng.integers(0, 1000, (9000, 2)).astype(float)
    document.layers[0].strokes(places[:, None], width=0)
    for count in (3, 500, 6000, 20):
        document.find((0, 0))
        document.transform(ids := rng.choice(9000, count, replace=False), offset=(700, -300))
        places[ids] += 700, -300
        wanted = np.flatnonzero(((places >= (900, -200)) & (places <= (1500, 400))).all(axis=1))
        assert document.find(region=(900, -200, 1500, 400)).tolist() == wanted.tolist()


def test_small_edits_stay_small(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "a.inkplane"
    with ip.Document(path) as document:
        ids = document.layers[0].strokes(points := rng.random((5000, 25, 2)))
        document.flush()
        drawing = path.stat().st_size
        tracemalloc.start()
        for _ in range(200):
            document.transform(ids[rng.random(5000) < 0.5], offset=rng.normal(size=2))
        document.flush()
        grown = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert max(grown, path.stat().st_size - drawing) < drawing / 2
        for _ in range(200):
            document.undo()
        assert (document.get(ids).points == points.reshape(-1, 2)).all()
    with ip.Document(path := tmp_path / "b.inkplane") as document:
        for _ in range(1000):
            document.add_layer()
    assert path.stat().st_size < 500_000


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda d, layer: layer.text(5, (0, 0)), TypeError, "text"),
        (lambda d, layer: layer.text("a", (0, np.nan)), ValueError, "position"),
        (lambda d, layer: layer.text("a", (0, 0), font="No Such Font"), ip.InkplaneError, "No Such Font"),
        (lambda d, layer: layer.text("a", (1e300, 0)), ValueError, "too large"),
        (lambda d, layer: layer.image(b"not a picture", (0, 0, 1, 1)), ip.InkplaneError, "not an image"),
        (lambda d, layer: layer.image(encoded(PIXELS)[:90], (0, 0, 1, 1)), ip.InkplaneError, "cannot be read"),
        (lambda d, layer: layer.image(encoded(np.zeros((1, 17000), "u1")), (0, 0, 1, 1)), ip.InkplaneError, "16384"),
        (lambda d, layer: layer.image(encoded(PIXELS), (0, 0, 0, 1)), ValueError, "box"),
        (lambda d, layer: layer.image(PIXELS, (0, 0, 1, 1)), TypeError, "source"),
        (lambda d, layer: layer.polygon(STAR, rule="odd"), ValueError, "rule"),
        (lambda d, layer: layer.stroke(WAVE, opacities=FADE * 2), ValueError, "opacities"),
        (lambda d, layer: layer.stroke(WAVE, times=FADE[::-1]), ValueError, "times"),
        (lambda d, layer: layer.stroke(WAVE, times=[0]), ValueError, "times"),
        (lambda d, layer: layer.stroke(WAVE, width=FADE, cap="butt"), ValueError, "width"),
        (lambda d, layer: layer.stroke(WAVE, erase=True, blend="add"), ValueError, "erase"),
        (lambda d, layer: d.update([2, 5], text=7, width=1), TypeError, "text"),
        (lambda d, layer: d.update([5], width=-1), ValueError, "width"),
        (lambda d, layer: d.transform([0], scale=1e200), ValueError, "too large"),
        (lambda d, layer: d.find(kinds="ink"), ValueError, "kinds"),
        (lambda d, layer: d.add_page((0, 0, 9, 9), ruling="plaid"), ValueError, "ruling"),
        (lambda d, layer: d.add_pdf(DATA / "public-api.txt"), ip.InkplaneError, "not a PDF"),
        (lambda d, layer: d.remove_page(ip.Document().add_page((0, 0, 9, 9))), ValueError, "page"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(document, call, error, message):
    before = seen(document)
    with pytest.raises(error, match=message):
        call(document, document.layers[0])
    assert (seen(document) == before).all()
    assert sum(iter(document.undo, False)) == 8


# Pages and PDFs.


def test_pages_lie_behind_the_layers_and_out_of_the_erasers_reach():
    document = ip.Document()
    document.background, document.ruling = "gray", "grid"
    page = document.add_page((0, 0, 100, 100), color="ivory", ruling="lines")
    assert (document.bounds, document.pages, page.ruling) == (None, [page], "lines")
    document.add_page((120, 0, 220, 100), image=encoded(np.full((4, 4, 3), (0, 0, 255), np.uint8)))
    before = seen(document)
    assert (before[10, 50].tolist(), before[50, 170].tolist()) == ([255, 255, 240, 255], [0, 0, 255, 255])
    assert before[32, 50, 0] < 240 and (before[120, 50] != before[130, 50]).any()
    document.layers[0].stroke([(0, 32), (240, 32)], width=60, erase=True)
    assert (seen(document) == before).all() and document.bounds == (120, 0, 220, 100)
    document.remove_page(page)
    assert seen(document)[10, 50].tolist() == [128, 128, 128, 255]


@pytest.mark.parametrize("zoom", [1, 7, 300])
def test_a_pdf_page_is_as_sharp_as_another_viewer_draws_it(worksheet, zoom, tmp_path):
    need_tool("pdftoppm", "poppler-utils")
    document = ip.Document()
    document.layers[0].stroke([(0, -50), (9, -50)])
    (page,) = document.add_pdf(worksheet)
    assert page.box == (-1, -25, 239, 135)
    left, top = max(100 * zoom - 120, 0), max(60 * zoom - 80, 0)  # about the red box's corner
    crop = "-x", left, "-y", top, "-W", SIZE[0], "-H", SIZE[1]
    subprocess.run(
        list(map(str, ["pdftoppm", "-r", 96 * zoom, *crop, "-png", "-singlefile", worksheet, tmp_path / "p"])),
        check=True,
    )
    ours = seen(document, ip.View((-1 + (left + 120.2) / zoom, -25 + (top + 80) / zoom), zoom))[..., :3].astype(int)
    with PIL.Image.open(tmp_path / "p.png") as theirs:
        assert np.abs(ours - np.asarray(theirs.convert("RGB"))).mean() < (3 if zoom == 1 else 1.5)
    edge = ours[85, 100 * zoom - left - 3 :][:6, 1]
    assert ((edge > 20) & (edge < 235)).sum() <= 1 and (edge[0], edge[-1]) == (0, 255)


def test_a_viewport_waits_for_no_page_and_no_picture(worksheet, monkeypatch):
    document, threads, render = ip.Document(), set(), pdf_pages._render
    document.add_pdf(worksheet)
    document.layers[0].image(encoded(np.full((900, 900, 3), 77, np.uint8), "JPEG"), (150, 80, 450, 380))
    monkeypatch.setattr(pdf_pages, "_render", lambda *given: threads.add(threading.current_thread()) or render(*given))
    viewport, view = Viewport(document, *SIZE), ip.View((120, 80), 1.01)
    assert not viewport.update(view, 1000)
    assert viewport.surface.pixels()[120, 200].tolist() == [77, 77, 77, 255]  # its mean color, so far
    while not viewport.update(view, 10):
        pass
    assert threads and threading.current_thread() not in threads
    assert (viewport.surface.pixels() == seen(document, view)).all()


def test_a_view_that_needs_more_than_the_cache_still_settles(monkeypatch):
    monkeypatch.setattr(rasters, "_cache", type(rasters._cache)(2))
    document = ip.Document()
    for index in range(50):
        document.layers[0].image(encoded(np.full((4, 4), index, np.uint8)), (4 * index, 0, 4 * index + 4, 99))
    viewport = Viewport(document, *SIZE)
    assert any(viewport.update(WHOLE, 10) or threading.Event().wait(0.005) for _ in range(4000))
    assert viewport.surface.pixels()[50, 2:200:4, 0].tolist() == list(range(50))


@pytest.mark.parametrize("password", [["-sUserPassword=a"], []])
def test_an_encrypted_pdf_is_refused_only_if_it_needs_a_password(worksheet, password, tmp_path):
    need_tool("gs", "ghostscript")
    subprocess.run(
        ["gs", "-q", "-sDEVICE=pdfwrite", "-sOwnerPassword=b", *password, "-o", tmp_path / "e.pdf", worksheet],
        check=True,
    )
    with pytest.raises(ip.InkplaneError, match="needs a password") if password else contextlib.nullcontext():
        (document := ip.Document()).add_pdf(tmp_path / "e.pdf")
        ip.export(document, tmp_path / "out.pdf", pages="all")
        assert b"/Encrypt" not in (tmp_path / "out.pdf").read_bytes()


@pytest.mark.filterwarnings("ignore::inkplane.InkplaneWarning")
def test_a_damaged_pdf_is_refused_or_drawn(worksheet):
    refused = 0
    for data in mutations(worksheet.read_bytes(), 60):
        worksheet.write_bytes(data)
        document = ip.Document()
        try:
            document.add_pdf(worksheet)
        except ip.InkplaneError:
            refused += 1
            assert not document.undo()
        ip.render(document, (40, 40))
    assert 0 < refused < 60


# The file.


def test_a_version_2_file_opens_whole_with_its_history(document, tmp_path):
    with ip.Document(shutil.copy(DATA / "version-2.inkplane", tmp_path)) as stored:
        assert ([page.ruling for page in stored.pages], stored.ruling) == ([None, "grid"], "dots")
        assert (stored.item(2).text, stored.item(1).color, stored.layers[0].items.tolist()) == (
            "Ωmega",
            (1, 0, 0, 1),
            [0, 1, 2, 4, 5, 6, 7],
        )
        assert (stored.item(0).bounds, set(stored.item(5).widths)) == ((130, 10, 210, 70), {5})
        assert seen(stored, ip.View((120, 280)))[40, 50].tolist() == [255, 0, 0, 255]  # in the PDF
        while len(stored.layers[0].items) < 8 or stored.pages or stored.ruling or stored.item(0).bounds[0] != 120:
            assert stored.undo()
        assert (seen(stored) == seen(document)).all()


def test_the_reader_in_the_manual_reads_version_2():
    scope, stored = {}, ip.load(DATA / "version-2.inkplane")
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "format.md").read_text(), re.DOTALL)[1], scope)
    layout, items = scope["read"](DATA / "version-2.inkplane")
    assert (sorted(items), [page["box"] for page in layout["pages"]]) == (
        stored.layers[0].items.tolist(),
        [list(page.box) for page in stored.pages],
    )
    for id, item in items.items():
        own = stored.item(id)
        assert (item["look"]["kind"], item["look"].get("text"), tuple(item["color"])) == (own.kind, own.text, own.color)
        np.testing.assert_allclose(item["points"], own.points @ (1, 1j))
    assert items[5]["widths"] == pytest.approx(5)


def test_a_version_1_file_is_untouched_until_its_first_edit(tmp_path):
    path = tmp_path / "old.inkplane"
    path.write_bytes(data := (DATA / "version-1.inkplane").read_bytes())
    with ip.Document(path) as document:
        ip.render(document)
        document.flush()
        assert path.read_bytes() == data
        document.layers[0].image(encoded(PIXELS), (0, 0, 9, 9))
    assert path.read_bytes()[60:64] == (3).to_bytes(4)  # which is all that an older reader needs to refuse it
    with ip.Document(path) as document:
        assert document.item(4).data == encoded(PIXELS)
        assert sum(iter(document.undo, False)) == 5


def test_a_file_holds_each_picture_once_and_outlives_its_name(tmp_path):
    noise, path = encoded(np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)), tmp_path / "a.inkplane"
    with ip.Document(path) as document:
        for index in range(9):
            document.layers[0].image(noise, (index, 0, 99, 99))
    assert path.stat().st_size < 1.6 * len(noise)
    assert document.item(0).data == noise
    document = ip.Document(path)
    path.unlink()
    document.save_as(tmp_path / "rescued.inkplane")
    document.close()
    assert ip.load(tmp_path / "rescued.inkplane").item(8).data == noise


def test_a_damaged_picture_is_grey_with_a_warning(tmp_path):
    data, path = encoded(np.full((200, 200), 9, np.uint8), "BMP"), tmp_path / "a.inkplane"
    with ip.Document(path) as document:
        document.layers[0].image(data, (0, 0, 240, 240))
    path.write_bytes(path.read_bytes().replace(b"\x09" * 900, b"\x08" * 900))
    with ip.Document(path) as document, pytest.warns(ip.InkplaneWarning, match="damaged"):
        assert seen(document)[50, 50, 0] == 200
    with pytest.warns(ip.InkplaneWarning, match="1 of its 2 pictures"):
        ip.load(path)


def test_a_font_that_is_not_here_falls_back_with_a_warning(tmp_path):
    need_tool("fc-match", "fonts-dejavu-core")
    with ip.Document(path := tmp_path / "a.inkplane") as document:
        document.layers[0].text("illicit", (9, 90), size=50, font="DejaVu Sans Mono")
    rewrite(path, lambda *chunk: (*chunk[:3], chunk[3].replace(b"DejaVu Sans", b"Never Heard")))
    with pytest.warns(ip.InkplaneWarning, match="Never Heard Mono"):
        document = ip.load(path)
    picture = ip.Picture()
    picture.text("illicit", (9, 90), size=50)
    assert (seen(document) == seen(picture)).all() and document.bounds == pytest.approx(picture.bounds)


def test_what_a_later_version_adds_is_never_dropped_without_a_word(document, tmp_path):
    def add_keys(kind, encoding, items, data):
        if kind == "layout":
            facts = json.loads(data) | {"later": [1]}
            facts["layers"]["insert"][0]["glow"] = True
            data = json.dumps(facts).encode()
        return kind, encoding, items, data

    document.save_as(path := tmp_path / "a.inkplane")
    document.close()
    rewrite(path, add_keys)
    with contextlib.closing(sqlite3.connect(path)) as file:
        file.execute("CREATE TABLE audio (data)")
    with ip.Document(path) as later:
        later.layers[0].name, later.background = "renamed", "black"
        with pytest.warns(ip.InkplaneWarning, match="audio"):
            later.save_as(tmp_path / "b.inkplane")
    assert re.search(rb'"later":\[1\][^\0]*"glow":true[^\0]*"renamed"', (tmp_path / "b.inkplane").read_bytes())
    rewrite(path, lambda *chunk: (*chunk[:3], chunk[3].replace(b'"halo"', b'"glow":1,"halo"')))
    with pytest.raises(ip.InkplaneError, match="newer"):
        ip.Document(path)
    with pytest.warns(ip.InkplaneWarning, match="newer"):
        assert len(ip.load(path).layers[0].items) == 6


@pytest.mark.kernels
@pytest.mark.filterwarnings("ignore::inkplane.InkplaneWarning")
def test_no_chunk_crashes_a_reader_however_right_its_checksum(tmp_path):
    rng, path, opened = np.random.default_rng(0), tmp_path / "a.inkplane", 0

    def spoil(kind, encoding, *blobs):
        spoiled = [
            next(mutations(blob, 1, int(rng.integers(10**9)))) if blob and rng.random() < 0.06 else blob
            for blob in blobs
        ]
        return kind, encoding, *spoiled

    for _ in range(200):
        shutil.copy(DATA / "version-2.inkplane", path)
        rewrite(path, spoil)
        with contextlib.suppress(ip.InkplaneError):
            document = load_quietly(path)
            opened += 1
            for _ in range(3):
                ip.render(document, (30, 30))
                document.find((60, 20), kinds="all")
                document.undo()
    assert opened > 100


def test_a_program_with_only_strokes_loads_no_pdfium_and_no_harfbuzz():
    script = (
        "import sys, inkplane as ip; d = ip.Document(); d.layers[0].stroke([(0, 0)]); ip.render(d); print(*sys.modules)"
    )
    assert not {"pypdfium2", "uharfbuzz"} & set(python("-c", script).stdout.split())


def test_no_tuple_of_a_frame_has_twenty_parts():
    """CPython 3.11 keeps such tuples for reuse but never reuses them, so steady frames would wake the collector."""
    from inkplane.cpu.layout import Draw, Scratch
    from inkplane.items.columns import Items

    assert not {len(each._fields) for each in (Items, Draw, Scratch)} & {19, 20}  # a call adds the class to them
