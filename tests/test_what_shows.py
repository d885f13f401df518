"""A file holds only what shows. Marked words, pixels, strokes and metadata are hidden at random, and looked for."""

import contextlib
import io
import sqlite3
import subprocess
import sys
import warnings
from typing import NamedTuple

import numpy as np
import PIL.Image
import PIL.PngImagePlugin
import pytest

import inkplane as ip
from inkplane.cli.main import main
from test_export import pixels_of
from unpacking import inside

pytestmark = pytest.mark.filterwarnings("ignore::inkplane.InkplaneWarning")

COLUMNS, ROWS, CELL = 4, 4, np.array([120, 60])
PAGE = (0, 0, COLUMNS * CELL[0], ROWS * CELL[1])
PLACE = "WHEREITWASTAKEN"
STATES = "shows", "hidden", "cut", "gone"  # a mark shows only in the first. Its neighbour is whole in the first two


class Mark(NamedTuple):
    """Something in a cell of its own. In the left half of a word or a picture lies its *neighbour*."""

    kind: str
    number: int
    corner: np.ndarray

    @property
    def word(self):
        return f"Q{chr(65 + self.number % 26)}{chr(65 + self.number // 26)}X"

    @property
    def color(self):
        return 255 - 17 * (self.number % 8), 30 + 17 * (self.number // 8), 0 if self.kind == "stroke" else 200

    @property
    def box(self):
        """Around the mark itself, with room to spare."""
        return np.r_[self.corner + (52, 8), self.corner + (116, 52)]

    def file(self):
        pixels, exif, notes = np.full((32, 100, 3), 90, np.uint8), PIL.Image.Exif(), PIL.PngImagePlugin.PngInfo()
        pixels[:, 64:], exif[270] = self.color, PLACE
        notes.add_text("Comment", PLACE)
        options = {"pnginfo": notes} if self.kind == "PNG" else {"comment": PLACE, "quality": 100, "subsampling": 0}
        PIL.Image.fromarray(pixels).save(file := io.BytesIO(), self.kind, exif=exif, **options)
        return file.getvalue()

    def draw(self, target):
        x, y = self.corner
        if self.kind == "word":
            return target.text(
                f"n{self.number}n".ljust(11) + self.word,
                (x + 5, y + 35),
                size=14,
                halo=[None, "white"][self.number % 2],
            )
        if self.kind == "stroke":
            return target.stroke(
                [(x + 70, y + 22), (x + 100, y + 30), (x + 75, y + 38)], width=3, color=ip.rgb(*self.color)
            )
        if hasattr(target, "image"):
            return target.image(self.file(), (x + 8, y + 14, x + 108, y + 46))
        return target.sprite(ip.Image(PIL.Image.open(io.BytesIO(self.file()))), (x + 58, y + 30))

    def is_in(self, found, suffix):
        if self.kind == "word":
            return found.has_word(self.word)
        if self.kind != "stroke" or suffix in (".gif", ".png"):
            return found.count_of(self.color) > 20
        rgb = np.divide(self.color, 255)
        written = (
            bytes(self.color).hex().encode(),
            " ".join(f"{each:.4f}" for each in rgb).encode(),
            rgb.astype("<f4").tobytes(),
        )
        return any(form in data for form in written for data in found.data)


def marks_of(rng):
    corners = [CELL * (column, row) for row in range(ROWS) for column in range(COLUMNS)]
    return [Mark(str(rng.choice(["word", "word", "stroke", "PNG", "JPEG"])), *each) for each in enumerate(corners)]


def corners_of(box):
    return np.array(box)[[[0, 1], [2, 1], [2, 3], [0, 3]]]


def bar(target, box, **style):
    middle = (box[1] + box[3]) / 2
    target.stroke([(box[0], middle), (box[2], middle)], width=box[3] - box[1], cap="butt", **style)


def scribble(target, box, **style):
    """Back and forth, so that no one pass is enough."""
    ends = [
        (x, y)
        for row, y in enumerate(np.arange(box[1] + 5, box[3], 5))
        for x in (box[0] + 5, box[2] - 5)[:: (-1) ** row]
    ]
    target.strokes([ends[:8], ends[7:]], width=11, **style)


def fade(target, box):
    for _ in range(6):
        bar(target, box, color=(0, 0, 0, 0.6), erase=True)


def rub_softly(target, box):
    for _ in range(5):
        target.stroke([box[:2] + (22, 22), box[2:] - (22, 22)], width=58, softness=0.1, erase=True)


ERASING = [lambda *given: bar(*given, erase=True), lambda *given: scribble(*given, erase=True), fade, rub_softly]
COVERING = [
    lambda target, box: target.polygon(corners_of(box), color="navy"),
    lambda *given: bar(*given, color="white"),
    scribble,
]


def hide_in_a_document(document, mark, ways, rng):
    layer = document.add_layer() if {"hidden", "faded", "removed"} & ways else rng.choice(document.layers[:2])
    id = mark.draw(layer)
    if "undone" in ways:
        document.undo()
    elif "deleted" in ways:
        document.delete(id)
    elif "colorless" in ways and mark.kind == "stroke":
        document.recolor(id, "transparent")
    elif "colorless" in ways:
        document.delete(id)
    if "erased" in ways:
        rng.choice(ERASING)(layer, mark.box)
    if "covered" in ways:
        rng.choice(COVERING)(document.layers[1], mark.box)
    if "half and half" in ways:
        bar(layer, mark.box - (0, 0, 0, 18), erase=True)
        layer.polygon(corners_of(mark.box + (0, 20, 0, 0)))
    if "written over" in ways:
        document.layers[1].stroke(corners_of(mark.box)[[0, 2, 1, 3]], color="teal")
    if "seen through" in ways and not ways & {*PARTLY}:
        document.layers[1].polygon(corners_of(mark.box), color=(0, 0, 1, 0.002))
        bar(layer, mark.box, color=(0, 0, 0, 0.002), erase=True)
    layer.visible, layer.opacity = "hidden" not in ways, "faded" not in ways
    if "removed" in ways:
        document.remove_layer(layer)


GONE, PARTLY = ["undone", "deleted", "colorless", "hidden", "faded", "removed"], ["erased", "covered", "half and half"]


def random_document(rng):
    document, states = ip.Document(), []
    document.add_layer()
    for top in (0, PAGE[3] / 2):
        document.add_page((0, top, PAGE[2], top + PAGE[3] / 2))
    for mark in marks_of(rng):
        chances = np.r_[[0.04] * 6, [0.2] * 3, 0.3, 0.2]
        ways = {
            way
            for way, chance in zip([*GONE, *PARTLY, "written over", "seen through"], chances, strict=True)
            if rng.random() < chance
        }
        hide_in_a_document(document, mark, ways, rng)
        states.append((mark, "gone" if ways & {*GONE} else "hidden" if ways & {*PARTLY} else "shows"))
    return document, states


def random_picture(rng):
    picture, states = ip.Picture(), []
    for mark in marks_of(rng):
        state, left = "shows", np.r_[mark.corner, mark.corner + (54, 60)]
        with contextlib.ExitStack() as stack:
            for way in rng.integers(0, 12, 3):
                clips = {0: left, 1: ip.Path().arc(mark.corner + (0, 30), 52, 0, 360), 2: corners_of(left)[:3]}
                stack.enter_context(picture.layer(0 if way == 3 else 1, clip=clips.get(way)))
                state = max(state, {0: "hidden", 1: "cut", 2: "cut", 3: "gone"}.get(way, "shows"), key=STATES.index)
            with picture.transform(offset=(7, 7)), picture.transform(offset=(-7, -7)):
                mark.draw(picture)
        if rng.random() < 0.3:
            rng.choice(ERASING)(picture, mark.box)
            state = max(state, "hidden", key=STATES.index)
        states.append((mark, state))
    return picture, states


def random_region(rng):
    """Its right edge runs between marks and their neighbours."""
    left, top = rng.integers(0, 2, 2) * CELL
    return left, top, rng.integers(2, COLUMNS) * CELL[0] + 54, rng.integers(3, ROWS + 1) * CELL[1]


def assert_holds_just_what_shows(path, states, region=PAGE):
    found, suffix = inside(path), path.suffix
    assert not found.has_word(PLACE)
    for mark, state in states:
        is_near = (mark.corner >= region[:2]).all() and (mark.corner < region[2:]).all()
        shows = state == "shows" and is_near and mark.box[2] <= region[2]
        if mark.kind != "word" or suffix != ".gif":
            assert mark.is_in(found, suffix) == shows, (mark, state, suffix)
        if mark.kind == "word" and suffix != ".gif" and state != "cut":
            assert found.has_word(f"n{mark.number}n") == (is_near and state != "gone"), (mark, state, suffix)


def assert_looks_like(pixels, png):
    error = np.abs(pixels - pixels_of(png)).max(axis=2)
    assert error.mean() < 2 and (error > 170).mean() < 5e-4


def check_vectors(thing, states, region, folder, /, **options):
    ip.export(thing, folder / "a.png", **options)
    for path in (folder / "a.svg", folder / "a.pdf"):
        ip.export(thing, path, **options)
        assert_holds_just_what_shows(path, states, region)
        assert_looks_like(pixels_of(path), folder / "a.png")


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(6))
def test_random_pictures(seed, tmp_path):
    picture, states = random_picture(rng := np.random.default_rng(seed))
    region = random_region(rng) if seed % 2 else PAGE
    check_vectors(picture, states, region, tmp_path, region=region)


