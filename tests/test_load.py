"""Reading Milton and Xournal++ drawings: sound, cut off, damaged, and not drawings at all."""

import contextlib
import gzip
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import inkplane as ip
from foreign import CONTAINERS, milton, page, stroke, xournal, zipped
from support import load_quietly, sample

NAN = np.nan


@pytest.fixture
def file(tmp_path):
    def write(data):
        (tmp_path / "drawing.any").write_bytes(data)
        return tmp_path / "drawing.any"

    return write


def all_strokes(document):
    return document.get(np.concatenate([layer.ids for layer in document.layers]))


@pytest.mark.parametrize(
    ("name", "strokes", "erasers", "points"),
    [
        ("mlt/aztec-sketch-v9.mlt", 318, 27, 29146),
        ("mlt/filefinder-notes-v5.mlt", 185, 1, 7013),
        ("xopp/chore-probability.xopp", 2791, 0, 47220),
        ("xopp/gravmag-notes.xoj", 341, 0, 17723),
        ("xopp/linear-pi-notes.xopp", 1054, 0, None),  # points between segments of no width are dropped
        ("xopp/pygame-notes.xopp", 76, 0, 5788),
        ("xopp/raycast-notes.xopp", 475, 0, 20810),
        ("xopp/xpp-layers.xopp", 0, 0, 0),
        ("xopp/xpp-strokes.xopp", 12, 0, 1698),
        ("xopp/xpp-suite.xopp", 7, 0, 1219 - 1),
        ("xopp/xpp-zip-image.xopp", 0, 0, 0),
        ("xopp/xpp-zip-stroke.xopp", 1, 0, 90),
    ],
)
def test_real_drawings_have_their_published_counts(name, strokes, erasers, points):
    document = load_quietly(sample(f"ink/{name}"))
    got = all_strokes(document)
    assert (len(got.erase), got.erase.sum()) == (strokes, erasers)
    assert points in (None, len(got.points))
    pixels = ip.render(document)
    assert (pixels != pixels[0, 0]).any()


def test_a_real_milton_drawing_has_its_published_extent_and_background():
    document = ip.load(sample("ink/mlt/aztec-sketch-v9.mlt"))
    points = all_strokes(document).points * 1024
    assert [*points.min(0), *points.max(0)] == [-43445196, -26741936, 35204160, 15173085]
    assert_allclose(document.background, (0.09, 0.121, 0.013, 1), atol=0.001)


@pytest.mark.parametrize("version", range(1, 11))
def test_every_milton_version(version, file):
    with (
        pytest.warns(ip.InkplaneWarning, match="left out 1 layer effect$") if version >= 4 else contextlib.nullcontext()
    ):
        document = ip.load(file(milton(version)))
    assert [(layer.name, layer.visible, layer.opacity, len(layer)) for layer in document.layers] == [
        ("Größe", True, 1, 2),
        ("glass", True, 0.5 if version >= 3 else 1, 1),
        ("off", False, 1, 1),
    ]
    got = all_strokes(document)
    assert got.points[:3].tolist() == [[0, -1], [20, 0.5], [10, 0]]
    assert got.widths[:4].tolist() == [4, 2, 2, 1]
    assert got.erase.tolist() == [False, True, False, False]
    assert got.colors[:3].tolist() == [[1, 0, 0, 1], [0, 0, 0, 1], [0, 0.5, 1, 0.5]]
    assert document.background == (0.25, 0.5, 0.75, 1)


@pytest.mark.parametrize("container", CONTAINERS)
def test_pages_go_downward_and_share_their_layers(container, file):
    marker = stroke(tool="highlighter", color="#00ff007f", width="6 1")
    pages = page(stroke()), page(stroke(color="blue") + marker, stroke(tool="eraser"))
    document = ip.load(file(CONTAINERS[container](xournal(*pages))))
    assert [len(layer) for layer in document.layers] == [3, 1]
    got = all_strokes(document)
    assert_allclose(got.colors, [(1, 0, 0, 1), (0.2, 0.2, 0.8, 1), (0, 1, 0, 0.47), (1, 1, 1, 1)], atol=1e-6)
    assert_allclose(got.points[:4], [(0, 0), (4, 8), (0, 424), (4, 432)])  # a page of 300 points and a gap of 18
    assert got.widths[:6].tolist() == [4, 4, 4, 4, 8, 8]
    assert not got.erase.any()


@pytest.mark.parametrize(
    ("width", "xs", "widths"),
    [
        ("9 1 2 3", [0, 1, 2, 3], [1, 2, 3, 3]),
        ("9 1 2 3 4 5", [0, 1, 2, 3], [1, 2, 3, 3]),
        ("9 1 2", [0, 1, 2], [1, 2, 2]),
        ("9 1 0 3", [0, 1, NAN, 2, 3], [1, 1, 0, 3, 3]),
        ("9 -nan 2 -1", [1, 2], [2, 2]),
        ("9 0 0 0", [], []),
    ],
)
def test_widths_of_segments(width, xs, widths, file):
    path = stroke("0 0 1 0\n2 0 3 0 7", width)
    document = ip.load(file(xournal(page(stroke() + path + stroke("5 5")))))
    assert len(document.layers[0]) == 3
    got = document.get(document.layers[0].ids[1])
    assert_allclose(got.points[:, 0] * 0.75, xs)
    assert_allclose(got.widths * 0.75, widths, rtol=1e-6)
    assert document.get(document.layers[0].ids[2]).widths.tolist() == [4]


