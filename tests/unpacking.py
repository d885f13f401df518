"""All that an exported file holds, every stream unpacked: its bytes, its words and its pictures' pixels."""

import base64
import contextlib
import gzip
import io
import re
import sqlite3
import subprocess
from typing import NamedTuple

import av
import numpy as np
import pikepdf
import PIL.Image
import pypdfium2


class Inside(NamedTuple):
    data: list  # bytes
    pixels: list  # (N, 3) arrays, whatever their alpha

    def has_word(self, word):
        return any(word.encode(encoding) in each for each in self.data for encoding in ("ascii", "utf-16-be"))

    def count_of(self, color):
        """How many pixels have this color, near enough for a JPEG."""
        return sum(int((np.abs(each.astype(int) - color).max(axis=1) <= 6).sum()) for each in self.pixels)


def inside(path):
    found = Inside([], [])
    for file in path.parent.glob(f"{path.name}*"):
        _unpack(file.read_bytes(), file, found)
    return found


def _unpack(data, path, found):
    found.data.append(data)
    if data.startswith(b"%PDF"):
        _unpack_pdf(data, found)
    elif data.startswith(b"SQLite"):
        with contextlib.closing(sqlite3.connect(path)) as file:
            found.data.extend(each for (each,) in file.execute("SELECT data FROM chunks UNION SELECT data FROM undone"))
            for (asset,) in file.execute("SELECT data FROM assets").fetchall():
                _unpack(asset, None, found)
    elif data.startswith(b"\x1f\x8b"):
        _unpack(gzip.decompress(data), None, found)
    elif data.startswith(b"<?xml"):
        for packed in re.findall(rb"(?<=[,>])[A-Za-z0-9+/=]{60,}", data):
            _unpack(base64.b64decode(packed), None, found)
    elif data.startswith(b"GIF"):
        with av.open(io.BytesIO(data)) as film:
            found.pixels.extend(frame.to_ndarray(format="rgb24").reshape(-1, 3) for frame in film.decode(video=0))
    else:
        with PIL.Image.open(io.BytesIO(data)) as image:
            found.pixels.append(np.asarray(image.convert("RGBA"))[..., :3].reshape(-1, 3))
            found.data.append(repr(image.info).encode())


def _unpack_pdf(data, found):
    """Each page and form is also read for its words on a huge page of its own, where nothing is hidden or cut off."""
    with pikepdf.open(io.BytesIO(data)) as pdf:
        drawn = [page.as_form_xobject() for page in pdf.pages]
        for each in list(pdf.objects):
            found.data.append(repr(each).encode() if isinstance(each, pikepdf.String) else b"")
            if isinstance(each, pikepdf.Dictionary | pikepdf.Array):
                found.data.append(each.unparse(resolved=True))
            elif isinstance(each, pikepdf.Stream) and each.get("/Subtype") == "/Image":
                found.data.append(each.read_raw_bytes())
                found.pixels.append(np.asarray(pikepdf.PdfImage(each).as_pil_image().convert("RGB")).reshape(-1, 3))
            elif isinstance(each, pikepdf.Stream):
                found.data.extend([each.read_bytes(), each.stream_dict.unparse()])
                drawn += [each] if each.get("/Subtype") == "/Form" else []
        del pdf.pages[:]
        for form in drawn:
            form.BBox = [-9000, -9000, 9000, 9000]
            page = pdf.add_blank_page()
            page.MediaBox, page.Resources = form.BBox, pikepdf.Dictionary(XObject=pikepdf.Dictionary(X=form))
            page.Contents = pdf.make_stream(b"/X Do")
        pdf.Root.OCProperties = pikepdf.Dictionary()
        pdf.save(probe := io.BytesIO())
    with pypdfium2.PdfDocument(probe.getvalue()) as pdf:
        found.data.extend(page.get_textpage().get_text_range().encode() for page in pdf)


def drawn_by_poppler(path, page=0, dpi=96):
    number = str(page + 1)
    done = subprocess.run(
        ["pdftoppm", "-cropbox", "-r", str(dpi), "-f", number, "-l", number, path], capture_output=True, check=True
    )
    with PIL.Image.open(io.BytesIO(done.stdout)) as image:
        return np.asarray(image.convert("RGB"), float)
