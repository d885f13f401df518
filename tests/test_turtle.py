"""The turtle beside Python's own, and on its own with no window."""

import contextlib
import inspect
import json
import random
import subprocess

import numpy as np
import PIL.Image
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import inkplane as ip
import inkplane.turtle as turtle
import turtle_programs
from inkplane.turtle.api.config import read_config
from inkplane.turtle.drawing import colors
from inkplane.turtle.hosts import hosting
from inkplane.turtle.hosts.host import Headless
from reference import assert_close
from support import items_of, missing, need_tool, python

SEEDS = 24
ADDED = {"teleport", "fill", "poly", "no_animation", "save", "settiltangle"}  # by 3.12 and 3.14, or gone in 3.13


@pytest.fixture(autouse=True)
def board(monkeypatch):
    monkeypatch.setattr(hosting, "new_host", Headless)
    monkeypatch.setattr(turtle.TurtleScreen, "_current", None)
    turtle.setup(400, 300)
    return turtle.Screen()


@pytest.fixture(scope="module")
def tk(screen):
    """Runs Python with a display, for its own turtle."""
    if python("-c", "import tkinter", check=False).returncode:
        missing("needs tkinter, from the Debian package python3-tk")
    return lambda *arguments, cwd=None: python(*arguments, cwd=cwd, DISPLAY=screen["DISPLAY"]).stdout


