"""Changing labels in many fonts, scripts and settings, beside Skia's `drawString` loop, which does no shaping.

Times run from the strings to pixels in memory. Each label holds a number that no earlier frame has had.
"""

import itertools
import statistics

import skia

import inkplane as ip
from everyday import COUNT, FILL, PLACES, race
from inkplane.text.finder import Cut, family_named
from timing import print_machine, print_table

LATIN = "Zürich field {} {:.1f} °C"
FONTS = "Noto Serif", "DejaVu Serif", "DejaVu Sans Mono", "Liberation Sans", "Noto Sans Display"
SCRIPTS = {
    "Greek": ("Αθήνα σταθμός {} {:.1f}", "Noto Sans"),
    "Arabic": ("محطة القاهرة {} {:.1f}", "Noto Sans Arabic"),
    "Hindi": ("दिल्ली स्टेशन {} {:.1f}", "Noto Sans Devanagari"),
    "Thai": ("สถานีกรุงเทพ {} {:.1f}", "Noto Sans Thai"),
    "Chinese": ("北京车站{}号 {:.1f}", "WenQuanYi Micro Hei"),
}
SETTINGS = {"plain": {}, "halo": {"halo": "white"}, "wrapped": {"wrap": 70}, "turned": {"angle": 30}}
RIM = skia.Paint(Color=skia.ColorWHITE, AntiAlias=True, Style=skia.Paint.kStroke_Style, StrokeWidth=3)
_turns = itertools.count()


def labels(pattern):
    shift = next(_turns) * COUNT / 10
    return [pattern.format(index, shift + index / 10) for index in range(COUNT)]


def skias(family, setting):
    """Its wrapped labels are broken for it, at the last space but one."""
    font = skia.Font(skia.Typeface.MakeFromFile(family_named(family, Cut())[0].path), 12)
    font.setSubpixel(True), font.setHinting(skia.FontHinting.kNone)

    def plain(canvas, label, x, y):
        canvas.drawString(label, x, y, font, FILL)

    def halo(canvas, label, x, y):
        canvas.drawString(label, x, y, font, RIM), canvas.drawString(label, x, y, font, FILL)

    def wrapped(canvas, label, x, y):
        first, *rest = label.rsplit(" ", 2)
        canvas.drawString(first, x, y, font, FILL), canvas.drawString(" ".join(rest), x, y + 14, font, FILL)

    def turned(canvas, label, x, y):
        canvas.save(), canvas.rotate(30, x, y), canvas.drawString(label, x, y, font, FILL), canvas.restore()

    return {"plain": plain, "halo": halo, "wrapped": wrapped, "turned": turned}[setting]


def ratios(pattern, family, setting):
    """Times as fast through `texts`, and through single calls."""
    draw, looks = skias(family, setting), {"size": 12, "font": ip.Font(family), **SETTINGS[setting]}

    def theirs(canvas):
        for label, (x, y) in zip(labels(pattern), PLACES, strict=True):
            draw(canvas, label, x, y)

    def singly(picture):
        for label, place in zip(labels(pattern), PLACES, strict=True):
            picture.text(label, place, **looks)

    return race(lambda picture: picture.texts(labels(pattern), PLACES, **looks), theirs), race(singly, theirs)


if __name__ == "__main__":
    print_machine()
    cases = {family: (LATIN, family) for family in FONTS} | SCRIPTS
    table = {name: [ratios(*case, setting) for setting in SETTINGS] for name, case in cases.items()}
    rows = [[name, *[f"{bulk:.1f} ({single:.1f})" for bulk, single in row]] for name, row in table.items()]
    print_table(["times as fast (single calls)", *SETTINGS], rows)
    ways = zip(*itertools.chain(*table.values()), strict=True)
    print("geometric means:", *[f"{statistics.geometric_mean(way):.2f}" for way in ways])
