"""Tk's names for keys. Inside, a key that types a character goes by that character."""

import string
from html.entities import name2codepoint

from inkplane.turtle.errors import TurtleGraphicsError

_PUNCTUATION = """space exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright asterisk
plus comma minus period slash colon semicolon less equal greater question at bracketleft backslash bracketright
asciicircum underscore grave braceleft bar braceright asciitilde"""
_CHARACTERS = dict(zip(_PUNCTUATION.split(), " " + string.punctuation, strict=True))
_CHARACTERS |= {"quoteright": "'", "quoteleft": "`", "Page_Up": "Prior", "Page_Down": "Next"}

_ACCENTS = {
    "acute": "acute",
    "grave": "grave",
    "circ": "circumflex",
    "uml": "diaeresis",
    "tilde": "tilde",
    "ring": "ring",
    "cedil": "cedilla",
}
_ACCENTED = {name[0] + _ACCENTS[name[1:]]: chr(code) for name, code in name2codepoint.items() if name[1:] in _ACCENTS}
_ACCENTED |= {"ssharp": "ß"}
KEYPAD = {
    "Return": "KP_Enter",
    "+": "KP_Add",
    "-": "KP_Subtract",
    "*": "KP_Multiply",
    "/": "KP_Divide",
    ".": "KP_Decimal",
}
KEYPAD |= {key: f"KP_{key}" for key in (*string.digits, "Up", "Down", "Left", "Right")}

# Qt's names, as window/qt.py gives them, and Tk's.
_ALIKE = "Up", "Down", "Left", "Right", "Home", "End", "Insert", "Delete", "Escape", "Tab", "Pause", "Print", "Menu"
FROM_QT = {name.lower(): name for name in _ALIKE}
FROM_QT |= {f"f{number}": f"F{number}" for number in range(1, 25)}
FROM_QT |= {"enter": "Return", "backspace": "BackSpace", "pageup": "Prior", "pagedown": "Next", "space": " "}
FROM_QT |= {"shift": "Shift_L", "ctrl": "Control_L", "alt": "Alt_L", "meta": "Super_L", "capslock": "Caps_Lock"}
_BY_LOWER_CASE = {name.lower(): name for name in (*_CHARACTERS, *FROM_QT.values()) if len(name) > 1} | {
    "enter": "Return"
}


def keysym_of(key: str) -> str:
    """Give Tk's name for one of our keys: the reverse of `key_of`."""
    return next((name for name, own in (_CHARACTERS | _ACCENTED).items() if own == key and len(key) == 1), key)


def key_of(keysym: object) -> str:
    """Give our name for the key that Tk calls `keysym`."""
    name = str(keysym)
    if _BY_LOWER_CASE.get(name.lower(), name) != name:
        raise TurtleGraphicsError(f"bad key name: {name}; Tk calls it {_BY_LOWER_CASE[name.lower()]}")
    return _CHARACTERS.get(name) or _ACCENTED.get(name, name)
