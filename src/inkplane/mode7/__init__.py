"""Mode 7: an image or a Tiled map as the ground, in perspective."""

from inkplane.mode7.camera import Camera
from inkplane.mode7.ground import Ground
from inkplane.mode7.tilemap import TileMap
from inkplane.mode7.tiles import MapObject, TileLayer

__all__ = ["Camera", "Ground", "MapObject", "TileLayer", "TileMap"]
