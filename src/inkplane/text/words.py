"""Shaped words, remembered for the whole process.

run    characters of a line that have one key: the same face, script and embedding level.
word   a space, or what lies between a run's spaces; or, with WHOLE in its key, all of a run.
bound  HarfBuzz says that the word's glyphs may depend on what lies around it. Its runs are then shaped whole.
piece  a word or a tab, where it stands in a line.

New words are shaped together, two spaces apart. A word is free if HarfBuzz could break on both sides of it, and
nothing looked from one of those spaces to the other.
"""

import threading
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.growable import with_room
from inkplane.jit import Matrix, Vector, inlined, kernel, signed, unsigned
from inkplane.records import changed
from inkplane.text import shaping
from inkplane.text.glyphs import GLYPHS
from inkplane.text.shaping import ADVANCE, GLYPH_ID, UNSAFE_TO_BREAK, UNSAFE_TO_CONCAT, X_OFFSET, Y_OFFSET, shape
from inkplane.text.typeface import FACE_BITS, SCRIPT_BITS, SCRIPT_SHIFT, Typeface

LEVEL_SHIFT = 20  # in a character's key, above its face and script
_BACKWARD, _WHOLE = 1 << LEVEL_SHIFT, 2 << LEVEL_SHIFT  # in a word's
TAB, SPACE = 9, 32

# A word's row, a glyph's, a piece's and a line's. A glyph's lengths are ems from its word's left end.
_KEY, _TYPEFACE, _FIRST_CODE, _LENGTH, FIRST_GLYPH, GLYPH_COUNT, _IS_BOUND, _WORD_FIELDS = range(8)
NUMBER, CLUSTER, X, Y, PEN_AFTER, _GLYPH_FIELDS = range(6)
WORD, PLACE, LEVEL, PIECE_FIELDS = range(4)  # a tab's word is -1
LABEL, START, STOP, BACKWARD, FIRST, END, LINE_FIELDS = range(7)  # the last two count pieces, and in the end glyphs

_MOST_WORDS, _MOST_CODES = 2**18, 2**20  # room for two batches of labels at their worst


class Words(NamedTuple):
    """A hash table of words, with their characters and glyphs."""

    slots: Vector[np.int32]  # a word's number, from 1
    table: Matrix[np.int32]
    codes: Vector[np.uint32]
    glyphs: Matrix[np.float64]
    used: Vector[np.int64]  # words, codes and glyphs


