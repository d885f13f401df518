"""Nothing is lost: not to a stray tap after undos, a failing save at the end, or another tool."""

import contextlib
import copy
import shutil
import signal
import sqlite3
import sys

import numpy as np
import pytest

import inkplane as ip
from inkplane.document.model import table
from support import ROOT, load_quietly, python
from test_items import PIXELS, encoded

DATA = ROOT / "tests" / "data"
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and signals")


def line(y):
    return [(0, y), (9, y)]


def heights(document, ids=None):
    return [document.item(id).points[0, 1] for id in (document.find(kinds="all") if ids is None else ids)]


def undo(document, count):
    assert all(document.undo() for _ in range(count))


def reopened(document, folder):
    document.save_as(path := folder / f"{len(list(folder.glob('*.inkplane')))}.inkplane")
    document.close()
    return ip.Document(path)


@pytest.mark.parametrize("passing", [lambda document, _: document, reopened, lambda document, _: copy.copy(document)])
def test_each_recovery_goes_further_back(passing, tmp_path):
    document = ip.Document()
    for ys, undos in ((range(8), 7), ((20, 21, 22), 2), ((30,), 0)):
        for y in ys:
            document.layers[0].stroke(line(y))
        undo(document, undos)
    assert not document.redo()
    for wanted in ([21, 22], [1, 2, 3, 4, 5, 6, 7], []):
        document = passing(document, tmp_path)
        assert heights(document, document.recover()) == wanted
    undo(document, 1)
    assert heights(document) == [0, 20, 30, 21, 22]
    document.layers[0].stroke(line(40))
    assert heights(document, document.recover()) == [1, 2, 3, 4, 5, 6, 7]
    assert not len(document.recover())
    document.close()


def test_items_come_back_as_they_were_left_with_their_layer_and_their_files(tmp_path):
    with ip.Document(path := tmp_path / "a.inkplane") as document:
        older = document.layers[0].text("older", (0, 0))
        layer = document.add_layer("Marks")
        layer.opacity = 0.5
        ids = [layer.text("first", (0, 9)), layer.image(encoded(PIXELS), (0, 0, 9, 9)), layer.stroke(line(5))]
        document.update([older, ids[0]], text="second")
        document.transform(ids, offset=(0, 100))
        document.recolor(ids, "red")
        document.delete(ids[2])
        undo(document, 9)
        document.add_layer("Other")
    with ip.Document(path) as document:
        text, image, stroke = map(document.item, document.recover())
        assert (text.text, text.position, image.data) == ("second", (0, 109), encoded(PIXELS))
        assert (stroke.points.tolist(), stroke.color) == ([[0, 105], [9, 105]], (1, 0, 0, 1))
        assert [(each.name, each.opacity, len(each.items)) for each in document.layers[1:]] == [
            ("Other", 1, 0),
            ("Marks", 0.5, 3),
        ]
        assert document.item(older).text == "older"


def test_with_nothing_to_recover_redo_goes_on():
    document = ip.Document()
    document.layers[0].stroke(line(1))
    document.undo()
    assert not len(document.recover())
    assert document.redo()


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_file_is_upgraded_by_its_first_edit_and_keeps_what_that_ends(version, tmp_path):
    path = shutil.copy(DATA / f"version-{version}.inkplane", tmp_path / "old.inkplane")
    with ip.Document(path) as document:
        count = sum(len(layer.items) for layer in document.layers)
        assert path.read_bytes() == (DATA / f"version-{version}.inkplane").read_bytes()
        sum(iter(document.undo, False))
        document.flush()
        assert path.read_bytes()[60:64] == version.to_bytes(4)
        document.ruling = "grid"
    assert path.read_bytes()[60:64] == (3).to_bytes(4)
    with ip.Document(path) as document:
        assert len(document.recover()) >= count > 0


def test_a_version_3_file_opens_whole():
    document = ip.load(DATA / "version-3.inkplane")
    assert heights(document) == [0, 20, 30, 21]
    assert heights(document, document.recover()) == [1, 2]


def test_deep_pictures_of_version_2_keep_their_look_and_new_ones_go_by_their_type(tmp_path):
    document, released = ip.load(DATA / "version-2-deep.inkplane"), [[3, 200], [3, 200], [117, 255], [64, 128]]
    ip.export(document, tmp_path / "copy.inkplane")
    with reopened(copy.copy(document), tmp_path) as saved:
        for each in (document, ip.load(tmp_path / "copy.inkplane"), saved):
            assert ip.render(each, (8, 4))[:, [1, 6], 0].tolist() == released
    document.layers[0].image(document.item(2).data, (0, 0, 8, 1))
    assert ip.render(document, (8, 4))[[0, 2], 6, 0].tolist() == [0, 255]


