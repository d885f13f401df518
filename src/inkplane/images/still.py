"""A picture or an image, as a notebook shows it. Only a surface can draw it, so `surface/stills.py` registers."""

from functools import singledispatch


@singledispatch
def png_of(thing: object) -> bytes:
    """Give what a notebook shows for a thing, as a PNG. Each drawable class registers its own way."""
    raise TypeError(f"a {type(thing).__name__} has no still")
