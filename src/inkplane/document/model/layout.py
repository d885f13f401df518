"""A document's layout, which is all but its items: paper, layers and pages. A step stores only what it changes."""

import json
from collections.abc import Iterator
from itertools import takewhile
from operator import is_
from typing import Any, NamedTuple

from inkplane.document.kinds.image import Photo
from inkplane.document.model.assets import check_name
from inkplane.document.model.records import FARTHEST, MAX_ID
from inkplane.document.model.ruling import Rules, check_page_ruling, check_ruling
from inkplane.inputs.arguments import Bounds, choice, fraction, number, positive, rectangle
from inkplane.inputs.color import Rgba, one_color
from inkplane.items.effects import BLENDS, REACH

MAX_LAYERS = 10_000
MAX_PAGES = 100_000
MAX_NAME = 1000


class Place(NamedTuple):
    """A view that has been given a name."""

    name: str
    x: float
    y: float
    zoom: float
    angle: float


# Each of the next three has `unknown`: the keys of a later version as JSON, which are written back as they came.


class Paper(NamedTuple):
    """The endless background. `unknown` keeps what a newer version stored, to be written back."""

    background: Rgba = (1.0, 1.0, 1.0, 1.0)
    ruling: str | None = None
    places: tuple[Place, ...] = ()
    unknown: str = "{}"


class LayerState(NamedTuple):
    """A layer, apart from its items. `unknown` keeps what a newer version stored, to be written back."""

    id: int
    name: str
    visible: bool = True
    opacity: float = 1.0
    blur: float = 0.0
    blend: str | None = None
    locked: bool = False
    unknown: str = "{}"

    @property
    def reach(self) -> float:
        """How far beyond its items it shows."""
        return REACH * self.blur

    @property
    def covering(self) -> float:
        """An opacity that is 1 only if its opaque items hide the layers under it."""
        return min(self.opacity, 0.5 if self.blur or self.blend not in (None, "normal") else 1)


class PdfPage(NamedTuple):
    """A page of a PDF that the document holds as an asset."""

    asset: str
    page: int  # from 0


class Page(NamedTuple):
    """A frame on the canvas. With no color, the document's background shows through."""

    id: int
    box: Bounds
    color: Rgba | None = None
    ruling: str | None = None
    rules: Rules | None = None  # how the ruling differs from the usual
    image: Photo | None = None
    pdf: PdfPage | None = None
    unknown: str = "{}"

    def assets(self) -> tuple[str, ...]:
        """Give the names of the assets that the page needs."""
        return (self.image.assets() if self.image else ()) + ((self.pdf.asset,) if self.pdf else ())


class Layout(NamedTuple):
    """All of a document but its items."""

    paper: Paper = Paper()
    layers: tuple[LayerState, ...] = (LayerState(0, "Layer 1"),)
    pages: tuple[Page, ...] = ()


NO_LAYOUT = Layout(layers=())  # before step 0


class Splice(NamedTuple):
    """Of layers or of pages: those with some ids go, and others come in at one place."""

    remove: tuple[int, ...] = ()
    at: int = 0
    insert: tuple[Any, ...] = ()


class LayoutChange(NamedTuple):
    """What one step does to the layout: the new paper, and a splice each for the layers and the pages."""

    paper: Paper
    layers: Splice
    pages: Splice

    def assets(self) -> Iterator[str]:
        return (name for page in self.pages.insert for name in page.assets())


def change_between(old: Layout, new: Layout) -> LayoutChange:
    """Give the change that turns one layout into another."""
    return LayoutChange(new.paper, _splice_between(old.layers, new.layers), _splice_between(old.pages, new.pages))


def changes_between(old: Layout, new: Layout) -> tuple[LayoutChange | None, LayoutChange | None]:
    """Give the change from `old` to `new`, and the one back; or None twice if they are the same object."""
    return (None, None) if old is new else (change_between(old, new), change_between(new, old))


def changed_layout(layout: Layout, change: LayoutChange) -> Layout:
    """Give a new layout, with the change made."""
    return Layout(change.paper, _spliced(layout.layers, change.layers), _spliced(layout.pages, change.pages))


def check_layer_count(count: int) -> None:
    """Raise ValueError if a document cannot have so many layers."""
    if count > MAX_LAYERS:
        raise ValueError(f"a document has at most {MAX_LAYERS:,} layers")


def check_blur(blur: Any) -> float:
    """Give a layer's blur as a float. Raises ValueError if it is out of range."""
    if not 0 <= (deviation := number(blur, "blur")) < FARTHEST:
        raise ValueError(f"blur must be from 0 to {FARTHEST:g}, not {blur!r}")
    return deviation


def check_blend(blend: Any) -> str | None:
    """Give a layer's blend. Raises ValueError if there is no such one."""
    return None if blend is None else choice(blend, "blend", BLENDS)


