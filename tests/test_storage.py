"""The document's file: no lost stroke."""

import contextlib
import os
import re
import shutil
import sqlite3
import sys
import threading
from pathlib import PureWindowsPath

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inkplane as ip
from inkplane.document.document import abandon
from inkplane.document.storage import store
from inkplane.document.storage.schema import address_of
from oracle import Stroke
from reference import assert_close, drawn, expected
from support import ROOT, load_quietly, python

LINE = [(0, 0), (9, 9)]
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's locks, limits or fork")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a board?#%.inkplane"


def filled(path, count=12, points=2000):
    with ip.Document(path) as document:
        for index in range(count):
            document.layers[0].stroke(np.full((points, 2), index))
    return path.read_bytes()


def count_in(path):
    return sum(map(len, ip.load(path).layers))


def test_a_version_1_file_opens_whole_with_its_history(path):
    shutil.copy(ROOT / "tests" / "data" / "version-1.inkplane", path)
    with ip.Document(path) as document:
        ink, top = document.layers
        assert (top.name, top.opacity, list(ink.ids), list(top.ids)) == ('Größe <"2">', 0.5, [0], [1, 2])
        assert document.background == pytest.approx(ip.rgb(0x10, 0x20, 0x30))
        got = document.get([0, 1, 2])
        points = [(0, 0), (40, 10), (np.nan, np.nan), (2**32 - 2**-20, -(2**32)), (6, 7), (31, 7), (9, 0), (9, 20)]
        np.testing.assert_array_equal(got.points, points)
        assert (got.widths.tolist(), got.erase.tolist()) == ([2, 6, 0, 2**-15, 4, 4, 4, 4], [False, False, True])
        assert got.colors[0] == pytest.approx((1, 0, 0, 128 / 255))
        assert (document.redo(), document.redo(), document.get(0).colors.tolist()) == (True, False, [[0, 0, 1, 1]])
        assert sum(iter(document.undo, False)) == 5
        assert document.layers[0].stroke(LINE) == 4


def test_the_reader_in_the_manual_reads_it():
    scope = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "format.md").read_text(), re.DOTALL)[1], scope)
    layout, strokes = scope["read"](ROOT / "tests" / "data" / "version-1.inkplane")
    assert ([layer["opacity"] for layer in layout["layers"]], sorted(strokes)) == ([1, 0.5], [0, 1, 2])
    assert (strokes[1]["points"].tolist(), strokes[1]["widths"].tolist()) == ([6 + 7j, 31 + 7j], [4, 4])


def test_writing_at_the_deepest_zoom_in_the_farthest_corner(path, renderer):
    view, screen = ip.View((2**32 - 1, 1 - 2**32), 2**15), np.array([(5.25, 5.5), (50.75, 20), (20, 35.125)])
    points = view.to_canvas(screen, (60, 40))
    with ip.Document(path) as document:
        id = document.layers[0].stroke(points, width=3 / 2**15)
        document.layers[0].stroke([(-(2**32), 2**32), (2**32, 2**32)], width=2**26)
    with ip.Document(path) as document:
        assert document.get(id).points.tobytes() == points.tobytes()
        assert_close(drawn(document, (60, 40), view), expected([Stroke(screen, 3)], (60, 40)), 1)
        far = expected([Stroke([(4, 516), (516, 516)], 4)], (500, 520))[500:]
        assert_close(drawn(document, (500, 20), ip.View((-10 * 2**24, 250 * 2**24), 2**-24)), far, 1)


def test_changes_commit_on_another_thread_and_leave_one_file_that_can_be_copied(path, monkeypatch):
    gate, commit = threading.Event(), store.Store.commit
    monkeypatch.setattr(store.Store, "commit", lambda *arguments: gate.wait(20) and commit(*arguments))
    with ip.Document(path) as document:
        for _ in range(5):
            document.layers[0].stroke(LINE)
        document.undo(), document.undo(), document.add_layer()
        assert count_in(path) == 0
        gate.set()
        document.flush()
        assert os.listdir(path.parent) == [path.name]
        assert count_in(shutil.copy(path, path.with_name("copy"))) == 3
    with pytest.raises(ip.InkplaneError, match="closed"):
        document.add_layer()


def test_a_program_that_never_closes_loses_nothing(path):
    python("-c", "import sys, inkplane as ip; ip.Document(sys.argv[1]).layers[0].strokes([[(0, 0)]] * 99_999)", path)
    assert count_in(path) == 99_999


