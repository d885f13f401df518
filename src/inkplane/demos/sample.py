"""The sample drawing: an eclipse in a current of 40,000 tapered strokes."""

import sys

import numpy as np

import inkplane as ip

WIDTH, HEIGHT = 1600, 900
MOON, MOON_RADIUS = 1040 + 400j, 170
PALETTE = np.array([(255, 244, 214), (255, 183, 77), (240, 84, 100), (128, 70, 190), (36, 120, 210), (40, 205, 200)])


def drawing(count: int = 40_000, steps: int = 24) -> ip.Document:
    rng = np.random.default_rng(7)
    path = np.empty((count, steps), complex)  # points as complex numbers make turning a product
    path[:, 0] = rng.uniform(-100, WIDTH + 100, count) + 1j * rng.uniform(-100, HEIGHT + 100, count)
    for step in range(1, steps):
        here = path[:, step - 1]
        swirl = 520j / np.conj(here - MOON)
        wind = np.exp(1j * (np.sin(here.real / 170 + np.sin(here.imag / 130)) + 0.6 * np.cos(here.imag / 210) - 0.4))
        path[:, step] = here + 3.5 * (swirl + wind) / abs(swirl + wind)

    distance = (abs(path[:, steps // 2] - MOON) - MOON_RADIUS) / 170 + rng.normal(0, 0.35, count)
    colors = np.stack([np.interp(distance, range(len(PALETTE)), channel / 255) for channel in PALETTE.T], axis=1)
    opacity = rng.uniform(0.25, 0.95, count)
    widths = (0.3 + 4 * rng.random((count, 1)) ** 8) * np.sin(np.linspace(0.05, 3.09, steps))

    document = ip.Document()
    document.background = "#0b0d21"
    layer = document.layers[0]
    layer.strokes(np.stack([path.real, path.imag], axis=-1), width=widths, color=np.c_[colors, opacity])
    layer.stroke([(MOON.real, MOON.imag)], width=2 * MOON_RADIUS, erase=True)
    rim = np.linspace(0, 2 * np.pi, 200)
    points = (MOON.real, MOON.imag) + MOON_RADIUS * np.c_[np.cos(rim), np.sin(rim)]
    document.add_layer("Corona").stroke(points, width=1 + 9 * np.cos(rim / 2 + 1.2) ** 8, color="#fffaf0")
    return document


if __name__ == "__main__":
    ip.export(drawing(), sys.argv[1], region=(0, 0, WIDTH, HEIGHT))
    print(f"Wrote {sys.argv[1]}")
