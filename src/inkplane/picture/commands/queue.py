"""The commands that wait, and turning them into rows.

Making room in a picture's tables costs a hundred times what packing one command does, so it is done for many at once.
"""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from inkplane.items.columns import Counts, shapes_in
from inkplane.items.style import PLAIN, Style, style_of, with_traits
from inkplane.items.transform import IDENTITY
from inkplane.picture.commands.layout import HEAD, PICTURE, pack_3
from inkplane.picture.commands.running import FAULT, LAYER, SHAPE_BITS, Run, execute, measure
from inkplane.picture.rows.item_list import TOO_LARGE, ItemList
from inkplane.picture.rows.parts import NO_PART, Frozen, Part, part_of

if TYPE_CHECKING:
    from inkplane.picture.commands.words import Words

MOST_BYTES = 2**18  # they stay in the processor's cache
SAFE_EXTENT, SAFE_MAP = 1e100, 1e50  # no product of these overflows


class Queue:
    """Threads may extend `packed` by a tuple at once, since that is atomic. For all else they hold the items' lock.

    A command whose extent is under `safe_extent` cannot fail, so it may wait.
    """

    def __init__(self, items: ItemList) -> None:
        self.items, self.safe_extent = items, SAFE_EXTENT
        self.packed, self.size = list[bytes](), 0  # roughly in bytes
        self.is_dropped = False  # the picture was cleared, so a call that another thread is making must add nothing
        self.styles: dict[object, int] = {}  # by traits and keywords; never one with dashes
        self.words: dict[object, Words] = {}
        self._affine = np.array(IDENTITY)  # as of the first command that waits
        self._parts: list[Part] = []
        self._part_commands: dict[int, bytes] = {}  # by revision

    def style_number(self, keywords: dict[str, Any], allowed: type, traits: int) -> int:
        """Give the number of the style that a call's keywords, which must be of the class `allowed`, and its traits
        make.
        """
        if "dash" in keywords:
            return self._number_of(with_traits(style_of(keywords, allowed), traits))
        key = (allowed, traits, *keywords.items()) if keywords else traits
        number = self.styles.get(key)
        if number is None:
            number = self.styles[key] = self._number_of(with_traits(style_of(keywords, allowed), traits))
        return number

    def _number_of(self, style: Style) -> int:
        with self.items.lock:
            return PLAIN if self.is_dropped else self.items.style_index(style)

    def add(self, command: bytes, extent: float) -> None:
        """Append a command, whatever its extent. Raises ValueError, and adds nothing, if its numbers overflow."""
        if extent < self.safe_extent:
            self.packed.append(command)
            self.size += len(command)
            if self.size > MOST_BYTES:
                self.flush()
        else:
            with self.items.lock:
                self.flush()
                self._execute(command, [], must_fit=True)

    def add_picture(self, frozen: Frozen) -> None:
        """Copy in another picture. If its extent is small, its arrays are read later and must not change till then."""
        if not frozen.extent < self.safe_extent:
            self.flush()
            self._execute(_picture_command(frozen, 0), [part_of(frozen, self.items, 0)], must_fit=True)
            return
        contents = frozen.contents
        if not (command := self._part_commands.get(contents.revision)):
            self._parts.append(part_of(frozen, self.items, len(self._parts)))
            command = _picture_command(frozen, len(self._parts) - 1)
            if frozen.is_repeatable:
                self._part_commands[contents.revision] = command
        elif contents.sources and self.items.affine is not IDENTITY:  # they may be seen smaller this time
            list(map(self.items.source_index, contents.sources, contents.smallest))
        self.add(command, frozen.extent)

    def flush(self) -> None:
        """Turn the commands that wait into rows. Call it before anything else reads or changes the tables."""
        if self.packed:
            with self.items.lock:
                self._execute(b"".join(waiting := self.packed.copy()), self._parts, must_fit=False)
                del self.packed[: len(waiting)]
                self.size, self._parts, self._part_commands = 0, [], {}
                for words in self.words.values():
                    words.restart()

    def _execute(self, commands: bytes, parts: list[Part], must_fit: bool) -> None:
        if self.is_dropped:
            return
        items, numbers, most = self.items, np.frombuffer(commands), np.zeros(len(Counts._fields), np.int64)
        measure(numbers, most)
        labels = [items.source_index(words.shaped(), math.inf) if words.strings else 0 for words in self.words.values()]
        room = items.room_for(Counts(*most.tolist()))
        tally = np.array([*items.counts, items.layer, 0, 0], np.int64)
        run = Run(numbers, room, tally, self._affine.copy(), np.array(labels, np.int32))
        at = execute(run, 0, NO_PART)
        while at < len(numbers):
            at = execute(run, at, parts[int(numbers[at + HEAD])])
        after = tally.tolist()
        if must_fit and after[FAULT]:
            raise ValueError(TOO_LARGE)
        items.commit(Counts(*after[:LAYER]), shapes_in(after[SHAPE_BITS]))
        items.layer, self._affine = after[LAYER], run.affine


def _picture_command(frozen: Frozen, number: int) -> bytes:
    return pack_3(PICTURE, 1 + len(Counts._fields), number) + frozen.packed_counts