def test_a_commit_writes_little_however_large_the_file(path):
    before = np.frombuffer(filled(path, 300), np.uint8)
    with ip.Document(path) as document:
        document.layers[0].stroke(LINE)
    after = np.frombuffer(path.read_bytes(), np.uint8)
    assert len(after) - len(before) <= 2 * 8192
    assert after.tobytes() != before.tobytes()
    assert len(set(np.flatnonzero(after[: len(before)] != before) // 8192)) <= 4
    assert len(before) < 24 * 300 * 2000


@linux
def test_a_second_writer_is_refused_and_readers_are_not(path):
    with ip.Document(path) as document:
        document.layers[0].stroke(LINE)
        document.flush()
        with pytest.raises(ip.InkplaneError, match="already open"):
            ip.Document(path)
        with pytest.raises(ip.InkplaneError, match="already open"):
            ip.Document().save_as(path, overwrite=True)
        assert count_in(path) == 1
        with (
            contextlib.closing(sqlite3.connect(path, timeout=0)) as other,
            pytest.raises(sqlite3.OperationalError, match="locked"),
        ):
            other.execute("BEGIN IMMEDIATE")
        path.read_bytes()  # which drops SQLite's own lock
        program = "import sys, inkplane as ip; print(len(ip.load(sys.argv[1]).layers[0])); ip.Document(sys.argv[1])"
        result = python("-c", program, path, check=False)
        assert (result.stdout, "already open" in result.stderr) == ("1\n", True)
    ip.Document(path).close()


@contextlib.contextmanager
def disk_full(path, document):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextlib.contextmanager
def no_journal(path, document):
    """What a read-only folder does to SQLite, in a way that stops root too."""
    (journal := path.with_name(path.name + "-journal")).symlink_to("/nonexistent/journal")
    yield
    journal.unlink(missing_ok=True)


@contextlib.contextmanager
def replaced(path, document):
    filled(other := path.with_name("other"), 2)
    other.replace(path)
    yield


@contextlib.contextmanager
def overwritten(path, document):
    path.write_bytes(filled(path.with_name("other"), 2))
    yield


@contextlib.contextmanager
def deleted(path, document):
    path.unlink()
    yield


@linux
@pytest.mark.parametrize(
    ("trouble", "left"), [(disk_full, 1), (no_journal, 1), (replaced, 2), (overwritten, 2), (deleted, None)]
)
def test_a_failing_save_is_reported_and_save_as_rescues_the_work(trouble, left, path, caplog):
    document = ip.Document(path)
    document.layers[0].stroke(LINE)
    document.flush()
    with trouble(path, document):
        document.layers[0].stroke(np.zeros((99_999, 2)))
        for call in (document.flush, document.close):
            with pytest.raises(ip.InkplaneError, match=r"board.*save_as"):
                call()
        assert document.save_error
    assert caplog.text.count("not being saved") == 1
    assert (count_in(path) if path.exists() else None) == left
    document.save_as(rescue := path.with_name("rescue.inkplane"))
    document.layers[0].stroke(LINE)
    document.close()
    assert (count_in(rescue), document.save_error, document.path) == (3, None, rescue)


@linux
def test_saving_goes_on_when_the_disk_has_room_again(path):
    with ip.Document(path) as document:
        with disk_full(path, document), pytest.raises(ip.InkplaneError):
            document.layers[0].stroke(np.zeros((99_999, 2)))
            document.flush()
        document.layers[0].stroke(LINE)
    assert count_in(path) == 2


def test_a_fault_in_memory_is_not_saved_over_good_work(path, monkeypatch):
    before, add = filled(path, 2), store.update_of

    def spoiled(history, first):
        history.table.columns.samples["width"][history.table.columns.starts[history.table.rows - 1]] = -1
        return add(history, first)

    monkeypatch.setattr("inkplane.document.document.update_of", spoiled)
    document = ip.Document(path)
    document.layers[0].stroke(LINE)
    with pytest.raises(ip.InkplaneError, match="out of range"):
        document.flush()
    abandon(document)
    assert path.read_bytes() == before


def test_stored_chunks_cannot_be_changed(path):
    filled(path, 2)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        for statement in ("UPDATE chunks SET data = x''", "DELETE FROM chunks"):
            with pytest.raises(sqlite3.IntegrityError):
                connection.execute(statement)


def test_save_as_overwrites_only_when_told(path):
    before, document = filled(path, 2), ip.Document()
    with pytest.raises(ip.InkplaneError, match="overwrite=True"):
        document.save_as(path)
    assert path.read_bytes() == before
    with document:
        document.save_as(path, overwrite=True)
        document.save_as(path, overwrite=True)
        document.layers[0].stroke(LINE)
    assert count_in(path) == 1


def patched(data, at, patch):
    return data[:at] + patch + data[at + len(patch) :]


@pytest.mark.parametrize(
    ("spoil", "cause", "kept"),
    [
        (lambda data: patched(data, 60, (4).to_bytes(4)), "version 4", None),
        (lambda data: patched(data, 68, b"else"), "not an inkplane document", None),
        (lambda data: b"just some text, and long enough to have a header" * 9, "not an inkplane document", None),
        (lambda data: patched(data, len(data) // 2 + 4000, b"rot"), "damaged", range(11, 12)),
        (lambda data: patched(data, len(data) // 2 // 8192 * 8192, bytes(8192)), "damaged", range(9, 12)),
        (lambda data: data[: len(data) * 3 // 4], "damaged", range(6, 10)),
        (lambda data: patched(data, 8192, bytes(8192)), "damaged", range(12, 13)),
    ],
)
def test_a_newer_or_damaged_file_is_refused_untouched_and_salvaged(spoil, cause, kept, path):
    path.write_bytes(data := spoil(filled(path)))
    with pytest.raises(ip.InkplaneError, match=cause):
        ip.Document(path)
    if kept is None:
        with pytest.raises(ip.InkplaneError):
            ip.load(path)
    else:
        with pytest.warns(ip.InkplaneWarning, match="damaged"):
            document = ip.load(path)
        ids = document.layers[0].ids
        assert len(ids) in kept
        assert (document.get(ids).points[:, 0] == np.repeat(ids, 2000)).all()
    assert (path.read_bytes(), os.listdir(path.parent)) == (data, [path.name])


def test_strokes_outlive_the_loss_of_their_layer(path):
    with ip.Document(path) as document:
        document.add_layer("findable").stroke(LINE)
    path.write_bytes(path.read_bytes().replace(b"findable", b"findab!e"))
    assert [(layer.name, len(layer)) for layer in load_quietly(path).layers] == [("Layer 1", 0), ("Recovered", 1)]


@pytest.mark.kernels
@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.integers(-1200, 120), st.binary(min_size=1, max_size=3)), min_size=1, max_size=3
    )
)
def test_random_damage_never_passes_for_other_strokes(path, patches):
    original = ROOT / "tests" / "data" / "version-1.inkplane"
    data = original.read_bytes()
    for page, offset, patch in patches:  # a small page's contents lie at its two ends
        data = patched(data, page * 8192 + offset % 8192, patch)[: len(data)]
    path.write_bytes(data)
    with contextlib.suppress(ip.InkplaneError):
        ip.render(load_quietly(path), (9, 9))
    with contextlib.suppress(ip.InkplaneError), ip.Document(path) as document:
        assert document.get([0, 1, 2]).points.tobytes() == ip.load(original).get([0, 1, 2]).points.tobytes()
    assert path.read_bytes() == data


@linux
def test_a_killed_program_keeps_its_promise():
    assert "12 kills: every file opened" in python(ROOT / "benchmarks" / "kills.py", 12).stdout


@pytest.mark.parametrize("spoil", [lambda path, old: path.unlink(), lambda path, old: path.write_bytes(old)])
def test_a_file_spoiled_after_the_last_commit_is_noticed_and_can_be_written_again(spoil, tmp_path):
    path = tmp_path / "board.inkplane"
    document = ip.Document(path)
    old = path.read_bytes()
    document.layers[0].stroke([(1, 2)])
    document.flush()
    spoil(path, old)
    with pytest.raises(ip.InkplaneError, match="since it was opened"):
        document.close()
    document.save_as(path, overwrite=True)
    document.close()
    assert len(ip.load(path).layers[0]) == 1


def test_ctrl_c_at_any_moment_leaves_memory_and_file_alike(tmp_path):
    script = """if True:
        import os, random, signal, threading, time
        import inkplane as ip
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
        doc = ip.Document("a.inkplane")
        layer = doc.layers[0]
        doc.delete(layer.stroke([(0, 0)]))
        interrupts = 0
        for _ in range(150):
            try:
                threading.Timer(random.uniform(0, 0.004), os.kill, (os.getpid(), signal.SIGINT)).start()
                until = time.monotonic() + 5  # Python itself drops an interrupt that lands in a finaliser
                while time.monotonic() < until:
                    with doc.edit():
                        layer.stroke([(1, 2), (3, 4)])
                    doc.transform(layer.stroke([(5, 6)]), offset=(1, 1))
                    doc.undo()
            except KeyboardInterrupt:
                interrupts += 1
        assert interrupts >= 147
        ids, points = layer.ids, doc.get(layer.ids).points
        doc.close()
        again = ip.Document("a.inkplane")
        assert again.layers[0].ids.tolist() == ids.tolist() and (again.get(ids).points == points).all()"""
    python("-c", script, cwd=tmp_path)


def test_a_writer_is_noticed_by_sqlites_lock_alone_as_outside_linux(tmp_path):
    ip.Document(path := tmp_path / "a.inkplane").close()
    with contextlib.closing(sqlite3.connect(path)) as other, pytest.raises(ip.InkplaneError, match="already open"):
        other.execute("BEGIN IMMEDIATE")
        ip.Document().save_as(path, overwrite=True)


def test_windows_paths_become_addresses_that_sqlite_takes():
    assert address_of(PureWindowsPath(r"\\server\share\a b?.inkplane")) == "file:////server/share/a%20b%3F.inkplane"
    assert address_of(PureWindowsPath(r"C:\a.inkplane")) == "file:///C:/a.inkplane"
