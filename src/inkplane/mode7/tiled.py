"""Reading a Tiled map: its tilesets, layers and objects."""

import cmath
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
from inkplane.images.image import Image, read_image
from inkplane.inputs.color import Rgba
from inkplane.mode7.baking import Grid
from inkplane.mode7.decor import ImageLayer, ObjectLayer
from inkplane.mode7.lattice import ORIENTATIONS, Lattice
from inkplane.mode7.tiled_files import Node, cells_of, properties_of, read_node
from inkplane.mode7.tiles import ID_BITS, MAX_TILES, MapObject, Tile, TileLayer, check_shape, cut_sheet, tinted

SUFFIXES = ".tmx", ".tmj", ".json"
_FARTHEST = 2**24
_ANCHORS = {"left": (0, 0), "right": (0, 1), "top": (1, 0), "bottom": (1, 1)}  # an axis, and the share along it


class TiledMap(NamedTuple):
    grid: Grid
    layers: list[TileLayer]
    decor: list[ImageLayer | ObjectLayer]  # those that show, bottom first
    objects: list[MapObject]
    properties: dict[str, Any]
    left_out: list[str]


def read_map(path: PathLike, draws_objects: bool) -> TiledMap:
    """Give a TMX or JSON map, with the files that it names. Raises InkplaneError."""
    with faults_named(path):
        node = read_node(Path(path))
        if "orientation" not in node:
            raise Unreadable("is not a Tiled map")
        if node["orientation"] not in ORIENTATIONS:
            raise Unreadable(f"is a map of the {node['orientation']!r:.30} kind, which inkplane cannot draw")
        try:
            return _Reader(Path(path).parent, _lattice_of(node)).read(node, draws_objects)
        except KeyError as error:
            raise Unreadable(f"is damaged: {error} is missing") from None
        except (ValueError, TypeError, AttributeError, OverflowError, IndexError, RecursionError) as error:
            raise Unreadable(f"cannot be used: {error}") from None
        except InkplaneError as error:
            raise Unreadable(f"needs {error}") from None


