"""Vectors of 3 and matrices of 4 by 4, for column vectors in a right-handed space.

Each function overwrites all of `out`, which may be one of its inputs, and returns it.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, finite, number, numbers
from inkplane.items.view import turn
from inkplane.jit import Matrix, kernel

_LAST_ROW = 0, 0, 0, 1


def translation(offset: ArrayLike, *, out: Array | None = None) -> Array:
    """Give the 4 by 4 matrix that moves by `offset`, (x, y, z), in `out` if that is given."""
    x, y, z = finite(offset, "offset", 3)
    return _into(out, [(1, 0, 0, x), (0, 1, 0, y), (0, 0, 1, z), _LAST_ROW])


def scaling(factor: ArrayLike, *, out: Array | None = None) -> Array:
    """Give the 4 by 4 matrix that scales by `factor`, one number or three, in `out` if that is given."""
    factors = numbers(factor, "factor")
    return _into(out, np.diag([*finite(factors if factors.ndim else [factors] * 3, "factor", 3), 1]))


def rotation(axis: ArrayLike, angle: float, *, out: Array | None = None) -> Array:
    """Give the 4 by 4 matrix that turns by `angle` degrees, anticlockwise as seen from the tip of `axis`.

    It is written into `out` if that is given.
    """
    (x, y, z), (cos, sin) = _unit(axis, "axis"), turn(number(angle, "angle"))
    matrix = np.eye(4)
    matrix[:3, :3] = np.outer((x, y, z), (x, y, z)) * (1 - cos)
    matrix[:3, :3] += [(cos, -z * sin, y * sin), (z * sin, cos, -x * sin), (-y * sin, x * sin, cos)]
    return _into(out, matrix)


def look_at(position: ArrayLike, target: ArrayLike, up: ArrayLike = (0, 1, 0), *, out: Array | None = None) -> Array:
    """Give the 4 by 4 matrix from the world to an eye at `position` that looks at `target`, along its own -z.

    If it looks along `up`, another axis is up.

    It is written into `out` if that is given.
    """
    eye = finite(position, "position", 3)
    back = _unit(np.subtract(eye, finite(target, "target", 3)), "target less position")
    right = cross(_unit(up, "up"), back)
    if math.hypot(*right) < 1e-9:
        right = cross((0, 0, -1) if abs(back[2]) < 0.5 else (0, 1, 0), back)
    axes = np.array([normalize(right, out=right), cross(back, right), back])
    return _into(out, np.vstack([np.column_stack([axes, -axes @ eye]), _LAST_ROW]))


def multiply(first: ArrayLike, *others: ArrayLike, out: Array | None = None) -> Array:
    """Give the product of the matrix `first` and the `others`, of which the last acts first, in `out` if given."""
    product = matrix_of(first, "first")
    for other in others:
        product = product @ matrix_of(other, "others")
    return _into(out, product)


def transform(matrix: ArrayLike, points: ArrayLike, *, out: Array | None = None) -> Array:
    """Give `points`, of shape (3,) or (N, 3), under a 4 by 4 `matrix`, in `out` if that is given."""
    given = numbers(points, "points")
    if given.ndim not in (1, 2) or given.shape[-1] != 3:
        raise ValueError(f"points must have shape (3,) or (N, 3), not {given.shape}")
    checked = matrix_of(matrix, "matrix")
    result = _into(out, given)
    exact = np.require(result, np.float64, ["C_CONTIGUOUS", "ALIGNED"])  # `out` may be float32, or a slice
    _transform_in_place(checked, exact.reshape(-1, 3))
    if exact is not result:
        result[...] = exact
    return result


def cross(a: ArrayLike, b: ArrayLike, *, out: Array | None = None) -> Array:
    """Give the cross product of `a` and `b`, two vectors of three, in `out` if that is given."""
    (ax, ay, az), (bx, by, bz) = finite(a, "a", 3), finite(b, "b", 3)
    return _into(out, (ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


def normalize(vector: ArrayLike, *, out: Array | None = None) -> Array:
    """Give a `vector` of three scaled to length 1, in `out` if that is given."""
    return _into(out, _unit(vector, "vector"))


def matrix_of(value: ArrayLike, name: str) -> Array:
    """Give a float64 copy of a finite 4 by 4 affine matrix; or raise a ValueError that calls it `name`."""
    matrix = numbers(value, name)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all() or not np.allclose(matrix[3], _LAST_ROW):
        raise ValueError(f"{name} must be a finite 4 by 4 matrix whose last row is 0, 0, 0, 1")
    return np.array(matrix, np.float64, order="C")


def _unit(vector: ArrayLike, name: str) -> tuple[float, float, float]:
    x, y, z = finite(vector, name, 3)
    if not (length := math.hypot(x, y, z)):
        raise ValueError(f"{name} must not be zero")
    return x / length, y / length, z / length


def _into(out: Array | None, values: ArrayLike) -> Array:
    if out is None:
        return np.array(values, np.float64, order="C")
    shape = np.shape(values)
    if not (isinstance(out, np.ndarray) and out.shape == shape and out.dtype in ("f4", "f8") and out.flags.writeable):
        raise ValueError(f"out must be a writable array of floats, of shape {shape}")
    out[...] = values
    return out


@kernel
def _transform_in_place(matrix: Matrix[np.float64], points: Matrix[np.float64]) -> None:
    for row in range(len(points)):
        x, y, z = points[row, 0], points[row, 1], points[row, 2]
        for axis in range(3):
            points[row, axis] = matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z + matrix[axis, 3]
