"""A knot, or your own mesh. Drag to orbit, wheel to zoom, WASD to fly, H for hidden lines, L for lit faces."""

import numpy as np

import inkplane as ip
from inkplane.navigation.orbit import Orbit
from inkplane.navigation.steering import Steering
from inkplane.wireframe import Mesh, Wireframe
from inkplane.wireframe.drawable import EDGES
from inkplane.wireframe.mesh import load_upright

HINT = (
    "Drag: orbit. Right drag: pan. Wheel: zoom. F: fit. W A S D Q E: fly. "
    "H: hidden lines. L: lit. G: edges. C: cull. O: orthographic. U: up axis."
)


def knot(along: int = 360, around: int = 20) -> Mesh:
    t, angle = np.linspace(0, 2 * np.pi, along, endpoint=False), np.linspace(0, 2 * np.pi, around, endpoint=False)
    path = np.c_[(2 + np.cos(3 * t)) * np.cos(2 * t), (2 + np.cos(3 * t)) * np.sin(2 * t), 1.2 * np.sin(3 * t)]
    ahead = np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0)
    side = np.cross(ahead, (0, 0, 1))
    side, other = (axis / np.linalg.norm(axis, axis=1, keepdims=True) for axis in (side, np.cross(ahead, side)))
    tube = path[:, None] + 0.5 * (side[:, None] * np.cos(angle)[:, None] + other[:, None] * np.sin(angle)[:, None])
    grid = np.arange(along * around).reshape(along, around)
    corners = [np.roll(grid, shift, (0, 1)) for shift in ((0, 0), (0, -1), (-1, -1), (-1, 0))]
    return Mesh(tube.reshape(-1, 3), np.stack(corners, axis=-1).reshape(-1, 4))


def main(to: str | None = None, seconds: float | None = None, file: str | None = None, up: str | None = None) -> None:
    wire, hint = Wireframe(load_upright(file, up) if file else knot(), color="#7fd4ff", hidden_lines=True), ip.Picture()
    hint.text(HINT, (14, 24), size=15, color="#8b93a1")
    camera, orbit, turning = wire.camera, Orbit(wire.camera), True
    steering = Steering(orbit)
    for frame in ip.frames(1280, 720, title=file or "Wireframe", to=to, seconds=seconds):
        turning = not (steering.follow(frame) or frame.keys) and turning
        wire.hidden_lines ^= "h" in frame.pressed
        if "l" in frame.pressed:
            wire.fill = None if wire.fill else "#4c7fb8"
        wire.edges = EDGES[(EDGES.index(wire.edges) + ("g" in frame.pressed)) % (3 if wire.fill else 2)]
        wire.cull ^= "c" in frame.pressed
        camera.fov = 45 - camera.fov if "o" in frame.pressed else camera.fov
        camera.up = np.roll(camera.up, 1) if "u" in frame.pressed else camera.up
        orbit.orbit(25 * frame.dt * turning, 0)
        orbit.fly(*(0.5 * frame.dt * ((a in frame.keys) - (b in frame.keys)) for a, b in ("ws", "da", "eq")))
        frame.surface.clear("#10141b")
        frame.surface.draw([wire, hint])
