"""A race on a split screen. Red: arrows, and Enter to jump. Blue: W A S D, and space. Each drives itself until then."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

import inkplane as ip
from inkplane.demos.racetrack import course, track, trees
from inkplane.mode7 import Camera, Ground, TileMap

HAZE, TOP_SPEED, POSES, CELL = "#cfe6f5", 430, 16, 64
LAP = course(np.linspace(0, 1, 400, endpoint=False)) @ (1, 1j)


@dataclass
class Kart:
    """Places and directions are complex numbers."""

    keys: tuple[str, ...]  # ahead, back, right, left, jump
    place: complex
    heading: float = math.pi / 2
    speed: float = 0
    height: float = 0
    rising: float = 0
    is_driven: bool = False

    def drive(self, held: set[str], ground: TileMap, dt: float) -> None:
        ahead, back, right, left, jump = (key in held for key in self.keys)
        self.is_driven |= not held.isdisjoint(self.keys)
        pedal, wheel = float(ahead - back), float(right - left)
        if not self.is_driven:
            aim = LAP[(abs(LAP - self.place).argmin() + 14) % len(LAP)] - self.place
            pedal, wheel = 0.8, min(max(3 * cmath.phase(aim / cmath.rect(1, self.heading)), -1), 1)
        grip = 1 if self.height or 3 <= ground.tile_at(self.place.real, self.place.imag) <= 6 else 0.4
        self.speed += (TOP_SPEED * pedal * grip - self.speed) * min(1.5 * dt, 1)
        self.heading += 1.6 * wheel * dt
        self.place += cmath.rect(self.speed * dt, self.heading)
        self.rising = self.rising - 400 * dt if self.height else 110 * jump
        self.height = max(self.height + self.rising * dt, 0)


def kart_sheet() -> ip.Image:
    """A row of poses for each kart, as it looks when it heads that far to the right of the eye."""
    picture = ip.Picture()
    for row, color in enumerate(("#e6342a", "#2672d9")):
        for pose in range(POSES):
            turn = -1j * cmath.rect(1, 2 * math.pi * pose / POSES)
            parts = [(at * turn, 7, 7, "#22252b") for at in (14 + 15j, 14 - 15j, -13 + 15j, -13 - 15j)]
            parts += [(at * turn, 13, 11, color) for at in (-10, -2, 6, 14)] + [(-4 * turn, 31, 8, "#f4f1ea")]
            for at, lift, radius, own in sorted(parts, key=lambda part: part[0].imag + part[1] / 2):
                picture.disc(
                    (CELL * (pose + 0.5) + at.real, CELL * (row + 1) - 8 + at.imag / 3 - lift), radius=radius, color=own
                )
    return ip.Image(ip.render(picture, (CELL * POSES, 2 * CELL), background="transparent"))


def panorama() -> ip.Image:
    """Give three ranges of hills, which meet themselves after a whole turn."""
    picture, angles = ip.Picture(), np.linspace(0, 2 * np.pi, 513)
    picture.rect((0, 0, 2048, 200), color=ip.Gradient.linear((0, 0), (0, 200), ["#5aa2ec", HAZE]))
    for near, color in enumerate(("#a9c6e4", "#8fb5c9", "#a8cfc4")):
        ridge = (
            155 + 14 * near + sum(26 / wave * np.sin(wave * (3 + near) * angles + wave**2) for wave in (2, 3, 7, 13))
        )
        picture.polygon([(0, 200), *np.c_[angles / angles[-1] * 2048, ridge], (2048, 200)], color=color)
    return ip.Image(ip.render(picture, (2048, 200)))


def main(to: str | None = None, seconds: float | None = None) -> None:
    tiles, sheet, sky, hud = track(), kart_sheet(), panorama(), ip.Picture()
    forest = trees(tiles)
    karts = [
        Kart(("up", "down", "right", "left", "enter"), LAP[0] - 25),
        Kart(("w", "s", "d", "a", "space"), LAP[3] + 25),
    ]
    views = [Ground(tiles, Camera((0, 0), height=34, pitch=9, fov=42), sky=sky, fog=HAZE) for _ in karts]
    for frame in ip.frames(1280, 720, title="Race", to=to, seconds=seconds):
        width, height = frame.surface.size
        hud.clear()
        for kart in karts:
            kart.drive(frame.keys, tiles, min(frame.dt, 0.1))
        for number, (own, view) in enumerate(zip(karts, views, strict=True)):
            eye = own.place - cmath.rect(85, own.heading)
            view.camera.position, view.camera.yaw = (eye.real, eye.imag), math.degrees(own.heading)
            view.box = 0, height * number // 2, width, max(height * (number + 1) // 2, 1)
            view.clear_sprites()
            view.sprites(*forest, scale=0.42)
            for row, kart in enumerate(karts):
                pose = round((kart.heading - cmath.phase(kart.place - eye)) / (2 * math.pi) * POSES) % POSES
                cell = np.multiply((pose, row, pose + 1, row + 1), CELL)
                view.sprites(sheet, [(kart.place.real, kart.place.imag)], scale=0.36, source=cell, lift=kart.height)
            hud.text(f"{abs(own.speed) / 3:.0f} km/h", (18, view.box[1] + 36), size=26, color="white", halo="#24368f")
        hud.rect((0, height // 2 - 1, width, height // 2 + 1), color="#171b22")
        frame.surface.draw([*views, hud])
