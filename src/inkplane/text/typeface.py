"""A font in one language: which face draws each character, and what else layout must know of it.

traits  a character's face and script, by their numbers in the typeface, and the flags below. Face 0 and script 0 mean
        that it goes with its neighbours.
"""

import contextlib
import functools
import itertools
import threading
import unicodedata
import warnings
from collections.abc import Iterable

import numpy as np
import uharfbuzz as hb

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.inputs.arguments import Array
from inkplane.text import unicode
from inkplane.text.faces import Face, default_face, face_at
from inkplane.text.finder import PAGE, Cut, fallbacks

FACE_BITS, SCRIPT_BITS = 0xFFF, 0xFF000
SCRIPT_SHIFT = 12
KNOWN, CLINGS, SELECTS, TURNS, CONTROLS = (1 << bit for bit in range(20, 25))
_TURNING = {"R", "AL", "AN", "RLE", "RLO", "RLI", "LRO"}
_EAST_ASIAN = {"Hani", "Hira", "Kana", "Hang", "Bopo"}
_JOINER = 0x200D
_MOST_NAMED = 5
_serials, _learning, _warned = itertools.count(), threading.RLock(), set[str]()


class Typeface:
    """What is learned of a character is kept, so that Python meets each only once."""

    def __init__(self, face: Face, cut: Cut, language: str | None) -> None:
        self.face, self.language, self.serial, self._cut = face, language, next(_serials), cut
        self.faces, self.scripts = [face, face], [""]
        self.familiar = set[str]()
        self._traits = np.zeros(256, np.int32)  # the last stays 0, for all that lie beyond
        self._face_of_cluster = functools.lru_cache(maxsize=4096)(self._face_for_all_of)

    def learn(self, characters: Iterable[str]) -> None:
        """Find faces for these. Gives one warning for all that no font has, and that none has named before."""
        with _learning:
            if not (new := sorted(set(characters) - self.familiar)):
                return
            traits = np.zeros(max(len(self._traits), 2 * ord(new[-1])), np.int32)
            traits[: len(self._traits)] = self._traits
            codes = list(map(ord, new))
            traits[codes] = found = list(map(self._traits_of, new))
            self._traits = traits
            self.familiar.update(new)
            faces = [each & FACE_BITS for each in found]
            lacking = [each for each, face in zip(new, faces, strict=True) if face == 1 and not self.face.has(each)]
            lacking = [each for each in lacking if each not in _warned and not each.isspace()]
            _warned.update(lacking)
        if lacking:
            named = ", ".join(f"{each!r} (U+{ord(each):04X})" for each in lacking[:_MOST_NAMED])
            more = f", or {len(lacking) - _MOST_NAMED:,} more" * (len(lacking) > _MOST_NAMED)
            warnings.warn(f"no installed font has {named}{more}", InkplaneWarning, stacklevel=1)

    def traits(self, codes: Array) -> Array:
        """Give those of each of these code points."""
        if not (traits := self._traits.take(codes, mode="clip")).all():
            self.learn(map(chr, set(codes[traits == 0].tolist())))
            traits = self._traits.take(codes)
        return traits

    def keep_clusters_whole(self, text: str, codes: Array, traits: Array) -> None:
        """Change the traits so that a letter with its marks, or an emoji sequence, has one face if it can."""
        joins, faces = (traits & CLINGS != 0) | (np.roll(codes, 1) == _JOINER), traits & FACE_BITS
        joins &= (codes != 10) & (np.roll(codes, 1) != 10)
        starts = np.flatnonzero(~joins)
        clusters = np.cumsum(~joins) - 1
        differs = ((faces != faces[starts][clusters]) & (faces != 0)) | (traits & SELECTS != 0)
        disputed = np.unique(clusters[joins & differs])
        for start, stop in zip(starts[disputed].tolist(), starts[disputed + 1].tolist(), strict=True):
            if face := self._face_of_cluster(text[start:stop]):
                traits[start:stop] = traits[start:stop] & ~FACE_BITS | face

    def language_for(self, script: str) -> str:
        """Give the typeface for a face and a language.

        The locale counts only for East Asian scripts, so that all others look the same everywhere.
        """
        return self.language or (unicode.locale_language() if script in _EAST_ASIAN else "und")

    def _traits_of(self, character: str) -> int:
        kind = unicodedata.category(character)
        if kind in ("Cc", "Cs", "Zl", "Zp"):
            return KNOWN | CONTROLS * (character not in "\n\t")
        (buffer := hb.Buffer()).add_str(character)
        buffer.guess_segment_properties()
        turns = buffer.direction == "rtl" or unicodedata.bidirectional(character) in _TURNING
        script = "" if buffer.script in (None, "Zzzz") else buffer.script
        traits = KNOWN | TURNS * turns | _index_in(self.scripts, script) << SCRIPT_SHIFT
        traits |= CLINGS * (kind[0] == "M" or character == chr(_JOINER) or _is_skin_tone(character))
        if _is_unseen(character):
            return traits | SELECTS * (character in "\ufe0e\ufe0f")
        is_emoji = kind in ("So", "Sk", "Sm", "Cn") and character > "\u2300" and unicode.shows_as_emoji(character)
        return traits | SELECTS * _is_skin_tone(character) | self._number_of(self._face_with(character, is_emoji))

    def _number_of(self, face: Face) -> int:
        with _learning:
            return 1 if face is self.face else _index_in(self.faces, face)

    def _face_for_all_of(self, cluster: str) -> int:
        if not (seen := [each for each in cluster if not _is_unseen(each)]):
            return 0
        if "\ufe0e" in cluster or unicode.is_emoji_sequence(cluster):
            return self._number_of(self._face_with(seen[0], "\ufe0e" not in cluster))
        for face in (self.faces[self._traits[ord(each)] & FACE_BITS] for each in seen):
            if all(map(face.has, seen)) or all(map(face.has, unicodedata.normalize("NFC", "".join(seen)))):
                return self._number_of(face)
        return 0

    def _face_with(self, character: str, colored: bool) -> Face:
        """`colored` asks for an emoji. What no font has gets the first font's empty box."""
        first = self.face
        if first.has(character) and (first.colored or not colored):
            return first
        if not colored and (default := default_face(self._cut)).has(character):
            return default
        is_wide = unicodedata.east_asian_width(character) in "WFH" and not colored
        region = unicode.han_region(self.language or unicode.locale_language()) if is_wide else ""
        for font in fallbacks(ord(character) // PAGE, self._cut, colored, region):
            with contextlib.suppress(InkplaneError):  # a damaged font that nobody asked for
                if (face := face_at(font.path, font.number, self._cut)).has(character):
                    return face if face.colored or not first.has(character) else first
        return first


def _index_in(values: list, value: object) -> int:  # type: ignore[type-arg]
    if value not in values:
        values.append(value)
    return values.index(value)


def _is_skin_tone(character: str) -> bool:
    return "\U0001f3fb" <= character <= "\U0001f3ff"


def _is_unseen(character: str) -> bool:
    is_format = unicodedata.category(character) == "Cf" and unicodedata.bidirectional(character) != "AN"
    return is_format or "VARIATION SELECTOR" in unicodedata.name(character, "")
