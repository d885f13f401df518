"""Expected pixels: from the oracle's samples, or from the coverage formula by brute force in float64."""

import numpy as np

import inkplane as ip
import oracle


def by_formula(points, radii, width, height):
    """clamp(radius + 0.5 - distance, 0, 1), with the best disc of each segment found by search."""
    y, x = np.mgrid[:height, :width] + 0.5
    best = np.zeros((height, width))
    for a, b in oracle.segments(points):

        def margin(t, a=a, b=b):
            cx, cy, radius = (v[a] + t * (v[b] - v[a]) for v in (points[:, 0], points[:, 1], radii))
            return radius + 0.5 - np.hypot(x - cx, y - cy)

        low, high = np.zeros_like(x), np.ones_like(x)
        for _ in range(24):  # the margin is concave in t
            middle = (low + high) / 2
            rising = margin(middle + 1e-9) > margin(middle)
            low, high = np.where(rising, middle, low), np.where(rising, high, middle)
        best = np.maximum(best, margin(low))
    return np.s_[:, :], best.clip(0, 1)


def build(contents, picture=None):
    picture = picture or ip.Picture()
    for part in contents:
        if isinstance(part, oracle.Layer):
            with picture.layer(part.opacity):
                build(part.contents, picture)
        else:
            picture.stroke(part.points, width=part.widths, color=part.color, erase=part.erase)
    return picture


def premultiplied(surface):
    return surface.pixels(format="bgra_premultiplied")[..., [2, 1, 0, 3]].astype(float)


def drawn(thing, size, view=None, under=None, **options):
    surface = ip.Surface(*size, **options)
    surface.clear(under)
    surface.draw(thing, view)
    return premultiplied(surface)


def coverage(thing, size, view=None, **options):
    return drawn(thing, size, view, **options)[..., 3] / 255


def expected(contents, size, under=(0, 0, 0, 0), share_of=by_formula):
    image = np.empty((size[1], size[0], 4))
    image[:] = np.round(np.multiply((*under[:3], 1), under[3] * 255)) / 255
    return oracle.paint(contents, image, share_of) * 255


def assert_close(actual, wanted, levels):
    error = np.abs(np.asarray(actual, float) - wanted)
    worst = np.unravel_index(error.argmax(), error.shape)
    assert error.max() <= levels, f"off by {error.max():.2f} at {tuple(map(int, worst))}"


def random_contents(rng, size, count, depth=0):
    """Tapered and plain strokes, dots, gaps, erasers and nested layers, over all four edges."""
    contents = []
    for _ in range(count):
        if depth < 3 and rng.random() < 0.2:
            opacity = rng.choice([1, rng.random()])
            contents.append(oracle.Layer(random_contents(rng, size, rng.integers(0, 5), depth + 1), opacity))
            continue
        length = rng.integers(1, 6)
        points = rng.uniform(-0.1, 1.1, 2) * size + rng.normal(0, rng.choice([2, 25]), (length, 2)).cumsum(0)
        points[rng.random(length) < 0.1] = np.nan
        widths = 1 + rng.random(rng.choice([1, length])) * rng.choice([3, 20, 90])
        contents.append(
            oracle.Stroke(points, widths, (*rng.random(3), rng.choice([1, rng.random()])), rng.random() < 0.2)
        )
    return contents


def sprite_by_formula(pixels, size, position, angle=0, scale=(1, 1), smooth=False, bend=None):
    """Premultiplied pixels of one sprite that is not shrunk. `bend` moves the places sampled, in 0..1."""
    height, width = pixels.shape[:2]
    texels = np.round(np.dstack([pixels[..., :3] / 255, np.ones((height, width))]) * pixels[..., 3:])
    y, x = np.mgrid[: size[1], : size[0]] + 0.5
    local = (x - position[0] + 1j * (y - position[1])) * np.exp(-1j * np.radians(angle))
    u, v = local.real / scale[0] + width / 2, local.imag / scale[1] + height / 2
    insets = np.minimum(u, width - u) * abs(scale[0]), np.minimum(v, height - v) * abs(scale[1])
    outline = np.prod([(inset + 0.5).clip(0, 1) if smooth else inset > 0 for inset in insets], axis=0)
    if bend:
        place = bend(u / width + 1j * v / height)
        u, v = place.real * width, place.imag * height

    def at(column, row):
        return texels[np.floor(row).clip(0, height - 1).astype(int), np.floor(column).clip(0, width - 1).astype(int)]

    if not smooth:
        return at(u, v) * outline[..., None]
    across, down = (u[..., None] - 0.5) % 1, (v[..., None] - 0.5) % 1
    top, bottom = (at(u - 0.5, row) * (1 - across) + at(u + 0.5, row) * across for row in (v - 0.5, v + 0.5))
    return (top * (1 - down) + bottom * down) * outline[..., None]
