"""Reducing a page to what it draws: hidden layers go, and so do the resources that only other pages use."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pikepdf
from pikepdf import ContentStreamInstruction, Dictionary, Name, Operator, Stream

from inkplane.pdf.objects import dictionary_of
from inkplane.pdf.source import Source

# For each operator that names a resource: of which kind, and by which operand.
_NAMING = {
    "Do": ("/XObject", 0),
    "Tf": ("/Font", 0),
    "gs": ("/ExtGState", 0),
    "sh": ("/Shading", 0),
    "scn": ("/Pattern", -1),
    "SCN": ("/Pattern", -1),
    "BDC": ("/Properties", -1),
    "DP": ("/Properties", -1),
}
_BUILDING, _CLIPPING = {"m", "l", "c", "v", "y", "h", "re"}, {"W", "W*"}
_PAINTING = {"S", "s", "f", "F", "f*", "B", "B*", "b", "b*", "n"}
_DRAWING = {"Tj", "TJ", "Do", "sh", "INLINE IMAGE", "MP", "DP"}
_PLAIN = int, Name, pikepdf.String


def clean_page(source: Source, index: int) -> None:
    """Give a page resources of its own and one stream of content, after which the graphics state is as before it."""
    page = source.pages[index]
    if page.objgen in source.cleaned:
        return
    pikepdf.Page(page).contents_coalesce()
    stream = page.get("/Contents")
    data = stream.read_bytes() if isinstance(stream, Stream) else b""
    own = source.pdf.make_stream(data)
    page.Resources, operators = _cleaned(source, [own], dictionary_of(page.get("/Resources")))
    depth = lowest = 0
    for operator in operators:
        depth += (operator == "q") - (operator == "Q")
        lowest = min(lowest, depth)
    page.Contents = source.pdf.make_stream(b"q\n" * (1 - lowest) + own.read_bytes() + b"\nQ" * (1 + depth - lowest))
    source.cleaned.add(page.objgen)


def clean_resource(source: Source, resource: Any, inherited: Any) -> None:
    """Clean a form, a pattern, a font or a mask in the same way. `inherited` are the resources around it."""
    if not isinstance(resource, Dictionary | Stream) or resource.objgen in source.cleaned:
        return
    if resource.is_indirect:
        source.cleaned.add(resource.objgen)
    streams = [each for each in dictionary_of(resource.get("/CharProcs")).values() if isinstance(each, Stream)]
    if isinstance(resource, Stream) and (resource.get("/Subtype") == "/Form" or "/BBox" in resource):
        streams = [resource]
    if streams:
        resource.Resources = _cleaned(source, streams, dictionary_of(resource.get("/Resources", inherited)))[0]
    inner = dictionary_of(resource.get("/SMask")).get("/G"), resource.get("/ExtGState")
    for each in inner:
        clean_resource(source, each, inherited)


def _cleaned(source: Source, streams: list[Any], resources: Any) -> tuple[Any, list[str]]:
    """Rewrites the streams if they have layers. Gives the resources that they use, and some of their operators."""
    used, operators = defaultdict[str, dict[str, Any]](dict), list[str]()
    for stream in streams:
        if source.optional_content:
            _drop_hidden(source, stream, resources)
        for instruction in _parsed(stream, " ".join([*_NAMING, "q", "Q"])):
            operators.append(operator := str(instruction.operator))
            if operator in _NAMING and (resource := _named(instruction, resources)) is not None:
                kind, place = _NAMING[operator]
                used[kind][instruction.operands[place]] = resource
    own: Any = Dictionary()
    for kind, table in used.items():
        own[kind] = Dictionary()
        for name, resource in table.items():
            clean_resource(source, resource, resources)
            own[kind][name] = _without_metadata(resource) if kind == "/Properties" else resource
    if "/ColorSpace" in resources:  # these hold no content, and images name them in ways of their own
        own.ColorSpace = resources.ColorSpace
    return own, operators


def _without_metadata(properties: Any) -> Any:
    return Dictionary({key: each for key, each in dictionary_of(properties).items() if isinstance(each, _PLAIN)})


def _named(instruction: Any, resources: Any) -> Any:
    (kind, place), operands = _NAMING[str(instruction.operator)], list(instruction.operands)
    is_named = operands and isinstance(operands[place], Name)
    return dictionary_of(resources.get(kind)).get(operands[place]) if is_named else None


def _parsed(stream: Any, operators: str = "") -> list[Any]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Unexpected end of stream")  # viewers draw what comes before
        return pikepdf.parse_content_stream(stream, operators)


def _drop_hidden(source: Source, stream: Any, resources: Any) -> None:
    instructions = _parsed(stream)
    shown = list(_shown(source, instructions, resources))
    if len(shown) != len(instructions) or any(new is not old for new, old in zip(shown, instructions, strict=True)):
        stream.write(pikepdf.unparse_content_stream(shown))


def _shown(source: Source, instructions: list[Any], resources: Any) -> Iterator[Any]:
    """Hidden content still changes the graphics state, and clips. Layers that show become plain content."""
    shows, nesting, path = source.optional_content.shows, [True], list[Any]()
    for instruction in instructions:
        operator, operands = str(instruction.operator), list(instruction.operands)
        if operator in ("BDC", "BMC"):
            is_layer = operator == "BDC" and operands[:1] == [Name.OC]
            nesting.append(nesting[-1] and not (is_layer and not shows(_named(instruction, resources))))
            yield instruction if nesting[-1] and not is_layer else _instruction("BMC", Name.Span)
        elif operator == "EMC":
            nesting = nesting[:-1] or [True]
            yield instruction
        elif nesting[-1]:
            drawn = _named(instruction, resources) if operator == "Do" else None
            if not isinstance(drawn, Stream) or shows(drawn.get("/OC")):
                yield instruction
        elif operator in _BUILDING | _CLIPPING:
            path.append(instruction)
        elif operator in _PAINTING:
            if any(str(each.operator) in _CLIPPING for each in path):
                yield from (*path, _instruction("n"))
            path = []
        elif operator in ("'", '"'):
            yield _instruction("T*")
        elif operator not in _DRAWING:
            yield instruction


def _instruction(operator: str, *operands: Any) -> Any:
    return ContentStreamInstruction(list(operands), Operator(operator))
