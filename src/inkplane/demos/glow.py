"""Glowing trails: soft strokes that add their light, with a color for each point."""

import numpy as np

import inkplane as ip

TRAILS, POINTS = 140, 48


def main(to: str | None = None, seconds: float | None = None) -> None:
    rng = np.random.default_rng(3)
    orbits, speeds, phases = rng.uniform((70, 0.5, 0), (330, 1.3, 2 * np.pi), (TRAILS, 3)).T[..., None]
    age = np.linspace(1, 0, POINTS)
    heads = np.array([(1, 0.45, 0.1), (0.1, 0.6, 1), (0.8, 0.25, 1)])[np.arange(TRAILS) % 3, None]
    colors = np.dstack([heads + (1 - heads) * (1 - age[:, None]) ** 12, np.tile((1 - age) ** 1.5, (TRAILS, 1))])
    sky = ip.Gradient.radial((0, 0), 520, ["#1b2350", "#070818"])
    petal = ip.Path("M 0 0 C 14 -14 30 -14 46 0 C 30 14 14 14 0 0 Z")
    window = ip.Path()
    for corner, center in enumerate([(580, 300), (-580, 300), (-580, -300), (580, -300)]):
        window.arc(center, 36, 90 * corner, 90 * corner + 90)
    rings = [ip.Path().arc((0, 0), radius, 0, 360).close() for radius in (150, 280, 410, 540)]
    picture = ip.Picture()
    for frame in ip.frames(1280, 720, title="Glow", to=to, seconds=seconds):
        angles = phases + (frame.time - 0.7 * age) * speeds
        places = orbits * (1 + 0.16 * np.sin(3 * angles + phases)) * np.exp(1j * angles)
        trails = np.dstack([1.6 * places.real, 0.95 * places.imag])
        picture.clear()
        with picture.layer(clip=window):
            picture.rect((-640, -360, 640, 360), color=sky)
            with picture.transform(angle=8 * frame.time):
                picture.strokes(rings, width=1.5, color="#8fa0ff70", dash=(12, 8), cap="butt", units="screen")
                picture.shapes(
                    petal, [(0, 0)] * 8, angle=np.arange(8) * 45, color="#ffd9a060", edge="#ffd9a0", blend="add"
                )
            picture.strokes(trails, width=34, color=colors * (1, 1, 1, 0.35), softness=3, blend="add")
            picture.strokes(trails, width=[3.5 * (1.1 - age)], color=colors, blend="add")
        frame.surface.clear("black")
        frame.surface.draw(picture, ip.View.fit((-640, -360, 640, 360), frame.surface.size))
