"""The system's fonts. They are read once, and what they have is remembered in the user's cache folder."""

import contextlib
import functools
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import uharfbuzz as hb
import xxhash

from inkplane.errors import InkplaneError
from inkplane.files import replacing

PAGE = 128  # characters. A font is opened to ask for one only if it has any on that page
_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    "/System/Library/Assets*/com_apple_MobileAsset_Font*",  # those that macOS downloads
    *("$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
)
_GENERIC = {  # where there is no fontconfig to ask: what Linux, macOS and Windows have for each
    "monospace": ("dejavu sans mono", "noto sans mono", "liberation mono", "menlo", "consolas", "courier new"),
    "serif": ("dejavu serif", "noto serif", "liberation serif", "times new roman", "times"),
    "sans-serif": ("dejavu sans", "liberation sans", "helvetica", "arial"),
    "system-ui": ("segoe ui", "system font", "helvetica neue"),
    "cursive": ("apple chancery", "comic sans ms"),
    "fantasy": ("papyrus", "impact"),
    "emoji": ("noto color emoji", "apple color emoji", "segoe ui emoji"),
    "math": ("stix two math", "cambria math"),
}
_WEIGHTS = {"thin": 100, "extralight": 200, "ultralight": 200, "light": 300, "semilight": 350, "demilight": 350}
_WEIGHTS |= {"regular": 400, "book": 400, "medium": 500, "semibold": 600, "demibold": 600, "bold": 700}
_WEIGHTS |= {"extrabold": 800, "ultrabold": 800, "black": 900, "heavy": 900}
_WIDTHS = {"extracondensed": 62.5, "condensed": 75, "semicondensed": 87.5, "semiexpanded": 112.5, "expanded": 125}
_STYLE = re.compile(
    "[ -]+((?:(?:extra|ultra|semi|demi)[ -]?)?(?:thin|light|regular|book|medium|bold|black|heavy|condensed|expanded)"
    "|italic|oblique)$"
)
_CODE_PAGES = {"jp": 17, "sc": 18, "kr": 19, "tc": 20, "hk": 20}  # bits of the OS/2 table's ulCodePageRange1
_FAMILY_NAMES, _FULL_NAMES = (16, 1), (4, 6)


class Cut(NamedTuple):
    """Which member of a family is wanted."""

    weight: float = 400
    width: float = 100
    italic: bool = False


class Installed(NamedTuple):
    """One face of a font file. Its names are in lower case, in all of its languages, with the preferred first."""

    path: str
    number: int  # in its collection
    families: list[str]
    full_names: list[str]
    weights: list[float]  # the least and the most, which differ in a variable font
    widths: list[float]
    slants: list[bool]
    colored: bool
    code_pages: int
    pages: list[int]

    def distance(self, cut: Cut) -> float:
        """Give how far this font is from the weight, width and slant wanted; 0 for a perfect match."""
        ranges: Any = self.weights, self.widths, self.slants
        weight, width, slant = (max(low - own, own - high, 0) for (low, high), own in zip(ranges, cut, strict=True))
        return weight + 40 * width + 400 * slant


def split_style(name: str, cut: Cut) -> tuple[str, Cut]:
    """Give a name in lower case without the styles at its end, such as "Light Italic"; and the cut that those make."""
    name = name.lower().strip()
    while found := _STYLE.search(name):
        word, name = re.sub("[ -]", "", found[1]), name[: found.start()]
        weight = max(_WEIGHTS.get(word, cut.weight), cut.weight if cut.weight >= 700 else 0)
        cut = Cut(weight, _WIDTHS.get(word, cut.width), cut.italic or word in ("italic", "oblique"))
    return name, cut


def file_named(name: str) -> str | None:
    """Give the path of the file of this name among the system's fonts, with its suffix or without.

    A .ttf comes before others.
    """
    found = [path for path in _files() if name in (path.name, path.stem)]
    return str(min(found, key=lambda path: path.suffix != ".ttf")) if found else None


def family_named(name: str, cut: Cut) -> tuple[Installed, Cut] | None:
    """Give the font nearest to the cut, by a generic name, a family's or a style's; and the cut with that style."""
    (family, styled), name = split_style(name, cut), name.lower().strip()
    for each in filter(None, (name, *_stand_ins(name), family)):
        members = [font for font in installed() if each in font.families]
        if members or (members := [font for font in installed() if each in font.full_names]):
            return min(members, key=lambda font: font.distance(styled)), styled
    return None


def member_of(path: str, member: str, cut: Cut) -> int:
    """Give the number of a face in a file: by number, by name, or else the nearest of the first family."""
    if not member and not path.lower().endswith((".ttc", ".otc")):
        return 0
    fonts = list(_read(Path(path)))
    name = member.lower() or (fonts[0].families[0] if fonts else "")
    if found := [font for font in fonts if name in (str(font.number), *font.families, *font.full_names)]:
        return min(found, key=lambda font: font.distance(cut)).number
    if member and fonts:
        raise InkplaneError(f"{path}: it has no face {member!r}; its {len(fonts)} are numbered from 0")
    return 0


