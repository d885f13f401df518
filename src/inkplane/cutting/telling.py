"""Which letters under ink count as hidden. Handwriting covers one or two by chance, and hides nothing."""

import re

import numpy as np

from inkplane.inputs.arguments import Array

_SEVERAL = 3


def telling(text: str, covered: Array) -> Array:
    """Give those of the covered characters that are in a row that holds a whole word, or several letters or digits."""
    hidden, words = np.zeros(len(text), bool), {word.span() for word in re.finditer(r"\w+", text)}
    for first, stop in np.flatnonzero(np.diff(np.r_[False, covered, False])).reshape(-1, 2).tolist():
        found = [word.span() for word in re.compile(r"\w+").finditer(text, first, stop)]
        hidden[first:stop] = not words.isdisjoint(found) or sum(end - start for start, end in found) >= _SEVERAL
    return hidden
