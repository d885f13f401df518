"""A widget's messages, while a cell is running.

A kernel reads the next message only when the cell has ended. So this stands in for the reader of its shell socket,
takes out what is for one widget, and passes everything else on in order. The alternatives do not serve: JupyterLab
leaves subshells off by default, and jupyter-ui-poll calls a method that ipykernel 7 no longer has.
"""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from inkplane.errors import InkplaneError

Message = dict[str, Any]


class Mail:
    """Hands each message for the comm `address` to `deliver`, on any thread, until it is closed."""

    def __init__(self, shell: Any, address: str, deliver: Callable[[Message], object]) -> None:
        if not hasattr(shell.kernel, "shell_stream") or threading.current_thread() is not threading.main_thread():
            raise InkplaneError("frames play in a notebook only on the main thread of ipykernel 6 or later")
        self._kernel, self._address = shell.kernel, address
        self._stream, self._events = self._kernel.shell_stream, shell.events
        self._cell = self._kernel.get_parent("shell")
        self._thread = getattr(self._kernel, "shell_channel_thread", None)  # ipykernel 7 has one, and 6 has none
        if not _open:
            self._read_with(partial(_sort, self._kernel, self._usual_reader()))
        _open[address] = deliver
        self._events.register("post_run_cell", self._cell_ended)

    def poll(self) -> None:
        """Deliver the messages that have come, unless a thread is doing so. Call it often, from the cell."""
        if not self._thread:
            import zmq

            self._stream.flush(zmq.POLLIN)

    def acknowledge(self, message: Message) -> None:
        """Tell the browser that a message has been handled.

        A widget in the browser sends its next change of state only once the kernel is "idle" after the last.
        """
        for state, parent in (("idle", message), ("busy", self._cell)):
            if parent:
                self._kernel.session.send(self._kernel.iopub_socket, "status", {"execution_state": state}, parent)

    def close(self) -> None:
        self._events.unregister("post_run_cell", self._cell_ended)
        del _open[self._address]
        if not _open:
            self._read_with(self._usual_reader())

    def _cell_ended(self, _: object) -> None:
        self._cell = None  # a loop that is stepped by hand outlives its cell

    def _usual_reader(self) -> Callable[[Any], Any]:
        if self._thread:
            return self._kernel.shell_channel_thread_main
        return partial(self._kernel.schedule_dispatch, self._kernel.dispatch_shell)

    def _read_with(self, reader: Callable[[Any], Any]) -> None:
        if self._thread:
            self._thread.io_loop.add_callback(self._stream.on_recv, reader, copy=False)
        else:
            self._stream.on_recv(reader, copy=False)


_open: dict[str, Callable[[Message], object]] = {}  # by address, since loops may run inside each other


def _sort(kernel: Any, usual_reader: Callable[[Any], Any], parts: list[Any]) -> Any:
    try:
        _, body = kernel.session.feed_identities(parts, copy=False)
        # Without its content, a message has its signature checked but is not marked as read.
        peeked = kernel.session.deserialize(body, content=False, copy=False)
        if peeked["msg_type"] == "comm_msg" and (
            deliver := _open.get(kernel.session.unpack(peeked["content"])["comm_id"])
        ):
            deliver(kernel.session.deserialize(body, copy=False))
            return None
    except (ValueError, TypeError, KeyError):
        pass  # the kernel has its own way to report a bad message
    return usual_reader(parts)
