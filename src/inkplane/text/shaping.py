"""A string becomes lines, a line becomes runs of one direction, script and face, and HarfBuzz shapes each."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

import uharfbuzz as hb

from inkplane.text.faces import Face
from inkplane.text.glyphs import GLYPHS

MAX_CHARACTERS = 10_000
LINE_HEIGHT = 1.2
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff]")
_IDEOGRAPHS = "\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(f"[{_IDEOGRAPHS}][、。，！？：；」』）]* *|[^ {_IDEOGRAPHS}-]+-* *|. *")  # noqa: RUF001
_AS_EMBEDDINGS = str.maketrans("\u2066\u2067\u2068\u2069", "\u202a\u202b\u202a\u202c")  # the library has no isolates


class Typeface(NamedTuple):
    """A face, and the way to find another for characters that it lacks."""

    face: Face
    face_with: Callable[[str, bool], Face]  # for a character, and whether it should be in color
    pairwise: bool  # its ASCII depends on no more than each pair of neighbours


class Placed(NamedTuple):
    """A glyph in a line: its number, its place, and the index of the character that it comes from."""

    number: int  # in GLYPHS
    x: float
    y: float
    cluster: int  # the first of its characters in the line


class Line(NamedTuple):
    """A shaped line of text, with its glyphs from left to right."""

    text: str
    glyphs: list[Placed]  # from left to right
    width: float

    @property
    def backward(self) -> bool:
        """Is its first letter of a script that runs from right to left?"""
        return (
            next((kind for kind in map(unicodedata.bidirectional, self.text) if kind in ("L", "R", "AL")), "L") != "L"
        )


class _Run(NamedTuple):
    first: int
    stop: int
    level: int  # of embedding; odd from right to left
    face: Face


def lines_of(text: str, typeface: Typeface, wrap: float | None = None) -> list[Line]:
    """At least one. Lines break at spaces, hyphens and ideographs to fit `wrap`; a longer word stands alone."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"text must be at most {MAX_CHARACTERS:,} characters, not {len(text):,}")
    lines = [_CONTROLS.sub("\ufffd", line) for line in text.expandtabs(4).splitlines()] or [""]
    if wrap is not None:
        lines = [part for line in lines for part in _wrapped(line, typeface, wrap)]
    return [shaped(line, typeface) if len(line) > 200 else _remembered(line, typeface) for line in lines]


def shaped(text: str, typeface: Typeface) -> Line:
    """One line of text as glyphs, with runs of either direction in their visual order."""
    glyphs, x = [], 0.0
    for first, stop, level, face in _in_visual_order(_runs(text, typeface)):
        buffer = hb.Buffer()
        buffer.add_codepoints(list(map(ord, text)), first, stop - first)
        buffer.direction, buffer.language = "rtl" if level % 2 else "ltr", "und"
        buffer.guess_segment_properties()
        hb.shape(face.font, buffer)
        for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            number = GLYPHS.number_of(face, glyph.codepoint)
            glyphs.append(Placed(number, x + place.x_offset * face.unit, -place.y_offset * face.unit, glyph.cluster))
            x += place.x_advance * face.unit
    return Line(text, glyphs, x)


_remembered = functools.lru_cache(maxsize=8192)(shaped)


def _wrapped(text: str, typeface: Typeface, wrap: float) -> Iterator[str]:
    line, width = "", 0.0
    for word in _WORD.findall(text):
        if line and width + _remembered(word.rstrip(" "), typeface).width > wrap:
            yield line.rstrip(" ")
            line, width = "", 0.0
        line, width = line + word, width + _remembered(word, typeface).width
    yield line


def _runs(text: str, typeface: Typeface) -> list[_Run]:
    keys, face, script = [], typeface.face, next(filter(None, map(_script_of, text)), "")
    for index, level in enumerate(_levels(text)):
        character, kind = text[index], unicodedata.category(text[index])
        unseen = kind == "Cf" or "\ufe00" <= character <= "\ufe0f"
        clings = kind[0] == "M" or "\U0001f3fb" <= character <= "\U0001f3ff" or text[index - 1 : index] == "\u200d"
        if not (unseen or (clings and face.has(character))):
            face = typeface.face_with(character, _is_emoji(character, text[index + 1 : index + 2]))
        script = _script_of(character) or script
        keys.append((level, face, script))
    runs, first = [], 0
    for (level, face, _), same in itertools.groupby(keys):
        runs.append(_Run(first, first := first + len(list(same)), level, face))
    return runs


@functools.lru_cache(maxsize=2**14)
def _script_of(character: str) -> str:
    """Enough to tell scripts apart: the first word of a letter's name. Anything else goes with its neighbours."""
    return unicodedata.name(character, "").partition(" ")[0] if unicodedata.category(character) in "Lu Ll Lo" else ""


def _is_emoji(character: str, following: str) -> bool:
    if following in ("\ufe0e", "\ufe0f"):
        return following == "\ufe0f"
    is_wide_symbol = unicodedata.category(character) == "So" and unicodedata.east_asian_width(character) == "W"
    return is_wide_symbol or "\U0001f1e6" <= character <= "\U0001faff"


def _levels(text: str) -> list[int]:
    if text.isascii() or {"R", "AL", "AN", "RLE", "RLO", "RLI"}.isdisjoint(map(unicodedata.bidirectional, text)):
        return [0] * len(text)
    from bidi import algorithm as bidi

    known = "".join(each if unicodedata.bidirectional(each) else "?" for each in text.translate(_AS_EMBEDDINGS))
    state, base = bidi.get_empty_storage(), bidi.get_base_level(known)
    state["base_level"], state["base_dir"] = base, "LR"[base]
    bidi.get_embedding_levels(known, state)
    characters = list(state["chars"])
    bidi.explicit_embed_and_overrides(state)
    bidi.resolve_weak_types(state)
    bidi.resolve_neutral_types(state, False)
    bidi.resolve_implicit_levels(state, False)
    levels, kept = [base], set(map(id, state["chars"]))
    for character in characters:  # it drops joiners, which must stay in their neighbour's run
        levels.append(character["level"] if id(character) in kept else levels[-1])
    return levels[1:]


def _in_visual_order(runs: list[_Run]) -> list[_Run]:
    """Unicode's rule L2: from the highest level down, reverse each stretch at that level or above."""
    for level in range(max((run.level for run in runs), default=0), 0, -1):
        stretches = itertools.groupby(runs, lambda run, least=level: run.level >= least)  # type: ignore[misc]
        runs = [run for turns, stretch in stretches for run in list(stretch)[:: -1 if turns else 1]]
    return runs
