"""Stored kernels: when they are compiled, what they refuse, and what a bad cache does to a drawing."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import inkplane as ip
from inkplane.cpu.layout import new_target
from inkplane.cpu.target import fade
from inkplane.jit import build, store
from inkplane.jit.machine import chosen_level
from inkplane.jit.signature import arguments_of
from inkplane.wireframe import transform, translation
from support import python

HELPERS = """
from inkplane.jit import inlined

@inlined
def grown(value):
    return value * 2
"""
KERNELS = """
from typing import NamedTuple
import numpy as np
from constants import STEP
from helpers import grown
from inkplane.jit import Callback, Vector, kernel
from inkplane.jit.lanes import below, call_back, load

class Held(NamedTuple):
    array: Vector[np.float32]

@kernel
def first(value: int) -> int:
    return grown(value)

@kernel
def second(value: int) -> int:
    return value + STEP

@kernel
def zeros_from(array: Vector[np.float32], at: int) -> int:
    return below(load(array, at), 1.0)

@Callback
def peek(held: Held, at: int) -> bool:
    return held.array[at] == 0

@kernel
def ask(address: int, held: Held, at: int) -> bool:
    return call_back(address, (held, at))

@kernel
def allocate(count: int) -> float:
    return np.zeros(count).sum()
"""


class Project:
    """A few small kernels with a cache of their own."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        for name, text in {"constants": "STEP = 1", "helpers": HELPERS, "kernels": KERNELS}.items():
            (folder / f"{name}.py").write_text(text)
        self.environment = {"INKPLANE_CACHE": str(self.cache), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(self, expression, before="", **more):
        program = f"from kernels import *\n{before}\nprint({expression})"
        return python("-c", program, cwd=self.folder, **self.environment | more)

    def edit(self, name, old, new):
        """Keeping its size and its time."""
        file = self.folder / f"{name}.py"
        stamp = file.stat()
        file.write_text(file.read_text().replace(old, new))
        os.utime(file, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))

    def compiled(self):
        return sorted(file.name.split("-")[0] for file in self.cache.iterdir())


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_an_edit_to_a_helper_or_a_constant_compiles_only_what_uses_it(project):
    assert project.run("first(5), second(5)").stdout == "10 6\n"
    project.edit("helpers", "* 2", "* 3")
    assert project.run("first(5), second(5)").stdout == "15 6\n"
    assert project.compiled() == ["kernels.first"] * 2 + ["kernels.second"]
    project.edit("constants", "1", "2")
    assert project.run("first(5), second(5)").stdout == "15 7\n"
    assert project.compiled() == ["kernels.first"] * 2 + ["kernels.second"] * 2


def test_a_constant_edited_while_the_program_runs_is_never_mixed_with_the_old_one(project):
    result = project.run("second(5)", "open('constants.py', 'w').write('STEP = 2')", check=False)
    assert "has changed since the program started" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_only_a_compile_is_announced_and_only_once(project):
    import pty

    def notices():
        ours, theirs = pty.openpty()
        command = sys.executable, "-c", "from kernels import *; first(1), second(1)"
        subprocess.run(command, cwd=project.folder, stderr=theirs, env=os.environ | project.environment, check=True)
        os.write(theirs, b".")
        said = os.read(ours, 1000)
        os.close(ours), os.close(theirs)
        return said.count(b"compiling")

    assert [notices(), notices()] == [1, 0]


