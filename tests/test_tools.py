"""The paint app's tools and edits, with no window."""

import numpy as np
import pytest

import inkplane as ip
from inkplane.app import paging
from inkplane.app.board import Board
from inkplane.app.tools import editing, figures, navigation, pens
from inkplane.app.tools import gestures as tools
from inkplane.app.tools.brush import BLACK, CHALK, Brush
from inkplane.app.tools.lasso import InsertSpace, lasso_or_move, turning_handle
from inkplane.app.tools.writing import Writing
from oracle import Stroke
from reference import assert_close, expected
from test_erasing import assert_alike, scribbles
from test_items import PIXELS, SIZE, draw_every_kind, encoded


@pytest.fixture
def board():
    board = Board(ip.Document(), Brush(color="black", size=6, opacity=0.5), (160, 120), 1)
    board.look((1e6, -50), 4, 30)
    return board


def shown(board):
    board.viewport.update(board.view)
    return board.viewport.surface.pixels()


def drag(board, tool, *points):
    """Gives the pixels just before the release."""
    gesture = tool(board, np.array(points[0], float), 1)
    for point in points[1:]:
        gesture.move(np.array(point, float), 1)
        gesture.show()
        live = shown(board)
    gesture.finish()
    return live


@pytest.mark.parametrize(
    "tool", [pens.Freehand, pens.Highlighter, pens.SoftBrush, pens.Eraser, figures.Arrow, figures.Ellipse, figures.Grid]
)
def test_a_live_stroke_looks_as_the_finished_one(board, tool):
    drag(board, figures.Line, (0, 0), (160, 120))
    under = board.layer
    board.layer = board.document.add_layer()
    drag(board, figures.Rectangle, (30, 30), (130, 90))
    board.layer, under.opacity, before = under, 0.7, shown(board)
    board.brush.dashed = board.brush.filled = True
    turns = np.linspace(0, 14, 190)
    live = drag(board, tool, *np.c_[80 + 60 * np.cos(turns * 1.3), 60 + 45 * np.sin(turns)])
    assert (live != before).any()
    assert_close(live, ip.render(board.document, board.size, view=board.view), 1)
    assert_close(shown(board), live, 1)


def test_figures_are_upright_on_a_turned_screen_and_blend_once(board):
    board.brush.grid_columns, board.brush.grid_rows = 2, 1
    drag(board, figures.Grid, (20, 20), (140, 100))
    lines = [(20, 20), (140, 20), (140, 100), (20, 100), (20, 20), (80, 20), (80, 100)]
    assert_close(shown(board), expected([Stroke(lines, 6, (0, 0, 0, 0.5))], board.size, (1, 1, 1, 1)), 1)
    drag(board, tools.Eyedropper, (0, 0), (80, 60))
    assert board.brush.color == "#808080"


def test_the_lasso_scales_recolors_copies_and_deletes(board):
    board.look((0, 0), 1, 0)
    drag(board, figures.Line, (40, 40), (60, 60))
    drag(board, lasso_or_move, (50, 50), (50, 50))
    live = drag(board, lasso_or_move, (71, 71), (113, 113))  # from the corner at (29, 29), twice as far
    assert_close(live, expected([Stroke([(51, 51), (91, 91)], 12, (0, 0, 0, 0.5))], board.size, (1, 1, 1, 1)), 1)
    assert_close(shown(board), live, 1)
    board.brush.color = "red"
    editing.recolor(board)
    original = board.selection
    editing.paste(board, editing.copy(board), (100, 30))
    copy = board.document.get(board.selection)
    assert (copy.colors.tolist(), board.on_screen(copy.points).tolist()) == ([[1, 0, 0, 0.5]], [[80, 10], [120, 50]])
    editing.delete(board)
    assert board.layer.ids.tolist() == original.tolist()


def test_navigation_keeps_what_is_under_the_pointer(board):
    held = board.on_canvas((30, 40))
    drag(board, navigation.Zoom, (30, 40), (120, 40))
    drag(board, navigation.Pan, (30, 40), (35.4, 38), (41, 50))
    assert (board.view.zoom, *board.on_screen(held)) == pytest.approx((8, 41, 50))
    drag(board, navigation.Turn, (150, 60), (80, 110))
    assert board.view.angle == pytest.approx(120)
    board.zoom_and_turn((0, 0), 1e-30)
    assert board.view.zoom == 2**-24


def test_moved_ink_keeps_its_erasures_and_meets_no_others(board):
    board.look((80, 60), 1, 0)
    board.brush.eraser_size, board.brush.opacity = 20, 1
    for y in (20, 50):
        drag(board, figures.Line, (40, y), (120, y))
    for path in ([(0, 50), (160, 50)], [(80, 0), (80, 30)], [(50, 100), (60, 100)]):
        drag(board, pens.Eraser, *path)
    drag(board, figures.Line, (80, 90), (80, 110))
    drag(board, lasso_or_move, (30, 5), (130, 5), (130, 65), (30, 65))
    assert len(board.selection) == 1
    drag(board, lasso_or_move, (60, 20), (60, 100))
    inked = shown(board)[..., 0] < 128
    assert not inked[:85].any()
    assert inked[100, [45, 55, 65, 75, 80, 85, 95]].tolist() == [True, True, True, False, True, False, True]


