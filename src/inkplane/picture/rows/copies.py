"""Copies of one outline, which is stored once."""

from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, check_no_infinity, coordinates, one_or_each
from inkplane.inputs.color import Colors, color_table, copy_colors
from inkplane.items.columns import COPY, EDGE, OUTLINE, POSE_A, POSE_B, POSE_C, POSE_D, POSE_OUTLINE, Counts
from inkplane.items.growable import count_into
from inkplane.items.style import Style
from inkplane.items.view import turn
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.paint import Ink, paint_of
from inkplane.records import changed

_LARGEST = 1e100  # products of a few such numbers stay finite


class Copies(NamedTuple):
    """As a caller gives them, but for the outline: see `Picture.shapes`."""

    points: Array  # closed rings
    radii: Array  # 0, but for control points
    positions: ArrayLike
    scale: ArrayLike
    angle: ArrayLike
    color: Ink
    edge: Colors | None
    edge_width: ArrayLike


def add_copies(items: ItemList, copies: Copies, style: Style) -> None:
    """Append an outline and its copies.

    As in batch.py, values are checked once they are in the picture's spare rows.
    """
    positions = coordinates(copies.positions, "positions", "N")
    count, corners, each = len(positions), len(copies.radii), 1 if copies.edge is None else 2
    scales, angles = one_or_each(copies.scale, "scale", count), one_or_each(copies.angle, "angle", count)
    widths, (colors, paint) = one_or_each(copies.edge_width, "edge_width", count), paint_of(copies.color, count)
    edge_colors = None if copies.edge is None else color_table(copies.edge, count, "edge")
    if np.nanmax(np.abs(copies.points), initial=0) >= _LARGEST:
        raise ValueError("outline must be within 1e100")
    if not count:
        return
    added = Counts(corners + each * count, 1 + each * count, poses=angles.size)
    style, shapes = changed(style, curved=bool(copies.radii.any())), (COPY, OUTLINE, EDGE)[: 1 + each]
    with items.lock, ExitStack() as stack:
        edge_style = items.style_index(style)
        rows = stack.enter_context(items.adding(paint.counts(added), *shapes, style=changed(style, paint=paint.kind)))
        paint.write(rows, items, rows.paints[1::each])
        rows.points[:corners], rows.radii[:corners] = copies.points, copies.radii
        rows.shapes[0], rows.colors[0] = OUTLINE, 0
        count_into(rows.offsets[1:], items.counts.points + corners, 1)
        points, radii = rows.points[corners:].reshape(count, each, 2), rows.radii[corners:].reshape(count, each)
        points[:], radii[:, 0] = positions[:, None], scales
        check_no_infinity(points, "positions")
        _check_sizes(radii[:, 0], "scale")
        copy_colors(colors, rows.colors[1::each], "color")
        count_into(rows.details[1::each], items.counts.poses, angles.size > 1)
        if edge_colors is not None:
            radii[:, 1], rows.shapes[2::2], rows.details[2::2] = widths, EDGE, rows.details[1::2]
            rows.styles[2::2] = edge_style
            _check_sizes(radii[:, 1], "edge_width")
            radii[:, 1] /= 2
            copy_colors(edge_colors, rows.colors[2::2], "edge")
        _turn_poses(rows.poses, angles)
        rows.poses[:, POSE_OUTLINE] = items.counts.items


def _check_sizes(sizes: Array, name: str) -> None:
    if not (sizes.min() >= 0 and sizes.max() < _LARGEST):
        raise ValueError(f"{name} must be from 0 to 1e100")


def _turn_poses(poses: Array, angles: Array) -> None:
    spare = poses[:, POSE_D]
    spare[:] = angles
    if not (np.isfinite(spare.min()) and np.isfinite(spare.max())):
        raise ValueError("angle must be finite")
    if len(poses) == 1:
        poses[0, POSE_A], poses[0, POSE_B] = turn(float(spare[0]))
    else:
        np.radians(np.fmod(spare, 360, out=spare), out=spare)
        np.cos(spare, out=poses[:, POSE_A])
        np.sin(spare, out=poses[:, POSE_B])
    np.negative(poses[:, POSE_B], out=poses[:, POSE_C])
    np.positive(poses[:, POSE_A], out=spare)
