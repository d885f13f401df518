"""Tiled's files, XML or JSON, all in the shape of its JSON. Numbers from XML stay strings."""

import base64
import json
import sys
import zlib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from inkplane.errors import Unreadable
from inkplane.files import BYTE_ORDER_MARKS, read_whole, text_of
from inkplane.inputs.arguments import Array

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Node = dict[str, Any]
MAX_BYTES = 2**27
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects", "chunk": "chunks"}
_FROM_TEXT: dict[str, Any] = {"int": int, "object": int, "float": float, "bool": lambda text: text == "true"}


def read_node(path: Path) -> Node:
    """Give a map, tileset or template, in the shape of Tiled's JSON even if it is XML. Raises Unreadable."""
    data = read_whole(path, MAX_BYTES)
    try:
        # A byte order mark outranks the XML declaration, which editors leave as it was.
        text = (text_of(data) if data.startswith(BYTE_ORDER_MARKS) else data).lstrip()
        node = _from_xml(ElementTree.fromstring(text)) if text[:1] in ("<", b"<") else json.loads(text)
    except (ValueError, ElementTree.ParseError, LookupError) as error:
        raise Unreadable(f"is not Tiled's XML or JSON ({error})") from None
    except RecursionError:
        raise Unreadable("nests too deeply") from None
    if not isinstance(node, dict):
        raise Unreadable("is not a Tiled file")
    return node


def properties_of(node: Node) -> dict[str, Any]:
    """Give a node's custom properties, by name, as Python values."""
    listed = node.get("properties") or []
    return dict(listed) if isinstance(listed, dict) else {each["name"]: _json_value(each) for each in listed}


def cells_of(layer: Node, part: Node) -> Array:
    """Give those of a layer, or of one of its chunks, whose size the caller has checked."""
    width, height, data = int(part["width"]), int(part["height"]), part["data"]
    if layer.get("encoding") == "base64":
        cells = np.frombuffer(_unpacked(base64.b64decode(data), layer.get("compression"), 4 * width * height), "<u4")
    elif isinstance(data, str):
        cells = np.loadtxt(["".join(data.split()).rstrip(",") or "0"], np.uint32, delimiter=",", ndmin=1)
    else:
        cells = np.array(data, np.uint32)
    if cells.size != width * height:
        raise ValueError(f"layer {layer.get('name', '')!r} does not hold {width} by {height} cells")
    return cells.reshape(height, width)


def _unpacked(data: bytes, compression: str | None, size: int) -> bytes:
    if compression not in (None, "", "zlib", "gzip", "zstd"):
        raise ValueError(f"its compression, {compression!r:.30}, is unknown")
    try:
        if compression == "zstd":
            return zstd.ZstdDecompressor().decompress(data, size + 4)
        return zlib.decompressobj(47).decompress(data, size + 4) if compression else data
    except (zlib.error, zstd.ZstdError) as error:
        raise ValueError(str(error)) from None


def _from_xml(element: ElementTree.Element) -> Node:
    node: Node = dict(element.attrib)
    if element.tag in ("data", "chunk"):
        tiles = [int(tile.get("gid", 0)) for tile in element.findall("tile")]
        return node | {"data": tiles or element.text or ""} | _children(element, "chunk")
    for child in element:
        if child.tag in _LAYERS:
            node.setdefault("layers", []).append(_from_xml(child) | {"type": _LAYERS[child.tag]})
        elif child.tag in _LISTS:
            node.setdefault(_LISTS[child.tag], []).append(_from_xml(child))
        elif child.tag == "data":
            node |= _from_xml(child)
        elif child.tag == "image":
            node |= {"image": child.get("source"), "transparentcolor": child.get("trans")}
        elif child.tag == "tileoffset":
            node["tileoffset"] = child.attrib
        elif child.tag == "animation":
            node["animation"] = [frame.attrib for frame in child]
        elif child.tag in ("polygon", "polyline"):
            node[child.tag] = [dict(zip("xy", pair.split(","), strict=True)) for pair in child.attrib["points"].split()]
        elif child.tag in ("ellipse", "capsule", "point", "text"):
            node[child.tag] = True
        elif child.tag == "properties":
            node["properties"] = {each.attrib["name"]: _value(each) for each in child}
    return node


def _children(element: ElementTree.Element, tag: str) -> Node:
    found = element.findall(tag)
    return {_LISTS[tag]: list(map(_from_xml, found))} if found else {}


def _json_value(node: Node) -> Any:
    return list(map(_json_value, node["value"])) if node.get("type") == "list" else node["value"]


def _value(element: ElementTree.Element) -> Any:
    if element.get("type") == "list":
        return list(map(_value, element))
    if element.get("type") == "class":
        return properties_of(_from_xml(element))
    return _FROM_TEXT.get(element.get("type", ""), str)(element.get("value", element.text or ""))
