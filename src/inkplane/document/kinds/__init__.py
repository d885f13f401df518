"""The kinds of item, a module for each. Its class is the *look*: all that a record and its samples do not say.

Items are measured, found and moved by their samples alone, whatever their kind. A look knows how a pose changes it
(`posed`), how it is read from a file (`parse`), and which of the document's assets it needs (`assets`).
"""

from typing import Any

from inkplane.document.kinds.fill import Fill
from inkplane.document.kinds.image import Photo
from inkplane.document.kinds.stroke import Pen
from inkplane.document.kinds.text import Text
from inkplane.document.model.records import KIND_NAMES

Look = Pen | Fill | Text | Photo
LOOKS: tuple[type[Look], ...] = Pen, Fill, Text, Photo  # by the kind's number


class Newer(Exception):
    """A file says something that only a later version knows."""


def facts_of(look: Look) -> dict[str, Any]:
    """Give a look as a file holds it."""
    return {"kind": KIND_NAMES[LOOKS.index(type(look))], **look._asdict()}


def parse_look(facts: Any) -> Look:
    """Give the look that a file's facts describe.

    Raises Newer for an unknown kind or key, and ValueError or TypeError unless it is sound.
    """
    given = dict(facts)
    name = given.pop("kind", None)
    if name not in KIND_NAMES or given.keys() - set(LOOKS[KIND_NAMES.index(name)]._fields):
        raise Newer
    return LOOKS[KIND_NAMES.index(name)].parse(**given)
