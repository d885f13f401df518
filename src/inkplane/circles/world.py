"""`Circles`: the arrays, the clock, and the thread."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from numpy.typing import ArrayLike

from inkplane.circles import columns, physics
from inkplane.circles.fixtures import Fixtures, checked_walls
from inkplane.circles.layout import MOST_TOUCHES, Rules, State, Touches, new_scratch, new_state
from inkplane.circles.snapshots import Snapshots
from inkplane.circles.turnover import Turnover
from inkplane.inputs.arguments import (
    Array,
    Bounds,
    coordinates,
    extent,
    finite,
    fraction,
    number,
    positive,
    whole_numbers,
)
from inkplane.inputs.color import Colors
from inkplane.items.view import View
from inkplane.picture.picture import Picture

_MOST_LAG = 0.1  # seconds that the thread will catch up on; past that the world runs slow instead
_FRICTION = 0.3
_HIGHLIGHT, _HIGHLIGHT_PIXELS = "#4c97ff", 3


def _column(name: str, meaning: str) -> property:
    def get(world: "Circles") -> Array:
        if not world._thread and name != "ids":
            return getattr(world._current(), name)
        with world._reading() as state:
            copy = getattr(state, name).copy()
        copy.flags.writeable = False
        return copy

    def put(world: "Circles", value: ArrayLike) -> None:
        column = get(world)
        if value is not column:  # `world.positions += 1` has done its work by now
            column[...] = value

    return property(get, put, doc=meaning)


class Circles:
    """Circles in a box of `size`, from (0, 0). `size`, `gravity`, `restitution` and `friction` are attributes that may
    change.

    A `friction` of None is 0 at restitution 1, and otherwise 0.3. With friction, circles spin and roll.

    The arrays are in the order of `ids`. They are writable, and valid until the next `add` or `remove`.
    While `running`, each is a read-only copy from the latest whole step, and `set` makes changes.

    Time passes in whole steps of `time_step` seconds.
    """

    positions = _column("positions", "(N, 2)")
    velocities = _column("velocities", "(N, 2), in units a second")
    angles = _column("angles", "(N,), in degrees, clockwise")
    spins = _column("spins", "(N,), in degrees a second")
    radii = _column("radii", "(N,)")
    masses = _column("masses", "(N,)")
    colors = _column("colors", "(N, 4), RGBA in 0..1")
    selected = _column("selected", "(N,) of bool; these are drawn with a ring")
    ids = _column("ids", "(N,), rising, and never used again; always read-only")

    def __init__(
        self,
        size: ArrayLike = (1920, 1080),
        *,
        gravity: ArrayLike = (0, 0),
        restitution: float = 1.0,
        time_step: float = 1 / 120,
        friction: float | None = None,
    ) -> None:
        self.size, self.gravity, self.restitution, self.friction = size, gravity, restitution, friction
        self._time_step = positive(time_step, "time_step")
        self._rules()
        self._room = self._state = new_state(0)
        self._memory, self._scratch = np.zeros(0, np.int64), new_scratch(0)
        self._turnover, self._fixtures = Turnover(), Fixtures()
        self._touches = Touches(np.empty((MOST_TOUCHES, 2), np.int64), np.zeros(1, np.int64))
        self._steps = self._edition = 0
        self._owed = 0.0  # steps
        self._thread: threading.Thread | None = None
        self._snapshots = Snapshots()
        self._lock, self._queue = threading.Lock(), threading.Lock()

    def __len__(self) -> int:
        return self._turnover.count

    @property
    def time(self) -> float:
        """Seconds stepped so far."""
        return self._steps * self._time_step

    @property
    def bounds(self) -> Bounds:
        """Its box, as (left, top, right, bottom)."""
        return 0, 0, *extent(self.size, "size")

    @property
    def contacts(self) -> Array:
        """(K, 2): the ids, lower first, of circles and walls that began to touch since this was last read.

        Each pair comes once. Only the latest 131,072 beginnings are kept.
        """
        with self._changing(only_motion=True):
            return self._touches.take()

    def add(
        self,
        positions: ArrayLike,
        *,
        velocities: ArrayLike = 0,
        radius: ArrayLike = 4,
        mass: ArrayLike | None = None,
        color: Colors = "black",
    ) -> Array:
        """Add a circle at each of `positions`, shape (N, 2), and give their ids.

        `velocities`, `radius`, `mass` and `color` are one value, or one for each. With no `mass`, it is the area.
        """
        places = coordinates(positions, "positions", "N")
        new = new_state(len(places))
        columns.write(new, positions=places, velocities=velocities, radius=radius, color=color)
        columns.write(new, mass=math.pi * new.radii.clip(0, columns.LARGEST) ** 2 if mass is None else mass)
        self._turnover.add(new)
        return new.ids.copy()

    def add_walls(self, starts: ArrayLike, ends: ArrayLike, *, radius: ArrayLike = 1, color: Colors = "black") -> Array:
        """Add fixed segments from `starts` to `ends`, each (N, 2), that nothing passes, and give their ids.

        They have round ends, and are twice `radius` thick. `radius` and `color` are one value, or one for each.
        """
        segments, colors = checked_walls(starts, ends, radius, color)
        while True:
            with self._changing():
                if (ids := self._turnover.take_ids(len(segments))) is not None:
                    self._fixtures.add_walls(segments, colors, ids)
                    return ids

    def link(
        self, first: ArrayLike, second: ArrayLike, *, length: ArrayLike | None = None, stiffness: ArrayLike = math.inf
    ) -> None:
        """Join the circles with the ids `first` to those with the ids `second`, by rods.

        With a finite `stiffness` they are springs, whose force is that times their stretch.

        With no `length`, it is their distance now. A link goes when either of its circles does.
        """
        with self._changing():
            self._fixtures.link(self._state, first, second, length, stiffness)

    def remove(self, ids: ArrayLike) -> None:
        """Remove the circles or walls with these `ids`. Raises ValueError, and removes none, if an id is neither's."""
        wanted, walls = whole_numbers(ids, "ids").reshape(-1), self._fixtures.wall_ids
        is_wall = walls.take(walls.searchsorted(wanted), mode="clip") == wanted if len(walls) else None
        self._turnover.remove(wanted if is_wall is None else wanted[~is_wall])
        if is_wall is not None and is_wall.any():
            with self._changing():
                self._fixtures.remove_walls(wanted)

    def set(
        self,
        ids: ArrayLike,
        *,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        radius: ArrayLike | None = None,
        mass: ArrayLike | None = None,
        color: Colors | None = None,
        selected: ArrayLike | None = None,
        angles: ArrayLike | None = None,
        spins: ArrayLike | None = None,
    ) -> None:
        """Change the circles with these `ids` between two steps, as `Circles.add` would make them.

        Each argument is one value, or one for each id. `angles`, `spins` and `selected` are as the arrays of those
        names.
        """
        with self._changing():
            rows = self._rows(ids)
            part = State(*[column[rows] for column in self._state])
            columns.write(
                part,
                positions=positions,
                velocities=velocities,
                radius=radius,
                mass=mass,
                color=color,
                selected=selected,
                angles=angles,
                spins=spins,
            )
            columns.check(part)
            for column, values in zip(self._state, part, strict=True):
                column[rows] = values

    def at(self, x: float, y: float) -> int | None:
        """Give the id of the topmost circle at the point (`x`, `y`), or None."""
        with self._reading() as state:
            id = columns.topmost(state, *finite((x, y), "x and y", 2))
        return None if id < 0 else id

    def step(self, dt: float | None = None) -> None:
        """Let `dt` seconds pass, in whole time steps; what is left over counts next time. With no `dt`, one step."""
        seconds = self._time_step if dt is None else number(dt, "dt")
        if not 0 <= seconds / self._time_step < 2**53:
            raise ValueError(f"dt must not be negative or endless, not {dt!r}")
        if self._thread:
            raise RuntimeError("the world is running, and steps by itself")
        steps, self._owed = divmod(self._owed + seconds / self._time_step + 1e-6, 1)
        self._owed -= 1e-6
        for _ in range(int(steps)):
            self._step()

    @contextmanager
    def running(self) -> Iterator["Circles"]:
        """Step in real time, on another thread, until the block ends. An error there is raised then."""
        stop, errors = threading.Event(), list[Exception]()
        thread = threading.Thread(target=self._run, args=(stop, errors), name="inkplane circles", daemon=True)
        with self._changing():
            if self._thread:
                raise RuntimeError("the world is already running")
            columns.check(self._state)
            none = new_state(0)  # so that the kernel is loaded before time runs
            physics.step(none, self._memory, self._scratch, self._rules(), *Fixtures().for_a_step(none), self._touches)
            self._snapshots.publish(self._state, self._edition)
            self._thread = thread
        try:
            thread.start()
            yield self
        finally:
            stop.set()
            if thread.is_alive():
                thread.join()
            self._thread = None
        if errors:
            raise errors[0]

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        """Add the walls and the circles of the latest whole step to `picture`, to be seen through `view` at `size`."""
        segments, colors, _ = self._fixtures.drawn
        if len(segments):
            picture.lines(segments[:, :2], segments[:, :2] + segments[:, 2:4], width=2 * segments[:, 4], color=colors)
        with self._reading() as state:
            picture.discs(state.positions, radius=state.radii, color=state.colors)
            if state.selected.any():
                centers, radii = state.positions[state.selected], state.radii[state.selected]
                picture.discs(centers, radius=radii + min(_HIGHLIGHT_PIXELS / view.zoom, 1e300), color=_HIGHLIGHT)
                picture.discs(centers, radius=radii, color=state.colors[state.selected])

    def _rules(self) -> Rules:
        size, gravity = extent(self.size, "size"), finite(self.gravity, "gravity", 2)
        if max(*size, *map(abs, gravity), self._time_step) > columns.LARGEST:
            raise ValueError("size, gravity and time_step must be within 1e15")
        restitution = fraction(self.restitution, "restitution")
        friction = _FRICTION * (restitution < 1) if self.friction is None else number(self.friction, "friction")
        if not 0 <= friction <= columns.LARGEST:
            raise ValueError(f"friction must be from 0 to 1e15, not {friction}")
        return Rules(*size, gravity[0], gravity[1], restitution, friction, self._time_step)

    def _rows(self, ids: ArrayLike) -> Array:
        return columns.rows_of(self._state, whole_numbers(ids, "ids").reshape(-1))

    def _current(self) -> State:
        """The world's own arrays, with what was added and removed."""
        if self._turnover.is_pending:
            with self._changing():
                pass
        return self._state

    @contextmanager
    def _reading(self) -> Iterator[State]:
        """The latest whole step, with what was added and removed since. It never waits for a running step."""
        if not self._thread:
            yield self._current()
            return
        with ExitStack() as stack:
            with self._turnover.lock:
                state = stack.enter_context(self._snapshots.reading())
                state = self._turnover.preview(state) if self._turnover.is_pending else state
            yield state

    @contextmanager
    def _changing(self, only_motion: bool = False) -> Iterator[None]:
        with self._queue:  # or a thread that steps without a pause would take the lock again and again
            self._lock.acquire()
        try:
            with self._turnover.lock:
                if self._turnover.is_pending:
                    self._room, self._memory = self._turnover.apply(self._room, self._memory)
                    self._state = self._room.first(self._turnover.count)
                    self._publish(only_motion=False)
            yield
            self._publish(only_motion)
        finally:
            self._lock.release()

    def _publish(self, only_motion: bool) -> None:
        self._edition += not only_motion
        if self._thread:
            self._snapshots.publish(self._state, self._edition)

    def _step(self) -> None:
        with self._changing(only_motion=True):
            columns.check(self._state)
            if len(self._scratch.waiting) < len(self._room.ids):
                self._scratch = new_scratch(len(self._room.ids), self._scratch)
            fixed = self._fixtures.for_a_step(self._state)
            physics.step(self._state, self._memory, self._scratch, self._rules(), *fixed, self._touches)
            self._steps += 1

    def _run(self, stop: threading.Event, errors: list[Exception]) -> None:
        due = time.perf_counter()
        try:
            while not stop.wait(max((due := due + self._time_step) - time.perf_counter(), 0)):
                self._step()
                due = max(due, time.perf_counter() - _MOST_LAG)
        except Exception as error:
            errors.append(error)
