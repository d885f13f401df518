"""What all GPU surfaces of a process share: the device, and what is resident on it."""

import os
import threading
from typing import Any

from inkplane.errors import InkplaneError
from inkplane.gpu.atlas import Atlas
from inkplane.gpu.device import DEFAULT_LIMITS, FORKED, Device, GrowingBuffer, best_adapter
from inkplane.gpu.pages import Pages


class Context:
    """A device opened with these limits, and the memory that its surfaces share."""

    def __init__(self, adapter: Any, limits: dict[str, int]) -> None:
        device = self.device = Device(adapter, limits)
        with device.working():
            self.pages, self.atlas = Pages(device), Atlas(device)
            self.shapes, self.lines, self.carry, self.converted = (GrowingBuffer(device) for _ in range(4))
        self.projected: object = None  # says whose shapes and lines those are


_shared: Context | None = None
_opening = threading.Lock()
_adapters: dict[int, Any] = {}  # by the process that asked


def adapter() -> Any:
    """Give the process's adapter. Drivers do not survive a fork, so a child must not touch what its parent loaded."""
    if not _adapters:
        _adapters[os.getpid()] = best_adapter()
    if os.getpid() not in _adapters:
        raise InkplaneError(FORKED)
    return _adapters[os.getpid()]


def shared_context() -> Context:
    """Give the process's one context, opened on first use. Raises InkplaneError if there is no GPU."""
    global _shared
    chosen = adapter()
    with _opening:
        _shared = _shared or Context(chosen, DEFAULT_LIMITS)
        return _shared
