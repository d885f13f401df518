"""A document's pictures and PDFs as they may be handed on: with all that shows of them, and nothing else."""

import io
from functools import cache, partial

import numpy as np
import PIL.Image

from inkplane.document.kinds.image import Photo, StoredPicture, pixels_of, store_pixels, svg_in
from inkplane.document.model.assets import Assets
from inkplane.document.model.history import History
from inkplane.document.model.layout import Page, PdfPage
from inkplane.document.model.records import IMAGE, kinds_of
from inkplane.document.view.paper import pages_in
from inkplane.images.image import opened_image
from inkplane.inputs.arguments import Bounds


def clean_pictures(copy: History) -> None:
    """Replace the pictures of a copy that has no past. Raises InkplaneError if one cannot be read."""
    clean = cache(partial(_clean_photo, copy.assets))
    copy.table.looks[:] = [clean(look) if isinstance(look, Photo) else look for look in copy.table.looks]
    _set_pages(copy, [page._replace(image=page.image and clean(page.image)) for page in copy.layout.pages])


def clean_pdfs(copy: History) -> None:
    """Replace its PDFs likewise, each by one of just the pages that are used."""
    moved, pages = dict[PdfPage | None, PdfPage](), copy.layout.pages
    for asset in dict.fromkeys(page.pdf.asset for page in pages if page.pdf):
        used = list(dict.fromkeys(page.pdf for page in pages if page.pdf and page.pdf.asset == asset))
        name = copy.assets.add(pdf_of(copy.assets, used))
        moved |= {page: PdfPage(name, index) for index, page in enumerate(used)}
    _set_pages(copy, [page._replace(pdf=moved.get(page.pdf)) for page in pages])


def _set_pages(copy: History, pages: list[Page]) -> None:
    copy.set_layout(copy.layout._replace(pages=tuple(pages)))
    copy.forget()


def check_files(history: History, region: Bounds) -> None:
    """Raise InkplaneError unless the pictures and PDFs that show in a region can all be read."""
    with history.lock:
        rows = history.table.search(region)
        rows = rows[history.shown()[rows] & (kinds_of(history.table.records[rows]) == IMAGE)]
        owners = [*history.table.looks_of(rows), *pages_in(history, region)]
    for name in {name for owner in owners for name in owner.assets()}:
        history.assets.read(name)


def pdf_of(assets: Assets, pages: list[PdfPage]) -> bytes:
    """Give a new PDF of just these pages. Raises InkplaneError if one cannot be read."""
    from inkplane.pdf.binder import Binder
    from inkplane.pdf.drawing import source_of

    binder, sources = Binder(), {name: source_of(assets.read(name)) for name in {page.asset for page in pages}}
    for asset, index in pages:
        binder.append(sources[asset], index)
    binder.save(file := io.BytesIO())
    return file.getvalue()


def _clean_photo(assets: Assets, photo: Photo) -> Photo:
    if photo.svg:
        from inkplane.images.svg_cleaning import cleaned

        text = cleaned(svg_in(assets, photo), "part")
        return (
            photo._replace(asset=assets.add(text.encode()))
            if text
            else store_pixels(assets, pixels_of(assets, photo))[0]
        )
    """Any file but a JPEG is written afresh, which also loses its other frames, and colors that have no alpha."""
    if jpeg := StoredPicture(assets, photo).jpeg(keeps_orientation=True):
        return photo._replace(asset=assets.add(jpeg.data))
    with opened_image(io.BytesIO(data := assets.read(photo.asset))) as file:
        profile = file.info.get("icc_profile") if file.mode in ("RGB", "RGBA", "P") else None
        if file.format == "PNG" and file.mode in ("RGB", "L", "1") and _is_bare_png(data):
            return photo
    pixels = np.array(pixels_of(assets, photo))
    pixels[pixels[..., 3] == 0] = 0
    image = PIL.Image.fromarray(pixels if pixels[..., 3].min() < 255 else pixels[..., :3])
    image.save(clean := io.BytesIO(), "PNG", compress_level=3, icc_profile=profile)
    return photo._replace(asset=assets.add(clean.getvalue()), typed=True)


def _is_bare_png(data: bytes) -> bool:
    at = 8
    while data[at + 4 : at + 8] in (b"IHDR", b"IDAT"):
        at += 12 + int.from_bytes(data[at : at + 4], "big")
    return data[at + 4 : at + 8] == b"IEND" and len(data) == at + 12
