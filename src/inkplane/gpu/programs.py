"""The shader modules: which files make up each, and the constants that they share with Python."""

from collections.abc import Callable
from importlib.resources import files

from inkplane.images.texture import MAX_LEVELS
from inkplane.items import columns as items
from inkplane.items import style
from inkplane.items.contents import Contents

GROUP = 256
LEVELS = MAX_LEVELS + 1
SHALLOW = 9  # layers in layers. Only a picture that nests deeper gets shaders with registers for more
GAP, DOT, JOINED, JOINED_AS_IN_SCRATCH = range(4)  # what ends at a point

_PARTS = {
    "project": ["wide", "layout", "edge", "project"],
    "shade": ["layout", "words", "coverage", "texels", "sprite", "plane", "fill", "paint", "blend", "carry", "shade"],
    "pixels": ["words", "pixels"],
    "atlas": ["words", "texels", "atlas"],
    "present": ["texels", "present"],
}


_PLANES = {"FILLS": 4, "SEAMS": 1, "BRUSHES": 3, "BLENDS": 9}
_FEATURES: dict[str, Callable[[Contents], object]] = {
    "IMAGES": lambda contents: items.IMAGE in contents.shapes,
    "PLANES": lambda contents: items.PLANE in contents.shapes,
    "FILLS": lambda contents: {items.FILL, items.CLIP} & contents.shapes,
    "SEAMS": lambda contents: contents.items.style_table["seamless"].any(),
    "BRUSHES": lambda contents: len(contents.items.tints) or contents.items.style_table["softness"].any(),
    "GRADIENTS": lambda contents: len(contents.items.gradients),
    "BLENDS": lambda contents: (contents.items.style_table["blend"] > style.ERASE).any(),
    "DEPTH": lambda contents: contents.items.depths.max() > SHALLOW,
}


# Sets of features, from least to most, for which a card's shaders are compiled beforehand. Code that a picture does
# not need only takes registers.
_SETS = frozenset[str](), frozenset({"IMAGES", "FILLS"}), frozenset(_FEATURES) - {"DEPTH"}
PIPELINES = [
    *[(name, _SETS[0]) for name in ("pixels.fill", "pixels.fade", "pixels.convert", "atlas.snapshot", "atlas.halve")],
    *[(name, features) for name in ("project.project", "shade.shade") for features in _SETS],
]


def features_of(contents: Contents, exactly: bool) -> frozenset[str]:
    """Give what a picture needs of the shaders: `exactly` that, or the least of the compiled sets that has it."""
    needed = frozenset(name for name, has in _FEATURES.items() if has(contents))
    return needed if exactly else next((features for features in _SETS if needed <= features), frozenset(_FEATURES))


def carried_bytes(features: frozenset[str], deepest: int) -> int:
    """Give what a tile keeps between pages (see carry.wgsl)."""
    header = 2 + ((items.MAX_DEPTH + 1 if "DEPTH" in features else SHALLOW) + 4) // 4
    return 16 * (header + GROUP * (7 + deepest + sum(count for name, count in _PLANES.items() if name in features)))


def source_of(module: str, features: frozenset[str]) -> str:
    """Give a module's WGSL, with code for strokes, and for these `features`."""
    shared = {
        name: value for name, value in (vars(items) | vars(style)).items() if name.isupper() and type(value) is int
    }
    shared |= {
        "LEVELS": LEVELS,
        "SHALLOW": SHALLOW,
        "GAP": GAP,
        "DOT": DOT,
        "JOINED_AS_IN_SCRATCH": JOINED_AS_IN_SCRATCH,
    }
    lines = [f"const {name} = {value}u;" for name, value in shared.items()]
    lines += [f"const HAS_{name} = {str(name in features).lower()};" for name in _FEATURES]
    folder = files("inkplane.gpu") / "shaders"
    return "\n".join(lines + [(folder / f"{part}.wgsl").read_text(encoding="utf-8") for part in _PARTS[module]])
