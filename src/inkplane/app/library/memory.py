"""What the app remembers from one run to the next, in one file that all its windows share."""

import contextlib
import json
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from inkplane.errors import InkplaneError
from inkplane.files import replacing

Value = TypeVar("Value")
_FAULTS = OSError, ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError


class Memory:
    """It is a convenience: whatever is wrong with the file, the app goes on without it."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "state.json"

    def recall(self, parse: Callable[[Any], Value], default: Value) -> Value:
        """Give what `parse` makes of the file as it is now, unless that fails."""
        with contextlib.suppress(*_FAULTS):
            return parse(json.loads(self._file.read_bytes()))
        return default

    @contextlib.contextmanager
    def changing(self) -> Iterator[dict[str, Any]]:
        """Give the facts as they are now, and write them back after the block. Other windows wait meanwhile."""
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(OSError, sqlite3.Error):
                self._file.parent.mkdir(parents=True, exist_ok=True)
                lock = sqlite3.connect(self._file.with_suffix(".lock"), timeout=1)  # it locks alike on every system
                stack.enter_context(contextlib.closing(lock)).execute("BEGIN IMMEDIATE")
            facts: dict[str, Any] = self.recall(dict, {})
            yield facts
            with contextlib.suppress(InkplaneError), replacing(self._file) as file:
                file.write(json.dumps(facts).encode())
