"""A document as another `.inkplane`."""

import copy

from inkplane.document.document import document_of, history_of
from inkplane.document.model.history import History
from inkplane.document.storage.store import tables_left_out, write_file
from inkplane.files import sync_folder
from inkplane.formats.overwriting import stamp_for
from inkplane.formats.request import Request
from inkplane.inputs.color import one_color
from inkplane.showing.documents import what_remains
from inkplane.showing.files import clean_pdfs, clean_pictures


def write(request: Request) -> None:
    """Write what the document shows; or with `history`, all of it."""
    if request.history:
        if history_of(request.thing).unknown_tables:
            request.notes.append(tables_left_out(history_of(request.thing)))
        history = history_of(copy.copy(request.thing))
        if request.background is not None:
            document_of(history).background = request.background
    else:
        clean_pdfs(history := clean_copy(request))
    request.progress(0.9)
    write_file(request.path, history, stamp_for(request.identity))
    sync_folder(request.path)
    request.progress(1)


def clean_copy(request: Request) -> History:
    """Give what the request's document shows, on the background asked for, with pictures that can be handed on."""
    history, notes = what_remains(history_of(request.thing))
    request.notes.extend(notes)
    if request.background is not None:
        paper = history.layout.paper._replace(background=one_color(request.background, "background"))
        history.set_layout(history.layout._replace(paper=paper))
    clean_pictures(history)
    return history
