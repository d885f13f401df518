"""Changing a named tuple in a frame that must make no garbage."""

from typing import Any, NamedTuple, TypeVar

Record = TypeVar("Record", bound=NamedTuple)


def changed(record: Record, **fields: Any) -> Record:
    """Give a record with other values in some fields.

    `_replace` would park a resized tuple on CPython's free lists each time, and so set off the collector.
    """
    values = list(map(fields.pop, record._fields, record))
    assert not fields, fields
    return tuple.__new__(type(record), values)
