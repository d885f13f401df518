"""Small pictures of drawings, and their typed words, which are kept until their files change."""

import contextlib
import functools
from pathlib import Path

import xxhash

from inkplane.document.document import history_of
from inkplane.document.search import typed_texts
from inkplane.document.view.viewport import Viewport
from inkplane.errors import InkplaneError
from inkplane.files import replacing
from inkplane.formats.load import load_with_notes
from inkplane.items.view import View
from inkplane.surface.encode import png_bytes

SIZE, DETAIL = (176, 110), 2
_LARGEST_FILE = 2**28  # bytes, past which reading it would take too much memory


def thumbnail_of(path: Path, folder: Path) -> bytes:
    """Give a PNG of the top of its first page, or else of all of it; empty if it cannot be read.

    `folder` keeps them.
    """
    with contextlib.suppress(InkplaneError, OSError):
        name, facts = xxhash.xxh3_64_hexdigest(bytes(path)), path.stat()
        if (kept := folder / f"{name}-{facts.st_mtime_ns}.png").exists():
            return kept.read_bytes()
        if facts.st_size <= _LARGEST_FILE:
            data = _draw(path)
            folder.mkdir(parents=True, exist_ok=True)
            for stale in folder.glob(f"{name}-*.png"):
                stale.unlink()
            with replacing(kept) as file:
                file.write(data)
            return data
    return b""


def typed_words_of(path: Path) -> str:
    """Give all the text that is typed in its visible layers, in one case; empty if it cannot be read.

    No file keeps it.
    """
    with contextlib.suppress(InkplaneError, OSError):
        return _words_in(path, path.stat().st_mtime_ns) if path.stat().st_size <= _LARGEST_FILE else ""
    return ""


@functools.lru_cache(maxsize=1024)
def _words_in(path: Path, _changed: int) -> str:
    with load_with_notes(path)[0] as document:
        return "\n".join(" ".join(text.text.split()) for text in typed_texts(history_of(document))[1]).casefold()


def keep_only(paths: list[Path], folder: Path) -> None:
    """Remove the thumbnails of all other drawings."""
    names = {xxhash.xxh3_64_hexdigest(bytes(path)) for path in paths}
    for kept in folder.glob("*.png"):
        if kept.name.partition("-")[0] not in names:
            with contextlib.suppress(OSError):
                kept.unlink()


def _draw(path: Path) -> bytes:
    with load_with_notes(path)[0] as document:
        if document.pages:
            left, top, right, bottom = document.pages[0].box
            view = View.fit((left, top, right, min(bottom, top + (right - left) * SIZE[1] / SIZE[0])), SIZE)
        else:
            view = View.fit(document.bounds or (0, 0, *SIZE), (SIZE[0] * 0.9, SIZE[1] * 0.9))
        viewport = Viewport(document, *SIZE, scale=DETAIL, renderer="cpu")
        viewport.update(view)
        return png_bytes(viewport.surface.pixels())
