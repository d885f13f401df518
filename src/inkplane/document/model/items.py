"""Items outside any document: on their way in, in a file's chunk, or on the clipboard."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.document.kinds import LOOKS, Look
from inkplane.document.kinds.stroke import Pen
from inkplane.document.model.records import (
    ERASES,
    HAS_OPACITIES,
    KIND_SHIFT,
    RECORD,
    SAMPLE,
    extra_counts,
    kinds_of,
    measure,
    no_columns,
    points_of,
)
from inkplane.inputs.arguments import Array
from inkplane.items.strokes import Strokes, offsets_of

NO_EXTRAS = np.empty(0, np.float32)


class Items(NamedTuple):
    """Bottom first, with no poses. records.py explains the parts."""

    records: Array
    samples: Array
    extras: Array
    look_numbers: Array  # int32, for each record: its place in `looks`
    looks: Sequence[Look]

    def assets(self) -> set[str]:
        """Give the names of the assets that these items need."""
        return {name for number in np.unique(self.look_numbers).tolist() for name in self.looks[number].assets()}

    def compact(self) -> "Items":
        """Give the same items, with only the looks that they use."""
        used, numbers = np.unique(self.look_numbers, return_inverse=True)
        return self._replace(look_numbers=numbers.astype(np.int32), looks=[self.looks[each] for each in used.tolist()])

    def fit_together(self) -> bool:
        """Have the records just these samples and extras, and each a look of its own kind?"""
        numbers, kinds = self.look_numbers, np.array([LOOKS.index(type(look)) for look in self.looks])
        sizes = int(self.records["count"].sum(dtype=np.int64)), int(extra_counts(self.records).sum()), len(self.records)
        return (
            sizes == (len(self.samples), len(self.extras), len(numbers))
            and bool(((numbers >= 0) & (numbers < len(kinds))).all())
            and bool((kinds[numbers] == kinds_of(self.records)).all())
        )

    def are_sound(self) -> bool:
        """Do the parts fit together, with every number in range?"""
        if not self.fit_together():
            return False
        columns = no_columns(len(self.records))._replace(records=self.records, samples=self.samples, extras=self.extras)
        columns.starts[:], columns.extra_starts[:] = (
            offsets_of(self.records["count"]),
            offsets_of(extra_counts(self.records)),
        )
        return measure(columns, np.arange(len(self.records), dtype=np.int64))


def outlined(look: Look, points: Array, color: ArrayLike) -> Items:
    """Give one fill, text or picture, from its closed rings."""
    records, samples = np.zeros(1, RECORD), np.zeros(len(points), SAMPLE)
    records["count"], records["color"], records["flags"] = len(points), color, LOOKS.index(type(look)) << KIND_SHIFT
    points_of(samples)[:] = points
    return Items(records, samples, NO_EXTRAS, np.zeros(1, np.int32), [look])


def of_strokes(
    strokes: Strokes, pens: Sequence[Pen], fading: Array | None = None, opacities: Array = NO_EXTRAS
) -> Items:
    """Give strokes as items, with a pen each.

    Those that are flagged as `fading` have the `opacities`, one for each of their points.
    """
    records, samples = np.zeros(len(pens), RECORD), np.zeros(len(strokes.points), SAMPLE)
    records["count"], records["color"] = np.diff(strokes.offsets), strokes.colors
    records["flags"] = ERASES * strokes.erase + (0 if fading is None else HAS_OPACITIES * fading)
    points_of(samples)[:], samples["width"] = strokes.points, strokes.widths
    numbers = {pen: number for number, pen in enumerate(dict.fromkeys(pens))}
    look_numbers = np.fromiter(map(numbers.__getitem__, pens), np.int32, len(pens))
    return Items(records, samples, opacities.astype(np.float32), look_numbers, list(numbers))


def joined(parts: Sequence[Items]) -> Items:
    """Give all these items as one batch, the first part at the bottom."""
    firsts = offsets_of([len(part.looks) for part in parts]).tolist()
    return Items(
        np.concatenate([np.empty(0, RECORD), *[part.records for part in parts]]),
        np.concatenate([np.empty(0, SAMPLE), *[part.samples for part in parts]]),
        np.concatenate([NO_EXTRAS, *[part.extras for part in parts]]),
        np.concatenate(
            [np.empty(0, np.int32), *[part.look_numbers + first for part, first in zip(parts, firsts, strict=False)]]
        ),
        [look for part in parts for look in part.looks] or [Pen()],
    )
