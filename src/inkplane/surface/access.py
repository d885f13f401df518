"""What inkplane's other packages may do with a surface, beyond its public methods."""

from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Color, Rgba
from inkplane.items.contents import Contents
from inkplane.items.tiles import TILE, Tiles
from inkplane.items.view import View
from inkplane.picture.picture import Picture
from inkplane.surface.surface import Surface, Thing


def shape_of(surface: Surface) -> tuple[int, int, int]:
    """Give the shape of a surface's `pixels()`: (height, width, 4) in device pixels."""
    return surface._shape


def scale_of(surface: Surface) -> tuple[float, float]:
    """Give the device pixels to a unit, across and down."""
    return surface._scale


def middle_of(surface: Surface) -> tuple[float, float]:
    """Give where a sprite of it lies pixel on pixel."""
    return surface._shape[1] / surface._scale[0] / 2, surface._shape[0] / surface._scale[1] / 2


def copy_rows(surface: Surface, out: Array, top: int, bottom: int) -> None:
    """Bring these rows of an earlier "bgra_premultiplied" copy up to date."""
    assert out.shape == surface._shape
    with surface._lock:
        surface._renderer.read(out, False, True, range(top // TILE, -(-bottom // TILE)))


def resize(surface: Surface, size: tuple[int, int], scale: tuple[float, float]) -> None:
    """Keep the picture where it is, in units from the top left. Too many pixels are a ValueError."""
    with surface._lock:
        picture = Picture()
        picture.sprites(surface, [middle_of(surface)])
        surface._open(size, scale)
        surface.draw(picture)


def show_only(surface: Surface, thing: Thing, view: View | None, background: Color) -> Surface:
    """Replace its pixels by the thing, over a background that nothing can erase. Gives the same surface."""
    surface.clear(background)
    surface._draw_whole(thing, view, isolated=True)
    return surface


def draw_contents(surface: Surface, contents: Contents, view: View) -> None:
    """Replace its pixels by contents that no picture holds."""
    with surface._lock:
        surface.clear()
        surface._draw_contents(contents, view, isolated=True)


def redraw_tiles(surface: Surface, tiles: Tiles, background: Rgba, picture: Picture, view: View) -> None:
    """Give some tiles the very pixels that `show_only` would, and wait for them."""
    surface._redraw(tiles, background, picture, view)


def magnify(surface: Surface, factor: float) -> None:
    """Make sizes that are in the surface's units so much larger from now on, as an export's `scale` does."""
    surface._magnified = factor


def pixels_in(picture: Picture, box: Bounds, size: tuple[int, int]) -> Array:
    """Give straight RGBA of so many pixels that fill a box of the canvas exactly, whose units are also the screen's."""
    surface, sides = Surface(1, 1, renderer="cpu"), (box[2] - box[0], box[3] - box[1])
    surface._open(sides, (size[0] / sides[0], size[1] / sides[1]))  # type: ignore[arg-type]
    return show_only(surface, picture, View((box[0] / 2 + box[2] / 2, box[1] / 2 + box[3] / 2)), "transparent").pixels()