def test_damage_to_what_was_undone_is_told(tmp_path):
    shutil.copy(DATA / "version-3.inkplane", path := tmp_path / "a.inkplane")
    with contextlib.closing(sqlite3.connect(path)) as other, other:
        other.execute("UPDATE undone SET checksum = x'00' WHERE number = 2")
    with pytest.warns(ip.InkplaneWarning, match="undone cannot be recovered"):
        assert heights(ip.load(path)) == [0, 20, 30, 21]


@pytest.mark.kernels
@pytest.mark.parametrize("count", [1, 300, 30_000])
def test_undo_is_exact_and_repeats_few_earlier_edits(count, monkeypatch):
    rng, document, states, repeated = np.random.default_rng(0), ip.Document(), [], []
    ids = document.layers[0].strokes(rng.random((2 * count, 2, 2)), width=rng.random(2 * count) + 1)
    for turn in range(60):
        states.append(document.get(ids[:99]))
        some = rng.choice(ids, count, replace=False)
        if turn % 3:
            document.transform(some, offset=rng.random(2), angle=9)
        else:
            document.recolor(some, rng.random(3)) if turn % 2 else document.update(some, width=turn + 1)
    carry_out = table.carry_out
    monkeypatch.setattr(table, "carry_out", lambda *arguments: repeated.append(1) or carry_out(*arguments))
    for state in reversed(states):
        document.undo()
        assert all(map(np.array_equal, document.get(ids[:99]), state))
    assert len(repeated) <= (0 if count < 1000 else 60 * 60 / 2 / 3)


@pytest.mark.parametrize("stays_open", [False, True])
def test_a_file_left_in_wal_mode_can_be_copied_after_flush(stays_open, tmp_path):
    ip.Document(path := tmp_path / "a.inkplane").close()
    with contextlib.closing(sqlite3.connect(path)) as other:
        other.execute("PRAGMA journal_mode = WAL")
        other.execute("SELECT * FROM state").fetchall() if stays_open else other.close()
        with ip.Document(path) as document:
            for count in (1, 2):
                document.layers[0].stroke(line(0))
                document.flush()
                assert len(ip.load(shutil.copy(path, tmp_path / f"{count}.copy")).layers[0]) == count


def test_save_as_refuses_a_lost_picture_unless_it_rescues(tmp_path):
    with ip.Document(path := tmp_path / "a.inkplane") as document:
        document.layers[0].image(encoded(PIXELS), (0, 0, 9, 9))
    with contextlib.closing(sqlite3.connect(path)) as other, other:
        other.execute("UPDATE assets SET data = x'00'")
    with ip.Document(path) as document, pytest.raises(ip.InkplaneError, match="damaged"):
        document.save_as(tmp_path / "b.inkplane")
    assert [each.name for each in tmp_path.iterdir()] == ["a.inkplane"]
    with load_quietly(path) as salvaged, pytest.warns(ip.InkplaneWarning, match="not copied"):
        salvaged.save_as(tmp_path / "b.inkplane")


FAILING = """if True:
    import gc, os, resource, signal, time, numpy as np, inkplane as ip
    document = ip.Document("a.inkplane")
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, -1))
    document.layers[0].strokes(np.zeros((1000, 30, 2)))
    while not document.save_error:
        time.sleep(0.01)
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
"""
ENDINGS = {"pass": 0, "del document; gc.collect()": 0, "signal.raise_signal(signal.SIGTERM)": -signal.SIGTERM}


@linux
@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("lasts", [False, True])
def test_a_failing_save_is_tried_again_at_the_end_and_then_rescued(ending, lasts, tmp_path):
    script = FAILING + f"    {'os.unlink(document.path)' if lasts else 'pass'}\n    {ending}"
    result = python("-c", script, cwd=tmp_path, check=False, XDG_DATA_HOME=tmp_path / "data")
    (file,) = tmp_path.rglob("*.inkplane")
    assert (result.returncode, len(ip.load(file).layers[0])) == (ENDINGS[ending], 1000)
    assert (file.parent.name == "inkplane", f"rescued to {file}" in result.stderr) == (lasts, lasts)


@linux
def test_sigterm_waits_for_the_save_under_way(tmp_path):
    script = """if True:
        import signal, numpy as np, inkplane as ip
        ip.Document("other.inkplane").close()
        assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
        ip.Document("a.inkplane").layers[0].strokes(np.zeros((99_999, 30, 2)))
        signal.raise_signal(signal.SIGTERM)"""
    assert python("-c", script, cwd=tmp_path, check=False).returncode == -signal.SIGTERM
    assert len(ip.load(tmp_path / "a.inkplane").layers[0]) == 99_999


def test_the_app_tells_of_a_rescue_once(tmp_path, monkeypatch):
    from inkplane.app.library.library import Library
    from inkplane.document.document import history_of
    from inkplane.document.storage.rescue import rescue

    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    rescue(history_of(ip.Document()), tmp_path / "Term.inkplane", ip.InkplaneError("full"))
    (file,) = Library().recent
    assert str(file) in Library().news_of_rescues()
    assert not Library().news_of_rescues()
