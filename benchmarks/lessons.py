"""What a lesson asks of a document: long PDFs, many moves, long strokes, and scrubbing through its history."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pydyf

import board
import inkplane as ip
from canvas import BUDGET_MS, FRAME_MS, SIZE, in_new_process, peak_gb
from inkplane.document.replay import Replay
from inkplane.document.view.viewport import Viewport
from timing import best_ms, print_machine, print_table


def write_book(path, count):
    """A4 pages of 60 lines of text, each with a picture of its own."""
    pdf, rng = pydyf.PDF(), np.random.default_rng(0)
    pdf.add_object(font := pydyf.Dictionary({"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica"}))
    for page in range(count):
        facts = {"Subtype": "/Image", "Width": 200, "Height": 200, "BitsPerComponent": 8, "ColorSpace": "/DeviceGray"}
        pdf.add_object(image := pydyf.Stream([rng.integers(0, 4, 200 * 200, np.uint8).tobytes()], facts, compress=True))
        lines = "".join(f"(Page {page}, line {line}: {'the quick brown fox ' * 4}) '\n" for line in range(60))
        pdf.add_object(
            text := pydyf.Stream([f"BT /F 10 Tf 12 TL 40 800 Td {lines} ET 90 0 0 90 480 20 cm /I Do"], compress=True)
        )
        resources = {
            "Font": pydyf.Dictionary({"F": font.reference}),
            "XObject": pydyf.Dictionary({"I": image.reference}),
        }
        facts = {
            "Type": "/Page",
            "Parent": pdf.pages.reference,
            "MediaBox": "[0 0 595 842]",
            "Contents": text.reference,
        }
        pdf.add_page(pydyf.Dictionary(facts | {"Resources": pydyf.Dictionary(resources)}))
    with open(path, "wb") as file:
        pdf.write(file)


def settle(viewport, view):
    while not viewport.update(view, BUDGET_MS):
        time.sleep(0.001)
    viewport.surface.pixels()


def read_book(path, warm_up, scrolls):
    """Seconds from the file's name to a sharp first page, beyond start-up; and the peak MB."""
    for each in (warm_up, path):
        start, document = time.perf_counter(), ip.Document()
        pages, viewport = document.add_pdf(each), Viewport(document, *SIZE)
        settle(viewport, ip.View((397, 230), 2.3))
        seconds = time.perf_counter() - start
    for top in np.arange(0, pages[-1].box[3] * scrolls, 1000 / 2.3):
        settle(viewport, ip.View((397, 230 + top), 2.3))
    return seconds, peak_gb() * 1000


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def many_moves(path):
    rng, empty = np.random.default_rng(0), resident_mb()
    with ip.Document(path) as document:
        ids = board.fill(document, 200_000).layers[0].ids
        document.flush()
        memory, disk, start = resident_mb(), path.stat().st_size / 1e6, time.perf_counter()
        for _ in range(200):
            document.transform(ids[rng.random(len(ids)) < 0.5], offset=rng.normal(0, 9, 2))
        document.flush()
        moving, grown, start = time.perf_counter() - start, resident_mb() - memory, time.perf_counter()
        row = [f"{disk:.0f} + {path.stat().st_size / 1e6 - disk:.0f}", f"{memory - empty:.0f} + {grown:.0f}"]
        document.undo()
        undoing = time.perf_counter() - start
        for _ in range(199):
            document.undo()
        exact = (document.get(ids).points == board.fill(ip.Document(), 200_000).get(ids).points).all()
    return [*row, f"{moving * 5:.0f}", f"{undoing * 1000:.0f}", exact]


def beside_a_picture():
    rng, along = np.random.default_rng(0), np.linspace(0, 900, 60)
    scenes = {
        "60,000 waves across the view": np.dstack(
            np.broadcast_arrays(along, 200 + 190 * np.sin(rng.normal(1, 0.1, (60_000, 1)) * along / 90))
        ),
        "one stroke of 3,000,000 points": np.c_[
            np.linspace(0, 900, 3_000_000), 200 + rng.normal(0, 0.1, 3_000_000).cumsum()
        ][None],
        "150,000 letters": board.letters(rng, rng.random((150_000, 2)) * (900, 400))[0],
    }
    for name, points in scenes.items():
        things = {"picture": ip.Picture(), "document": ip.Document()}
        for target in (things["picture"], things["document"].layers[0]):
            target.strokes(points, width=1, color=(0, 0, 0, 0.05))
        ms = best_ms(
            {
                kind: lambda thing=thing: ip.render(thing, (900, 400), view=ip.View((450, 200)))
                for kind, thing in things.items()
            },
            rounds=3,
        )
        yield name, f"{ms['picture']:.0f}", f"{ms['document']:.0f}", f"{ms['document'] / ms['picture']:.2f}"


def scrubbing():
    """10,000 strokes, a step each, all in view, with a deletion or a move after every fiftieth."""
    rng, document = np.random.default_rng(0), ip.Document()
    line, column = np.divmod(np.arange(10_000), 170)
    for index, (points, widths) in enumerate(zip(*board.letters(rng, np.c_[column * 22, line * 36]), strict=True)):
        id = document.layers[0].stroke(points, width=widths, times=np.linspace(0, 0.3, len(points)))
        if index % 50 == 49:
            document.delete(id) if index % 100 == 49 else document.transform([id - 9, id], offset=(3, 3))
    replay, view = Replay(document), ip.View.fit(document.bounds, SIZE)
    viewport = Viewport(replay.document, *SIZE)
    viewport.update(view)
    out = viewport.surface.pixels()
    for name, shares in (("a drag to and fro", 0.5 + 0.5 * np.cos(np.arange(600) / 30)), ("jumps", rng.random(300))):
        times, whole = [], []
        for share in shares:
            start = time.perf_counter()
            viewport.show_draft(*replay.seek(share * replay.duration))
            whole.append(viewport.update(view, BUDGET_MS))
            viewport.surface.pixels(out)
            times.append((time.perf_counter() - start) * 1000)
        yield name, f"{np.mean(np.array(times) <= FRAME_MS):.1%}", f"{np.median(times):.1f}", f"{np.mean(whole):.0%}"


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        books = {count: Path(folder, f"{count}.pdf") for count in (1, 10, 1000)}
        for count, path in books.items():
            write_book(path, count)
        firsts = [
            [in_new_process(read_book, books[count], books[1], False)[0] for count in (10, 1000)] for _ in range(5)
        ]
        (short, long), memory = np.min(firsts, axis=0) * 1000, in_new_process(read_book, books[1000], books[1], True)[1]
        header = ["first sharp page of 10, ms", "of 1,000", "ratio", "peak MB after scrolling through 1,000"]
        print_table(header, [[f"{short:.0f}", f"{long:.0f}", f"{long / short:.2f}", f"{memory:.0f}"]])
        header = ["200 moves: MB on disk", "MB in memory", "ms a move", "ms for the last one's undo", "exact"]
        print_table(header, [in_new_process(many_moves, Path(folder, "moves.inkplane"))])
    print_table(["ip.render, ms", "picture", "document", "ratio"], list(beside_a_picture()))
    print_table(["scrubbing", "frames in 16.7 ms", "median, ms", "frames that were whole"], list(scrubbing()))
