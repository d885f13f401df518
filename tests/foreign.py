"""Small Milton and Xournal++ files, written from the formats' descriptions."""

import gzip
import io
import zipfile
from struct import pack

import numpy as np


def milton_stroke(version, points, pressures, radius, color, flags=0):
    if flags & 4:
        color = (0, 0, 0, 0) if version >= 7 else (23, 34, 45, 56)
    brush = pack("<i5f", radius, *color, 0.123) + pack("<2f", 0, 10)[: 4 * (version >= 7) + 4 * (version >= 8)]
    return b"".join(
        [
            pack("<i", 32) * (version >= 8) + brush + pack("<I", flags) * (version >= 7),
            pack("<i", len(points)) + np.array(points, "<i8" if version >= 4 else "<i4").tobytes(),
            np.array(pressures, "<f4").tobytes() + pack("<i", 0),
        ]
    )


def milton(version, blurred=False):
    """Three layers: ink with an eraser; translucent soft ink, with an unknown effect, at half opacity; and a hidden
    one.
    """
    background = 0.25, 0.5, 0.75
    if version >= 9:
        view = pack("<I2iq2i2q3fif", 64, 800, 600, 1024, 400, 300, 5, 6, *background, 0, 0.5)
    elif version >= 4:
        view = pack("<2iq2i2q3fii4x", 800, 600, 1024, 400, 300, 5, 6, *background, 0, 77)
    else:
        view = pack("<2ii2i2i2i3fii", 800, 600, 1024, 400, 300, 5, 6, 1, 1, *background, 0, 77)
    ink = milton_stroke(version, [(0, -1024), (20480, 512)], [1, 0.5], 2048, (1, 0, 0, 1))
    eraser = milton_stroke(version, [(10240, 0)], [1], 1024, None, flags=4 | 2)
    glass = milton_stroke(version, [(0, 0), (0, 0), (1024, 0)], [1, 1, 1], 512, (0, 0.25, 0.5, 0.5), flags=2)
    data = pack("<II", 0x11DECAF3, version) + view + pack("<2i", 3, 9)
    for name, visible, strokes, blur in (
        ("Größe", 1, [ink, eraser], 0),
        ("glass", 1, [glass], 1),
        ("off", 0, [ink], 0),
    ):
        text = name.encode() + b"\0"
        data += pack("<i", len(text)) + text + pack("<3i", 8, visible, len(strokes)) + b"".join(strokes)
        data += (pack("<q", 2) + pack("<6i", 0, blur and blurred, 1024, 9, 7, blur)) * (version >= 4)
    data += bytes(12 if version >= 5 else 36) + pack("<i", 5) + bytes(80)
    if version >= 8:
        data += pack("<Hi", 3, 32) + bytes(3 * 36)
    elif version >= 6:
        data += pack("<H", 3) + bytes(3 * (32 if version == 7 else 28))
    elif version >= 2:
        data += bytes(2 * 28)
    return data + pack("<i", 4) + bytes(32) + pack("<3f", 1, 0.5, 1) * (version >= 3) + bytes(8) * (version >= 10)


def page(*layers, background='type="solid" color="#ffffffff" style="plain"'):
    inner = "".join(f"<layer>{layer}</layer>" for layer in layers)
    return f'<page width="600" height="300"><background {background}/>{inner}</page>'


def stroke(points="0 0 3 6", width="3", tool="pen", color="#ff0000ff", extra=""):
    return f'<stroke tool="{tool}" color="{color}" width="{width}" {extra}>{points}</stroke>\n'


def xournal(*pages, version=4):
    return (
        f'<?xml version="1.0"?>\n<xournal fileversion="{version}"><title>t</title>{"".join(pages)}</xournal>'.encode()
    )


def zipped(xml, method=zipfile.ZIP_DEFLATED, name="content.xml"):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        archive.writestr(zipfile.ZipInfo("META-INF/version"), "current=4\nmin=4")
        archive.writestr(zipfile.ZipInfo(name), xml, method)
    return data.getvalue()


CONTAINERS = {
    "plain": bytes,
    "gzip": lambda xml: gzip.compress(xml, mtime=0),
    "zip": zipped,
    "stored zip": lambda xml: zipped(xml, zipfile.ZIP_STORED),
}
