"""A turning torus of 100,000 edges at 1920 by 1080, beside matplotlib's Line3DCollection."""

import itertools

import numpy as np

import inkplane as ip
from inkplane.wireframe import Camera, Mesh, Wireframe, rotation
from scenes import HEIGHT, WIDTH
from timing import best_ms, print_machine, print_table


def torus(along=400, around=125):
    u, v = np.mgrid[:along, :around] * 2 * np.pi / np.reshape((along, around), (2, 1, 1))
    points = np.stack([(2 + 0.8 * np.cos(v)) * np.cos(u), (2 + 0.8 * np.cos(v)) * np.sin(u), 0.8 * np.sin(v)], axis=-1)
    grid = np.arange(along * around).reshape(along, around)
    corners = [np.roll(grid, shift, (0, 1)) for shift in ((0, 0), (-1, 0), (-1, -1), (0, -1))]
    return Mesh(points.reshape(-1, 3), np.stack(corners, axis=-1).reshape(-1, 4))


def ours(mesh, **options):
    camera, surface, angles = Camera((7, 0, 5), up=(0, 0, 1), fov=32), ip.Surface(WIDTH, HEIGHT), itertools.count()
    wire, out = Wireframe(mesh, camera, **options), surface.pixels()

    def frame():
        rotation((0, 0, 1), next(angles), out=mesh.transform)
        surface.clear("white")
        surface.draw(wire)
        return surface.pixels(out)

    return frame


def theirs(mesh, lit=False):
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection

    canvas, angles = FigureCanvasAgg(Figure((WIDTH / 72, HEIGHT / 72), dpi=72)), itertools.count()
    axes = canvas.figure.add_axes((0, 0, 1, 1), projection="3d")
    if lit:
        axes.add_collection3d(Poly3DCollection(mesh.vertices[mesh.faces], facecolors="teal", shade=True, clip_on=False))
    else:
        axes.add_collection3d(Line3DCollection(mesh.vertices[mesh.edges], colors="black", linewidths=1, clip_on=False))
    axes.set_box_aspect((2.8, 2.8, 0.8), zoom=1.75)  # as large on the screen as ours
    axes.set_axis_off()

    def frame():
        axes.view_init(35.5, next(angles))
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    return frame


if __name__ == "__main__":
    print_machine()
    mesh = torus()
    assert len(mesh.edges) == 100_000
    frames = {"all lines": ours(mesh), "hidden lines": ours(mesh, hidden_lines=True), "matplotlib": theirs(mesh)}
    ms = best_ms(frames)
    print_table(
        ["torus", "ms", "times matplotlib's speed", "pixels inked"],
        (
            [name, f"{ms[name]:.1f}", f"{ms['matplotlib'] / ms[name]:.0f}", f"{(frame()[..., 0] < 255).sum():,}"]
            for name, frame in frames.items()
        ),
    )
    mesh = torus(500, 200)
    ms = best_ms({"ours": ours(mesh, fill="teal", edges="none"), "matplotlib": theirs(mesh, lit=True)})
    print(
        f"\n100,000 lit faces take {ms['ours']:.1f} ms, {ms['matplotlib'] / ms['ours']:.0f} times matplotlib's speed."
    )
