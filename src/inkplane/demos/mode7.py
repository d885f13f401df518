"""A drive round a track, or over your own Tiled map or image. Arrows steer; W and S climb; space is smooth."""

import math
from pathlib import Path

import numpy as np

import inkplane as ip
from inkplane.demos.racetrack import course, track, trees
from inkplane.mode7 import Camera, Ground, TileMap
from inkplane.mode7.tiled import SUFFIXES
from inkplane.mode7.tilemap import standing_objects
from inkplane.navigation.hover import Hover
from inkplane.navigation.steering import Steering

HINT = "Arrows: drive. W S, wheel: height. Drag: move. Shift + drag: look. F: start. Space: smooth or crisp."
SKY, SPEED, LAP_SECONDS = "#bfe0f7", 420, 18


def make_ground(file: str | None) -> Ground:
    """Give ground from an image, or a Tiled map with its tile objects; by default the race track and its trees."""
    if file and Path(file).suffix.lower() not in SUFFIXES:
        return Ground(ip.Image(file), sky=SKY, fog=SKY)
    tiles = TileMap.load(file, objects=True) if file else track()
    ground = Ground(tiles, sky=SKY, fog=SKY, fog_range=(500, 3000))
    if not file:
        ground.sprites(*trees(tiles), scale=0.42)
    for image, foot, scale in standing_objects(tiles):
        ground.sprites(image, [foot], scale=scale)
    return ground


def follow_course(camera: Camera, seconds: float) -> None:
    here, ahead = course(np.array([0, 0.035]) + seconds / LAP_SECONDS)
    camera.position, camera.yaw = here, math.degrees(math.atan2(*(ahead - here)[::-1]))


def main(to: str | None = None, seconds: float | None = None, file: str | None = None) -> None:
    ground, hint, speed, driving = make_ground(file), ip.Picture(), 0.0, False
    hint.text(HINT, (14, 24), size=15, color="#33475b")
    camera = ground.camera
    camera.pitch = 14
    if not file:
        follow_course(camera, 0)
    hover = Hover(camera)
    steering = Steering(hover)
    for frame in ip.frames(1280, 720, title=file or "Mode 7", to=to, seconds=seconds):
        pedal, wheel, climb = (
            (a in frame.keys) - (b in frame.keys) for a, b in (("up", "down"), ("right", "left"), "ws")
        )
        driving = steering.follow(frame) or driving or bool(pedal or wheel)
        speed += (SPEED * (pedal if driving else 0.3) - speed) * min(2 * frame.dt, 1)
        if driving or file:
            camera.yaw += 90 * wheel * frame.dt
            hover.drive(speed * frame.dt)
        else:
            follow_course(camera, frame.time)
        camera.height = min(max(camera.height * 3 ** (climb * frame.dt), 4), 2000)
        ground.smooth ^= "space" in frame.pressed
        if isinstance(ground.source, TileMap):
            ground.source.time = frame.time
        frame.surface.draw([ground, hint])