def check_page_box(box: Any) -> Bounds:
    """Give a page's (left, top, right, bottom) as floats. Raises ValueError if it is empty or too far out."""
    left, top, right, bottom = edges = rectangle(tuple(box) if type(box) is list else box, "box")
    if not (min(right - left, bottom - top) > 1 / FARTHEST and max(map(abs, edges)) < FARTHEST):
        raise ValueError(f"box must have a width and a height, and lie within {FARTHEST:g}, not {box!r:.80}")
    return edges


def _splice_between(old: tuple[Any, ...], new: tuple[Any, ...]) -> Splice:
    if old is new:
        return Splice()
    start = sum(takewhile(bool, map(is_, old, new)))
    end = min(sum(takewhile(bool, map(is_, reversed(old), reversed(new)))), min(len(old), len(new)) - start)
    return Splice(tuple(each.id for each in old[start : len(old) - end]), start, new[start : len(new) - end])


def _spliced(old: tuple[Any, ...], splice: Splice) -> tuple[Any, ...]:
    """By ids, so that no harm is done if an earlier change has been lost."""
    gone = {*splice.remove, *[each.id for each in splice.insert]}
    kept = tuple([each for each in old if each.id not in gone]) if gone else old
    return kept[: splice.at] + splice.insert + kept[splice.at :]


# As JSON.


def json_of(change: LayoutChange) -> bytes:
    """Give the change as it is stored in a file."""
    splices = {"layers": _facts_of(change.layers), "pages": _facts_of(change.pages)}
    return json.dumps(_facts_of(change.paper) | splices, separators=(",", ":")).encode()


def parse_change(text: bytes, before: Layout, is_whole: bool = False) -> LayoutChange:
    """Give the change of layout that a file's text describes.

    Raises ValueError unless it is sound. Version 1 has only layouts that are whole.
    """
    try:
        facts = json.loads(text)
        if is_whole:
            known = {layer: layer for layer in before.layers}
            layers = tuple(known.get(layer, layer) for layer in map(_layer, facts.pop("layers")))
            splices = _splice_between(before.layers, layers), Splice()
        else:
            splices = _splice(facts.pop("layers"), _layer), _splice(facts.pop("pages"), _page)
            layers = splices[0].insert
        look = one_color(facts.pop("background")), check_ruling(facts.pop("ruling", None))
        paper = Paper(*look, tuple(map(_place, facts.pop("places", ()))), json.dumps(facts))
    except (TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ValueError(repr(error)) from None
    for new, most in ((layers, MAX_LAYERS), (splices[1].insert, MAX_PAGES)):
        if not len({each.id for each in new}) == len(new) <= most:
            raise ValueError("the layers or pages are out of range")
    return LayoutChange(paper, *splices)


def _facts_of(value: Any) -> Any:
    if not hasattr(value, "_asdict"):
        return list(map(_facts_of, value)) if type(value) is tuple else value
    facts = {key: _facts_of(each) for key, each in value._asdict().items() if each is not None}
    unknown = facts.pop("unknown", "{}")
    return facts if unknown == "{}" else json.loads(unknown) | facts


def _splice(facts: Any, parse: Any) -> Splice:
    given = Splice(**facts)
    return Splice(tuple(map(_id, given.remove)), _id(given.at), tuple(map(parse, given.insert)))


def _id(value: Any) -> int:
    if type(value) is not int or not 0 <= value <= MAX_ID:
        raise ValueError("an id is out of range")
    return value


def _layer(facts: Any) -> LayerState:
    id, name, visible, opacity = (facts.pop(key) for key in ("id", "name", "visible", "opacity"))
    if (type(name), type(visible)) != (str, bool):
        raise ValueError("a layer is out of range")
    effects = check_blur(facts.pop("blur", 0)), check_blend(facts.pop("blend", None)), bool(facts.pop("locked", False))
    return LayerState(
        _id(id), name, visible, fraction(opacity, "opacity"), *effects, json.dumps(facts) if facts else "{}"
    )


def _place(facts: Any) -> Place:
    name, x, y, zoom, angle = Place(**facts)
    if type(name) is not str:
        raise ValueError("a place is out of range")
    return Place(name, number(x, "x"), number(y, "y"), positive(zoom, "zoom"), number(angle, "angle"))


def _page(facts: Any) -> Page:
    id, box, color, ruling, rules, image, pdf = (facts.pop(key, None) for key in Page._fields[:-1])
    return Page(
        _id(id),
        check_page_box(box),
        None if color is None else one_color(color),
        check_page_ruling(ruling),
        None if rules is None else Rules.parse(**rules),
        None if image is None else Photo.parse(**image),
        None if pdf is None else PdfPage(check_name(PdfPage(**pdf).asset), _id(pdf["page"])),
        json.dumps(facts) if facts else "{}",
    )
