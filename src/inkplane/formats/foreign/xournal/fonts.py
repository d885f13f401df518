"""Fonts as Pango names them for Xournal++: a family, and then words for its style, perhaps after a comma."""

_BOLD = {"bold", "semibold", "demibold", "ultrabold", "extrabold", "heavy", "ultraheavy", "extraheavy", "black"}
_ITALIC = {"italic", "oblique"}
_STRETCHES = {f"{degree}{way}" for degree in ("", "semi", "extra", "ultra") for way in ("condensed", "expanded")}
_WEIGHTS = {"thin", "ultralight", "extralight", "light", "semilight", "demilight", "book", "regular", "medium"}
_STYLES = _BOLD | _ITALIC | _STRETCHES | _WEIGHTS | {"normal", "smallcaps", "ultrablack", "extrablack"}


def font_in(description: str) -> tuple[str, bool, bool]:
    """Give the family that a description names, and whether it is bold, and italic."""
    family, _, rest = description.rpartition(",")
    words, styles = rest.split(), set[str]()
    while words and _plain(words[-1]) in _STYLES:
        styles.add(_plain(words.pop()))
    return (family or " ".join(words)).partition(",")[0].strip(), bool(styles & _BOLD), bool(styles & _ITALIC)


def ends_in_style(family: str) -> bool:
    """Would Pango take this family's last word for a style or a size, unless a comma follows?"""
    last = _plain(family.rpartition(" ")[2])
    return last in _STYLES or last == "roman" or last[:1].isdigit()


def _plain(word: str) -> str:
    return word.lower().replace("-", "")
