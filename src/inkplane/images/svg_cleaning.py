"""Someone's SVG picture with nothing but what it draws."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, tostring

import numpy as np

from inkplane.errors import InkplaneError
from inkplane.images.svg import SVG, Svg
from inkplane.images.texture import rows_of

_SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"}
_WORDS = {"text", "tspan", "textPath"}
_DEFINITIONS = {"defs", "symbol", "linearGradient", "radialGradient", "clipPath", "mask", "pattern", "marker", "filter"}
_DRAWN = _SHAPES | _WORDS | _DEFINITIONS | {"svg", "g", "use", "stop"}
_ATTRIBUTES = re.compile(
    r"[cdfr]?[xyz][12]?|f?r|d|k[1-4]|width|height|points|pathLength|viewBox|preserveAspectRatio|transform(-origin)?|offset"
    r"|(fill|stop|flood|stroke|clip|marker|font|text|color)(-[a-z-]+)?|opacity|mask(-type)?|filter|overflow|paint-order"
    r"|(gradient|pattern|clipPath|mask|marker|filter|primitive)(Content)?(Units|Transform|Width|Height)|spreadMethod|ref[XY]"
    r"|orient|rotate|(letter|word)-spacing|[a-z]+-baseline|baseline-shift|direction|startOffset|textLength|shape-rendering"
    r"|vector-effect|in2?|result|stdDeviation|mode|type|values|operator|radius|display|visibility|href|id"
)
_INHERITED = {"fill": "black", "stroke": "none", "fill-opacity": "1", "stroke-opacity": "1", "visibility": "visible"}
_SELECTOR = re.compile(r"([a-zA-Z]*)(?:([.#])([\w-]+))?")
_REFERENCE = re.compile(r"""url\(\s*['"]?([^'")]*)['"]?\s*\)""")
_COMPARED = 512  # pixels a side


def cleaned(svg: Svg, prefix: str) -> str | None:
    """Give an `svg` element of the same size, whose ids start with `prefix`.

    None if it cannot be had without its scripts, metadata and hidden parts and still look the same.
    """
    try:
        root = fromstring(svg.text)
        _apply_styles(root)
        _clean(root, _INHERITED)
        _keep_referenced(root, prefix)
        width, height = svg.size
        root.attrib = {"viewBox": f"0 0 {width} {height}"} | root.attrib | {"width": f"{width}", "height": f"{height}"}
        root.attrib |= {"xmlns": SVG[1:-1], "xmlns:xlink": "http://www.w3.org/1999/xlink", "x": "0", "y": "0"}
        size = [max(round(side * _COMPARED / max(svg.size)), 1) for side in svg.size]
        ours, theirs = (each.drawn(*size) for each in (Svg(tostring(root), "the picture"), svg))
    except (InkplaneError, RecursionError, ZeroDivisionError):
        return None
    if np.abs(rows_of(ours.texels(), *ours.size).astype(int) - rows_of(theirs.texels(), *theirs.size)).max() > 2:
        return None
    return tostring(root, "unicode")


def _declarations(text: str) -> dict[str, str]:
    return {
        name.strip(): value.strip() for name, _, value in (each.partition(":") for each in text.split(";")) if value
    }


def _apply_styles(root: Element) -> None:
    """As attributes. Only simple selectors are known; where others matter, the comparison of pixels will fail."""
    sheet = re.sub(r"(?s)/\*.*?\*/", "", "".join(each.text or "" for each in root.iter(f"{SVG}style")))
    rules: dict[tuple[str, ...], list[tuple[int, dict[str, str]]]] = {}
    for order, (selectors, _, body) in enumerate(rule.partition("{") for rule in sheet.split("}")):
        for found in filter(None, (_SELECTOR.fullmatch(each.strip()) for each in selectors.split(","))):
            rank = (found[2] == "#") << 42 | (found[2] == ".") << 41 | bool(found[1]) << 40 | order
            rules.setdefault(found.groups(""), []).append((rank, _declarations(body)))
    for element in root.iter():
        names = [("", ""), ("#", element.get("id", "")), *[(".", name) for name in element.get("class", "").split()]]
        own = [
            rule
            for tag in ("", element.tag.removeprefix(SVG))
            for name in names
            for rule in rules.get((tag, *name), ())
        ]
        for _, declarations in [*sorted(own, key=lambda rule: rule[0]), (0, _declarations(element.get("style", "")))]:
            element.attrib |= declarations


def _clean(element: Element, inherited: dict[str, str] | None) -> bool:
    """Gives whether it stays. What is only drawn by reference inherits from elsewhere."""
    tag = element.tag = "g" if element.tag == f"{SVG}a" else element.tag.removeprefix(SVG)
    given = {name.removeprefix("{http://www.w3.org/1999/xlink}"): value for name, value in element.attrib.items()}
    own = element.attrib = {name: value for name, value in given.items() if _ATTRIBUTES.fullmatch(name)}
    looks = (
        None
        if inherited is None or tag in _DEFINITIONS
        else {name: own.get(name, old) for name, old in inherited.items()}
    )
    if not (tag in _DRAWN or (tag.startswith("fe") and tag != "feImage")):
        return False
    if own.get("display") == "none" or _is_zero(own.get("opacity", "1")):
        return False
    if looks and tag in _SHAPES | _WORDS:
        paints = [
            looks[kind] not in ("none", "transparent") and not _is_zero(looks[f"{kind}-opacity"])
            for kind in ("fill", "stroke")
        ]
        if looks["visibility"] != "visible" or not any(paints):
            return False
    element[:] = [child for child in element if _clean(child, looks)]
    if tag not in _WORDS:
        element.text = None
        for child in element:
            child.tail = None
    return True


def _is_zero(text: str) -> bool:
    return bool(re.fullmatch(r"\s*0*\.?0*%?\s*", text))


def _keep_referenced(root: Element, prefix: str) -> None:
    """Definitions that nothing drawn refers to go, and the others get new ids."""
    by_id, names = {each.get("id"): each for each in root.iter()}, dict[str, str]()
    waiting = [root]
    while waiting:
        for element in _drawn_in(waiting.pop()):
            for name in _references_of(element):
                if name not in names and name in by_id:
                    names[name] = f"{prefix}-{len(names)}"
                    waiting.append(by_id[name])
    used = {by_id[name] for name in names}
    for parent in reversed(list(root.iter())):
        is_needed = [any(each in used for each in child.iter()) for child in parent] if parent.tag == "defs" else None
        keeps = is_needed or [child.tag not in _DEFINITIONS or not used.isdisjoint(child.iter()) for child in parent]
        parent[:] = [child for child, stays in zip(parent, keeps, strict=True) if stays]
    for element in root.iter():
        own = {
            name: _REFERENCE.sub(lambda found: f"url(#{names.get(found[1][1:], prefix)})", value)
            for name, value in element.items()
        }
        own |= {"xlink:href": f"#{names.get(own.pop('href').strip()[1:], prefix)}"} if "href" in own else {}
        old = own.pop("id", "")
        element.attrib = own | ({"id": names[old]} if element in used else {})


def _drawn_in(element: Element) -> Iterator[Element]:
    yield element
    for child in element:
        if child.tag not in _DEFINITIONS:
            yield from _drawn_in(child)


def _references_of(element: Element) -> list[str]:
    found = [each for value in element.attrib.values() for each in _REFERENCE.findall(value)]
    return [each.strip()[1:] for each in (*found, element.get("href", ""))]