@pytest.mark.kernels
@pytest.mark.parametrize("seed", range(9))
def test_random_documents(seed, tmp_path):
    document, states = random_document(rng := np.random.default_rng(seed))
    region = [PAGE, random_region(rng), document.pages[seed % 2].box][seed % 3]
    check_vectors(
        document, states, region, tmp_path, **({"pages": [seed % 2]} if seed % 3 == 2 else {"region": region})
    )
    ip.export(document, tmp_path / "a.gif", region=region, speed=4)
    assert_holds_just_what_shows(tmp_path / "a.gif", states, region)
    for path in (tmp_path / "a.inkplane", tmp_path / "a.xopp"):
        ip.export(document, path)
        assert_holds_just_what_shows(path, states)
    ip.export(document, tmp_path / "a.png", region=PAGE)
    assert_looks_like(
        ip.render(ip.load(tmp_path / "a.inkplane"), PAGE[2:], view=ip.View.fit(PAGE, PAGE[2:]))[..., :3],
        tmp_path / "a.png",
    )


def test_with_history_a_copy_and_a_film_keep_everything(tmp_path):
    document, mark = ip.Document(), Mark("stroke", 0, np.zeros(2))
    document.delete(mark.draw(document.layers[0]))
    for suffix, options in ((".inkplane", {}), (".gif", {"region": PAGE})):
        ip.export(document, path := tmp_path / f"a{suffix}", history=True, **options)
        assert mark.is_in(inside(path), suffix)
    assert ip.load(tmp_path / "a.inkplane").undo()


