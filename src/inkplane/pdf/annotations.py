"""A page's annotations: which of them show, drawing them into the page, and what of each is handed on."""

from typing import Any

from pikepdf import Array, Dictionary, Matrix, Rectangle

from inkplane.pdf.appearances import add_appearances, appearance_of
from inkplane.pdf.content import clean_resource
from inkplane.pdf.fields import FIELD_KEYS, form_of, is_fillable
from inkplane.pdf.objects import dictionary_of, entries_of, number_of, numbers_of, only, rectangle_of
from inkplane.pdf.source import Source, damage_named

_HIDDEN, _NO_VIEW = 2, 32  # flags
_COMMENTS = "Text FreeText Line Square Circle Polygon PolyLine Highlight Underline Squiggly StrikeOut Stamp Caret Ink"
_KEPT = f"""Type Subtype Rect F C IC CA BM BS BE Border RD AS Contents RC DS T TU Subj M CreationDate NM Name Open
    State StateModel RT IT QuadPoints InkList Vertices L LE LL LLE LLO CL Cap CP CO H MK Rotate {FIELD_KEYS}"""
_POINT_LISTS = "/QuadPoints", "/Vertices", "/L", "/CL"


def shown_annotations(source: Source, index: int) -> list[Any]:
    """Give the annotations that show on a page, bottom first, each with an appearance if it draws anything."""
    page, box = source.pages[index], source.box_of(index)

    def shows(annotation: Any) -> bool:
        own, flags = rectangle_of(annotation.get("/Rect")), int(number_of(annotation.get("/F"), 0))
        is_there = annotation.get("/Subtype") == "/Popup" or (own is not None and meet(own, box))
        return is_there and not flags & (_HIDDEN | _NO_VIEW) and source.optional_content.shows(annotation.get("/OC"))

    listed = [each for each in entries_of(page.get("/Annots")) if isinstance(each, Dictionary) and shows(each)]
    shown = [each if each.is_indirect else source.pdf.make_indirect(each) for each in listed]
    if fresh := [each for each in shown if each.objgen not in source.cleaned]:
        add_appearances(source, fresh)
        for annotation in fresh:
            normal = dictionary_of(annotation.get("/AP")).get("/N")
            for form in normal.values() if isinstance(normal, Dictionary) else [normal]:
                clean_resource(source, form, form_of(source).get("/DR"))
        source.cleaned.update(each.objgen for each in fresh)
        page.Annots = Array(shown)
    return shown


def draws_annotations(source: Source, index: int) -> bool:
    """Has a page any annotation or field that can be seen? Raises InkplaneError if they are damaged."""
    with damage_named(f"page {index + 1} of a PDF in the document"):
        return any(
            appearance_of(each) is not None or each.get("/Subtype") == "/Widget"
            for each in shown_annotations(source, index)
        )


def can_be_handed_on(annotation: Any) -> bool:
    """Is it a link, a comment or a fillable field? Any other may hold a file or a script, and is only drawn."""
    kind = str(annotation.get("/Subtype"))[1:]
    return is_fillable(annotation) if kind == "Widget" else kind in (*_COMMENTS.split(), "Link", "Popup")


def drawing_of(annotation: Any, name: str) -> str:
    """Give the operators that draw an annotation's appearance, as the form of this name, into its page."""
    form, wanted = appearance_of(annotation), rectangle_of(annotation.Rect)
    matrix, own = numbers_of(form.get("/Matrix")), rectangle_of(form.BBox)
    assert wanted and own
    own = Matrix(*matrix).transform(own) if len(matrix) == 6 else own
    across, up = wanted.width / (own.width or 1), wanted.height / (own.height or 1)
    return f"q {across:f} 0 0 {up:f} {wanted.llx - own.llx * across:f} {wanted.lly - own.lly * up:f} cm {name} Do Q\n"


def handed_on(annotation: Any, matrix: Matrix) -> Any:
    """Give a new dictionary of how an annotation looks and what it says, moved by a matrix.

    It has no action or parent.
    """
    own = only(_KEPT, annotation)
    if "/AP" in annotation and annotation.Subtype != "/Link":  # viewers draw a link's border themselves
        own.AP = only("N", dictionary_of(annotation.AP))
    if "/MK" in own:
        own.MK = only("R BC BG CA", dictionary_of(own.MK))
    if matrix == Matrix():
        return own
    own.Rect = matrix.transform(rectangle_of(own.get("/Rect")) or Rectangle(0, 0, 1, 1)).as_array()
    for key in _POINT_LISTS:
        if key in own:
            own[key] = _moved(own[key], matrix)
    if "/InkList" in own:
        own.InkList = Array([_moved(each, matrix) for each in entries_of(own.InkList)])
    return own


def meet(a: Rectangle, b: Rectangle) -> bool:
    """Do two rectangles overlap?"""
    return a.llx < b.urx and b.llx < a.urx and a.lly < b.ury and b.lly < a.ury


def _moved(points: Any, matrix: Matrix) -> Array:
    numbers = numbers_of(points)
    return Array([each for point in zip(numbers[::2], numbers[1::2], strict=False) for each in matrix.transform(point)])
