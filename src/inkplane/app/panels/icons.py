"""Material Design icons, from the font that QtAwesome installs.

The package itself is not imported: with QtPy and its dozen fonts, that takes as long as starting Qt.
"""

import functools
import json
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPixmap

_STEM = "materialdesignicons6-webfont"
_SHARE = 0.875  # of an icon's side that its em takes


@functools.lru_cache(maxsize=256)
def icon(name: str, color: str, side: int, ratio: float) -> QIcon:
    """Give the icon of this name, sharp at `side` units, on a screen with `ratio` pixels to each."""
    family, characters = _font()
    pixels = round(side * ratio)
    font, pixmap = QFont(family), QPixmap(pixels, pixels)
    font.setPixelSize(round(pixels * _SHARE))
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias | QFont.StyleStrategy.NoFontMerging)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setFont(font)
        painter.setPen(QColor(color))
        painter.drawText(QRect(0, 0, pixels, pixels), Qt.AlignmentFlag.AlignCenter, chr(int(characters[name], 16)))
    pixmap.setDevicePixelRatio(ratio)
    result, faded = QIcon(pixmap), pixmap.copy()
    with QPainter(faded) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        painter.fillRect(faded.rect(), QColor(0, 0, 0, 70))
    result.addPixmap(faded, QIcon.Mode.Disabled)
    return result


@functools.cache
def _font() -> tuple[str, dict[str, str]]:
    """Its family, and each icon's character in hex."""
    package = find_spec("qtawesome")
    assert package and package.origin
    fonts = Path(package.origin).with_name("fonts")
    loaded = QFontDatabase.addApplicationFont(str(max(fonts.glob(f"{_STEM}-*.ttf"))))
    characters = json.loads(max(fonts.glob(f"{_STEM}-charmap-*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(loaded)[0], characters