def test_the_command_says_what_a_copy_lacks(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with ip.Document("a.inkplane") as document:
        document.add_layer().visible = False
    assert main(["render", "a.inkplane", "-o", "b.inkplane"]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "without hidden layers and history; --history" in line
    assert main(["render", "a.inkplane", "-o", "b.inkplane", "--history"]) == 0
    assert (capsys.readouterr().err, len(ip.load("b.inkplane").layers)) == ("", 2)


@pytest.mark.parametrize("why", ["faded layer", "blend", "erased hole", "faded hole", "thin pen"])
def test_what_is_not_opaque_hides_nothing(why, tmp_path):
    document, marks = ip.Document(), [Mark(kind, 0, np.zeros(2)) for kind in ("word", "stroke", "PNG")]
    for mark in marks[::-1]:
        mark.draw(document.layers[0])
    top, box = document.add_layer(), marks[0].box
    top.opacity = 0.9 if why == "faded layer" else 1
    if why == "thin pen":
        top.stroke(np.random.default_rng(0).uniform(box[:2], box[2:], (12, 2)), width=2)
    else:
        top.polygon(corners_of(box), blend="multiply" if why == "blend" else "normal")
    if why.endswith("hole"):
        bar(top, box, color=(0, 0, 0, 0.5 if why == "faded hole" else 1), erase=True)
    for path in (tmp_path / "a.svg", tmp_path / "a.inkplane"):
        ip.export(document, path)
        found = inside(path)
        assert all(mark.is_in(found, path.suffix) for mark in marks) and found.count_of(marks[2].color) > 0.98 * 32 * 36


@pytest.mark.parametrize(
    "words", ["مرحبا بالعالم سر", "שלום abc עולם סוד", "first line\nsecond secret", "office affix"]
)
@pytest.mark.parametrize("angle", [0, 25])
def test_a_text_that_is_cut_looks_as_it_did(words, angle, tmp_path):
    document = ip.Document()
    document.layers[0].text(words, (110, 50), size=24, align="center", angle=angle, halo="gold")
    document.layers[0].polygon(corners_of((90, 0, 125, 120)))
    document.layers[0].stroke([(60, 0), (60, 120)], width=9, erase=True)
    ip.export(document, tmp_path / "a.inkplane")
    copy, view = ip.load(tmp_path / "a.inkplane"), ip.View((110, 60), 3)
    assert words not in [copy.item(id).text for id in copy.layers[0].items]
    error = np.abs(ip.render(copy, (660, 360), view=view).astype(int) - ip.render(document, (660, 360), view=view))
    assert (error > 100).mean() < 3e-4


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_photograph_stays_a_jpeg_and_upright_everywhere(orientation, tmp_path):
    exif, document = PIL.Image.Exif(), ip.Document()
    exif[274], exif[270] = orientation, PLACE
    quarters = np.uint8([[(255, 0, 0), (0, 160, 0)], [(0, 0, 255), (0, 0, 0)]]).repeat(32, 0).repeat(48, 1)
    PIL.Image.fromarray(quarters).save(file := io.BytesIO(), "JPEG", exif=exif, icc_profile=b"the profile")
    document.layers[0].image(file.getvalue() + PLACE.encode(), (0, 0, 80, 80))
    document.add_page((100, 0, 180, 80), image=file.getvalue())
    ip.export(document, tmp_path / "a.png")
    for suffix in (".svg", ".pdf", ".inkplane", ".xopp"):
        ip.export(document, path := tmp_path / f"a{suffix}")
        found = inside(path)
        assert not found.has_word(PLACE)
        assert suffix == ".xopp" or (
            found.has_word("the profile") and any(file.getvalue()[-200:] in each for each in found.data)
        )
        if suffix in (".inkplane", ".xopp"):
            ip.export(ip.load(path), path := tmp_path / "b.png", **({"pages": [0]} if suffix == ".xopp" else {}))
        assert np.abs(pixels_of(path)[:, -80:] - pixels_of(tmp_path / "a.png")[:, -80:]).mean() < 4


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf", ".inkplane", ".xopp", ".gif"])
def test_a_picture_that_cannot_be_read_is_an_error(suffix, tmp_path):
    with ip.Document(path := tmp_path / "a.inkplane") as document:
        Mark("PNG", 0, np.zeros(2)).draw(document.layers[0])
    with contextlib.closing(sqlite3.connect(path)) as other, other:
        other.execute("UPDATE assets SET data = x'00'")
    with ip.Document(path) as document, pytest.raises(ip.InkplaneError, match="damaged"):
        ip.export(document, tmp_path / f"b{suffix}")
    assert [each.name for each in tmp_path.iterdir()] == ["a.inkplane"]


@pytest.mark.parametrize("suffix", [".inkplane", ".xopp"])
def test_only_an_unedited_export_of_the_same_document_is_replaced_unasked(suffix, tmp_path):
    def refused(document):
        before = path.read_bytes()
        with pytest.raises(ip.InkplaneError, match="overwrite=True"):
            ip.export(document, path)
        return path.read_bytes() == before

    path = tmp_path / f"out{suffix}"
    with ip.Document(tmp_path / "lesson.inkplane") as document:
        document.layers[0].stroke([(0, 0), (9, 9)])
        ip.export(document, path)
        document.layers[0].stroke([(0, 9), (9, 0)])
        ip.export(document, path)
        assert refused(ip.Document()) and refused(ip.load(path))
    subprocess.run([sys.executable, "-m", "inkplane", "render", document.path, "-o", path], check=True)
    if suffix == ".inkplane":
        with ip.Document(path) as other:
            other.layers[0].stroke([(5, 5)])
    else:
        subprocess.run(
            f"gunzip < {path} | sed s/plain/ruled/ | gzip > {path}.new && mv {path}.new {path}", shell=True, check=True
        )
    assert refused(document)
    assert main(["render", str(document.path), "-o", str(path)]) == 1
    assert main(["render", str(document.path), "-o", str(path), "--overwrite"]) == 0


def test_a_file_that_a_document_was_made_from_is_kept(tmp_path):
    (photo := tmp_path / "photo.png").write_bytes(data := Mark("PNG", 0, np.zeros(2)).file())
    (document := ip.Document()).layers[0].image(photo, (0, 0, 9, 9))
    ip.export(document, sheet := tmp_path / "sheet.pdf")
    document.add_pdf(sheet)
    for path in (photo, sheet):
        with pytest.raises(ip.InkplaneError, match="was made from"):
            ip.export(document, path)
    assert photo.read_bytes() == data
    ip.export(document, photo, overwrite=True)
    assert photo.read_bytes() != data


def test_a_notebooks_old_background_does_not_stay_behind(tmp_path):
    page = (document := ip.Document()).add_page((0, 0, 9, 9), image=Mark("PNG", 0, np.zeros(2)).file())
    ip.export(document, tmp_path / "a.xopp")
    assert len(list(tmp_path.iterdir())) == 2
    document.remove_page(page)
    ip.export(document, tmp_path / "a.xopp")
    assert [each.name for each in tmp_path.iterdir()] == ["a.xopp"]


def test_a_bar_whose_opacities_are_all_full_hides_a_word(tmp_path):
    (document := ip.Document()).layers[0].text("SECRET", (50, 50))
    document.layers[0].stroke([(0, 45), (200, 45)], width=40, opacities=[1, 1])
    for suffix in (".svg", ".pdf", ".inkplane"):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ip.InkplaneWarning)
            ip.export(document, path := tmp_path / f"a{suffix}")
        assert not inside(path).has_word("SECRET")


@pytest.mark.parametrize("unit", [1, 0.01, 1e-9])
def test_letters_that_are_cut_stay_in_place_at_any_size(unit, tmp_path):
    (document := ip.Document()).layers[0].text("keep", (20.1 * unit, 150.1 * unit), size=20 * unit)
    document.layers[0].stroke([(0, 0), (80 * unit, 190 * unit)], width=9 * unit, erase=True)
    ip.export(document, tmp_path / "a.inkplane")
    view = ip.View((45 * unit, 145 * unit), 8 / unit)
    copy, original = (ip.render(each, (480, 240), view=view) for each in (ip.load(tmp_path / "a.inkplane"), document))
    assert (abs(copy.astype(int) - original) > 100).mean() < 1e-3


@pytest.mark.parametrize("zoom", [100, 1e4, 1e6])
def test_letters_far_larger_than_the_page_still_show(zoom, tmp_path):
    (picture := ip.Picture()).text("HHH", (0, 0), size=20)
    for name in ("a.png", "a.svg", "a.pdf"):
        ip.export(picture, tmp_path / name, view=ip.View((2.6, -5), zoom, 33), size=(300, 200))
        assert pixels_of(tmp_path / name)[100, 150, :3].max() == 0
        assert_looks_like(pixels_of(tmp_path / name), tmp_path / "a.png")


@pytest.mark.parametrize("colors", [[(0, 0, 0, 1), (0, 0, 0, 0.9), (0, 0, 0, 0.8)], ["#f008", "#00f8", "#0808"]])
@pytest.mark.parametrize("points", [[(30, 100), (150, 40), (270, 110)], [(100, 100), (101, 100), (102, 100)]])
def test_translucent_colors_along_a_stroke_keep_its_round_ends_and_corners(points, colors, tmp_path):
    (picture := ip.Picture()).stroke(points, width=40, color=colors)
    ip.export(picture, tmp_path / "a.png")
    for name in ("a.svg", "a.pdf"):
        with pytest.warns(ip.InkplaneWarning, match="pieces"):
            ip.export(picture, tmp_path / name)
        inked = [pixels_of(tmp_path / each)[..., :3].min(axis=2) < 200 for each in (name, "a.png")]
        assert (inked[1] & ~inked[0]).sum() < 0.02 * inked[1].sum()
