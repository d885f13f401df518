"""The source stays a tree in which a stranger can find things."""

import graphlib
from pathlib import Path

import grimp

import inkplane

PACKAGES = [path.parent for path in Path(inkplane.__file__).parent.rglob("__init__.py")]


def test_no_folder_holds_more_than_20_modules():
    assert len(PACKAGES) > 30 and [each for each in PACKAGES if len(list(each.glob("*.py"))) > 20] == []


def test_no_two_modules_of_a_package_differ_by_only_a_plural():
    for package in set(PACKAGES) - {Path(inkplane.__file__).parent}:
        names = {path.stem for path in package.rglob("*.py")}
        assert not names & {f"{name}{ending}" for name in names for ending in ("s", "es")}, package


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("inkplane", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(graph.modules)