def test_a_damaged_file_is_compiled_again(project):
    project.run("first(5)")
    (file,) = project.cache.iterdir()
    sound = file.read_bytes()
    for damaged in (b"", sound[: len(sound) // 2], sound[:128] + bytes(512) + sound[640:]):
        file.write_bytes(damaged)
        assert project.run("first(5)").stdout == "10\n"
        assert file.read_bytes() == sound


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_cache_that_cannot_be_written_stops_nothing(project):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert project.run("first(5)", full).stdout == "10\n"
    assert project.compiled() == []
    assert project.run("first(5)", INKPLANE_CACHE=project.folder / "kernels.py" / "under a file").stdout == "10\n"


def test_processes_and_threads_may_race_for_one_cache(project):
    threads = "from concurrent.futures import ThreadPoolExecutor as Pool"
    with ThreadPoolExecutor(3) as pool:
        printed = pool.map(lambda _: project.run("*Pool(3).map(first, [1, 2, 3])", threads).stdout, range(3))
        assert list(printed) == ["2 4 6\n"] * 3
    assert project.compiled() == ["kernels.first"]


def test_old_entries_are_pruned_and_other_files_are_left(tmp_path, monkeypatch):
    monkeypatch.setenv("INKPLANE_CACHE", str(tmp_path))
    names = [store.Name("inkplane.a.b", f"{number:016x}", "avx2", False) for number in range(600)]
    (tmp_path / "notes.txt").write_text("mine")
    for age, name in enumerate(names[1:]):
        store.write(tmp_path, name, b"code")
        os.utime(tmp_path / name.file, (time.time() - age,) * 2)
    for long_unused in (names[1].file, names[2].file, "notes.txt"):
        os.utime(tmp_path / long_unused, (0, 0))
    assert store.find(names[2]) == b"code"
    store.remember(names[0], b"new")
    assert {file.name for file in tmp_path.iterdir()} == {
        "notes.txt",
        *(name.file for name in names[:1] + names[2:501]),
    }


def test_a_build_keeps_what_is_sound_and_removes_what_is_stale(tmp_path):
    names = [store.name_of(function, chosen_level()) for function in build.all_kernels()]
    stale, other = names[0]._replace(fingerprint="0" * 16), names[0]._replace(level="another")
    for name in (*names, stale, other):
        store.write(tmp_path, name, b"code")
    build.build(tmp_path, [chosen_level()])
    assert {file.name for file in tmp_path.iterdir()} == {name.file for name in (*names, other)}
    assert store.read(tmp_path, names[0]) == b"code"


def test_a_build_of_one_package_compiles_only_its_kernels(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "find", lambda _: None)
    build.build(tmp_path, [chosen_level()], ["jit"])
    assert [file.name.split("-")[0] for file in tmp_path.iterdir()] == ["inkplane.jit.workers._raise_and_watch"]


def test_bounds_checks_reach_vector_loads_and_name_a_callback(project):
    before = "array = np.zeros(20, np.float32)"
    checked = {"NUMBA_BOUNDSCHECK": "1", "check": False}
    assert (
        project.run("zeros_from(array, 4), ask(peek.address, Held(array), 19)", before, **checked).stdout
        == "65535 True\n"
    )
    said = project.run("zeros_from(array, 5)", before, **checked).stderr
    assert "IndexError: in the kernel zeros_from: index is out of bounds" in said
    said = project.run("ask(peek.address, Held(array), 20)", before, **checked).stderr
    assert "IndexError: in the kernel ask: a check failed in peek" in said


def test_a_kernel_that_cannot_stand_alone_is_an_error_not_a_crash(project):
    result = project.run("allocate(3)", check=False)
    assert result.returncode == 1
    assert "InkplaneError: the kernel kernels.allocate could not be compiled" in result.stderr


@pytest.mark.parametrize(
    "spare",
    [None, [0] * 16, np.zeros(16, np.int32), np.zeros((4, 4), np.uint32), np.zeros(32, np.uint32)[::2]]
    + [np.zeros(16, ">u4"), np.zeros(65, np.uint8)[1:].view(np.uint32)],
)
def test_an_array_of_another_type_is_refused_by_name(spare):
    with pytest.raises(TypeError, match=r"fade\.spare must be a contiguous 1D array of uint32"):
        fade(new_target(1), 0.5, spare, np.zeros(1, np.int64))


def test_tuples_and_numbers_are_checked_too():
    target, spare = new_target(1), np.zeros(16, np.uint32)
    for arguments, complaint in [
        ((target, 0.5), "fade must be a tuple of 4"),
        ((list(target), 0.5, spare), r"fade\.target must be a tuple of 6"),
        ((target._replace(flat=spare.astype(float)), 0.5, spare), r"fade\.target\.flat must be"),
        ((target, None, spare), r"fade\.kept must fit the type float"),
    ]:
        with pytest.raises(TypeError, match=complaint):
            fade(*arguments, np.zeros(1, np.int64))


def test_a_signature_must_be_exact():
    def vague(points: np.ndarray) -> None: ...

    with pytest.raises(TypeError, match="vague: points needs an exact type"):
        arguments_of(vague)


@pytest.mark.parametrize("out", [np.zeros((2, 3), np.float32), np.zeros((3, 2)).T, np.zeros((2, 6))[:, ::2]])
def test_an_array_of_another_type_is_converted_at_the_public_edge(out):
    assert transform(translation((1, 2, 3)), [(0, 0, 0), (1, 1, 1)], out=out) is out
    assert out.tolist() == [[1, 2, 3], [2, 3, 4]]


def test_a_level_that_the_processor_lacks_is_refused():
    said = python("-c", "import inkplane as ip; ip.render(ip.Picture())", check=False, INKPLANE_CPU="avx9").stderr
    assert "INKPLANE_CPU must be one of" in said


def test_the_users_own_numba_is_left_alone(project):
    before = """
import numba, inkplane as ip
settings = dict(vars(numba.config))
ip.render(ip.Picture()), first(1)
made = {}
exec("def f(x): return x + 1", made)  # it has no module, like datashader's
"""
    assert project.run("numba.njit(made['f'])(1), settings == vars(numba.config)", before).stdout == "2 True\n"
    assert project.run("second(1)", NUMBA_DISABLE_JIT="1").stdout == "2\n"


def modules_after(program, folder):
    return set(python("-c", f"import sys, inkplane as ip\n{program}\nprint(*sys.modules)", cwd=folder).stdout.split())


def test_only_what_is_used_is_imported(tmp_path):
    unused = {"numba", "PySide6", "typer", "rich", "sqlite3", "wgpu", "numpy.ma", "PIL.ImageFont"}
    assert not (unused | {"llvmlite"}) & modules_after("ip.Picture()", tmp_path)
    drawing = "p = ip.Picture(); p.stroke([(1, 1), (9, 9)]); ip.render(p); ip.export(p, 'a.png')"
    assert not unused & modules_after(drawing, tmp_path)


def test_every_kernel_in_the_source_is_found_for_the_build():
    marked = sum(
        line in ("@kernel", "@Callback")
        for file in Path(ip.__file__).parent.rglob("*.py")
        for line in map(str.strip, file.read_text().splitlines())
    )
    assert len(build.all_kernels()) == marked > 30
