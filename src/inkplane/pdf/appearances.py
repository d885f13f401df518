"""Appearances for annotations and fields that have none stored, so that every viewer shows what our screen does."""

import cmath
import io
from contextlib import closing
from typing import Any

import pikepdf
import pypdfium2
from pikepdf import Array, Dictionary, Name, Stream

from inkplane.pdf.fields import FIELD_KEYS, form_of, inherited
from inkplane.pdf.lock import PDFIUM
from inkplane.pdf.objects import dictionary_of, entries_of, number_of, numbers_of, only, rectangle_of
from inkplane.pdf.source import Source

_BY_PDFIUM = "Circle Square Highlight Underline StrikeOut Squiggly Text Widget FreeText Stamp"
_LOOKS = "Subtype Rect F C IC CA BS Border QuadPoints MK"
_MULTILINE, _PUSH_BUTTON, _COMBO = 1 << 12, 1 << 16, 1 << 17  # a field's flags
_COLORS = {1: ("G", "g"), 3: ("RG", "rg"), 4: ("K", "k")}


def appearance_of(annotation: Any) -> Any:
    """Give the form that an annotation shows as in its present state; None if it has none."""
    normal = dictionary_of(annotation.get("/AP")).get("/N")
    if isinstance(normal, Dictionary):
        state = annotation.get(
            "/AS", Name(next(iter(normal.keys()))) if len(normal) == 1 else inherited(annotation, "/V")
        )
        normal = normal.get(state if isinstance(state, Name) else Name.Off)
    return normal if isinstance(normal, Stream) and rectangle_of(normal.get("/BBox")) else None


def add_appearances(source: Source, annotations: list[Any]) -> None:
    """Give one to each of these that lacks it, or whose form says that it is out of date."""
    lacking = [each for each in annotations if _lacks_one(source, each)]
    for annotation in lacking:
        if drawing := _drawing_of(annotation):
            alpha = number_of(annotation.get("/CA"), 1)
            resources = Dictionary(ExtGState=Dictionary(Faded=Dictionary(CA=alpha, ca=alpha)))
            facts = {"Subtype": Name.Form, "BBox": annotation.Rect, "Resources": resources}
            annotation.AP = Dictionary(N=source.pdf.make_stream(f"/Faded gs {drawing}".encode(), **facts))
    if others := [each for each in lacking if str(each.get("/Subtype"))[1:] in _BY_PDFIUM.split()]:
        _ask_pdfium(source, others)


def _lacks_one(source: Source, annotation: Any) -> bool:
    if annotation.get("/Subtype") == "/Widget" and form_of(source).get("/NeedAppearances") is True:
        return appearance_of(annotation) is None if _is_toggle(annotation) else inherited(annotation, "/FT") != "/Sig"
    return "/N" not in dictionary_of(annotation.get("/AP"))


def _is_toggle(widget: Any) -> bool:
    return inherited(widget, "/FT") == "/Btn" and not int(number_of(inherited(widget, "/Ff"), 0)) & _PUSH_BUTTON


def _ask_pdfium(source: Source, annotations: list[Any]) -> None:
    """It makes them as it draws a page, so it is given one with nothing else on it."""
    scratch: Any = pikepdf.new()
    stand_ins = [_stand_in(each, number) for number, each in enumerate(annotations)]
    copies = [scratch.copy_foreign(source.pdf.make_indirect(each)) for each in stand_ins]
    scratch.add_blank_page().Annots = Array(copies)
    form = only("DA Q", form_of(source))
    form.DR = Dictionary(Font=dictionary_of(dictionary_of(form_of(source).get("/DR")).get("/Font")))
    scratch.Root.AcroForm = scratch.copy_foreign(source.pdf.make_indirect(form))
    scratch.Root.AcroForm.Fields = Array([each for each in copies if each.Subtype == "/Widget"])
    scratch.save(asked := io.BytesIO())
    with PDFIUM, pypdfium2.PdfDocument(asked.getvalue()) as pdf:
        pdf.init_forms()
        with closing(pdf[0]) as page:
            page.render(0.01).close()
        pdf.save(answered := io.BytesIO())
    source.lenders.append(drawn := pikepdf.open(answered))
    for annotation, own in zip(annotations, entries_of(drawn.pages[0].obj.get("/Annots")), strict=False):
        if "/N" in dictionary_of(own.get("/AP")):
            made = source.pdf.copy_foreign(drawn.make_indirect(only("N", own.AP)))
            annotation.AP = _with_own_states(annotation, made) if isinstance(made.N, Dictionary) else made


def _with_own_states(toggle: Any, made: Any) -> Any:
    """PDFium calls the state that is on "Yes". A state that the file does draw stays as it is."""
    own, states = dictionary_of(dictionary_of(toggle.get("/AP")).get("/N")), Dictionary()
    for name in {"/Off", *(own.keys() or ["/Yes"]), str(toggle.get("/AS", "/Off"))}:
        form = own.get(name) if isinstance(own.get(name), Stream) else made.N.get("/Off" if name == "/Off" else "/Yes")
        if form is not None:
            states[name] = form
    return Dictionary(N=states)


