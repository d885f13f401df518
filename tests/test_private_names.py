"""No package of inkplane uses another's underscored names."""

import ast
from collections.abc import Iterator
from pathlib import Path

import pytest

import inkplane

NAMED_TUPLE = {"_asdict", "_field_defaults", "_fields", "_make", "_replace"}
NUMBA = {"_getvalue", "_library_class", "_linking_libraries", "_ENFORCING"}
NUMBA |= {"_cast_var", "_singly_assigned_vars", "_blk_local_varmap", "_get_excinfo_argument"}  # in our subclasses
MATPLOTLIB = {"_update_methods", "_ImageBase", "_vertices", "_codes", "_path", "_transform"}
MATPLOTLIB |= {"_cliprect", "_clippath", "_capstyle", "_joinstyle", "_snap"}  # of a graphics context


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__") and name not in NAMED_TUPLE | NUMBA


def on_self(node: ast.Attribute) -> bool:
    return isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")


def definitions(tree: ast.AST) -> Iterator[str]:
    """Assigning to an attribute of another object is a use, not a definition."""
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                yield name
            case ast.Attribute(_, name, ast.Store()) if on_self(node):
                yield name


def uses(tree: ast.AST) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(_, name):
                yield node.lineno, name
            case ast.Call(ast.Name("getattr" | "hasattr" | "setattr" | "delattr"), [_, ast.Constant(str(name)), *_]):
                yield node.lineno, name


def foreign_imports(tree: ast.AST, package: str, depth: int) -> Iterator[tuple[int, str]]:
    """Every part of every name that a module, `depth` folders into `package`, imports from outside it."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                paths = [alias.name for alias in aliases]
            case ast.ImportFrom(module, aliases, level) if not 0 < level <= depth:
                paths = [f"{module or ''}.{alias.name}" for alias in aliases]
            case _:
                continue
        for parts in (path.split(".") for path in paths):
            if parts[:2] != ["inkplane", package]:
                yield from ((node.lineno, part) for part in parts)


def violations(root: Path) -> list[str]:
    """Names are matched by spelling, not by type, so an attribute passes if the package has one of the same name."""
    found = []
    for package in sorted(root.iterdir()):
        files = [package] if package.suffix == ".py" else sorted(package.rglob("*.py"))
        trees = {file.relative_to(root): ast.parse(file.read_bytes()) for file in files}
        own = {name for tree in trees.values() for name in definitions(tree)}
        for file, tree in trees.items():
            suspects = {(line, name) for line, name in uses(tree) if name not in own}
            suspects.update(foreign_imports(tree, package.stem, len(file.parts) - 1))
            found += [f"{file.as_posix()}:{line}: {name}" for line, name in sorted(suspects) if is_private(name)]
    return found


def test_no_package_uses_the_underscored_names_of_another():
    found = violations(Path(inkplane.__file__).parent)
    found = [each for each in found if not (each.startswith("mpl/") and each.split()[-1] in MATPLOTLIB)]
    assert [each for each in found if not each.endswith("_default_root")] == []  # tkinter's, with no public name


@pytest.mark.parametrize(
    "line",
    [
        "thing._secret",
        "self.thing._secret.shape",
        "thing._secret = 1",
        "self._secret()",
        "getattr(thing, '_secret', None)",
        "from inkplane.low.thing import _secret",
        "from ..low.thing import _secret as secret",
        "import inkplane.low._secret",
    ],
)
def test_a_planted_use_is_found(tmp_path, line):
    for package in ("low", "high"):
        (tmp_path / package).mkdir()
    (tmp_path / "low" / "thing.py").write_text("def _secret(): ...")
    (tmp_path / "low" / "neighbour.py").write_text("from .thing import _secret\nthing._secret, row._replace()")
    (tmp_path / "high" / "user.py").write_text(line)
    assert violations(tmp_path) == ["high/user.py:1: _secret"]
