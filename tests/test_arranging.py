"""Documents: pages that move with their ink, search, formulas and locks; and the app's work on them, with no window."""

import numpy as np
import PIL.Image
import pytest

import inkplane as ip
from inkplane.app import paging
from inkplane.app.board import Board
from inkplane.app.reading import reader
from inkplane.app.tools import cropping, filling, lasso, pens, stacking
from inkplane.app.tools.brush import BLACK, Brush
from inkplane.app.tools.writing import Writing
from inkplane.document.document import history_of
from inkplane.document.model.layout import Place
from inkplane.document.page_order import duplicate_page
from inkplane.document.replay import Replay
from inkplane.formats.film.camera_work import CameraWork
from support import sample
from test_export import assert_like_the_png
from test_handouts import texts_of

pytestmark = pytest.mark.kernels
SIZE = 800, 600


def lesson(path=None, axis=1):
    """Three pages of different lengths, each with its number on it."""
    document = ip.Document(path)
    for number, (start, stop) in enumerate([(0, 100), (110, 160), (170, 370)]):
        box = (0, start, 100, stop) if axis else (start, 0, stop, 100)
        document.add_page(box, ruling="grid" if number == 1 else None)
        document.layers[0].text(f"page {number}", (box[0] + 2, box[1] + 20), size=9)
    return document


def contents(document):
    """For each page, its words, which must lie where they were written on it."""
    texts = [document.item(id) for id in document.find(kinds="text")]
    return [
        "".join(text.text[-1] for text in texts if np.allclose(text.position, np.add(page.box[:2], (2, 20))))
        for page in document.pages
    ]


@pytest.mark.parametrize("axis", [0, 1])
def test_pages_take_their_items_along_and_leave_no_hole(axis, tmp_path):
    with lesson(tmp_path / "a.inkplane", axis) as document:
        first, second, third = document.pages
        outside = document.layers[0].stroke([(-50, -50), (-40, -40)])
        steps = [
            (lambda: document.move_page(third, 0), ["2", "0", "1"]),
            (lambda: document.insert_page(1, like=second), ["2", "", "0", "1"]),
            (lambda: duplicate_page(history_of(document), first), ["2", "", "0", "0", "1"]),
            (lambda: document.remove_page(third, items=True), ["", "0", "0", "1"]),
            (lambda: document.insert_page(4), ["", "0", "0", "1", ""]),
            (lambda: document.insert_page(0), ["", "", "0", "0", "1", ""]),
        ]
        for step, wanted in steps:
            step()
            boxes = np.array([page.box for page in document.pages])
            assert contents(document) == wanted
            assert (boxes[0, axis], set(boxes[1:, axis] - boxes[:-1, axis + 2])) == (0, {10})
        assert (document.pages[1].ruling, len(document.find(kinds="text"))) == ("grid", 3)
        assert document.item(outside).points[0].tolist() == [-50, -50]
    with ip.Document(tmp_path / "a.inkplane") as document:
        for _, wanted in reversed(steps):
            assert contents(document) == wanted
            document.undo()
        assert document.pages == [first, second, third]
        with pytest.raises(ValueError, match="index"):
            document.move_page(first, 3)


def test_search_finds_typed_words_in_reading_order():
    document = lesson()
    document.layers[0].text("One PAGE,\nanother  page", (5, 60), size=10)
    (hidden := document.add_layer()).text("page", (0, 0))
    hidden.visible = False
    boxes, font = document.search("page"), ip.Font()
    assert len(boxes) == 5 and (np.diff(boxes[:, 1]) > 0).all()
    assert boxes[1, ::2] == pytest.approx([5 + font.measure(each, 10)[2] for each in ("One ", "One PAGE")], abs=0.3)
    assert [len(document.search(words)) for words in ("page, ANOTHER page", "", "p.ge")] == [1, 0, 0]


@pytest.mark.parametrize("name", ["pdflatex-outline.pdf", "habibi-rotated.pdf"])
def test_search_finds_a_pdfs_words_where_they_are_drawn(name):
    (document := ip.Document()).add_pdf(sample(f"pdf/{name}"))
    boxes = document.search("HABIBI" if "habibi" in name else "contents")
    assert len(boxes)
    for box in boxes:
        pixels = ip.render(document, (60, 60), view=ip.View.fit(box, (60, 60)))
        assert pixels[20:40, 20:40, 0].min() < 128


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_a_formula(suffix, tmp_path):
    tex, style = (
        r"\int_0^1 \frac{x^2}{\sqrt 2}\,dx",
        {"size": 30, "color": "navy", "align": "center", "valign": "middle"},
    )
    (picture := ip.Picture()).formula(tex, (100, 60), angle=10, **style)
    with ip.Document(tmp_path / "a.inkplane") as document:
        id = document.layers[0].formula("x", (100, 60), angle=10, **style)
        document.update([id], text=tex)
        for wrong in (lambda: document.update([id], text=r"\frac{"), lambda: document.layers[0].formula("{", (0, 0))):
            with pytest.raises(ValueError, match="character"):
                wrong()
    document, view = ip.load(tmp_path / "a.inkplane"), ip.View((100, 60), 3)
    assert (document.item(id).kind, document.item(id).text, document.item(id).formula) == ("text", tex, True)
    assert np.abs(ip.render(document, SIZE, view=view).astype(int) - ip.render(picture, SIZE, view=view)).mean() < 0.1
    assert_like_the_png(document, suffix, tmp_path, (0, 0, 200, 120), 3)
    document.layers[0].stroke([(155, 0), (155, 120)], width=100, erase=True)
    assert_like_the_png(document, suffix, tmp_path, (0, 0, 200, 120), 3)
    ip.export(document, tmp_path / "copy.inkplane")
    copy = ip.load(tmp_path / "copy.inkplane")
    assert not len(copy.find(kinds="text")) and copy.bounds[2] < 110