def _stand_in(annotation: Any, number: int) -> Any:
    """PDFium sets free text and stamps only as a field's."""
    own = only(_LOOKS, annotation)
    if annotation.Subtype == "/FreeText":
        own.Subtype, own.FT, own.Ff, own.V = Name.Widget, Name.Tx, _MULTILINE, annotation.get("/Contents", "")
        own.DA, own.Q = annotation.get("/DA", "/Helv 10 Tf 0 g"), annotation.get("/Q", 0)
        own.MK = Dictionary(BG=numbers_of(annotation.get("/C")), BC=[0] if _pen_width(annotation) else [])
    elif annotation.Subtype == "/Stamp":  # its name in a frame, as large as fits
        own.Subtype, own.FT, own.V = Name.Widget, Name.Tx, str(annotation.get("/Name", "/Draft"))[1:].upper()
        own.DA, own.Q, own.MK = "/Helv 0 Tf 0.7 0 0 rg", 1, Dictionary(BC=[0.7, 0, 0])
    elif annotation.Subtype == "/Widget":
        for key in FIELD_KEYS.split():
            if (value := inherited(annotation, f"/{key}")) is not None:
                own[f"/{key}"] = value
        if "/BC" not in dictionary_of(own.get("/MK")):  # or else room is left for a border all the same
            own.BS = Dictionary(W=0)
        if own.get("/FT") == "/Ch" and int(number_of(own.get("/Ff"), 0)) & _COMBO:  # its button is no part of the page
            options = [entries_of(each) for each in entries_of(own.get("/Opt"))]
            own.V = next((each[-1] for each in options if each and each[0] == own.get("/V")), own.get("/V", ""))
            own.FT, own.Ff = Name.Tx, 0
    own.T = str(number)
    return own


def _drawing_of(annotation: Any) -> str:
    """The operators for the kinds that are not left to PDFium; empty for others."""
    kind, width, box = annotation.get("/Subtype"), _pen_width(annotation), rectangle_of(annotation.get("/Rect"))
    line, inside = _color(annotation.get("/C", Array([0])), 0), _color(annotation.get("/IC"), 1)
    style, border = dictionary_of(annotation.get("/BS")), entries_of(annotation.get("/Border"))
    dash = numbers_of(style.get("/D", Array([3]))) if style.get("/S") == "/D" else numbers_of((border + [None] * 4)[3])
    pen = f"{line} {inside} {width:f} w [{' '.join(f'{each:f}' for each in dash)}] 0 d "
    if kind == "/Link" and box and line and width and ("/BS" in annotation or border):
        left, bottom, across, up = box.llx + width / 2, box.lly + width / 2, box.width - width, box.height - width
        return pen + f"{left:f} {bottom:f} {across:f} {0 if style.get('/S') == '/U' else up:f} re S"
    if kind == "/Ink":
        return pen + "".join(f"{_path(_points_in(each))}S " for each in entries_of(annotation.get("/InkList")))
    points = _points_in(annotation.get("/L" if kind == "/Line" else "/Vertices"))
    if str(kind) not in ("/Line", "/PolyLine", "/Polygon") or len(points) < 2:
        return ""
    closed = ("b" if inside else "s") if line and width else "f" if inside else "n"
    if kind == "/Polygon":
        return pen + _path(points) + closed
    ends = zip(entries_of(annotation.get("/LE")), (points[:2], points[:-3:-1]), strict=False)
    return (
        pen
        + _path(points)
        + "S [] 0 d "
        + "".join(_line_end(str(name), end[0], end[1], width, closed) for name, end in ends)
    )


def _line_end(name: str, tip: complex, before: complex, width: float, closed: str) -> str:
    back = cmath.rect(6 * max(width, 1), cmath.phase(before - tip))
    if name.endswith("Arrow"):
        barbs = [tip + (-back if name.startswith("/R") else back) * cmath.rect(1, turn) for turn in (0.5, -0.5)]
        return _path([barbs[0], tip, barbs[1]]) + ("S " if "Open" in name else f"{closed} ")
    corners, start = {"/Butt": (2, 0.5), "/Slash": (2, 0.7), "/Diamond": (4, 0), "/Square": (4, 0.5)}.get(name, (24, 0))
    around = [tip + back / 2 * cmath.rect(1, 2 * cmath.pi * (each + start) / corners) for each in range(corners)]
    return "" if name == "/None" else f"{_path(around)}{closed} "


def _points_in(value: Any) -> list[complex]:
    numbers = numbers_of(value)
    return [complex(x, y) for x, y in zip(numbers[::2], numbers[1::2], strict=False)]


def _path(points: list[complex]) -> str:
    return "".join(f"{point.real:f} {point.imag:f} {'l' if index else 'm'} " for index, point in enumerate(points))


def _pen_width(annotation: Any) -> float:
    border = numbers_of(annotation.get("/Border"))
    return max(number_of(dictionary_of(annotation.get("/BS")).get("/W"), border[2] if len(border) > 2 else 1), 0)


def _color(value: Any, fills: int) -> str:
    channels = numbers_of(value)
    return (
        " ".join([*(f"{each:f}" for each in channels), _COLORS[len(channels)][fills]])
        if len(channels) in _COLORS
        else ""
    )