def test_one_warning_counts_what_is_left_out(file):
    layer = stroke(extra='fn="talk.ogg" ts="9"') + stroke("1 two") + "<text>a</text><text>b</text><image/><unknown/>"
    pages = page(layer, background='type="solid" color="blue" style="graph"'), page(background='type="pdf"')
    with pytest.warns(ip.InkplaneWarning) as caught:
        document = ip.load(file(xournal(*pages)))
    (warning,) = caught
    assert str(warning.message).endswith(
        "left out 1 audio mark, 1 unreadable stroke, 2 unreadable texts, 1 unreadable image, 1 unknown element, "
        "1 PDF background"
    )
    assert_allclose(document.background, ip.rgb(0xA0, 0xE8, 0xFF), atol=1e-6)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_xml_saved_by_an_editor(encoding, file):
    text = xournal(page(stroke())).decode().replace("\n", "\r\n").replace("<layer>", '<layer name="é">')
    assert [(layer.name, len(layer)) for layer in ip.load(file(text.encode(encoding))).layers] == [("é", 1)]


MANY = xournal(page("".join(stroke(f"{n} {n * n % 97} {n**3 % 89} 1") for n in range(60))))
FILES = {name: pack(MANY) for name, pack in CONTAINERS.items()} | {f"milton {v}": milton(v) for v in (2, 7, 10)}


@pytest.mark.parametrize("name", FILES)
def test_a_cut_file_gives_the_strokes_before_the_cut(name, file):
    data = FILES[name]
    whole, counts = all_strokes(load_quietly(file(data))), []
    for cut in range(len(data) // 3, len(data) - 8, len(data) // 50):
        with pytest.warns(ip.InkplaneWarning, match="cut off"):
            got = all_strokes(ip.load(file(data[:cut])))
        assert got.points.tolist() == whole.points[: len(got.points)].tolist()
        assert got.offsets.tolist() == whole.offsets[: len(got.offsets)].tolist()
        counts.append(len(got.erase))
    assert counts == sorted(counts)
    assert counts[0] < counts[-1] >= 0.95 * len(whole.erase)


REFUSED = {
    "empty": (lambda: b"", "is empty"),
    "video": (lambda: b'<?xml version="1.0"?><mlt LC_NUMERIC="C"><producer/></mlt>', "video editor"),
    "svg": (lambda: b"<svg/>", "<svg>"),
    "png": (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a Milton or Xournal"),
    "text": (lambda: b"hello", "not a Milton or Xournal"),
    "other zip": (lambda: zipped(b"x", name="word/document.xml"), "no content.xml"),
    "bzip2 zip": (lambda: zipped(MANY, zipfile.ZIP_BZIP2), "compression"),
    "newer milton": (lambda: milton(11), "version 11"),
    "newer xournal": (lambda: xournal(version=6), "version 6"),
    "only a header": (lambda: milton(9)[:40], "cut off"),
    "gzip bomb": (lambda: gzip.compress(b"<xournal>") + gzip.compress(b" " * 2**20) * 4000, "unpacks to more"),
    "zip bomb": (lambda: zipped(b"<xournal>" + b" " * 2**26), "unpacks to more"),
    "cut zip bomb": (lambda: zipped(b"<xournal>" + b" " * 2**26)[:-200], "unpacks to more"),
    "entities": (lambda: b'<!DOCTYPE x [<!ENTITY a "aaaa">]><xournal>&a;</xournal>', "entities"),
    "nesting": (lambda: b"<xournal>" + b"<a>" * 100_000, "nests"),
    "elements": (lambda: b"<xournal>" + b"<a/>" * 300_000, "limit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_other_content_is_refused_with_its_cause(name, file):
    make, cause = REFUSED[name]
    with pytest.raises(ip.InkplaneError, match=rf"drawing\.any: .*{cause}"):
        ip.load(file(make()))


def test_a_missing_file_or_a_folder(tmp_path):
    for path in (tmp_path / "nothing.mlt", tmp_path):
        with pytest.raises(ip.InkplaneError, match=path.name):
            ip.load(path)


PATCHES = st.binary(max_size=4) | st.sampled_from([b"\xff\xff\xff\x7f", b"\xff" * 4, b"\1\0\x80\x7f", b"nan", b"9e99"])


@pytest.mark.kernels
@pytest.mark.parametrize("name", FILES)
@given(st.lists(st.tuples(st.integers(0, 10_000), PATCHES), min_size=1, max_size=4))
def test_a_damaged_file_is_drawn_or_refused(name, file, patches):
    data = bytearray(FILES[name])
    for place, patch in patches:
        data[place % len(data) : place % len(data) + len(patch)] = patch
    with contextlib.suppress(ip.InkplaneError):
        assert ip.render(load_quietly(file(data)), (40, 30)).shape == (30, 40, 4)
