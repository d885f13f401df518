"""A form's fields: what they inherit, and building a new form from those of the widgets that are handed on."""

from collections.abc import Callable
from typing import Any

from pikepdf import Array, Dictionary

from inkplane.pdf.objects import dictionary_of, only
from inkplane.pdf.source import Source

FIELD_KEYS = "FT Ff V DV Opt DA Q MaxLen I TI"  # those that a field inherits
_DEEPEST = 64  # a damaged file's fields may be their own parents
_PASSWORD = 1 << 13


def form_of(source: Source) -> Any:
    """Give the dictionary of a file's form; empty if it has none."""
    return dictionary_of(source.pdf.Root.get("/AcroForm"))


def inherited(widget: Any, key: str) -> Any:
    """Give a widget's entry, or else that of the nearest field above it; None if none has it."""
    return next((field[key] for field in _lineage(widget) if key in field), None)


def is_fillable(widget: Any) -> bool:
    """Can it be handed on as a field? A signature would not hold for another file, and a password does not show."""
    kind, flags = str(inherited(widget, "/FT")), inherited(widget, "/Ff")
    return kind in ("/Btn", "/Ch") or (kind == "/Tx" and not (isinstance(flags, int) and flags & _PASSWORD))


class Form:
    """The form of a new file."""

    def __init__(self, copy: Callable[[Source, Any], Any]) -> None:
        """`copy` brings a new dictionary of a source's objects into the file."""
        self._copy, self._facts = copy, Dictionary(Fields=Array(), DR=Dictionary(Font=Dictionary()))
        self._fields: dict[tuple[Source, tuple[int, int]], Any] = {}
        self._owners: dict[str, Source] = {}  # of the names of the outermost fields

    def add(self, source: Source, original: Any, widget: Any, is_moved: bool) -> None:
        """Put the copy of a widget under copies of its fields, which have no other widgets."""
        if form_of(source).get("/NeedAppearances") is True and not is_moved:  # viewers would not scale its font
            self._facts.NeedAppearances = True
        if source not in self._owners.values():
            fonts = self._copy(source, only("Font", dictionary_of(form_of(source).get("/DR"))))
            for name, font in dictionary_of(fonts.get("/Font")).items():
                self._facts.DR.Font[name] = font
        if inherited(original, "/DA") is None:
            widget.DA = str(form_of(source).get("/DA", "/Helv 0 Tf 0 g"))
        for field in _lineage(original)[1:]:
            if is_new := (source, field.objgen) not in self._fields:
                self._fields[source, field.objgen] = self._copy(source, only(f"T TU {FIELD_KEYS}", field))
                self._fields[source, field.objgen].Kids = Array()
            widget.Parent = self._fields[source, field.objgen]
            widget.Parent.Kids.append(widget)
            if not is_new:
                return
            widget = widget.Parent
        while self._owners.setdefault(name := str(widget.get("/T", "")), source) is not source:
            widget.T = f"{name}+"  # viewers would give two files' fields of one name one value
        self._facts.Fields.append(widget)

    def finish(self, catalog: Any) -> None:
        """Put the form into the file, if it has any field."""
        if self._owners:
            catalog.AcroForm = self._facts


def _lineage(widget: Any) -> list[Any]:
    fields = [widget]
    while isinstance(parent := fields[-1].get("/Parent"), Dictionary) and len(fields) < _DEEPEST:
        fields.append(parent)
    return fields
