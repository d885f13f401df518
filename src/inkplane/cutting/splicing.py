"""New contents from old: some of the items, or others in their place. Tables are shared, and only added to."""

from typing import Any

import numpy as np

from inkplane.cutting.pieces import ITEM_COLUMNS, LAYER_COLUMNS, RADIUS, TINT, Piece
from inkplane.images.texture import Texture, new_serial, new_texels
from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLIP, IMAGE, POSE_OUTLINE, SOURCE, STROKE, TEXT
from inkplane.items.contents import Contents
from inkplane.items.strokes import offsets_of, point_indices
from inkplane.items.style import STYLE, TINTS, Style
from inkplane.items.traits import sources_used
from inkplane.picture.picture import Picture, builder_of

_NO_PIXELS = Texture(new_texels(1, 1), (1, 1))


def changed_items(contents: Contents, **columns: Any) -> Contents:
    """Give the contents with other arrays for some of their items' columns."""
    serial, items = new_serial(), contents.items._replace(**columns)
    shapes = frozenset(np.flatnonzero(np.bincount(items.shapes)).tolist())
    return contents._replace(items=items, shapes=shapes, revision=serial, lineage=serial)


def selected(contents: Contents, which: Array) -> Contents:
    """Give contents with only these items, in this order."""
    items = contents.items
    lengths = items.offsets[which + 1] - items.offsets[which]
    own = point_indices(items.offsets[which], lengths)
    columns = {name: getattr(items, name)[which] for name in ITEM_COLUMNS}
    points = items.points.take(own, axis=0)
    if len(items.poses):
        numbers, columns["poses"] = np.zeros(len(items.shapes) or 1), items.poses.copy()
        numbers[which] = np.arange(len(which))
        columns["poses"][:, POSE_OUTLINE] = numbers.take(items.poses[:, POSE_OUTLINE].astype(np.intp), mode="clip")
    return changed_items(contents, points=points, radii=items.radii[own], offsets=offsets_of(lengths), **columns)


def picture_of(contents: Contents, flat: bool = False) -> Picture:
    """Give a picture with these items; if `flat`, in no layers."""
    if flat:
        own, alone = contents.items, {name: getattr(contents.items, name)[:1] for name in LAYER_COLUMNS}
        contents = changed_items(contents, layers=np.zeros_like(own.layers), **alone)._replace(names={})
    items, sources = contents.items, list(contents.sources)
    for unused in np.setdiff1d(np.arange(len(sources)), sources_used(items)).tolist():
        sources[unused] = _NO_PIXELS  # a renderer would make the pixels of each
    builder_of(picture := Picture()).extend(contents._replace(sources=sources))
    return picture


def restyled(contents: Contents, styles: list[Style]) -> Contents:
    """Give the contents with another list of styles, whose dashes are added to their numbers."""
    firsts = len(contents.items.numbers) + offsets_of([len(style.dash) for style in styles])
    table = np.array([style.row(first) for style, first in zip(styles, firsts.tolist(), strict=False)], STYLE)
    numbers = np.r_[contents.items.numbers, [length for style in styles for length in style.dash]]
    return changed_items(contents, style_table=table, numbers=numbers)._replace(styles=styles)


def replaced(contents: Contents, kept: Array, places: Array, new: dict[str, Array]) -> Contents:
    """Give the items flagged as `kept`, and new ones, each at the place of an old one.

    `new` has their `lengths`, `points`, `radii` and `tints`, and any of ITEM_COLUMNS that differ from the old ones'.
    """
    items = contents.items
    columns = {name: getattr(items, name)[places] for name in ITEM_COLUMNS} | new
    lengths = columns.pop("lengths")
    is_tinted = items.style_table["paint"][columns["styles"]] == TINTS
    columns["paints"] = np.where(is_tinted, len(items.tints) + offsets_of(lengths * is_tinted)[:-1], columns["paints"])
    columns["offsets"] = items.offsets[-1] + lengths.cumsum()
    both = {name: (getattr(items, name), array) for name, array in columns.items()}
    pool = changed_items(contents, **{n: np.concatenate([a, b.astype(a.dtype)]) for n, (a, b) in both.items()})
    shown = np.flatnonzero(np.r_[kept, lengths > 0])
    return selected(pool, shown[np.r_[: len(kept), places][shown].argsort(kind="stable")])


def spliced(contents: Contents, kept: Array, pieces: dict[int, list[Piece]]) -> Contents:
    """Give the items flagged as `kept`, with pieces in place of some. A piece with a clip gets a layer of its own."""
    if not pieces:
        return contents if kept.all() else selected(contents, np.flatnonzero(kept))
    items, kept = contents.items, kept.copy()
    kept[list(pieces)] = False
    styles, sources = dict[Style, int](), list(contents.sources)
    tables = {IMAGE: [items.sprites], TEXT: [items.labels]}
    listed, parents = list[tuple[int, int, Piece]](), list[int]()  # each with its item's place, and its layer
    for item, own in pieces.items():
        for piece in own:
            layer = int(items.layers[item])
            if piece.clip is not None:
                parents.append(layer)
                layer = len(items.parents) + len(parents) - 1
                listed.append((item, layer, Piece(CLIP, Style(), np.ones(4), 0, piece.clip)))
            listed.append((item, layer, piece))
    details, radii, tints = [], [np.empty(0)], [np.empty((0, 4))]
    for _, _, piece in listed:
        styles.setdefault(piece.style, len(contents.styles) + len(styles))
        table = tables.get(piece.shape)
        details.append(len(table[0]) + len(table) - 1 if table else 0)
        radii.append(piece.rows[:, RADIUS] if piece.shape == STROKE else np.zeros(len(piece.rows)))
        if piece.style.paint == TINTS:
            tints.append(piece.rows[:, TINT:] if piece.shape == STROKE else np.ones((len(piece.rows), 4)))
        if table:
            table.append(piece.sprite[None].copy())
            table[-1][0, SOURCE], radii[-1][:] = len(sources), np.hypot(*abs(piece.axes).sum(axis=0)) / 2
            sources.append(piece.source)
    contents = changed_items(
        restyled(contents, [*contents.styles, *styles]),
        sprites=np.concatenate(tables[IMAGE]),
        labels=np.concatenate(tables[TEXT]),
        parents=np.r_[items.parents, parents].astype(np.int32),
        opacities=np.r_[items.opacities, np.ones(len(parents), np.float32)],
        depths=np.r_[items.depths, items.depths[parents] + 1],
    )._replace(sources=sources, smallest=contents.smallest + [0.0] * (len(sources) - len(contents.sources)))
    every = [piece for _, _, piece in listed]
    new = {
        "lengths": np.array([len(piece.rows) for piece in every], np.int64),
        "points": np.concatenate([np.empty((0, 2)), *[piece.rows[:, :2] for piece in every]]),
        "radii": np.concatenate(radii),
        "tints": np.concatenate(tints),
        "shapes": np.array([piece.shape for piece in every]),
        "colors": np.reshape([piece.color for piece in every], (-1, 4)),
        "paints": np.array([piece.gradient for piece in every]),
        "styles": np.array([styles[piece.style] for piece in every], np.int32),
        "layers": np.array([layer for _, layer, _ in listed]),
        "details": np.array(details),
    }
    return replaced(contents, kept, np.array([item for item, _, _ in listed], np.int64), new)


def alone(piece: Piece) -> Contents:
    """Give contents of just one piece, which has no gradient."""
    (holder := Picture()).disc((0, 0))
    with builder_of(holder).reading() as contents:
        return spliced(contents, np.ones(1, bool), {0: [piece]})