class _Reader:
    def __init__(self, folder: Path, lattice: Lattice) -> None:
        self._folder, self._lattice = folder, lattice
        self._left_out: list[str] = []
        self._tiles: dict[int, Tile] = {}
        self._first_ids: dict[Path, int] = {}  # of external tilesets
        self._node, self._sheet = functools.cache(_linked_node), functools.cache(_sheet)

    def read(self, node: Node, draws_objects: bool) -> TiledMap:
        size, layers = self._lattice.size, list(_flattened(node, {}))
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
            TileLayer(grid["name"], tiles, grid["visible"], grid["opacity"], _offset_of(grid), grid["tint"])
            for grid, tiles in zip(grids, cells, strict=False)
        ]
        objects, decor, above = list[MapObject](), list[ImageLayer | ObjectLayer](), 0
        for layer in layers:
            own = [self._object(each, layer) for each in layer.get("objects", [])]
            objects, above = objects + own, above + (layer["type"] == "tilelayer")
            if layer["visible"]:
                decor += self._decor(layer, above, [each for each in own if each.visible and draws_objects])
        if not (decor or cells.any()) and any(each.tile and each.visible for each in objects):
            self._left_out.append("all that it shows, which is tile objects; `objects=True` draws them")
        grid, tile_layers = (
            Grid(self._lattice, (left, top, right, bottom), self._tiles),
            tile_layers or [TileLayer("", cells[0])],
        )
        return TiledMap(grid, tile_layers, decor, objects, properties_of(node), self._left_out)

    def _decor(self, layer: Node, above: int, objects: list[MapObject]) -> list[ImageLayer | ObjectLayer]:
        """What a visible layer shows, if it is no tile layer. Notes what it cannot show."""
        name, tint = f"{layer['name']!r:.60}", (*layer["tint"][:3], layer["tint"][3] * layer["opacity"])
        shown = [each for each in objects if each.tile & ID_BITS in self._tiles]
        losses = {
            f"the blend mode of {name}": layer["mode"] != "normal",
            f"the text in {name}": any(each.shape == "text" for each in objects),
            f"the objects in {name} whose tiles are missing": len(shown) < sum(bool(each.tile) for each in objects),
            f"the layer {name}, of an unknown kind": layer["type"] not in ("tilelayer", "objectgroup", "imagelayer"),
        }
        self._left_out += filter(losses.get, losses)
        if layer.get("draworder") != "index":
            shown.sort(key=lambda each: each.position[1])
        if layer["type"] != "imagelayer" or layer.get("image", "") == "":
            return [ObjectLayer(above, shown, self._tiles, tint)] if shown else []
        try:
            image = self._sheet(_beside(self._folder, layer["image"]), layer.get("transparentcolor"))
        except (InkplaneError, Unreadable, ValueError) as error:
            self._left_out.append(f"the image layer {name} ({error})")
            return []
        across, down = (layer.get(key) in (True, "1") for key in ("repeatx", "repeaty"))
        x, y = (layer[f"offset{axis}"] + _place(layer.get(axis) or 0) for axis in "xy")  # old files have x and y
        return [ImageLayer(above, Image(tinted(image, tint)), (x, y), (across, down))]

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
        shared: dict[str, Any] = {
            "offset": (x, y),
            "anchor": _anchor_of(node.get("objectalignment", "unspecified"), self._lattice),
            "fills_cell": node.get("tilerendersize") == "grid",
            "keeps_shape": node.get("fillmode") == "preserve-aspect-fit",
        }
        self._tiles |= {first + id: tile._replace(**shared) for id, tile in tiles.items()}
        if len(self._tiles) > MAX_TILES:
            raise ValueError(f"a map has at most {MAX_TILES:,} kinds of tile")

    def _object(self, node: Node, layer: Node) -> MapObject:
        if "template" in node:
            base = self._template(_beside(self._folder, node["template"]))
            node = base | node | {"properties": properties_of(base) | properties_of(node)}
        x, y, width, height, angle = (_place(node.get(name, 0)) for name in ("x", "y", "width", "height", "rotation"))
        lattice, cell = self._lattice, int(node.get("gid", 0))
        at, turn = (
            lattice.on_map(x, y) + complex(layer["offsetx"], layer["offsety"]),
            cmath.rect(1, math.radians(angle)),
        )
        corners = [
            at + turn * (lattice.on_map(_place(each["x"]), _place(each["y"])) - lattice.on_map(0, 0))
            for each in node.get("polygon") or node.get("polyline", [])
        ]
        shape = next(filter(node.get, ("ellipse", "capsule", "point", "polygon", "polyline", "text")), "rectangle")
        inherited = {}
        if tile := self._tiles.get(cell & ID_BITS):
            inherited = dict(tile.properties or {})
            width, height = width or tile.box[2] - tile.box[0], height or tile.box[3] - tile.box[1]
        kind = inherited.pop("class", "")
        return MapObject(
            str(node.get("name") or ""),
            str(node.get("class") or node.get("type") or kind),
            layer["name"],
            (at.real, at.imag),
            (width, height),
            angle,
            cell,
            [(corner.real, corner.imag) for corner in corners],
            layer["visible"] and _shows(node),
            inherited | properties_of(node),
            "tile" if cell else shape,
            min(max(_place(node.get("opacity", 1)), 0), 1),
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
        own["name"], own["visible"] = str(layer.get("name") or ""), _shows(layer) and group.get("visible", True)
        own["opacity"] = min(max(_place(layer.get("opacity", 1)), 0), 1) * group.get("opacity", 1)
        own["tint"] = tuple(np.multiply(_tint_of(layer.get("tintcolor", "#ffffff")), group.get("tint", 1)).tolist())
        own["mode"] = layer.get("mode") or group.get("mode", "normal")
        yield from _flattened(layer, own) if layer["type"] == "group" else [own]


def _lattice_of(node: Node) -> Lattice:
    size, orientation = (int(node["tilewidth"]), int(node["tileheight"])), node["orientation"]
    axis, side = (
        int(node.get("staggeraxis") != "x"),
        int(node.get("hexsidelength", 0)) if orientation == "hexagonal" else 0,
    )
    if not 0 <= side <= max(size[axis], 0):
        raise ValueError("a hexagon's side must be from 0 to the size of a cell")
    order, rows = str(node.get("renderorder", "right-down")), int(_place(node.get("height", 0)))
    return Lattice(size, orientation, order, rows, axis, node.get("staggerindex") == "even", side)


def _anchor_of(alignment: str, lattice: Lattice) -> tuple[float, float]:
    if alignment == "unspecified":
        alignment = "bottom" if lattice.orientation == "isometric" else "bottomleft"
    shares = dict(place for word, place in _ANCHORS.items() if word in alignment)
    return shares.get(0, 0.5), shares.get(1, 0.5)


def _tint_of(text: str) -> Rgba:
    """From #RRGGBB or #AARRGGBB."""
    alpha, red, green, blue = (channel / 255 for channel in bytes.fromhex(text.removeprefix("#").rjust(8, "f")))
    return red, green, blue, alpha


def _offset_of(layer: Node) -> tuple[int, int]:
    return round(layer["offsetx"]), round(layer["offsety"])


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
