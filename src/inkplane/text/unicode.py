"""Unicode's algorithms, from ICU. It is loaded on first use, which plain left-to-right labels never come to."""

import functools
import itertools
from typing import Any

import numpy as np

from inkplane.inputs.arguments import Array

_PARAGRAPHS_AT_A_TIME = 64  # ICU's time grows as the square of their number


def _icu() -> Any:
    import icu

    return icu


def embedding_levels(text: str, codes: Array) -> Array:
    """Give the level of each character, by UAX 9.

    Each paragraph must end in a newline, which gets the paragraph's own.
    """
    icu, parts = _icu(), []
    ends = np.flatnonzero(codes == 10)[::-_PARAGRAPHS_AT_A_TIME][::-1] + 1
    for start, stop in itertools.pairwise([0, *ends.tolist()]):
        (bidi := icu.Bidi()).setPara(icu.UnicodeString(text[start:stop]), icu.Bidi.DEFAULT_LTR)
        parts.append(bytes(bidi.getLevels()))
    return _by_code_points(np.frombuffer(b"".join(parts), np.uint8), codes)


def line_breaks(text: str, codes: Array, language: str | None) -> Array:
    """Say for each character whether a line may start with it, by UAX 14 and ICU's dictionaries."""
    breaker = _icu().BreakIterator.createLineInstance(_locale(language or "und"))
    breaker.setText(units := _icu().UnicodeString(text))
    may_break = np.zeros(len(units) + 1, np.uint8)
    may_break[np.fromiter(breaker, np.intp)] = 1
    return _by_code_points(may_break[:-1], codes)


def shows_as_emoji(character: str) -> bool:
    """Is it an emoji unless a selector says otherwise?"""
    return _has(character, "EMOJI_PRESENTATION")


def is_emoji_sequence(cluster: str) -> bool:
    """Is it an emoji with a selector, a skin tone or a keycap, or joined to others?"""
    return "\ufe0f" in cluster or "\u20e3" in cluster or _has(cluster[0], "EXTENDED_PICTOGRAPHIC")


@functools.cache
def locale_language() -> str:
    """Give the user's language, as a BCP 47 tag."""
    return str(_icu().Locale.getDefault().toLanguageTag())


@functools.lru_cache(maxsize=256)
def han_region(language: str) -> str:
    """Say whose forms of the Han characters a language has, as fonts' names abbreviate that; empty if it has none."""
    (locale := _locale(language)).addLikelySubtags()
    if locale.getScript() == "Hant" and locale.getCountry() in ("HK", "MO"):
        return "hk"
    return {"Hans": "sc", "Hant": "tc", "Jpan": "jp", "Kore": "kr"}.get(locale.getScript(), "")


def _locale(language: str) -> Any:
    return _icu().Locale(language.replace("-", "_"))


def _has(character: str, name: str) -> bool:
    return bool(_icu().Char.hasBinaryProperty(ord(character), getattr(_icu().UProperty, name)))


def _by_code_points(values: Array, codes: Array) -> Array:
    """From one value for each unit of UTF-16."""
    if len(values) == len(codes):
        return values
    takes_two = codes > 0xFFFF
    return values[np.arange(len(codes)) + takes_two.cumsum() - takes_two]
