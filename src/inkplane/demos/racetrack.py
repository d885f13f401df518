"""The art of the Mode 7 demo, all drawn by the engine: a tile map with a track on it, and a tree."""

import numpy as np

import inkplane as ip
from inkplane.inputs.arguments import Array
from inkplane.mode7 import TileMap

CELL, CELLS = 32, 96


def course(share: Array) -> Array:
    """Give points along the middle of the track, for shares of a lap."""
    angle = 2 * np.pi * share
    radius = CELL * CELLS * (0.33 + 0.07 * np.sin(3 * angle) + 0.03 * np.cos(2 * angle))
    return CELL * CELLS / 2 + np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=-1)


def track() -> TileMap:
    """Give the demo's map: a road round a field."""
    rng = np.random.default_rng(4)
    # Two greens, two kerbs, asphalt, a chequer and water, each with a little grain.
    colors = np.array(
        [(84, 170, 74), (72, 156, 66), (226, 62, 62), (240, 238, 232), (78, 80, 92), (0, 0, 0), (58, 132, 214)]
    )
    sheet = np.tile(colors.repeat(CELL, axis=0), (CELL, 1, 1))
    sheet[:, 5 * CELL : 6 * CELL] = 30 + 205 * (np.indices((CELL, CELL)) // 16).sum(axis=0)[..., None] % 410
    sheet += rng.integers(-7, 8, (CELL // 2, sheet.shape[1] // 2, 1)).repeat(2, 0).repeat(2, 1)
    row, column = np.mgrid[:CELLS, :CELLS]
    away = np.abs(((column + 0.5 + 1j * (row + 0.5)) * CELL)[..., None] - course(np.linspace(0, 1, 500)) @ (1, 1j))
    gap, at_start = away.min(axis=2), (row == CELLS // 2 + 6) & (column > CELLS / 2)
    zones = [(gap < 95) & at_start, gap < 95, gap < 127, np.hypot(row - CELLS / 2, column - CELLS / 2) < 14]
    tiles = np.select(zones, [6, 5, 3 + (row + column) % 2, 7], 1 + (row // 3 + column // 3) % 2)
    return TileMap(ip.Image(sheet.clip(0, 255).astype(np.uint8)), CELL, tiles)


def trees(ground: TileMap) -> tuple[ip.Image, Array]:
    """Give the image of a tree, and places for it on the map's grass."""
    rng, picture = np.random.default_rng(5), ip.Picture()
    picture.stroke([(96, 250), (96, 150)], width=[26, 16], color="#6b4a32")
    leaves = rng.normal((96, 95), (27, 28), (90, 2)).clip(28, 164)
    light = ((250 - leaves.sum(axis=1)) / 170).clip(0, 1)[:, None]
    picture.discs(leaves, radius=rng.uniform(14, 27, 90), color=(0.08, 0.33, 0.2) + light * (0.3, 0.4, 0.08))
    places = rng.uniform(0, CELL * CELLS, (420, 2))
    image = ip.Image(ip.render(picture, (192, 250), background="transparent"))
    return image, places[[ground.tile_at(x, y) <= 2 for x, y in places]]
