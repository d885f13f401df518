"""The paint app's memory, and the user's drawings."""

import configparser
import json
import shlex
import sys

import PIL.Image
import pytest

import inkplane as ip
from foreign import milton
from inkplane.app.library.library import Library, OpenElsewhere
from inkplane.app.library.thumbnails import thumbnail_of
from inkplane.app.paging import Paper
from inkplane.app.start import first_drawing
from inkplane.app.tools.brush import Brush
from inkplane.cli.main import main
from support import mutations


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")


def new_drawing(path, color="red"):
    with ip.Document(path) as document:
        document.layers[0].stroke([(0, 0)], width=9, color=color)
    return path


@pytest.mark.parametrize("memory", ["", "[]", '{"recent": {"a": [1]}}', '{"recent": 7, "brush": {"color": 5}}'])
def test_unnamed_drawings_are_found_whatever_became_of_the_apps_memory(memory, tmp_path):
    for _ in range(2):
        with ip.Document() as document:
            Library().give_a_file(document, "same")
    (tmp_path / "data/state.json").write_text(memory)
    assert (len(Library().recent), Library().brush) == (2, Brush())


def test_settings_come_back_and_no_damage_to_them_stops_the_app(tmp_path):
    library, path = Library(), new_drawing(tmp_path / "a.inkplane")
    library.brush.take("highlighter")
    library.paper, library.wheel_scrolls = Paper("#ffffff", "dots"), True
    library.remember(path, ip.View((1, 2), 3), 0)
    again = Library()
    assert (again.brush, again.paper, again.wheel_scrolls) == (library.brush, library.paper, True)
    assert again.seen(path) == (ip.View((1, 2), 3), 0)
    for data in mutations((tmp_path / "data/state.json").read_bytes(), 150):
        (tmp_path / "data/state.json").write_bytes(data)
        (damaged := Library()).brush.take("pen")
        damaged.remember(path, damaged.seen(path).view or ip.View(), 0)
        assert (damaged.recent[0], len(damaged.brush.rgba)) == (path, 4)


def test_the_memory_of_the_first_release_is_read(tmp_path):
    brush = {"color": "red", "size": 7, "eraser_size": 9, "opacity": 1, "smoothing": 2, "pressure_curve": 1}
    facts = {
        "recent": {str(path := new_drawing(tmp_path / "a.inkplane")): [[1, 2], 3, 0]},
        "brush": brush,
        "dark": True,
    }
    (tmp_path / "data").mkdir()
    (tmp_path / "data/state.json").write_text(json.dumps(facts))
    assert (Library().recent, Library().seen(path).view.zoom, Library().brush.size) == ([path], 3, 7)


def test_two_windows_keep_each_others_drawings_and_a_second_one_opens_blank(tmp_path):
    one, other = Library(), Library()
    a, b = new_drawing(tmp_path / "a.inkplane"), new_drawing(tmp_path / "b.inkplane")
    for library, path in ((one, a), (other, b), (one, a)):
        library.remember(path, ip.View(), 0)
    assert other.recent == [a, b]
    with first_drawing(one, None)[0] as document:
        blank, note = first_drawing(other, None)
        assert (document.path, blank.path, note) == (a, None, "")
        assert first_drawing(other, a)[1] == "a is open in another window."
        with pytest.raises(OpenElsewhere):
            other.delete(a)
    assert not other.deleted


def test_an_earlier_copy_is_known_after_a_rename(tmp_path):
    library, source = Library(), tmp_path / "old.mlt"
    source.write_bytes(milton(3))
    assert library.earlier_copy(source)[0] is None
    library.open(source)[0].close()
    assert library.earlier_copy(source)[0] == tmp_path / "data/old.inkplane"
    renamed = library.rename(library.recent[0], "Week 1.2")
    assert library.earlier_copy(source)[0] == renamed == tmp_path / "data/Week 1.2.inkplane"


def test_no_rename_delete_or_restore_overwrites_a_drawing(tmp_path):
    library, a, b = Library(), new_drawing(tmp_path / "a.inkplane"), new_drawing(tmp_path / "b.inkplane")
    for name in ("b", "", "../c", "x" * 999):
        with pytest.raises(ip.InkplaneError):
            library.rename(a, name)
    data, kept = a.read_bytes(), library.delete(a)
    assert (a.exists(), library.deleted) == (False, [kept])
    b.rename(a)
    restored = library.restore(kept)
    assert (restored, restored.read_bytes(), library.deleted) == (tmp_path / "a (2).inkplane", data, [])
    assert library.recent == [restored]


def test_a_thumbnail_follows_its_drawing(tmp_path):
    for color, pixel in (("red", (255, 0, 0)), ("blue", (0, 0, 255))):
        thumbnail_of(new_drawing(tmp_path / "a.inkplane", color), tmp_path / "small")
        (kept,) = (tmp_path / "small").iterdir()
        with PIL.Image.open(kept) as image:
            assert image.getpixel((image.width // 2, image.height // 2))[:3] == pixel


def test_the_launcher_runs_this_python_whatever_its_path(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sys, "executable", '/opt/my "own" 100%/python')
    assert main(["launcher"]) == 0
    entry = configparser.RawConfigParser()
    entry.read(tmp_path / "data/applications/inkplane.desktop")
    command = entry["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%")
    assert shlex.split(command) == [sys.executable, "-m", "inkplane", "%f"]
    with PIL.Image.open(entry["Desktop Entry"]["Icon"]) as icon:
        assert icon.getpixel((0, 0))[3] < icon.getpixel((128, 128))[3]


def test_a_source_is_known_by_its_content_and_else_by_its_path(tmp_path):
    library, source = Library(), tmp_path / "old.mlt"
    source.write_bytes(milton(9))
    with library.open(source)[0] as document:
        copy = document.path
    (moved := tmp_path / "moved.mlt").write_bytes(source.read_bytes())
    source.write_bytes(milton(5))
    assert [library.earlier_copy(path) for path in (moved, source)] == [(copy, False), (copy, True)]
