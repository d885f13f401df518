"""A batch of strings becomes lines of glyphs: all in kernels, but for the words that HarfBuzz has not yet seen."""

import math
import re
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, inlined, kernel, signed, unsigned
from inkplane.text import unicode
from inkplane.text.glyphs import BLANK
from inkplane.text.typeface import CLINGS, CONTROLS, FACE_BITS, SCRIPT_BITS, TURNS, Typeface
from inkplane.text.words import (
    BACKWARD,
    CLUSTER,
    END,
    FIRST,
    FIRST_GLYPH,
    GLYPH_COUNT,
    LABEL,
    LEVEL,
    LEVEL_SHIFT,
    LEXICON,
    LINE_FIELDS,
    NUMBER,
    PEN_AFTER,
    PLACE,
    SPACE,
    START,
    STOP,
    TAB,
    WORD,
    Words,
    X,
    Y,
)

_SPACES_A_TAB = 4
_NEWLINE, _HYPHEN, _SOFT_HYPHEN, _WIDE_SPACE = map(ord, "\n-\xad\u3000")
_ROUNDING = 1e-9  # so that a line fits a `wrap` that was measured from it
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_NO_LEVELS = np.empty(0, np.uint8)


class Layout(NamedTuple):
    """Lines, and their glyphs from left to right. Lengths are in ems, from each line's left end on its baseline."""

    codes: Vector[np.uint32]  # the characters that the lines count in
    lines: Matrix[np.int64]  # see words.py
    widths: Vector[np.float64]
    numbers: Vector[np.int32]  # in GLYPHS
    places: Matrix[np.float64]
    clusters: Vector[np.int32]  # the first of each glyph's characters in its line


def laid_out(strings: list[str], lengths: Array, typeface: Typeface, wraps: Array | None) -> Layout:
    """Shape and place these strings.

    Each string has at least one line. Lines break to fit `wraps`, in ems; a longer word stands alone.
    """
    text = "\n".join(strings) + "\n"
    codes = np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.uint32)
    keys = typeface.traits(codes)
    present = int(np.bitwise_or.reduce(keys))
    if present & CONTROLS:
        strings = [_UNPRINTABLE.sub("\ufffd", "\n".join([*each.splitlines(), ""])) for each in strings]
        return laid_out(strings, np.fromiter(map(len, strings), np.int64), typeface, wraps)
    if present & CLINGS:
        typeface.keep_clusters_whole(text, codes, keys)
    levels = unicode.embedding_levels(text, codes) if present & TURNS else _NO_LEVELS
    lines = np.empty((text.count("\n"), LINE_FIELDS), np.int64)
    lines, tab = lines[: _itemize(codes, lengths, levels, keys, lines)], _SPACES_A_TAB * typeface.face.advance(" ")
    may_break = _NO_LEVELS if wraps is None else unicode.line_breaks(text, codes, typeface.language)
    with LEXICON.lock:
        pieces = LEXICON.pieces_of(codes, keys, lines, typeface)
        if wraps is not None:
            advances, broken = np.zeros(len(codes)), np.empty((len(lines) + may_break.sum(), LINE_FIELDS), np.int64)
            _spread_advances(pieces, LEXICON.words, advances)
            count = _wrap(codes, advances, may_break, lines, wraps, (tab, typeface.face.advance("-")), broken)
            if count > len(lines):
                pieces = LEXICON.pieces_of(codes, keys, lines := broken[:count], typeface)
        count = _glyphs_in(pieces, LEXICON.words)
        numbers, clusters = np.empty((2, count), np.int32)
        layout = Layout(codes, lines, np.empty(len(lines)), numbers, np.empty((count, 2)), clusters)
        _place(pieces, LEXICON.words, tab, np.empty(len(codes)), layout)
    return layout


@kernel
def _itemize(
    codes: Vector[np.uint32],
    lengths: Vector[np.int64],
    levels: Vector[np.uint8],
    keys: Vector[np.int32],
    lines: Matrix[np.int64],
) -> int:
    """Make a line of each paragraph, and turn traits into keys. A string's last newline starts no paragraph."""
    count = start = 0
    for label, length in enumerate(lengths):
        end = start + length
        while True:
            stop, script, face = start, 0, 0
            while codes[unsigned(stop)] != _NEWLINE:
                script, face = script or keys[unsigned(stop)] & SCRIPT_BITS, face or keys[unsigned(stop)] & FACE_BITS
                stop += 1
            for at in range(start, stop):
                script, face = keys[unsigned(at)] & SCRIPT_BITS or script, keys[unsigned(at)] & FACE_BITS or face
                keys[unsigned(at)] = script | face | (signed(levels[unsigned(at)]) << LEVEL_SHIFT if len(levels) else 0)
            line, count = lines[count], count + 1
            line[LABEL], line[START], line[STOP] = label, start, stop
            line[BACKWARD], start = levels[stop] & 1 if len(levels) else 0, stop + 1
            if start >= end:
                break
        start = end + 1
    return count


@inlined
def _next_stop(pen: float, tab: float) -> float:
    return (math.floor(pen / tab + _ROUNDING) + 1) * tab if tab > 0 else pen


