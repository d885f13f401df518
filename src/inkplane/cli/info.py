"""`inkplane info`: what a file holds, or what this machine draws with."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from inkplane.canvas.document import history_of
from inkplane.canvas.records import ERASES
from inkplane.cli.kinds import is_map, is_mesh
from inkplane.formats.load import load
from inkplane.mode7 import TileMap
from inkplane.surface.choice import describe_renderers
from inkplane.wireframe import Mesh
from inkplane.wireframe.mesh import face_count


def info(
    file: Annotated[Path | None, typer.Argument(help="A drawing, a mesh or a map. Without one, the renderers.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Count what a file holds, or list the renderers."""
    facts = _counts(file) if file else {"version": version("inkplane"), **describe_renderers()}
    if as_json:
        print(json.dumps(facts))
        return
    for name, value in facts.items():
        text = ",".join(f"{edge:.10g}" for edge in value) if isinstance(value, tuple) else value
        print(f"{name + ':':10}{'none' if value is None else text}")


def _counts(file: Path) -> dict[str, Any]:
    if is_mesh(file):
        mesh = Mesh.load(file)
        bounds = *mesh.vertices.min(axis=0).tolist(), *mesh.vertices.max(axis=0).tolist()
        return {"vertices": len(mesh.vertices), "faces": face_count(mesh), "edges": len(mesh.edges), "bounds": bounds}
    if is_map(file):
        tiles = TileMap.load(file)
        filled = sum(int(np.count_nonzero(layer.tiles)) for layer in tiles.layers)
        return {"layers": len(tiles.layers), "tiles": filled, "objects": len(tiles.objects), "bounds": tiles.bounds}
    document = load(file)
    history = history_of(document)
    table, layers, rows = history.table, history.layout.layers, history.present()
    samples = table.samples[: table.starts[table.rows]]
    gaps = np.flatnonzero(np.isnan(samples["x"]) | np.isnan(samples["y"]))
    lengths = np.diff(table.starts[: table.rows + 1] - gaps.searchsorted(table.starts[: table.rows + 1]))
    return {
        "layers": len(layers),
        "strokes": len(rows),
        "erasers": int(np.count_nonzero(table.records["flags"][rows] & ERASES)),
        "points": int(lengths[rows].sum()),
        "bounds": document.bounds,
    }