class Lexicon:
    """Hold `lock` for as long as pieces are in use. When it is full, it forgets everything."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        table, codes = np.empty((_MOST_WORDS, _WORD_FIELDS), np.int32), np.empty(_MOST_CODES, np.uint32)
        slots, used = np.zeros(2 * _MOST_WORDS, np.int32), np.array([1, 0, 0], np.int64)
        self.words = Words(slots, table, codes, np.empty((0, _GLYPH_FIELDS)), used)

    def pieces_of(self, codes: Array, keys: Array, lines: Array, typeface: Typeface) -> Array:
        """Cut the lines into pieces, shaping the words that are new. Each line is told which pieces are its own."""
        used, pieces = self.words.used, np.empty((len(codes), PIECE_FIELDS), np.int32)
        if used[0] + 2 * len(codes) > _MOST_WORDS or used[1] + 2 * len(codes) > _MOST_CODES:
            self._forget()
        try:
            while True:
                known = int(used[0])
                count = _cut(codes, keys, lines, typeface.serial, self.words, pieces)
                if not self._shape_since(known, typeface):
                    return pieces[:count]
        except BaseException:  # it would leave words without their glyphs
            self._forget()
            raise

    def _forget(self) -> None:
        self.words.slots.fill(0)
        self.words.used[:] = 1, 0, 0

    def _shape_since(self, known: int, typeface: Typeface) -> bool:
        """Gives True if some word proved to be bound."""
        keys, is_bound = self.words.table[known : self.words.used[0], _KEY], False
        for key in set(keys.tolist()):
            which = known + np.flatnonzero(keys == key)
            bound = self._shape(which, key, typeface, "\n" if key & _WHOLE else "  ")
            for word in bound[:, None] if key & _WHOLE else ():  # such as one that starts with a mark
                self._shape(word, key, typeface, "")
            is_bound |= len(bound) > 0 and not key & _WHOLE
        return is_bound

    def _shape(self, which: Array, key: int, typeface: Typeface, gap: str) -> Array:
        """Gives those that are bound."""
        face, script = typeface.faces[key & FACE_BITS], typeface.scripts[(key & SCRIPT_BITS) >> SCRIPT_SHIFT]
        count = int(self.words.table[which, _LENGTH].sum()) + len(gap) * (len(which) + 1)
        _join(self.words, which, len(gap), joined := np.full(count, ord(gap[:1] or " "), np.uint32))
        text, backward = joined.tobytes().decode("utf-32-le"), bool(key & _BACKWARD)
        rows, had = shape(text, face, script, typeface.language_for(script), backward), int(self.words.used[2])
        rows[:, GLYPH_ID] = GLYPHS.numbers_of(face, rows[:, GLYPH_ID])
        self.words = changed(self.words, glyphs=with_room(self.words.glyphs, had, had + len(rows)))
        seams = np.full(count + 1, UNSAFE_TO_BREAK | UNSAFE_TO_CONCAT, np.uint8)
        _file(self.words, which, len(gap), rows, backward, face.unit, seams)
        return which[self.words.table[which, _IS_BOUND] != 0]


LEXICON = Lexicon()


@inlined
def _word_of(codes: Array, start: int, stop: int, key: int, typeface: int, words: Words) -> int:
    """It is added if it is new."""
    mixed = np.uint32(key + (typeface << 22))
    for at in range(start, stop):
        mixed = np.uint32((mixed ^ codes[unsigned(at)]) * np.uint32(0x9E3779B1))
    slot = signed(mixed >> np.uint32(13))
    while True:
        word = signed(words.slots[unsigned(slot)])
        if not word:
            break
        row = words.table[unsigned(word)]
        is_same = (row[_KEY] == key) & (row[_LENGTH] == stop - start) & (row[_TYPEFACE] == typeface)
        for at in range((stop - start) * is_same):
            is_same &= words.codes[unsigned(row[_FIRST_CODE] + at)] == codes[unsigned(start + at)]
        if is_same:
            return word
        slot = slot + 1 & len(words.slots) - 1
    word, first = words.used[0], words.used[1]
    row, words.slots[unsigned(slot)] = words.table[unsigned(word)], word
    row[_KEY], row[_TYPEFACE], row[_FIRST_CODE], row[_LENGTH], row[_IS_BOUND] = key, typeface, first, stop - start, 0
    for at in range(stop - start):
        words.codes[unsigned(first + at)] = codes[unsigned(start + at)]
    words.used[0], words.used[1] = word + 1, first + stop - start
    return word


@inlined
def _put(pieces: Array, count: int, word: int, place: int, level: int) -> int:
    row = pieces[unsigned(count)]
    row[WORD], row[PLACE], row[LEVEL] = word, place, level
    return count + 1


@inlined
def _cut_run(codes: Array, run: tuple[int, int], key: int, typeface: int, words: Words, pieces: Array, at: int) -> int:
    (start, stop), level, count = run, key >> LEVEL_SHIFT, at
    key, first = key & 2 * _BACKWARD - 1, start
    while first < stop:
        end = first + 1
        while end < stop and codes[unsigned(end)] != SPACE and codes[unsigned(first)] != SPACE:
            end += 1
        word = signed(0) if end - first == stop - start else _word_of(codes, first, end, key, typeface, words)
        if not word or words.table[unsigned(word), _IS_BOUND]:
            return _put(pieces, at, _word_of(codes, start, stop, key | _WHOLE, typeface, words), start, level)
        count, first = _put(pieces, count, word, first, level), end
    return count


@kernel
def _cut(
    codes: Vector[np.uint32],
    keys: Vector[np.int32],
    lines: Matrix[np.int64],
    typeface: int,
    words: Words,
    pieces: Matrix[np.int32],
) -> int:
    count = signed(0)
    for line in lines:
        start, line[FIRST] = line[START], count
        while start < line[STOP]:
            key, stop = signed(keys[unsigned(start)]), start + 1
            if codes[unsigned(start)] == TAB:
                count = _put(pieces, count, signed(-1), start, key >> LEVEL_SHIFT)
            else:
                while stop < line[STOP] and keys[unsigned(stop)] == key and codes[unsigned(stop)] != TAB:
                    stop += 1
                count = _cut_run(codes, (start, stop), key, typeface, words, pieces, count)
            start = stop
        line[END] = count
    return count


@kernel
def _join(words: Words, which: Vector[np.int64], gap: int, out: Vector[np.uint32]) -> None:
    at = gap
    for word in which:
        for own in range(words.table[word, _LENGTH]):
            out[unsigned(at + own)] = words.codes[unsigned(words.table[word, _FIRST_CODE] + own)]
        at += words.table[word, _LENGTH] + gap


@kernel
def _file(
    words: Words,
    which: Vector[np.int64],
    gap: int,
    rows: Matrix[np.int32],
    backward: bool,
    unit: float,
    seams: Vector[np.uint8],
) -> None:
    """Give each word its glyphs from those of `_join`. `seams` starts unsafe, for places inside a cluster."""
    for row in rows:
        seams[min(unsigned(row[shaping.CLUSTER]), unsigned(len(seams) - 1))] = row[shaping.FLAGS] & 3
    start, end, last = gap, 0, len(rows) - 1
    for word in which:
        own, first = words.table[word], end
        stop = start + own[_LENGTH]
        while first <= last and rows[last - first if backward else first, shaping.CLUSTER] < start:
            first += 1
        end = first
        while end <= last and rows[last - end if backward else end, shaping.CLUSTER] < stop:
            end += 1
        own[FIRST_GLYPH], own[GLYPH_COUNT], pen = words.used[2], end - first, 0
        for glyph in range(end - first):
            row, out = rows[(last + 1 - end if backward else first) + glyph], words.glyphs[words.used[2] + glyph]
            out[NUMBER], out[CLUSTER] = row[GLYPH_ID], min(max(row[shaping.CLUSTER] - start, 0), own[_LENGTH] - 1)
            out[X], out[Y] = (pen + row[X_OFFSET]) * unit, -row[Y_OFFSET] * unit
            pen += row[ADVANCE]
            out[PEN_AFTER] = pen * unit
        words.used[2] += end - first
        own[_IS_BOUND] = gap > 0 and (seams[start] | seams[stop]) & UNSAFE_TO_BREAK != 0
        if gap == 2:
            own[_IS_BOUND] |= seams[start - 1] | seams[stop + 1]
        start = stop + gap
