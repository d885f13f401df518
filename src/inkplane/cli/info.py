"""`inkplane info`: what a file holds, or what this machine draws with."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from inkplane.cli.kinds import is_map, is_mesh
from inkplane.document.document import history_of
from inkplane.document.model.records import ERASES, FILL, IMAGE, KIND_NAMES, STROKE, TEXT, kinds_of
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
        tiles = TileMap.load(file, objects=True)
        filled = sum(int(np.count_nonzero(layer.tiles)) for layer in tiles.layers)
        return {"layers": len(tiles.layers), "tiles": filled, "objects": len(tiles.objects), "bounds": tiles.bounds}
    document = load(file)
    history = history_of(document)
    table, rows = history.table, history.present()
    kinds, starts = kinds_of(table.records[rows]), table.columns.starts[: table.rows + 1]
    samples, strokes = table.columns.samples[: starts[-1]], rows[kinds == STROKE]
    gaps = np.flatnonzero(np.isnan(samples["x"]) | np.isnan(samples["y"]))
    others = {f"{KIND_NAMES[kind]}s": int(np.count_nonzero(kinds == kind)) for kind in (FILL, TEXT, IMAGE)}
    return {
        "layers": len(history.layout.layers),
        "strokes": len(strokes),
        "erasers": int(np.count_nonzero(table.records["flags"][strokes] & ERASES)),
        "points": int(np.diff(starts - gaps.searchsorted(starts))[strokes].sum()),
        **{name: count for name, count in (others | {"pages": len(document.pages)}).items() if count},
        "bounds": document.bounds,
    }
