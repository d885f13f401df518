"""The system's fonts. They are read once, and what they have is remembered in the user's cache folder."""

import contextlib
import functools
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
import uharfbuzz as hb
import xxhash

from inkplane.errors import InkplaneError
from inkplane.files import replacing

PAGE = 128  # characters. A font is opened to ask for one only if it has any on that page
_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
)
_GENERIC = {  # what Linux, macOS and Windows have for each
    "monospace": ("dejavu sans mono", "noto sans mono", "liberation mono", "menlo", "consolas", "courier new"),
    "serif": ("dejavu serif", "noto serif", "liberation serif", "times new roman", "times"),
}


class Installed(NamedTuple):
    path: str
    number: int  # in its collection
    families: list[str]  # its names, in lower case
    weight: float
    width: float  # 100 is normal
    italic: bool
    colored: bool
    pages: list[int]

    def distance(self, bold: bool, italic: bool) -> float:
        """How far this font is from the weight and slant wanted, at normal width; 0 for a perfect match."""
        return abs(self.weight - (700 if bold else 400)) + 400 * (self.italic != italic) + 40 * abs(self.width - 100)


def file_named(name: str) -> str | None:
    """Among the system's fonts, with its suffix or without. A .ttf comes before others."""
    found = [path for path in _files() if name in (path.name, path.stem)]
    return str(min(found, key=lambda path: path.suffix != ".ttf")) if found else None


def family_named(name: str, bold: bool, italic: bool) -> Installed | None:
    """The installed font of this family that is nearest to the weight and slant; None if there is none."""
    known = {family for font in installed() for family in font.families}
    family = next((each for each in (name.lower(), *_GENERIC.get(name.lower(), ())) if each in known), None)
    members = [font for font in installed() if family in font.families]
    return min(members, key=lambda font: font.distance(bold, italic), default=None)


@functools.lru_cache(maxsize=1024)
def fallbacks(page: int, bold: bool, italic: bool, colored: bool) -> list[Installed]:
    """The fonts with characters on this page, the best match for the default font first."""

    def rank(font: Installed) -> tuple[object, ...]:
        name = font.families[0]
        unlike = "sans" not in name, "mono" in name, not name.startswith("noto")
        return font.colored != colored, *unlike, font.distance(bold, italic), len(name)

    return sorted((font for font in installed() if page in font.pages), key=rank)


@functools.cache
def installed() -> list[Installed]:
    files = [path for path in _files() if path.suffix.lower() in (".ttf", ".otf", ".ttc", ".otc")]
    stamp = xxhash.xxh3_64_hexdigest(ascii([(str(path), path.stat().st_mtime_ns) for path in files]).encode())
    record = Path(os.environ.get("INKPLANE_CACHE") or platformdirs.user_cache_path("inkplane")) / "fonts-1.json"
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
    """The family names of a HarfBuzz face, the preferred first. There is at least one, which may be empty."""
    names = (
        face.get_name(kind) for kind in (hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY, hb.OTNameIdPredefined.FONT_FAMILY)
    )
    return [name for name in names if name] or [""]


@functools.cache
def _files() -> list[Path]:
    shared = [os.environ.get("XDG_DATA_HOME", ""), *os.environ.get("XDG_DATA_DIRS", "").split(os.pathsep)]
    folders = [os.path.expanduser(os.path.expandvars(folder)) for folder in _FOLDERS]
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
            style, tags = hb.Font(face).get_style_value, hb.StyleTag
            looks = style(tags.WEIGHT), style(tags.WIDTH), bool(style(tags.ITALIC) or style(tags.SLANT_ANGLE))
            pages = sorted({character // PAGE for character in face.unicodes})
            yield Installed(
                str(path), number, [name.lower() for name in families_of(face)], *looks, is_colored(face), pages
            )