def test_the_brush_shows_on_any_paper(board):
    for paper in ("white", "black", "white"):
        board.document.background = paper
        board.choose_visible_color()
        assert abs(board.brush.rgba[0] - board.document.background[0]) > 0.8


def upright(document):
    """A board whose screen is the canvas."""
    board = Board(document, Brush(color="black"), SIZE, 1)
    board.look(np.divide(SIZE, 2), 1, 0)
    return board


def kinds_in(layer, document):
    return [document.item(id).kind for id in layer.items]


def test_each_pen_keeps_its_own_ink():
    brush = Brush(color="red", size=9)
    brush.take("highlighter")
    brush.size = 40
    brush.take("pen")
    assert (brush.color, brush.size, brush.opacity) == ("red", 9, 1)
    brush.take("highlighter")
    assert (brush.size, brush.opacity) == (40, 0.47)


def test_a_stroke_keeps_its_times_and_the_soft_brush_its_pressures(monkeypatch):
    board, clock = upright(ip.Document()), iter([0, 0, 1, 5])
    monkeypatch.setattr(tools, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    board.brush.pressure_curve = 1
    gesture = pens.SoftBrush(board, np.array([0.0, 0]), 0.2)
    for x, pressure in ((50, 0.2), (100, 0.2)):
        gesture.move(np.array([x, 0.0]), pressure)
    gesture.finish()
    item = board.document.item(0)
    assert (item.times.tolist(), item.softness) == ([0, 1, 5], 1)
    assert (*item.opacities, *item.widths) == pytest.approx([0.2] * 3 + [4] * 3)


@pytest.mark.parametrize("paper", ["white", "black"])
def test_the_highlighter_shows_on_any_paper(paper):
    board = upright(ip.Document())
    board.document.background = paper
    board.brush.take("highlighter")
    red, _, blue, _ = drag(board, pens.Highlighter, (20, 50), (90, 50))[50, 50].astype(int)
    assert red - blue > 60


def test_the_pen_changes_as_it_goes_from_the_board_to_a_page():
    board = upright(ip.Document())
    paging.set_color(board, "black")
    board.document.add_page((0, 0, 50, 50), color="white")
    for x, color in ((20, BLACK), (90, CHALK), (20, BLACK)):
        drag(board, pens.Freehand, (x, 20), (x, 30))
        assert board.brush.color == color
    board.brush.color = "white"
    board.keep_color()
    drag(board, pens.Freehand, (20, 20), (20, 30))
    assert board.brush.color == "white"


@pytest.mark.parametrize(
    ("ruling", "ends"), [("grid", [24, 48, 96, 72]), ("lines", [20, 32, 99, 64]), (None, [20, 41, 99, 70])]
)
def test_figures_snap_to_the_ruling(ruling, ends):
    board = upright(ip.Document())
    paging.set_ruling(board, ruling)
    drag(board, figures.Line, (20, 41), (99, 70))
    assert board.document.item(0).points.ravel().tolist() == ends


def test_the_eraser_of_whole_strokes_takes_only_what_it_is_seen_to_touch():
    board = upright(document := ip.Document())
    layer = document.layers[0]
    crossed, missed, cut = layer.strokes([[(0, 20), (200, 20)], [(0, 150), (200, 150)], [(0, 60), (200, 60)]])
    eraser, text = layer.stroke([(100, 60)], width=60, erase=True), layer.text("kept", (90, 40))
    live = drag(board, tools.StrokeEraser, (100, 0), (100, 100))
    assert layer.items.tolist() == [missed, cut, eraser, text]
    assert_close(live, ip.render(document, SIZE, view=board.view), 1)
    assert document.undo()
    assert crossed in layer.items


def test_a_wide_stroke_with_one_edge_erased_stays_so_when_it_is_moved():
    board = upright(ip.Document())
    board.layer.stroke([(50, 40), (190, 40)], width=60)
    board.layer.stroke([(0, 10), (240, 10)], width=30, erase=True)
    drag(board, lasso_or_move, (120, 50), (120, 50))
    drag(board, lasso_or_move, (120, 50), (120, 130))
    assert np.flatnonzero(shown(board)[:, 120, 0] < 128)[[0, -1]].tolist() == [105, 149]


@pytest.mark.parametrize("seed", range(5))
def test_whatever_is_moved_looks_the_same_where_it_lands(seed):
    board, before = upright(scribbles(seed)), scribbles(seed)
    for document in (board.document, before):
        draw_every_kind(document.add_layer())
    board.select(board.pick())
    editing.nudge(board, (37, 21))
    before.transform(before.find(kinds="all"), offset=(37, 21))
    assert_alike(board.document, before)
    assert board.document.undo()
    assert board.document.find(kinds="all").tolist() == before.find(kinds="all").tolist()


def test_the_lasso_takes_every_kind_from_all_visible_layers_and_turns_them():
    board = upright(document := ip.Document())
    photo, text = board.layer.image(encoded(PIXELS), (60, 60, 100, 90)), document.add_layer().text("x", (120, 80))
    document.add_layer().stroke([(70, 70)])
    document.layers[2].visible = False
    drag(board, lasso_or_move, (40, 40), (200, 40), (200, 120), (40, 120))
    assert board.selection.tolist() == [photo, text]
    middle = np.reshape(board.selection_box, (2, 2)).mean(axis=0)
    live = drag(board, lasso_or_move, turning_handle(board), middle + (50, 0))
    assert_close(live, shown(board), 2)
    assert (document.item(text).angle, *np.ptp(document.item(photo).points, axis=0)) == pytest.approx((90, 30, 40))
    editing.duplicate(board)
    assert kinds_in(board.layer, document) == ["text", "image", "text"]


def test_the_lasso_goes_by_what_is_left_of_a_stroke():
    board = upright(ip.Document())
    line = board.layer.stroke([(20, 50), (220, 50)])
    board.layer.stroke([(90, 50), (230, 50)], width=30, erase=True)
    drag(board, lasso_or_move, (150, 50), (150, 50))
    assert not len(board.selection)
    drag(board, lasso_or_move, (10, 30), (100, 30), (100, 70), (10, 70))
    assert (board.selection.tolist(), board.selection_box[2]) == ([line], pytest.approx(75, abs=0.2))


def test_a_paste_keeps_its_size_and_its_way_up_on_the_screen(board):
    board.layer.text("Up", board.on_canvas((50, 70)), size=8, angle=-30)
    drag(board, figures.Line, (40, 80), (120, 80))
    board.select(board.pick())
    other = Board(ip.Document(), Brush(), board.size, 1)
    other.look((5, 5), 1 / 64, 200)
    editing.paste(other, editing.copy(board), other.middle)
    ours, theirs = (each.on_screen(each.document.item(1).points) for each in (board, other))
    assert np.diff(theirs, axis=0) == pytest.approx(np.diff(ours, axis=0), abs=1e-6)
    assert (other.document.item(0).size / 64, other.document.item(0).angle % 360) == pytest.approx((32, 160))


def test_widths_change_for_strokes_alone():
    board = upright(ip.Document())
    board.select([board.layer.stroke([(0, 0), (9, 9)], width=[1, 3]), board.layer.text("x", (0, 0))])
    editing.change_width(board, 2)
    assert (board.document.item(0).widths.tolist(), board.document.item(1).size) == ([2, 6], 16)


def test_space_is_inserted_on_one_page_only():
    board = upright(document := ip.Document())
    document.add_page((0, 0, 240, 150))
    ids = board.layer.strokes([[(9, y)] for y in (20, 80, 400)])
    drag(board, InsertSpace, (100, 50), (130, 90))
    assert document.get(ids).points.tolist() == [[9, 20], [9, 120], [9, 400]]


@pytest.mark.parametrize("place", [[(9000, 9000), (9050, 9000)], [(50, 50), (50.001, 50)]])
def test_an_undo_that_could_not_be_seen_is_brought_into_view(place):
    board = upright(ip.Document())
    board.layer.stroke(place, width=0.0001)
    board.undo()
    ends = board.on_screen(place)
    assert ((ends > 0) & (ends < SIZE)).all()
    assert np.ptp(ends[:, 0]) > 10
    view = board.view
    board.undo(forward=True)
    assert board.view == view


def test_pages_serve_as_slides():
    board = upright(ip.Document())
    first = board.view
    for _ in range(3):
        paging.add_page(board)
    assert [page.box for page in board.document.pages] == [(0, top, 240, top + 160) for top in (0, 184, 368)]
    assert "last page" in paging.turn_page(board, 1)
    for _ in range(3):
        paging.turn_page(board, -1)
    assert board.view == first


def test_reading_the_active_layer_changes_nothing():
    document = ip.Document()
    document.remove_layer(document.layers[0])
    board = upright(document)
    assert (board.layer, document.layers) == (None, [])
    drag(board, pens.Freehand, (9, 9), (50, 50))
    assert len(document.layers[0]) == 1


@pytest.mark.parametrize("words", ["One\n\ntwo 😀 fi\n", "שלום עולם"])
def test_a_click_on_the_caret_gives_its_place_in_the_text(words, board):
    writing = Writing(board, np.array([20.0, 20]))
    writing.show(words)
    carets = [writing.boxes(index, index)[0].mean(axis=0) for index in range(len(words) + 1)]
    assert [writing.index_at(caret) for caret in carets] == list(range(len(words) + 1))


def test_a_text_is_typed_upright_and_edited_where_it_is(board):
    writing = Writing(board, np.array([20.0, 60]))
    writing.show("Title")
    live = shown(board)
    writing.save("Title")
    writing.hide()
    assert_close(shown(board), live, 1)
    corners = board.on_screen(board.document.item(0).points)
    assert corners[0, 1] == pytest.approx(corners[1, 1])
    again = Writing(board, corners[:4].mean(axis=0))
    again.save(again.saved + "s")
    assert (board.layer.items.tolist(), board.document.item(0).text) == ([0], "Titles")
    again.save(" ")
    assert not len(board.layer.items)
