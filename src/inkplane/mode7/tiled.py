"""Reading a Tiled map: its tilesets, layers and objects."""

import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
from PIL import ImageColor

from inkplane.errors import InkplaneError, Unreadable
from inkplane.files import PathLike, faults_named
from inkplane.mode7.tiled_files import Node, cells_of, properties_of, read_node
from inkplane.mode7.tiles import ID_BITS, MAX_TILES, MapObject, Tile, TileLayer, check_shape, cut_sheet
from inkplane.picture.image import read_image

SUFFIXES = ".tmx", ".tmj", ".json"
_FARTHEST = 2**24


class TiledMap(NamedTuple):
    tiles: dict[int, Tile]
    tile_size: tuple[int, int]
    layers: list[TileLayer]
    corner: tuple[int, int]  # the first cell's column and row
    objects: list[MapObject]
    properties: dict[str, Any]
    left_out: list[str]


def read_map(path: PathLike) -> TiledMap:
    with faults_named(path):
        node = read_node(Path(path))
        if "orientation" not in node:
            raise Unreadable("is not a Tiled map")
        if node["orientation"] != "orthogonal":
            raise Unreadable(f"is a map of the {node['orientation']!s:.30} kind; only orthogonal maps can be ground")
        try:
            return _Reader(Path(path).parent).read(node)
        except KeyError as error:
            raise Unreadable(f"is damaged: {error} is missing") from None
        except (ValueError, TypeError, AttributeError, OverflowError, IndexError, RecursionError) as error:
            raise Unreadable(f"cannot be used: {error}") from None
        except InkplaneError as error:
            raise Unreadable(f"needs {error}") from None


class _Reader:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tiles: dict[int, Tile] = {}
        self._first_ids: dict[Path, int] = {}  # of external tilesets
        self._node, self._sheet = functools.cache(_linked_node), functools.cache(_sheet)

    def read(self, node: Node) -> TiledMap:
        size, layers = (int(node["tilewidth"]), int(node["tileheight"])), list(_flattened(node, {}))
        grids = [layer for layer in layers if layer["type"] == "tilelayer"]
        parts = [
            (index, part) for index, grid in enumerate(grids) for part in grid.get("chunks", [grid]) if part.get("data")
        ]
        boxes = [_box(part) for _, part in parts] or [_box(node)]
        (left, top), (right, bottom) = np.min(boxes, axis=0)[:2].tolist(), np.max(boxes, axis=0)[2:].tolist()
        check_shape(len(grids), bottom - top, right - left, size)
        cells = np.zeros((max(len(grids), 1), bottom - top, right - left), np.uint32)
        if sum((box[2] - box[0]) * (box[3] - box[1]) for box in boxes) > cells.size:
            raise ValueError("its chunks overlap")
        for (index, part), box in zip(parts, boxes, strict=False):
            cells[index, box[1] - top : box[3] - top, box[0] - left : box[2] - left] = cells_of(grids[index], part)
        for tileset in node.get("tilesets", []):
            self._add_tileset(tileset)
        tile_layers = [
            TileLayer(
                grid["name"], tiles, grid["visible"], grid["opacity"], (round(grid["offsetx"]), round(grid["offsety"]))
            )
            for grid, tiles in zip(grids, cells, strict=False)
        ]
        objects = [self._object(each, layer) for layer in layers for each in layer.get("objects", [])]
        left_out = [f"the image layer {layer['name']!r}" for layer in layers if layer["type"] == "imagelayer"]
        left_out += [f"the tint of {grid['name']!r}" for grid in grids if "tintcolor" in grid]
        tile_layers = tile_layers or [TileLayer("", cells[0])]
        return TiledMap(self._tiles, size, tile_layers, (left, top), objects, properties_of(node), left_out)

    def _add_tileset(self, node: Node) -> None:
        first, folder = int(node["firstgid"]), self._folder
        if "source" in node:
            path = _beside(folder, node["source"])
            node, folder, self._first_ids[path] = self._node(path), path.parent, first
        tiles: dict[int, Tile] = {}
        if "image" in node:
            sheet = self._sheet(_beside(folder, node["image"]), node.get("transparentcolor"))
            size = int(node["tilewidth"]), int(node["tileheight"])
            tiles = dict(enumerate(cut_sheet(sheet, size, int(node.get("margin", 0)), int(node.get("spacing", 0)))))
        listed = node.get("tiles", [])
        for each in [rest | {"id": id} for id, rest in listed.items()] if isinstance(listed, dict) else listed:
            id = int(each["id"])
            if "image" in each:
                sheet = self._sheet(_beside(folder, each["image"]), None)
                x, y = int(each.get("x", 0)), int(each.get("y", 0))
                box = x, y, x + int(each.get("width", sheet.width)), y + int(each.get("height", sheet.height))
                if not (0 <= x < box[2] <= sheet.width and 0 <= y < box[3] <= sheet.height):
                    raise ValueError(f"tile {id} does not lie within its image")
                tiles[id] = Tile(sheet, box)
            if id in tiles:
                frames = [
                    (first + int(one["tileid"]), max(int(one["duration"]), 1)) for one in each.get("animation", [])
                ]
                kind = each.get("class") or each.get("type")
                properties = properties_of(each) | ({"class": kind} if kind else {})
                tiles[id] = tiles[id]._replace(frames=tuple(frames), properties=properties)
        if any(
            frame - first not in tiles or length > 2**31 for tile in tiles.values() for frame, length in tile.frames
        ):
            raise ValueError("an animation has a frame that is not in its tileset, or never ends")
        x, y = (round(_place(node.get("tileoffset", {}).get(axis, 0))) for axis in "xy")
        self._tiles |= {first + id: tile._replace(offset=(x, y)) for id, tile in tiles.items()}
        if len(self._tiles) > MAX_TILES:
            raise ValueError(f"a map has at most {MAX_TILES:,} kinds of tile")

    def _object(self, node: Node, layer: Node) -> MapObject:
        if "template" in node:
            base = self._template(_beside(self._folder, node["template"]))
            node = base | node | {"properties": properties_of(base) | properties_of(node)}
        x, y, width, height, angle = (_place(node.get(name, 0)) for name in ("x", "y", "width", "height", "rotation"))
        at, turn = complex(x + layer["offsetx"], y + layer["offsety"]), np.exp(1j * math.radians(angle))
        corners = [
            at + turn * complex(_place(each["x"]), _place(each["y"]))
            for each in node.get("polygon") or node.get("polyline", [])
        ]
        return MapObject(
            str(node.get("name", "")),
            str(node.get("class") or node.get("type", "")),
            layer["name"],
            (at.real, at.imag),
            (width, height),
            angle,
            int(node.get("gid", 0)),
            [(float(corner.real), float(corner.imag)) for corner in corners],
            layer["visible"] and _shows(node),
            properties_of(node),
        )

    def _template(self, path: Path) -> Node:
        node = self._node(path)
        base, tileset = node.get("object") or node["objects"][0], node.get("tileset") or node.get("tilesets", [None])[0]
        if not tileset:
            return base
        cell, first = int(base["gid"]), self._first_ids.get(_beside(path.parent, tileset["source"]))
        return base | {"gid": cell & ~ID_BITS | (cell & ID_BITS) - int(tileset["firstgid"]) + first if first else 0}


