"""The shader modules: which files make up each, and the constants that they share with Python."""

from importlib.resources import files

from inkplane.picture import items
from inkplane.picture.texture import MAX_LEVELS

GROUP = 256
LEVELS = MAX_LEVELS + 1
GAP, DOT, JOINED = 0, 1, 2  # what ends at a point

_PARTS = {
    "project": ["wide", "layout", "edge", "project"],
    "shade": ["layout", "words", "coverage", "texels", "sprite", "plane", "fill", "blend", "shade"],
    "pixels": ["words", "pixels"],
    "atlas": ["words", "texels", "atlas"],
    "present": ["texels", "present"],
}


def source_of(module: str, kinds: frozenset[int]) -> str:
    shared = {name: value for name, value in vars(items).items() if name.isupper()}
    shared |= {"LEVELS": LEVELS, "GAP": GAP, "DOT": DOT, "JOINED": JOINED}
    lines = [f"const {name} = {value}u;" for name, value in shared.items()]
    lines += [f"const HAS_{name}S = {str(shared[name] in kinds).lower()};" for name in ("IMAGE", "PLANE")]
    lines.append(f"const HAS_FILLS = {str(items.has_fills(kinds)).lower()};")
    folder = files("inkplane.gpu") / "shaders"
    return "\n".join(lines + [(folder / f"{part}.wgsl").read_text(encoding="utf-8") for part in _PARTS[module]])