def test_locks_and_places_are_kept_and_a_copy_has_no_places(tmp_path):
    with lesson(tmp_path / "a.inkplane") as document, (history := history_of(document)).editing():
        document.layers[0].locked = True
        history.set_layout(
            history.layout._replace(paper=history.layout.paper._replace(places=(Place("Answer", 1, 2, 3, 4),)))
        )
    document = ip.load(tmp_path / "a.inkplane")
    assert document.layers[0].locked and history_of(document).layout.paper.places == (("Answer", 1, 2, 3, 4),)
    assert "locked" in board_of(document).obstacle and not len(board_of(document).pick())
    ip.export(document, tmp_path / "copy.inkplane")
    assert not history_of(ip.load(tmp_path / "copy.inkplane")).layout.paper.places


def board_of(document):
    board = Board(document, Brush(color="#ff0000"), SIZE, 1)
    board.look((400, 300), 1, 0)
    return board


def drag(board, tool, *points, holds=False):
    gesture = tool(board, np.array(points[0], float), 1)
    for point in points[1:]:
        gesture.move(np.array(point, float), 1)
        gesture.show()
    if holds:
        gesture.hold()
    gesture.finish()
    return gesture


def test_undo_never_shows_a_hidden_layer(tmp_path):
    with ip.Document(tmp_path / "a.inkplane") as document:
        board, notes, answers = board_of(document), document.layers[0], document.add_layer("Answers")
        answers.stroke([(0, 0), (9, 9)])
        notes.stroke([(0, 0), (9, 9)])
        answers.name = "Key"
        answers.visible = notes.visible = False
        notes.visible = True
        board.undo(), board.undo()
        assert (answers.visible, answers.name, len(notes)) == (False, "Answers", 0)
    with ip.Document(tmp_path / "a.inkplane") as document:
        board, (notes, answers) = board_of(document), document.layers
        assert (answers.visible, len(notes), board.can_undo(forward=True)) == (False, 0, True)
        while board.can_undo():
            board.undo()
        assert len(document.layers) == 1
        while board.can_undo(forward=True):
            board.undo(forward=True)
            assert not any(layer.visible for layer in document.layers[1:])
        assert (answers.name, len(notes), len(answers)) == ("Key", 1, 1)


def test_a_held_stroke_becomes_a_circle_and_undo_gives_it_back():
    board, angles = board_of(document := ip.Document()), np.linspace(0, 6.2, 60)
    drag(board, pens.Freehand, *np.c_[np.cos(angles), np.sin(angles)] * (100, 94) + 300, holds=True)
    radii = lambda: np.hypot(*(document.get(document.find()).points - 300).T)  # noqa: E731
    assert np.ptp(radii()) < 1.5
    board.undo()
    assert np.ptp(radii()) > 4 and len(document.find()) == 1


def test_dollar_signs_make_a_formula_that_can_be_edited_again():
    board = board_of(document := ip.Document())
    Writing(board, np.array([100.0, 100])).save("$x^2$")
    again = Writing(board, np.array([106.0, 102]))
    assert (document.item(0).formula, again.saved) == (True, "$x^2$")
    for words, is_formula in ((r"$\frac{1$", False), ("$5 or $6", False), (r"$\frac12$", True)):
        again.save(words)
        assert (document.item(0).formula, bool(again.fault)) == (is_formula, "{" in words)


def test_the_bucket_fills_what_ink_encloses():
    board, layer = board_of(document := ip.Document()), document.layers[0]
    layer.stroke([(100, 100), (300, 120), (200, 300), (100, 100)], width=4)
    layer.stroke([(200, 170)], width=20)
    document.ruling = "grid"
    assert "not closed" in drag(board, filling.Bucket, (50, 50)).remark
    drag(board, filling.Bucket, (150, 130))
    pixels = ip.render(document, SIZE, view=board.view)[..., :3]
    assert pixels[[130, 280, 170], [150, 200, 200]].tolist() == [[255, 0, 0], [255, 0, 0], [0, 0, 0]]
    assert pixels[150, 130:275, 1].max() < 20 and pixels[150, 100, 1] > 150