@functools.lru_cache(maxsize=1024)
def fallbacks(page: int, cut: Cut, colored: bool, region: str) -> list[Installed]:
    """Give the fonts with characters on this page, the best match for the default font and the region's Han forms
    first.
    """

    def rank(font: Installed) -> tuple[object, ...]:
        name = font.families[0]
        named = _CODE_PAGES.keys() & name.split()
        fits = not region or (region in named if named else font.code_pages >> _CODE_PAGES[region] & 1)
        unlike = "sans" not in name, "mono" in name, not name.startswith("noto")
        return font.colored != colored, not fits, *unlike, font.distance(cut), len(name)

    return sorted((font for font in installed() if page in font.pages), key=rank)


@functools.cache
def _stand_ins(name: str) -> tuple[str, ...]:
    """The families for a generic name, the user's own choice first."""
    if (name := {"sans": "sans-serif", "mono": "monospace"}.get(name, name)) not in _GENERIC:
        return ()
    import subprocess

    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = ["fc-match", "--format=%{family[0]}", name.replace("-", r"\-")]
        return os.fsdecode(subprocess.run(command, capture_output=True, timeout=60).stdout).lower(), *_GENERIC[name]
    return _GENERIC[name]


@functools.cache
def installed() -> list[Installed]:
    import json

    import platformdirs  # a label in the default font needs neither

    files = [path for path in _files() if path.suffix.lower() in (".ttf", ".otf", ".ttc", ".otc")]
    stamp = xxhash.xxh3_64_hexdigest(ascii([(str(path), path.stat().st_mtime_ns) for path in files]).encode())
    record = Path(os.environ.get("INKPLANE_CACHE") or platformdirs.user_cache_path("inkplane")) / "fonts-2.json"
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        return [Installed(*row) for row in json.loads(record.read_bytes())[stamp]]
    fonts = [font for path in files for font in _read(path)]
    with contextlib.suppress(OSError, InkplaneError):  # then the next process reads them again
        record.parent.mkdir(parents=True, exist_ok=True)
        with replacing(record) as file:
            file.write(json.dumps({stamp: fonts}).encode())
    return fonts


def is_colored(face: Any) -> bool:
    """Has this HarfBuzz face glyphs with colors of their own, as emoji do?"""
    return bool(face.has_color_png or face.has_color_paint or face.has_color_layers)


def families_of(face: Any) -> list[str]:
    """Give the family names of a HarfBuzz face, the preferred first. There is at least one, which may be empty."""
    names = (
        face.get_name(kind) for kind in (hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY, hb.OTNameIdPredefined.FONT_FAMILY)
    )
    return [name for name in names if name] or [""]


@functools.cache
def _files() -> list[Path]:
    shared = [os.environ.get("XDG_DATA_HOME", ""), *os.environ.get("XDG_DATA_DIRS", "").split(os.pathsep)]
    folders = [os.path.expanduser(os.path.expandvars(folder)) for folder in _FOLDERS]
    folders = [each for folder in folders for each in (sorted(glob.glob(folder)) if "*" in folder else [folder])]
    folders = list(dict.fromkeys(folders + [os.path.join(folder, "fonts") for folder in shared if folder]))
    found = [
        Path(root, name) for folder in folders for root, _, names in sorted(os.walk(folder)) for name in sorted(names)
    ]
    return [path for path in found if os.path.isfile(path)]


def _read(path: Path) -> Iterator[Installed]:
    with contextlib.suppress(hb.HarfBuzzError):
        blob = hb.Blob.from_file_path(path)
        for number in range(hb.Face(blob).count):
            face = hb.Face(blob, number)
            style, tags, axes = hb.Font(face).get_style_value, hb.StyleTag, {axis.tag: axis for axis in face.axis_infos}
            weights, widths = (
                [axes[tag].min_value, axes[tag].max_value] if tag in axes else [style(own)] * 2
                for tag, own in (("wght", tags.WEIGHT), ("wdth", tags.WIDTH))
            )
            leans = bool(style(tags.ITALIC) or style(tags.SLANT_ANGLE))
            slants = [leans, leans or "ital" in axes or "slnt" in axes]
            names = (
                [name.lower() for name in families_of(face)] + _names(face, _FAMILY_NAMES),
                _names(face, _FULL_NAMES),
            )
            code_pages = int.from_bytes(face.reference_table("OS/2").data[78:82])
            pages = sorted({character // PAGE for character in face.unicodes})
            yield Installed(str(path), number, *names, weights, widths, slants, is_colored(face), code_pages, pages)


def _names(face: Any, kinds: tuple[int, ...]) -> list[str]:
    names = (face.get_name(kind, language) for kind, language in face.list_names() if kind in kinds)
    return sorted({name.lower() for name in names if name})