@pytest.fixture(scope="module")
def theirs(tk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tk")
    tk(turtle_programs.__file__, SEEDS, cwd=folder)
    return folder


def seen(board, *points):
    pixels = ip.render(board, board._scene.page)
    return [tuple(pixels[150 - y, 200 + x, :3].tolist()) for x, y in points] if points else pixels


def strays(a, b):
    """The pixels of `a` that are like no blend of the nine around them in `b`. Tk's border is left out."""
    around, a = sliding_window_view(b, (3, 3), (0, 1)), a[1:-1, 1:-1]
    return ((a < around.min(axis=(3, 4)) - 70) | (a > around.max(axis=(3, 4)) + 70)).any(axis=2)[6:-6, 6:-6].sum()


def test_random_programs_give_what_pythons_turtle_gives_and_show_what_it_shows(theirs):
    for seed in range(SEEDS):
        wanted = json.loads((theirs / f"{seed}.json").read_text())
        for ours, its in zip(turtle_programs.run(turtle, seed), wanted["log"], strict=True):
            assert ours == its, seed
        scene, shown = turtle.Screen()._scene, np.asarray(PIL.Image.open(theirs / f"{seed}.png"), int)[..., :3]
        size = shown.shape[1::-1]
        center = np.divide(size, 2) + scene.placing(scene.page)[2:] - wanted["origin"]
        pixels = ip.render(scene, size, view=ip.View(center))[..., :3].astype(int)
        assert strays(pixels, shown) < 20, seed
        assert np.abs(pixels - shown)[8:-8, 8:-8].mean() < 4, seed


def test_names_signatures_and_colors_are_tks(tk):
    script = """if True:
        import inspect, json, tkinter, turtle
        names = {name: list(inspect.signature(getattr(turtle, name)).parameters) for name in turtle.__all__[10:-1]}
        root = tkinter.Tk()
        print(json.dumps([turtle.__all__, names, [[c >> 8 for c in root.winfo_rgb(name)] for name in %r]]))"""
    spellings = [*filter(None, colors._NAMED), "Light Blue", "#f80", "#123456789", "#1234abcd5678"]
    everything, signatures, channels = json.loads(tk("-c", script % spellings))
    assert set(turtle.__all__) == set(everything) | ADDED
    for name, parameters in signatures.items():
        assert list(inspect.signature(getattr(turtle, name)).parameters)[: len(parameters)] == parameters
    assert [list(colors.ink_of(name).to_bytes(3)) for name in spellings] == channels


def test_what_came_after_python_3_11(board):
    turtle.hideturtle()
    with turtle.no_animation(), turtle.fill(), turtle.poly():
        assert (turtle.tracer(), turtle.filling()) == (0, True)
        turtle.goto(50, 0), turtle.goto(50, 50)
        turtle.teleport(-100, y=-100)
        turtle.goto(-50, -100), turtle.goto(-50, -50)
    assert (turtle.tracer(), turtle.filling(), len(turtle.get_poly())) == (1, False, 5)
    assert seen(board, (40, 10), (-60, -90), (-25, -25)) == [(0, 0, 0), (0, 0, 0), (255, 255, 255)]


def test_images_backdrops_and_text(board, tmp_path):
    PIL.Image.new("RGB", (11, 20), "red").save(red := tmp_path / "red.gif")
    PIL.Image.new("RGB", (100, 100), "lime").save(tmp_path / "lime.png")
    turtle.bgpic(str(tmp_path / "lime.png"))
    turtle.register_shape(str(red))
    turtle.shape(str(red)), turtle.penup(), turtle.left(30), turtle.goto(20.2, 0)
    rows, columns = np.nonzero((seen(board) == (255, 0, 0, 255)).all(axis=2))
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (140, 159, 215, 225)
    assert seen(board, (-50, 50), (-51, 50)) == [(0, 255, 0), (255, 255, 255)]

    turtle.bgpic("nopic"), turtle.hideturtle()
    for align, side in (("left", 1), ("center", 0), ("right", -1)):
        turtle.clear(), turtle.home()
        turtle.write("HHH\nHHH", True, align, "Courier -20 {bold underline}")
        rows, columns = np.nonzero(seen(board)[..., 0] < 128)
        assert 100 < rows.min() < rows.max() < 150
        assert abs((columns.min() + columns.max()) / 2 - 199 - 18 * side) <= 2
        assert abs(turtle.xcor() + 200 - columns.max()) <= 2


def test_a_clone_goes_its_own_way(board):
    first = turtle.Turtle(visible=False)
    first.notes = [1]
    first.forward(50)
    second = first.clone()
    second.notes.append(2), second.left(90), second.forward(50), first.forward(50), second.undo()
    assert (first.notes, first.pos(), second.pos(), len(turtle.turtles())) == ([1], (100, 0), (50, 0), 2)
    assert seen(board, (25, 0), (75, 0), (50, 25)) == [(0, 0, 0), (0, 0, 0), (255, 255, 255)]


def test_timers_run_on_a_simulated_clock(board):
    calls = []
    for delay in (500, 40, 0):
        turtle.ontimer(lambda delay=delay: calls.append(delay), delay)
    turtle.speed(1), turtle.forward(1000)
    assert calls == []
    for _ in range(3):
        turtle.update()
    assert calls == [0, 40]
    turtle.done()
    assert calls == [0, 40, 500]
    with pytest.warns(ip.InkplaneWarning, match="600 simulated"), pytest.raises(turtle.Terminator):
        while True:
            turtle.update()


def test_a_closed_screen_ends_the_program_once(board):
    pen = turtle.Turtle()
    turtle.bye()
    for call in (lambda: pen.forward(1), board.update, lambda: turtle.forward(1)):
        with pytest.raises(turtle.Terminator):
            call()
    turtle.forward(1)
    assert turtle.Screen() is not board


@pytest.mark.parametrize(
    ("code", "error", "words"),
    [
        ("getcanvas().create_line(0, 0, 1, 1)", turtle.TurtleGraphicsError, "create_line needs a real Tk canvas"),
        ("ScrolledCanvas(None)", turtle.TurtleGraphicsError, "real Tk"),
        ("TurtleScreen(None)", turtle.TurtleGraphicsError, "real Tk"),
        ("RawTurtle(3)", turtle.TurtleGraphicsError, "bad canvas"),
        ("onkey(print, 'up')", turtle.TurtleGraphicsError, "Tk calls it Up"),
        ("write('a', font=('Arial', 'bold'))", turtle.TurtleGraphicsError, "bad font"),
        ("setup(10**6, 5)", turtle.TurtleGraphicsError, "sides"),
        ("register_shape('absent.gif')", ip.InkplaneError, "absent.gif"),
        ("register_shape('a', ((1, 2), 3))", ValueError, "corners"),
        ("goto('1', 2)", TypeError, "str"),
        ("forward(1j)", TypeError, "complex"),
        ("pensize('wide')", ValueError, "wide"),
        ("save('a.txt')", ValueError, "must end in"),
        ("save('absent/a.ps')", FileNotFoundError, "absent"),
        ("save('.')", FileExistsError, "overwrite"),
    ],
)
def test_a_bad_call_names_its_cause_and_spoils_nothing(code, error, words, board):
    turtle.forward(50)
    before = seen(board)
    with pytest.raises(error, match=words):
        eval(code, dict(vars(turtle)))
    assert (seen(board) == before).all()


def test_points_at_infinity_are_gaps(board):
    for point in ((np.inf, 0), (np.nan, 1), (1e308, -1e308), (0, 0), (50, 0)):
        turtle.goto(point), turtle.stamp()
    assert seen(board, (25, 0)) == [(0, 0, 0)]


def test_postscript_shows_the_same_picture(board, tmp_path):
    need_tool("gs", "ghostscript")
    turtle_programs.run(turtle, 0)
    turtle.write("(Words) \\", font=("Arial", 40, "bold"))
    turtle.save(tmp_path / "a.eps")
    assert turtle.getcanvas().postscript(colormode="color") == (tmp_path / "a.eps").read_text()
    subprocess.run(
        ["gs", "-q", "-dEPSCrop", "-r288", "-sDEVICE=png16m", "-o", "a.png", "a.eps"], cwd=tmp_path, check=True
    )
    drawn = np.asarray(PIL.Image.open(tmp_path / "a.png").reduce(3), int)
    assert np.abs(drawn - seen(board)[..., :3]).mean() < 2.5


@pytest.mark.parametrize("seed", range(3))
def test_every_frame_equals_a_fresh_picture(seed, board, monkeypatch):
    monkeypatch.setattr("inkplane.turtle.drawing.sheets.LIGHT", 12)
    monkeypatch.setattr("inkplane.turtle.drawing.sheets._PATIENCE", 3)
    rng, baked = random.Random(seed), 0
    turtle.tracer(seed % 2)
    turtles = [turtle.Turtle() for _ in range(3)]
    for _ in range(150):
        pen = rng.choice(turtles)
        for _ in range(rng.choice([0, 1, 1, 30])):
            name, *arguments = rng.choice(turtle_programs.calls(rng, 1))
            with contextlib.suppress(turtle.TurtleGraphicsError, TypeError):
                getattr(pen, name)(*arguments)
        assert_close(board._scene.paint((400, 300), 1).pixels(), seen(board), 4)
        baked += any(sheet.baked for sheet in board._scene._painter._sheets.all)
    assert baked > 50


def test_a_games_frame_holds_no_more_after_a_long_drawing(board):
    def most_points(moves):
        turtle.clearscreen(), turtle.tracer(0)
        player, score, counts = turtle.Turtle(), turtle.Turtle(), []
        for step in range(moves):
            turtle.pencolor(step % 2, 0, 0), turtle.forward(30), turtle.left(59)
        for frame in range(200):
            player.forward(1), score.clear(), score.write(frame), turtle.update()
            board._scene.paint((400, 300), 1)
            counts.append(len(items_of(board._scene._painter._picture).radii))
        return max(counts[3:]), len(board._scene._painter._sheets.all)

    (short, _), (long, sheets) = most_points(300), most_points(30_000)
    assert (long < short + 200, sheets < 30) == (True, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_configuration_file_as_notepad_saves_it(encoding, tmp_path):
    lines = "width = 0.25 # of it", "#delay=1", "odd", "visible=False", "pencolor = #ff0000", "undobuffersize = 1.5"
    (path := tmp_path / "turtle.cfg").write_bytes("\r\n".join(lines).encode(encoding))
    with pytest.warns(ip.InkplaneWarning) as caught:
        config = read_config(path)
    faults = [str(each.message).partition(".cfg: ")[2] for each in caught]
    assert faults == ["'odd' is not understood", "undobuffersize cannot be '1.5', and stays 1000"]
    assert [config[name] for name in ("width", "delay", "visible", "pencolor")] == [0.25, 10, False, "#ff0000"]


def test_the_docstring_dictionary(tmp_path):
    turtle.write_docstringdict(str(tmp_path / "words"))
    exec((tmp_path / "words.py").read_text(), found := {})
    assert found["docsdict"]["Turtle.forward"] == turtle.forward.__doc__


def test_a_turtle_still_draws_after_its_screen_is_cleared(board):
    pen = turtle.Turtle("square")
    pen.dot(99)
    board.clear()
    pen.forward(50)
    assert seen(board, (25, 0), (0, 20), (50, 5)) == [(0, 0, 0), (255, 255, 255), (255, 255, 255)]


def test_a_character_that_the_font_lacks_comes_from_another(board):
    need_tool("fc-match", "fontconfig")
    inks = []
    for knight in "♞♘":  # DejaVu Serif has neither, and would show the same box for both
        turtle.clear(), turtle.write(knight, font=("DejaVu Serif", 40))
        inks.append((seen(board)[..., 0] < 128).sum())
    assert inks[0] > 1.5 * inks[1] > 0
    with pytest.warns(ip.InkplaneWarning, match="no installed font"):
        turtle.write("\U000f2399")


def test_the_picture_is_the_window_unless_a_larger_area_is_asked_for(board):
    turtle.setup(120, 80)
    assert (board.bounds, turtle.screensize()) == ((0, 0, 120, 80), (400, 300))
    turtle.screensize(1000, 50)
    assert board.bounds == (0, 0, 1000, 80)
