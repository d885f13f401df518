"""The user's drawings: where unnamed ones live, which were opened, and the app's settings."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from dataclasses import asdict, astuple
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from inkplane.app.library.memory import Memory
from inkplane.app.library.welcome import blank
from inkplane.app.paging import Paper
from inkplane.app.tools.brush import Brush
from inkplane.document.document import Document, history_of, open_with_notes
from inkplane.document.model.ruling import check_ruling
from inkplane.document.storage.claim import IN_USE
from inkplane.document.storage.rescue import data_folder, rescue_copies
from inkplane.document.storage.store import check_no_writer
from inkplane.errors import InkplaneError
from inkplane.files import faults_named, free_name
from inkplane.formats.load import load_with_notes
from inkplane.inputs.color import one_color
from inkplane.items.view import View

SUFFIX = ".inkplane"
_MOST_RECENT = 200
_BY_PATH = "recent", "layers", "sources", "digests"  # the memory's tables with an entry for a drawing: see `Seen`
_ORIGIN = "origin.txt"  # beside a deleted drawing


class OpenElsewhere(InkplaneError):
    """Another window or program is writing to the drawing."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path.stem} is open in another window.")


class Seen(NamedTuple):
    """How a drawing was left."""

    view: View | None = None
    layer: int | None = None


