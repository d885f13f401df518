"""Playing and scrubbing a drawing's history. The document is never changed."""

import time
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel, QSlider

from inkplane.app.board import Board
from inkplane.app.panels.look import Panel, add_button, set_glyph
from inkplane.document.document import history_of
from inkplane.document.replay import Replay

_STEPS = 100_000  # of the slider
_SPEEDS = 1, 2, 4, 8, 16


class Timeline(Panel):
    """While it is open, the board shows a replay in place of its document."""

    moved = Signal()

    def __init__(self, export: Callable[[], object]) -> None:
        super().__init__()
        self.speed, self.seconds = 1, 0.0
        self._open: tuple[Board, Replay, int] | None = None  # with the document's revision
        self._ticked = 0.0
        self._ticker = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        self._play = add_button(self.box, "play", "Play or pause (K)", self.play_or_pause)
        self.slider, self._clock = _Scrubber(Qt.Orientation.Horizontal), QLabel()
        self.slider.setRange(0, _STEPS)
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider.sliderMoved.connect(self._scrub)
        self.box.addWidget(self.slider, 1)
        self.box.addWidget(self._clock)
        self._speed = add_button(self.box, "", "Speed", self._speed_up)
        self._speed.setText("1\u00d7")
        add_button(self.box, "movie-open-outline", "Export a video, from this moment on", export)
        add_button(self.box, "close", "Back to the present (Esc)", self.leave)
        self.hide()

    @property
    def is_open(self) -> bool:
        return self._open is not None

    @property
    def start(self) -> float:
        """Where a video is to begin: the moment that shows, unless that is the end."""
        return self.seconds if self._open and self.seconds < self._open[1].duration else 0.0

    def open(self, board: Board) -> None:
        """Show a replay of the board's document in its place, starting at the end."""
        board.select([])
        replay = Replay(board.document)
        self._open = board, replay, history_of(board.document).revision
        board.show(replay.document)
        self.seek(replay.duration)
        self.show()

    def leave(self) -> None:
        if self._open:
            self._pause()
            self._open[0].show(self._open[0].document)
            self._open = None
            self.hide()
            self.moved.emit()

    def leave_if_edited(self) -> None:
        """Close the replay if the document has been edited or has a selection, since those belong to the present."""
        if self._open:
            board, _, revision = self._open
            if history_of(board.document).revision != revision or len(board.selection):
                self.leave()

    def seek(self, seconds: float, follows: bool = False) -> None:
        """Show the replay at this time. If it `follows`, what is being drawn is brought into view."""
        assert self._open
        board, replay, _ = self._open
        self.seconds, history = min(max(seconds, 0), replay.duration), history_of(replay.document)
        revision = history.revision
        draft, boxes = replay.seek(self.seconds)
        board.viewport.show_draft(draft, boxes)
        if follows and (box := boxes[-1] or next(iter(history.touched_since(revision) or ()), None)):
            board.bring_into_view(box, enlarges=False)
        self.slider.setValue(round(_STEPS * self.seconds / (replay.duration or 1)))
        self._clock.setText(f" {_minutes(self.seconds)} / {_minutes(replay.duration)} ")
        self.moved.emit()

    def play_or_pause(self) -> None:
        if self._ticker.isActive() or not self._open:
            self._pause()
            return
        if self.seconds >= self._open[1].duration:
            self.seek(0)
        self._ticked = time.monotonic()
        self._ticker.start()
        set_glyph(self._play, "pause")

    def _pause(self) -> None:
        self._ticker.stop()
        set_glyph(self._play, "play")

    def _tick(self) -> None:
        before, self._ticked = self._ticked, time.monotonic()
        if self._open and not self.slider.isSliderDown():
            self.seek(self.seconds + (self._ticked - before) * self.speed, follows=True)
            if self.seconds >= self._open[1].duration:
                self._pause()

    def _scrub(self, step: int) -> None:
        if self._open:
            self.seek(step / _STEPS * self._open[1].duration)

    def _speed_up(self) -> None:
        self.speed = _SPEEDS[(_SPEEDS.index(self.speed) + 1) % len(_SPEEDS)]
        self._speed.setText(f"{self.speed}\u00d7")


class _Scrubber(QSlider):
    """A press goes straight to its place."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setSliderPosition(round(_STEPS * event.position().x() / self.width()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)


def _minutes(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
