"""Putting others' pages into a new PDF. Each takes along what it shows, and nothing else of its file."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

import pikepdf
from pikepdf import Array, Dictionary, Matrix, Name, Rectangle, Stream

from inkplane.images.jpeg import bare_jpeg
from inkplane.pdf.annotations import can_be_handed_on, drawing_of, handed_on, meet, shown_annotations
from inkplane.pdf.appearances import appearance_of
from inkplane.pdf.content import clean_page
from inkplane.pdf.fields import Form
from inkplane.pdf.navigation import Navigation
from inkplane.pdf.objects import dictionary_of, only, rectangle_of
from inkplane.pdf.source import Source, damage_named

# For a box on a page's unit square, with y up: does ink lie on it? Annotations are shown over all of a page's
# content, so those under ink must be drawn into the page.
IsInked = Callable[[Rectangle], bool]

_NOT_DRAWN = "/Metadata /PieceInfo /LastModified /AF /OPI /Alternates /OC /Ref /StructParent /StructParents /PTEX"


class _Annotated(NamedTuple):
    source: Source
    sheet: Any
    matrix: Matrix
    annotations: list[tuple[Any, bool]]  # each says whether it has been drawn into the page


class Binder:
    """A PDF whose *sheets*, its own pages, take pages of sources. Calls raise InkplaneError if one is damaged."""

    def __init__(self, file: BinaryIO | None = None) -> None:
        """It starts with the sheets of a sound file, or with none."""
        self._pdf: Any = pikepdf.open(file) if file else pikepdf.new()
        self._sheets: list[Any] = [page.obj for page in self._pdf.pages]
        self._navigation, self._form, self._annotated = Navigation(), Form(self._copy), list[_Annotated]()
        self._page_forms: dict[tuple[Source, int], Any] = {}

    def append(self, source: Source, index: int, is_inked: IsInked = lambda _: False) -> None:
        """Add a page as it is, as a new sheet."""
        self._sheets.append(sheet := self._pdf.add_blank_page().obj)
        with _damage_to(index):
            self._become(sheet, source, index, is_inked)

    def lay_under(self, number: int, source: Source, index: int, is_inked: IsInked) -> None:
        """Make a sheet the page itself, with all that it had drawn over that."""
        sheet = self._sheets[number]
        box = Rectangle(sheet.MediaBox)
        ink = self._new_form(sheet.Contents.read_bytes(), box, sheet.Resources)
        with _damage_to(index):
            ink.Matrix = (Matrix().scaled(1 / box.width, 1 / box.height) @ source.to_square(index).inverse()).as_array()
            self._become(sheet, source, index, is_inked, ink)

    def fill(self, form: int, number: int, square: Matrix, source: Source, index: int, is_inked: IsInked) -> None:
        """Make the form with this object number draw a page on the unit square, which `square` puts on a sheet."""
        with _damage_to(index):
            matrix, page = source.to_square(index) @ square, self._page_form(source, index)
            holder = self._pdf.get_object(form, 0)
            holder.BBox, holder.Matrix = page.BBox, source.to_square(index).as_array()
            holder.Resources = Dictionary(XObject=Dictionary(Page=page))
            is_upright = matrix.a > 0 and matrix.d > 0 and abs(matrix.b) + abs(matrix.c) < 1e-9 * matrix.a
            drawn = self._annotate(self._sheets[number], matrix, source, index, is_inked if is_upright else _always)
            # A form inherits the pen, which a page takes for granted.
            holder.write(b"0 J 0 j 1 w 0 g 0 G /Page Do\n" + _draw_forms(drawn, holder.Resources))

    def point_to(self, number: int, square: Matrix, source: Source, index: int) -> None:
        """Let links and bookmarks lead to a picture of a page."""
        self._navigation.add(source, index, self._sheets[number], source.to_square(index) @ square)

    def save(self, file: BinaryIO, only_to_draw: bool = False) -> None:
        """Write the file; `only_to_draw`, with no links, comments or bookmarks. Nothing can be added afterwards."""
        with damage_named("a PDF in the document"):
            if only_to_draw:
                self._pdf.save(file, compress_streams=False)
                return
            for each in self._annotated:
                self._hand_on(each)
            self._form.finish(self._pdf.Root)
            self._navigation.add_bookmarks(self._pdf)
            for stream in self._pdf.objects:
                if isinstance(stream, Stream):
                    _drop_metadata(stream)
            packing = {"object_stream_mode": pikepdf.ObjectStreamMode.generate, "deterministic_id": True}
            self._pdf.save(file, min_version="1.7", **packing)

    def _become(self, sheet: Any, source: Source, index: int, is_inked: IsInked, ink: Any = None) -> None:
        clean_page(source, index)
        own = self._copy(source, only("Resources Contents Group", source.pages[index]))
        sheet.MediaBox, sheet.Rotate = source.box_of(index).as_array(), source.turn_of(index)
        sheet.UserUnit, sheet.Resources = source.unit_of(index), own.Resources
        if "/Group" in own:
            sheet.Group = own.Group
        drawn = self._annotate(sheet, Matrix(), source, index, is_inked)
        over = _draw_forms([*drawn, *([] if ink is None else [(ink, "{} Do")])], sheet.Resources)
        sheet.Contents = Array([own.Contents, self._pdf.make_stream(b"\n" + over)]) if over else own.Contents

    def _page_form(self, source: Source, index: int) -> Any:
        """It is a group apart, as a page is: what blends in it does not see the paper."""
        if (source, index) not in self._page_forms:
            clean_page(source, index)
            page = source.pages[index]
            own = self._copy(source, only("Resources Group", page))
            form = self._new_form(page.Contents.read_bytes(), source.box_of(index), own.Resources)
            form.Group = only("CS K", dictionary_of(own.get("/Group")))
            form.Group.S, form.Group.I = Name.Transparency, True
            self._page_forms[source, index] = form
        return self._page_forms[source, index]

    def _annotate(
        self, sheet: Any, matrix: Matrix, source: Source, index: int, is_inked: IsInked
    ) -> list[tuple[Any, str]]:
        """Note a page's annotations for `save`. Gives the forms to draw into it, each with a template for that."""
        self._navigation.add(source, index, sheet, matrix)
        drawn, kept, to_square = [], [], source.to_square(index)
        for annotation in shown_annotations(source, index):
            box, form = rectangle_of(annotation.get("/Rect")), appearance_of(annotation)
            if box and annotation.Subtype != "/Popup" and not meet(matrix.transform(box), Rectangle(sheet.MediaBox)):
                continue
            is_covered = box is not None and annotation.Subtype != "/Popup" and is_inked(to_square.transform(box))
            if box and form is not None and (is_covered or not can_be_handed_on(annotation)):
                drawn.append((self._pdf.copy_foreign(form), drawing_of(annotation, "{}")))
            if can_be_handed_on(annotation) and not (is_covered and annotation.Subtype == "/Widget"):
                kept.append((annotation, is_covered and form is not None))
        self._annotated.append(_Annotated(source, sheet, matrix, kept))
        return drawn

    def _hand_on(self, page: _Annotated) -> None:
        copies, (source, sheet, matrix, annotations) = dict[tuple[int, int], Any](), page
        borders, present = [], {annotation.objgen for annotation, _ in annotations}
        for annotation, is_drawn in annotations:
            kind = annotation.Subtype
            target = self._navigation.target_of(source, annotation) if str(kind) in ("/Link", "/Widget") else {}
            is_orphan = kind == "/Popup" and dictionary_of(annotation.get("/Parent")).objgen not in present
            if kind == "/Link" and not target and not is_drawn and (border := appearance_of(annotation)) is not None:
                borders.append((self._pdf.copy_foreign(border), drawing_of(annotation, "{}")))
            if is_orphan or (kind == "/Link" and not target):
                continue
            copy = copies[annotation.objgen] = self._copy(source, handed_on(annotation, matrix))
            copy.P = sheet
            for key, value in target.items():
                copy[key] = value
            if is_drawn:
                copy.AP, copy.Border = Dictionary(N=self._new_form(b"", Rectangle(0, 0, 1, 1), Dictionary())), [0, 0, 0]
                copy.BS = Dictionary(W=0)
            if kind == "/Widget":
                self._form.add(source, annotation, copy, is_moved=matrix != Matrix())
        for annotation, _ in annotations:
            for key in ("/Popup", "/IRT", "/Parent") if annotation.Subtype != "/Widget" else ():
                if annotation.objgen in copies and (other := dictionary_of(annotation.get(key)).objgen) in copies:
                    copies[annotation.objgen][key] = copies[other]
        if borders:  # of links that lead nowhere now: the page still looks as it did
            placed = b"\nq 0 J 0 j %s cm " % matrix.encode() + _draw_forms(borders, sheet.Resources) + b"Q"
            pikepdf.Page(sheet).contents_add(self._pdf.make_stream(placed))
        if copies:
            sheet.Annots = Array([*sheet.get("/Annots", ()), *copies.values()])

    def _copy(self, source: Source, facts: Any) -> Any:
        return self._pdf.copy_foreign(source.pdf.make_indirect(facts))

    def _new_form(self, operators: bytes, box: Rectangle, resources: Any) -> Any:
        facts = {"Type": Name.XObject, "Subtype": Name.Form, "BBox": box.as_array(), "Resources": resources}
        return self._pdf.make_stream(operators, **facts)


def _always(_: Rectangle) -> bool:
    return True


def _damage_to(index: int) -> Any:
    return damage_named(f"page {index + 1} of a PDF in the document")


def _draw_forms(forms: Iterable[tuple[Any, str]], resources: Any) -> bytes:
    """The operators, by each form's template for its name. The forms are added to the resources."""
    operators, table = [], dictionary_of(resources.get("/XObject"))
    for form, template in forms:
        name = next(
            f"/Over{number}" for number in range(len(table), 2 * len(table) + 1) if f"/Over{number}" not in table
        )
        table[name], form.Subtype = form, Name.Form
        resources.XObject = table
        operators.append(template.format(name))
    return "".join(operators).encode()


def _drop_metadata(stream: Any) -> None:
    for key in list(stream.keys()):
        if key.partition(".")[0] in _NOT_DRAWN.split():
            del stream[key]
    if stream.get("/Filter") in (Name.DCTDecode, Array([Name.DCTDecode])):
        with suppress(ValueError):  # then no viewer reads it either
            stream.write(
                bare_jpeg(stream.read_raw_bytes()),
                filter=stream.Filter,
                decode_parms=stream.get("/DecodeParms"),
                type_check=False,
            )