def _flattened(node: Node, group: Node) -> Iterator[Node]:
    """The layers, bottom first, each with what its groups add."""
    for layer in node.get("layers", []):
        own = layer | {axis: _place(layer.get(axis, 0)) + group.get(axis, 0) for axis in ("offsetx", "offsety")}
        own["name"], own["visible"] = str(layer.get("name", "")), _shows(layer) and group.get("visible", True)
        own["opacity"] = min(max(_place(layer.get("opacity", 1)), 0), 1) * group.get("opacity", 1)
        yield from _flattened(layer, own) if layer["type"] == "group" else [own]


def _shows(node: Node) -> bool:
    return node.get("visible") not in ("0", False)


def _place(value: Any) -> float:
    if not abs(float(value)) <= _FARTHEST:
        raise ValueError(f"{value!r:.30} is not a number within {_FARTHEST:,} of 0")
    return float(value)


def _box(part: Node) -> tuple[int, int, int, int]:
    x, y, width, height = (int(_place(part.get(name, 0))) for name in ("x", "y", "width", "height"))
    if min(width, height) < 1:
        raise ValueError("a layer's width and height must be above 0")
    return x, y, x + width, y + height


def _beside(folder: Path, name: str | None) -> Path:
    if not name:
        raise ValueError("an image is embedded in it, and must be a file")
    return Path(os.path.normpath(folder / name.replace("\\", "/")))


def _linked_node(path: Path) -> Node:
    with faults_named(path):
        return read_node(path)


def _sheet(path: Path, transparent: str | None) -> PIL.Image.Image:
    if not path.is_file():
        raise Unreadable(f"needs the image {path}, which is missing")
    image = read_image(path)
    if not transparent:
        return image
    pixels = np.array(image)
    pixels[(pixels[..., :3] == ImageColor.getrgb("#" + transparent[-6:])).all(axis=2)] = 0
    return PIL.Image.fromarray(pixels)