@kernel
def _spread_advances(pieces: Matrix[np.int32], words: Words, advances: Vector[np.float64]) -> None:
    for piece in pieces:
        own, pen = words.table[max(piece[WORD], 0)], 0.0
        for glyph in range(own[GLYPH_COUNT] * (piece[WORD] >= 0)):
            row = words.glyphs[own[FIRST_GLYPH] + glyph]
            advances[piece[PLACE] + int(row[CLUSTER])] += row[PEN_AFTER] - pen
            pen = row[PEN_AFTER]


@inlined
def _is_space(code: int) -> bool:
    return (code == SPACE) | (code == _WIDE_SPACE) | (code == TAB)


@inlined
def _put_line(lines: Array, count: int, paragraph: Array, start: int, stop: int) -> int:
    for field in range(LINE_FIELDS):
        lines[count, field] = paragraph[field]
    lines[count, START], lines[count, STOP] = start, stop
    return count + 1


@kernel
def _wrap(
    codes: Vector[np.uint32],
    advances: Vector[np.float64],
    may_break: Vector[np.uint8],
    paragraphs: Matrix[np.int64],
    wraps: Vector[np.float64],
    widths: tuple[float, float],
    lines: Matrix[np.int64],
) -> int:
    """Each line takes as much as fits. A soft hyphen at its end becomes a hyphen."""
    (tab, hyphen), count = widths, signed(0)
    for paragraph in paragraphs:
        start = at = last = paragraph[START]
        pen, room = 0.0, wraps[paragraph[LABEL]] + _ROUNDING
        while at < paragraph[STOP]:
            if (
                at > start
                and may_break[at]
                and (codes[at - 1] != _SOFT_HYPHEN or pen + hyphen <= room or last == start)
            ):
                last = at
            pen = _next_stop(pen, tab) if codes[at] == TAB else pen + advances[at]
            at += 1
            if pen > room and last > start and not _is_space(codes[at - 1]):
                stop = last
                while stop > start and _is_space(codes[stop - 1]):
                    stop -= 1
                if codes[last - 1] == _SOFT_HYPHEN:
                    codes[last - 1] = _HYPHEN
                count, start, at, pen = _put_line(lines, count, paragraph, start, stop), last, last, 0.0
        count = _put_line(lines, count, paragraph, start, paragraph[STOP])
    return count


@kernel
def _glyphs_in(pieces: Matrix[np.int32], words: Words) -> int:
    count = 0
    for piece in pieces:
        count += words.table[piece[WORD], GLYPH_COUNT] if piece[WORD] >= 0 else 1
    return count


@inlined
def _width_of(words: Words, word: int) -> float:
    own = words.table[unsigned(word)]
    return words.glyphs[unsigned(own[FIRST_GLYPH] + own[GLYPH_COUNT] - 1), PEN_AFTER] if own[GLYPH_COUNT] else 0.0


@inlined
def _reorder(pieces: Array, first: int, end: int, highest: int) -> None:
    """Unicode's rule L2: from the highest level down, reverse each stretch at that level or above."""
    for level in range(highest, 0, -1):
        start = first
        while start < end:
            stop = start
            while stop < end and pieces[stop, LEVEL] >= level:
                stop += 1
            for step in range((stop - start) // 2):
                one, other = pieces[start + step], pieces[stop - 1 - step]
                for field in (WORD, PLACE, LEVEL):
                    one[field], other[field] = other[field], one[field]
            start = stop + 1


@kernel
def _place(pieces: Matrix[np.int32], words: Words, tab: float, widths: Vector[np.float64], out: Layout) -> None:
    """`widths` is room for those of the pieces, by their places."""
    count = 0
    for number, line in enumerate(out.lines):
        first, end, pen, highest = line[FIRST], line[END], 0.0, signed(0)
        for piece in pieces[first:end]:  # in reading order, which is how tab stops count
            width = _width_of(words, piece[WORD]) if piece[WORD] >= 0 else _next_stop(pen, tab) - pen
            widths[unsigned(piece[PLACE])], pen, highest = width, pen + width, max(highest, signed(piece[LEVEL]))
        _reorder(pieces, first, end, highest)
        line[FIRST], out.widths[number], pen = count, pen, 0.0
        for piece in pieces[first:end]:
            place, own = piece[PLACE] - line[START], words.table[unsigned(max(piece[WORD], 0))]
            if piece[WORD] < 0:
                out.numbers[count], out.clusters[count], out.places[count, 0], out.places[count, 1] = (
                    BLANK,
                    place,
                    pen,
                    0,
                )
                count += 1
            for glyph in range(own[GLYPH_COUNT] * (piece[WORD] >= 0)):
                row, at = words.glyphs[unsigned(own[FIRST_GLYPH] + glyph)], unsigned(count)
                out.numbers[at], out.clusters[at] = row[NUMBER], place + int(row[CLUSTER])
                out.places[at, 0], out.places[at, 1], count = pen + row[X], row[Y], count + 1
            pen += widths[unsigned(piece[PLACE])]
        line[END] = count
