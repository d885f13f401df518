"""Which front end a file belongs to. Drawings are known by their content, and the rest by name."""

from pathlib import Path

from inkplane.mode7.tiled import SUFFIXES as MAP_SUFFIXES
from inkplane.wireframe.readers import SUFFIXES as MESH_SUFFIXES


def is_mesh(file: Path) -> bool:
    """Does its name say that it is a mesh?"""
    return file.suffix.lower() in MESH_SUFFIXES


def is_map(file: Path) -> bool:
    """Does its name say that it is a Tiled map?"""
    return file.suffix.lower() in MAP_SUFFIXES
