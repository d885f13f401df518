"""Geographic shapes as points and offsets: shapely's in bulk, and GeoJSON's dicts or anything that offers one."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array, numbers
from inkplane.jit import Matrix, Vector, kernel

_LINE, _SHELL, _HOLE = range(3)
_POLYGON, _FIRST_COLLECTION = 3, 4  # of shapely's numbers for types
_ARE_SEVERAL = {"Point": False, "LineString": False, "LinearRing": False, "MultiPoint": True, "MultiLineString": True}


class _Runs(NamedTuple):
    """Rings and lines, end to end, in the order of the geometries that own them."""

    points: Array
    lengths: Array
    owners: Array
    roles: Array


def geometries_in(value: Any) -> Any:
    """Give a list or array of the geometries in a caller's `points`; None if those are anything else."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return None
    if isinstance(value, np.ndarray | list | tuple):
        first = next((each for each in getattr(value, "flat", value) if each is not None), None)
        return value if _is_geometry(first) else None
    if hasattr(value, "iloc"):  # a column, or a frame that has one of geometries
        column = value.geometry if "geometry" in getattr(value, "columns", ()) else value
        return geometries_in(np.asarray(column))
    if hasattr(value, "__array__") and not isinstance(value, Mapping):
        return geometries_in(np.asarray(value)) if "geometry" in str(getattr(value, "dtype", "")) else None
    if not _is_geometry(value):
        return None
    given = value if "shapely" in type(value).__module__ else getattr(value, "__geo_interface__", value)
    return (
        given.get("features", [])
        if isinstance(given, Mapping) and given.get("type") == "FeatureCollection"
        else [value]
    )


def outlines_of(geometries: Any, filled: bool) -> tuple[Array, Array]:
    """Give points with a gap after each ring or line, and an offset for each geometry.

    Holes wind against their shells.
    """
    shapely = sys.modules.get("shapely")
    column = np.fromiter(geometries, object, len(geometries))
    is_shapely = shapely and shapely.is_valid_input(column).all()
    points, lengths, owners, roles = _from_shapely(shapely, column) if is_shapely else _from_geojson(column)
    if filled and (is_line := (roles == _LINE) & (lengths > 0)).any():
        raise ValueError(
            f"points must be polygons to be filled, but geometry {owners[is_line][0]} has a line or a point"
        )
    lengths, owners, roles = (each[lengths > 0] for each in (lengths, owners, roles))
    out = np.empty((len(points) + len(lengths), 2))
    _put_runs(points, lengths, roles.astype(np.int64), filled, out)
    sizes = np.bincount(owners, lengths + 1, len(column)).astype(np.int64)
    return out, np.r_[0, sizes.cumsum()]


@kernel
def _put_runs(
    points: Matrix[np.float64],
    lengths: Vector[np.int64],
    roles: Vector[np.int64],
    filled: bool,
    out: Matrix[np.float64],
) -> None:
    first = 0
    for run, length in enumerate(lengths):
        own, area = points[first : first + length], 0.0
        for point in range(2, length if filled else 0):  # from the first point, so that a ring need not be closed
            x, y = own[point - 1, 0] - own[0, 0], own[point - 1, 1] - own[0, 1]
            area += x * (own[point, 1] - own[0, 1]) - y * (own[point, 0] - own[0, 0])
        is_backward = filled and (area < 0) != (roles[run] == _HOLE)
        for point in range(length):
            at = first + run + (length - 1 - point if is_backward else point)
            out[at, 0], out[at, 1] = own[point, 0], own[point, 1]
        first += length
        out[first + run, 0] = out[first + run, 1] = np.nan


def _is_geometry(value: object) -> bool:
    if isinstance(value, Mapping):
        return "type" in value
    return hasattr(type(value), "__geo_interface__") or hasattr(
        value, "__geo_interface__"
    )  # the first spares making it


def _from_shapely(shapely: Any, parts: Array) -> _Runs:
    owners = np.arange(len(parts))
    while (shapely.get_type_id(parts) >= _FIRST_COLLECTION).any():
        parts, index = shapely.get_parts(parts, return_index=True)
        owners = owners[index]
    is_polygon = shapely.get_type_id(parts) == _POLYGON
    holes = shapely.get_num_interior_rings(parts)
    lengths, index = shapely.get_num_coordinates(parts).repeat(holes + 1), np.arange(len(parts)).repeat(holes + 1)
    has_holes = (holes > 0)[index]
    lengths[has_holes] = shapely.get_num_coordinates(shapely.get_rings(parts[holes > 0]))
    roles = np.where(np.diff(index, prepend=-1) > 0, is_polygon[index] * _SHELL, _HOLE)
    return _Runs(shapely.get_coordinates(parts), lengths.astype(np.int64), owners[index], roles)


def _from_geojson(geometries: Array) -> _Runs:
    runs, owners, roles = [np.empty((0, 2))], [], []
    for owner, geometry in enumerate(geometries):
        try:
            for role, places in _runs_in(geometry):
                if len(points := numbers(places, "coordinates")):
                    runs.append(points[:, [0, 1]])
                    owners.append(owner)
                    roles.append(role)
        except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
            raise ValueError(f"points has a geometry, number {owner}, that is not GeoJSON ({error!r:.80})") from None
    lengths = np.array(list(map(len, runs[1:])), np.int64)
    return _Runs(np.ascontiguousarray(np.concatenate(runs), float), lengths, np.array(owners, np.intp), np.array(roles))


def _runs_in(geometry: Any) -> Iterator[tuple[int, Any]]:
    if (given := getattr(geometry, "__geo_interface__", geometry)) is None:
        return
    kind = given["type"]
    if kind in ("Feature", "FeatureCollection", "GeometryCollection"):
        for part in [given["geometry"]] if kind == "Feature" else given.get("features") or given.get("geometries", ()):
            yield from _runs_in(part)
    elif kind in ("Polygon", "MultiPolygon"):
        for rings in [given["coordinates"]] if kind == "Polygon" else given["coordinates"]:
            yield from ((_HOLE if number else _SHELL, ring) for number, ring in enumerate(rings))
    else:
        for places in given["coordinates"] if _ARE_SEVERAL[kind] else [given["coordinates"]]:
            yield _LINE, [places] if "Point" in kind and len(places) else places
