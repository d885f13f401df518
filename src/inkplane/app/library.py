"""Where unnamed drawings live, and what the app remembers from one run to the next."""

import contextlib
import itertools
import json
import warnings
from dataclasses import asdict, astuple, fields
from datetime import datetime
from pathlib import Path
from typing import Any

import platformdirs

from inkplane.app.board import Brush
from inkplane.app.welcome import blank
from inkplane.canvas.claim import IN_USE
from inkplane.canvas.document import Document
from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import faults_named, replacing
from inkplane.formats.load import load
from inkplane.picture.view import View

SUFFIX = ".inkplane"
_MOST_RECENT = 20


class Library:
    """Its memory is a convenience: whatever is wrong with that file, the app starts without it."""

    def __init__(self) -> None:
        self.folder = platformdirs.user_data_path("inkplane", appauthor=False)
        self.brush = Brush()
        self.views: dict[str, View] = {}  # of recent files, the latest last
        self.dark: bool | None = None
        with contextlib.suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            facts: dict[str, Any] = json.loads((self.folder / "state.json").read_bytes())
            self.views = {path: View(*view) for path, view in facts["recent"].items()}
            brush = Brush(*[field.type(facts["brush"][field.name]) for field in fields(Brush)])  # type: ignore[operator]
            if brush.rgba and 0 <= brush.opacity <= 1 and all(0 <= number <= 1000 for number in astuple(brush)[1:]):
                self.brush = brush
            self.dark = facts["dark"]

    @property
    def recent(self) -> list[Path]:
        """The latest first. Unnamed drawings are always among them, since nobody knows where else to look."""
        listed = [Path(path) for path in reversed(self.views)]
        unnamed = sorted(self.folder.glob(f"*{SUFFIX}"), reverse=True)
        return [path for path in dict.fromkeys(listed + [path.resolve() for path in unnamed]) if path.is_file()]

    def remember(self, path: Path | None, view: View) -> None:
        if path:
            self.views.pop(str(path), None)
            self.views = dict([*self.views.items(), (str(path), view)][-_MOST_RECENT:])
        facts = {"recent": {path: astuple(view) for path, view in self.views.items()}, "brush": asdict(self.brush)}
        with contextlib.suppress(InkplaneError, OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self.folder / "state.json") as file:
                file.write(json.dumps(facts | {"dark": self.dark}).encode())

    def is_unnamed(self, path: Path | None) -> bool:
        return path is None or path.parent == self.folder.resolve()

    def give_a_file(self, document: Document, stem: str | None = None) -> None:
        stem = stem or datetime.now().strftime("Drawing %Y-%m-%d %Hh%M")
        names = itertools.chain([stem], (f"{stem} ({number})" for number in itertools.count(2)))
        with faults_named(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            document.save_as(next(path for name in names if not (path := self.folder / f"{name}{SUFFIX}").exists()))

    def open(self, path: Path) -> tuple[Document, str]:
        """The document and a note for the user. What cannot be edited in place is copied."""
        if path.suffix.lower() == SUFFIX:
            try:
                if not path.exists():
                    with blank() as new:
                        new.save_as(path)
                return Document(path), ""
            except InkplaneError as error:
                if IN_USE in str(error) or not path.exists():
                    raise
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", InkplaneWarning)
            document = load(path)
        self.give_a_file(document, path.stem[:100])
        losses = [str(each.message).removeprefix(f"{path}: ") for each in caught if each.category is InkplaneWarning]
        return document, "; ".join([f"This is a copy of {path.name}", *losses]) + "."
