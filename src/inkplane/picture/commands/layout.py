"""How commands are packed. Each is a run of float64: its kind, how many numbers follow its head, and those numbers.

item    a command that makes an item. Its head goes on with a style's number, a radius and a color.
prefix  a command that only adds to the item after it. The two are always appended together.
"""

import struct

# Items, and the numbers after their heads.
STROKE_POINTS = 0  # x and y for each point
STROKE_PATH = 1  # x, y and a mark for each, as a `Path` keeps them
FILL_POINTS = 2
FILL_PATH = 3
BOX = 4  # left, top, right and bottom. The radius is its corners'
ELLIPSE = 5  # its centre, its radii and its angle
SPRITE = 6  # its position, source, sampling, angle, width and height
LABEL = 7  # its position, `Words`, number among those, angle and size. The radius is its halo's
MARKER = 8  # of an effect: two points and its kind. The radius is its deviation
EDGE = 9  # none: it runs around the fill just before it, with which it is appended
ON_SCREEN = 10  # none: that fill keeps its size on the screen. The head is its edge's, if the style is not 0
ITEM_KINDS = 11

# Prefixes.
WIDTHS = 11  # one for each point
TINTS = 12  # a color for each point
GRADIENT = 13  # a pattern's source, or 0; its row; and then its stops

OPEN = 14  # a layer: its opacity, whether the next item is its clip, and how much deeper it lies than its parent
CLOSE = 15
TRANSFORM = 16  # the affine map for all that follows, with those around it
PICTURE = 17  # another picture: the number of its `Part`, and its `Counts`

KIND, LENGTH, HEAD = range(3)
STYLE, RADIUS, COLOR, ITEM_HEAD = HEAD, HEAD + 1, HEAD + 2, HEAD + 6

pack_2, pack_3, pack_4, pack_5, pack_6, pack_8 = (struct.Struct(f"{count}d").pack for count in (2, 3, 4, 5, 6, 8))
