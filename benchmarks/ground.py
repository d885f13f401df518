"""Ground that fills 1920 by 1080, beside Skia's image shader in perspective; a huge map; a rolling scan."""

import tracemalloc

import numpy as np
import skia

import inkplane as ip
from inkplane.demos.racetrack import CELL, track
from inkplane.mode7 import Camera, Ground, TileMap
from scenes import HEIGHT, WIDTH
from timing import best_ms, print_machine, print_table

SIZE = WIDTH, HEIGHT


def camera():
    return Camera((300, 900), yaw=25, pitch=32)  # the horizon is just above the top


def ours(ground):
    surface = ip.Surface(*SIZE)
    return lambda: surface.draw(ground)


def theirs(pixels, mode):
    corners = np.array([(0, 0), (WIDTH, 0), SIZE, (0, HEIGHT)], float)
    matrix, surface = skia.Matrix(), skia.Surface(*SIZE)
    matrix.setPolyToPoly(*([skia.Point(*each) for each in quad] for quad in (camera().to_map(corners, SIZE), corners)))
    image, repeat = skia.Image.fromarray(pixels, alphaType=skia.kOpaque_AlphaType), skia.TileMode.kRepeat
    paint = skia.Paint(Shader=image.makeShader(repeat, repeat, skia.SamplingOptions(mode), matrix))
    return lambda: surface.getCanvas().drawPaint(paint)


def race(tiles, pixels, smooth):
    sources = {"image": ip.Image(pixels), "map": tiles}
    contestants = {name: ours(Ground(source, camera(), smooth=smooth)) for name, source in sources.items()}
    ms = best_ms(
        contestants | {"skia": theirs(pixels, skia.FilterMode.kLinear if smooth else skia.FilterMode.kNearest)}
    )
    cells = [f"{ms[name]:.1f} ({ms['skia'] / ms[name]:.1f})" for name in sources]
    return ["smooth" if smooth else "crisp", f"{ms['skia']:.1f}", *cells]


def huge_map_megabytes():
    rng = np.random.default_rng(1)
    tileset, cells = ip.Image(rng.random((512, 512, 3))), rng.integers(1, 257, (1024, 1024))
    surface = ip.Surface(*SIZE)
    tracemalloc.start()
    surface.draw(Ground(TileMap(tileset, 32, cells), camera()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def frames_to_redraw(tiles, smooth, interlace):
    """The most frames that any row waited, over 200, with a third of a frame's cost as the budget."""
    ground, surface = Ground(tiles, camera(), smooth=smooth), ip.Surface(*SIZE)
    budget = best_ms({"whole": lambda: surface.draw(ground)})["whole"] / 3
    drawn = []
    draw = surface._renderer.draw
    surface._renderer.draw = lambda contents, part, every: (
        draw(contents, part, every=every),
        drawn[-1].update(range(part.top, part.bottom, every)),
    )
    for _ in range(200):
        ground.camera.yaw += 0.5
        drawn.append(set())
        surface.draw(ground, budget_ms=budget, interlace=interlace)
    bands = surface._renderer.tiles.bottom
    waits = [next(n for n in range(1, 40) if len(set().union(*drawn[at : at + n])) == bands) for at in range(160)]
    return f"{np.median(waits):.0f} ({max(waits)})"


def with_a_sky_and_split(tiles):
    """As shares of the time of one view with a sky of one color."""
    from inkplane.demos.race import panorama

    surface, (width, height) = ip.Surface(*SIZE), SIZE
    halves = [Ground(tiles, camera(), box=(left, 0, left + width // 2, height)) for left in (0, width // 2)]
    things = {"plain": Ground(tiles, camera()), "sky": Ground(tiles, camera(), sky=panorama()), "split": halves}
    for ground in (things["plain"], things["sky"], *halves):
        ground.sky, ground.camera.pitch = ground.sky or "skyblue", 12
    ms = best_ms({name: lambda thing=thing: (surface.clear(), surface.draw(thing)) for name, thing in things.items()})
    return ms["sky"] / ms["plain"], ms["split"] / ms["plain"]


if __name__ == "__main__":
    print_machine()
    tiles, side = track(), 96 * CELL
    overhead = Camera((side / 2, side / 2), height=side / 2, yaw=-90, pitch=90, fov=90)
    pixels = ip.render(Ground(tiles, overhead, smooth=False), (side, side))
    print_table(
        ["ms (times Skia's speed)", "Skia", "image", "tile map"],
        (race(tiles, pixels, smooth) for smooth in (False, True)),
    )
    print_table(
        ["frames to redraw every row: median (most)", "in order", "interlaced"],
        (
            [name, *(frames_to_redraw(tiles, name == "smooth", interlace) for interlace in (False, True))]
            for name in ("crisp", "smooth")
        ),
    )
    print(f"\nA map of 1024 by 1024 tiles of 32 pixels, at its peak: {huge_map_megabytes():.0f} MB.")
    print("With a panorama, {:.2f} times the time; as two views, {:.2f}.".format(*with_a_sky_and_split(tiles)))