class Library:
    """Where the user's drawings are kept, and what is remembered about each."""

    def __init__(self) -> None:
        self.folder = data_folder()
        self._memory = Memory(self.folder)
        recall = self._memory.recall
        self.brush = recall(lambda facts: Brush.parse(facts["brush"]), Brush())
        self.paper = recall(lambda facts: _paper_of(*facts["paper"]), Paper())
        self.dark: bool | None = recall(lambda facts: facts["dark"], None)
        self.wheel_scrolls = recall(lambda facts: bool(facts["wheel_scrolls"]), False)
        self.wheel_scrolls_pages = recall(lambda facts: bool(facts["wheel_scrolls_pages"]), True)
        self.export_folder = recall(lambda facts: Path(facts["export_folder"]), Path.home())
        self.geometry = recall(lambda facts: bytes.fromhex(facts["geometry"]), b"")  # the window's, as Qt gives it

    # Remembering.

    @property
    def recent(self) -> list[Path]:
        """The latest first. Unnamed drawings are always among them, since nobody knows where else to look."""
        listed = self._memory.recall(lambda facts: list(map(Path, reversed(facts["recent"].keys()))), list[Path]())
        unnamed = sorted(self.folder.glob(f"*{SUFFIX}"), reverse=True)
        return [path for path in dict.fromkeys(listed + [path.resolve() for path in unnamed]) if path.is_file()]

    def seen(self, path: Path | None) -> Seen:
        """Give the view and the layer that a drawing was left with, as far as they are remembered."""
        recall, key = self._memory.recall, str(path)
        return Seen(recall(lambda facts: View(*facts["recent"][key]), None), recall(lambda f: f["layers"][key], None))

    def remember(self, path: Path | None, view: View, layer: int | None) -> None:
        """Store the app's settings and, if the drawing has a path, its view and its layer."""
        with self._memory.changing() as facts:
            facts |= {"brush": asdict(self.brush), "paper": self.paper, "dark": self.dark}
            facts |= {"wheel_scrolls": self.wheel_scrolls, "geometry": self.geometry.hex()}
            facts |= {"wheel_scrolls_pages": self.wheel_scrolls_pages, "export_folder": str(self.export_folder)}
            if path:
                _note(facts, "recent", path, astuple(view))
                _note(facts, "layers", path, layer)

    def follow(self, old: Path, new: Path) -> None:
        """Carry what is remembered about a drawing over to its new path."""
        with self._memory.changing() as facts:
            for table in _BY_PATH:
                if isinstance(facts.get(table), dict) and str(old) in facts[table]:
                    _note(facts, table, new, facts[table].pop(str(old)))

    def earlier_copy(self, source: Path) -> tuple[Path | None, bool]:
        """Give the latest drawing that was made from a file with this content, or else with this path, if it is still
        there.

        Also gives whether the file is known to have changed since.
        """
        sources: dict[str, str] = self._memory.recall(lambda facts: dict(facts["sources"]), {})
        digests: dict[str, str] = self._memory.recall(lambda facts: dict(facts["digests"]), {})
        recent, digest = self.recent, _digest_of(source) if digests and source.suffix.lower() != SUFFIX else None
        same = next((path for path in recent if digest and digests.get(str(path)) == digest), None)
        earlier = same or next((path for path in recent if sources.get(str(path)) == str(source.resolve())), None)
        return earlier, bool(earlier and digest and not same and digests.get(str(earlier)))

    def news_of_rescues(self) -> str:
        """Give a note of the rescue copies that the user has not yet been told of; empty if there are none."""
        told = self._memory.recall(lambda facts: list(facts["rescues"]), list[str]())
        if not (new := [path for path in rescue_copies() if path.name not in told]):
            return ""
        with self._memory.changing() as facts:
            facts["rescues"] = [path.name for path in rescue_copies()]
        return (
            f"Work that could not be saved was rescued to {' and '.join(map(str, new[:3]))}. Ctrl+G shows all drawings."
        )

    # Opening.

    def is_unnamed(self, path: Path | None) -> bool:
        """Say whether a drawing at this path still lacks a name and a place of the user's."""
        return path is None or path.parent == self.folder.resolve()

    def give_a_file(self, document: Document, stem: str | None = None) -> None:
        """Save a document in the library's folder, under this stem or else the date."""
        with faults_named(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            document.save_as(free_name(self.folder, stem or datetime.now().strftime("Drawing %Y-%m-%d %Hh%M"), SUFFIX))

    def open(self, path: Path) -> tuple[Document, str]:
        """Give the document and a note for the user. What cannot be edited in place is copied."""
        own = self._open_in_place(path) if path.suffix.lower() == SUFFIX else None
        document, notes = own or self._copy(path)
        return document, "; ".join(notes) + "." if notes else ""

    def _open_in_place(self, path: Path) -> tuple[Document, list[str]] | None:
        try:
            if not (path.exists() and path.stat().st_size):
                with blank(self.paper) as new:
                    new.save_as(path, overwrite=path.exists())
            return open_with_notes(path)
        except InkplaneError as error:
            if IN_USE in str(error):
                raise OpenElsewhere(path) from None
            if not path.exists():
                raise
        return None

    def _copy(self, path: Path) -> tuple[Document, list[str]]:
        notes: list[str] = []
        if path.suffix.lower() == ".pdf":
            (document := blank(Paper(self.paper.color))).add_pdf(path)
            history_of(document).forget()
        else:
            document, notes = load_with_notes(path)
        self.give_a_file(document, path.stem[:100])
        digest = _digest_of(path)
        with self._memory.changing() as facts:
            _note(facts, "sources", document.path, str(path.resolve()))
            _note(facts, "digests", document.path, digest)
        return document, [f"This is a copy of {path.name}", *notes]

    # Tidying. These raise InkplaneError, and then change nothing.

    def rename(self, path: Path, stem: str) -> Path:
        """Rename a drawing within its folder, and give its new path. No window may have it open."""
        if not stem.strip() or any(character in stem for character in "/\\\0"):
            raise InkplaneError("A name needs a letter or two, and no slash.")
        new = path.with_name(stem.strip() + SUFFIX)
        with faults_named(new.name):
            if new.exists() and not new.samefile(path):
                raise InkplaneError(f"There is already a drawing called {new.stem}.")
        _move(path, new)
        self.follow(path, new)
        return new

    @property
    def deleted(self) -> list[Path]:
        """Those that can be restored, the latest first."""
        return sorted(self.folder.glob(f"deleted/*/*{SUFFIX}"), reverse=True)

    def delete(self, path: Path) -> Path:
        """Move a drawing among the deleted, and give its path there. No window may have it open."""
        with faults_named(self.folder):
            (self.folder / "deleted").mkdir(parents=True, exist_ok=True)
            own = Path(tempfile.mkdtemp(prefix=f"{datetime.now():%Y%m%d-%H%M%S}-", dir=self.folder / "deleted"))
            (own / _ORIGIN).write_bytes(bytes(path.parent))
        _move(path, kept := own / (path.stem + SUFFIX))
        return kept

    def restore(self, kept: Path) -> Path:
        """Move a deleted drawing back, or among the unnamed if its folder has gone, and give its path."""
        with faults_named(kept):
            origin = kept.with_name(_ORIGIN)
            folder = Path(os.fsdecode(origin.read_bytes())) if origin.exists() else self.folder
            _move(kept, path := free_name(folder if folder.is_dir() else self.folder, kept.stem, SUFFIX))
        self.destroy(kept)
        with self._memory.changing() as facts:
            _note(facts, "recent", path, self._memory.recall(lambda own: own["recent"][str(path)], None))
        return path

    def destroy(self, kept: Path) -> None:
        """Remove one of those `deleted` for good."""
        with faults_named(kept):
            kept.unlink(missing_ok=True)
            kept.with_name(_ORIGIN).unlink(missing_ok=True)
            kept.parent.rmdir()


def _digest_of(path: Path) -> str | None:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _paper_of(color: str, ruling: str | None) -> Paper:
    one_color(color)
    return Paper(color, check_ruling(ruling))


def _note(facts: dict[str, Any], table: str, path: Path | None, value: Any) -> None:
    """As the table's latest entry."""
    others = facts[table] if isinstance(facts.get(table), dict) else {}
    others.pop(str(path), None)
    facts[table] = dict([*others.items(), (str(path), value)][-_MOST_RECENT:])


def _move(path: Path, new: Path) -> None:
    try:
        check_no_writer(path)
    except InkplaneError as error:
        raise (OpenElsewhere(path) if IN_USE in str(error) else error) from None
    with faults_named(path):
        shutil.move(path, new)
