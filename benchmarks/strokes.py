"""The scenes beside native Blend2D, and Skia and Cairo from Python: speed, error against the oracle, and scaling."""

import argparse
import inspect
import tracemalloc
from statistics import geometric_mean

import inkplane as ip
import oracle
import scenes
from native_blend2d import native_blend2d
from peers import cairo, skia
from timing import best_ms, print_machine, print_table

PEERS = {"native Blend2D": native_blend2d, "skia": skia, "cairo": cairo}


def frame(picture, threads):
    surface = ip.Surface(scenes.WIDTH, scenes.HEIGHT, renderer="cpu", threads=threads)

    pixels = surface.pixels()

    def draw():
        surface.clear("white")
        surface.draw(picture)
        surface.pixels(pixels)

    return draw, surface


def race(name):
    scene = scenes.make(name)
    picture = scenes.picture(scene)
    (one, _), (two, surface) = frame(picture, 1), frame(picture, 2)
    peers = {peer: prepare(scene) for peer, prepare in PEERS.items()}
    ours = {1: one, 2: two, "build": lambda: scenes.picture(scene)}
    alone = {("alone", threads): native_blend2d(scene, threads=threads)[0] for threads in (0, 1)}
    ms = best_ms(ours | alone | {peer: draw for peer, (draw, _) in peers.items()})
    ms["alone"] = min(ms[each] for each in alone)
    ms["native Blend2D"] = min(ms["native Blend2D"], ms["alone"])
    images = [surface.pixels()[..., :3], *[read() for _, read in peers.values()]]
    return ms, [oracle.crop_error(scene, image, scenes.crop_side(name)) for image in images]


def peak_bytes(scene):
    """Of the picture, the surface and a draw."""
    tracemalloc.start()
    frame(scenes.picture(scene), 2)[0]()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def scaling(name):
    count = inspect.signature(scenes.SCENES[name]).parameters["count"].default
    small, large = scenes.make(name), scenes.make(name, count=10 * count)
    ms = best_ms({"small": frame(scenes.picture(small), 2)[0], "large": frame(scenes.picture(large), 2)[0]})
    return [name, f"{ms['large'] / ms['small']:.1f}", f"{peak_bytes(large) / peak_bytes(small):.1f}"]


def chart(path, names, times):
    """Bars of how many times as fast inkplane is."""
    picture, colors, left, unit = ip.Picture(), {"skia": "#2f6fde", "native Blend2D": "#f08c2e"}, 70, 9
    for row, (name, ms) in enumerate(zip(names, times, strict=True)):
        picture.text(name, (left - 10, 68 + 40 * row), size=14, align="right")
        for place, (peer, color) in enumerate(colors.items()):
            top, right = 49 + 40 * row + 15 * place, left + unit * ms[peer] / ms[2]
            picture.polygon([(left, top), (right, top), (right, top + 13), (left, top + 13)], color=color)
            picture.text(f"{ms[peer] / ms[2]:.1f}", (right + 5, top + 11), size=12, color=color)
    picture.text("Times as fast as", (left, 28), size=16)
    picture.text("Skia", (left + 124, 28), size=16, color=colors["skia"])
    picture.text("and", (left + 161, 28), size=16)
    picture.text("native Blend2D", (left + 194, 28), size=16, color=colors["native Blend2D"])
    ip.export(picture, path, region=(0, 0, picture.bounds[2] + 16, 52 + 40 * len(names)), scale=2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=[*scenes.SCENES, *scenes.REAL])
    parser.add_argument("--renderer", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--chart", metavar="PNG", help="where to draw the README's chart")
    arguments = parser.parse_args()
    names = arguments.scenes
    if arguments.renderer == "gpu":
        import on_gpu

        on_gpu.main(names)
        return
    print_machine()
    print(
        "From clear to pixels in memory. Native Blend2D has the better of two threads and one; the bindings have one."
    )
    times, errors = zip(*map(race, names), strict=True)
    if arguments.chart:
        chart(arguments.chart, names, times)
    columns = [2, 1, *PEERS, "build"]
    print_table(
        ["ms", "2 threads", "1 thread", *PEERS, "build"],
        [[name, *[f"{ms[column]:.2f}" for column in columns]] for name, ms in zip(names, times, strict=True)],
    )
    pairs = [(peer, 2) for peer in PEERS] + [("alone", 1)]
    ratios = [[ms[peer] / ms[threads] for peer, threads in pairs] for ms in times]
    made = [index for index, name in enumerate(names) if name in scenes.SCENES] or range(len(names))
    ratios.append(list(map(geometric_mean, zip(*[ratios[index] for index in made], strict=True))))
    print_table(
        ["times as fast", *[f"{peer}, ours on {threads}" for peer, threads in pairs]],
        [
            [name, *[f"{r:.1f}" for r in row]]
            for name, row in zip([*names, "geometric mean, real ink aside"], ratios, strict=True)
        ],
    )
    print_table(
        ["mean (max) error", "inkplane", *PEERS],
        [[name, *[f"{e.mean():.2f} ({e.max():.0f})" for e in row]] for name, row in zip(names, errors, strict=True)],
    )
    print_table(
        ["10 times the strokes", "times the time", "times the memory"], map(scaling, filter(scenes.SCENES.get, names))
    )


if __name__ == "__main__":
    main()