def test_cropping_keeps_only_that_part():
    board, noise = board_of(document := ip.Document()), np.random.default_rng(0).random((40, 60, 3))
    id = document.layers[0].image(ip.Image(noise), (100, 100, 160, 140))
    before = ip.render(document, SIZE, view=board.view)
    drag(board, cropping.Crop, (110, 90), (140, 120))
    assert document.item(id).bounds == pytest.approx((110, 100, 140, 120))
    assert np.array_equal(ip.render(document, SIZE, view=board.view)[100:120, 110:140], before[100:120, 110:140])


def test_layers_are_duplicated_and_merged_with_no_change_to_the_picture():
    board = board_of(document := ip.Document())
    document.layers[0].name = "Layer 0"
    document.layers[0].stroke([(0, 100), (400, 100)], width=30, color="blue")
    upper = stacking.add_layer(board)
    upper.stroke([(0, 110), (400, 110)], width=30, color="red")
    upper.stroke([(200, 0), (200, 200)], width=50, erase=True)
    stacking.duplicate_layer(board)
    assert [(layer.name, len(layer)) for layer in document.layers] == [
        ("Layer 0", 1),
        ("Layer 1", 2),
        ("Layer 1 copy", 2),
    ]
    before = ip.render(document, SIZE, view=board.view).astype(int)
    assert [bool(stacking.merge_down(board)) for _ in range(3)] == [False, False, True]
    assert np.abs(ip.render(document, SIZE, view=board.view) - before).mean() < 0.02


def test_ink_shows_on_the_page_and_stays_on_it():
    board = board_of(document := ip.Document())
    document.background, board.brush.color = "black", BLACK
    document.add_page((100, 100, 500, 400), color="white")
    board.start_writing_at((300, 300))
    drag(board, pens.Freehand, *np.linspace((80, 200), (400, 210), 30))
    assert max(document.item(0).color[:3]) < 0.2
    assert "full" in drag(board, lasso.InsertSpace, (300, 150), (300, 590)).remark
    assert document.item(0).bounds[3] == pytest.approx(400)
    document.insert_page(1)
    board.show_everything()
    assert board.box_in_view[3] > document.pages[1].box[3]


def test_page_down_skips_nothing():
    board = board_of(document := ip.Document())
    for top in (0, 1200, 2400):
        document.add_page((0, top, 800, top + 1150))
    paging.show_page(board, 0)
    seen = [board.box_in_view]
    while not paging.read_on(board, 1):
        seen.append(board.box_in_view)
    assert all(
        any(box[1] <= y <= box[3] for box in seen)
        for page in document.pages
        for y in range(*map(int, page.box[1::2]), 10)
    )
    assert len(seen) < 10


def test_a_pdfs_words_are_selected_and_highlighted_and_its_links_followed(tmp_path):
    (document := ip.Document()).add_pdf(sample("pdf/pdflatex-outline.pdf"))
    board = board_of(document)
    paging.show_page(board, 0)
    start, end = board.on_screen(document.search("Contents")[0].reshape(2, 2))
    drag(board, reader.Read, start + (1, 4), end - (1, 4))
    assert board.words == "Contents"
    reader.highlight(board)
    assert document.item(0).bounds[0] == pytest.approx(document.search("Contents")[0, 0], abs=12)
    ip.export(document, tmp_path / "a.pdf", pages=[0])
    assert "Contents" in texts_of(tmp_path / "a.pdf")[0]
    point = board.on_screen(document.search("Foo")[0].reshape(2, 2).mean(axis=0))
    assert reader.follow(board, point, reader.spot_at(board, point)) == ""
    assert paging.page_in_view(board) == 1
    board.go_back()
    assert paging.page_in_view(board) == 0


def test_a_film_keeps_pages_legible_and_may_start_late(tmp_path):
    document = ip.Document()
    for top in range(0, 7200, 1200):
        document.add_page((0, top, 800, top + 1150))
        document.layers[0].stroke([(100, top + 200), (600, top + 250)], times=[0, 1], width=20)
    replay = Replay(document)
    camera = CameraWork(replay, (1280, 720))
    for start, end, box in zip(replay.starts, replay.ends, replay.boxes_as_drawn(), strict=True):
        view = camera.view_at((start + end) / 2 - 0.2)
        assert (
            800 * view.zoom >= 760
            and (np.abs(view.to_screen(box.reshape(2, 2), (1280, 720)) - (640, 360)) < (640, 360)).all()
        )
    ip.export(document, tmp_path / "a.gif", start=replay.ends[-2], region=(0, 0, 800, 7200), size=(40, 360))
    with PIL.Image.open(tmp_path / "a.gif") as film:
        column = np.asarray(film.convert("L"))[:, 15]
    assert [column[top + 8 : top + 14].min() < 200 for top in range(0, 360, 60)] == [True] * 5 + [False]
