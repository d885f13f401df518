"""From a tablet event to its painted pixels, in the app's real window under Xvfb. Linux only."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time

import numpy as np

import board
from inkplane.app import start
from inkplane.app.library import welcome
from inkplane.app.library.library import Library
from inkplane.app.tools import pens
from inkplane.app.window import MainWindow
from inkplane.document.document import history_of
from inkplane.items.view import View
from lessons import write_book
from tablet import Pen
from timing import print_machine, print_table

SAMPLES = 10_100


def scribble():
    """Lines of loops, 3 pixels a sample."""
    step = np.arange(SAMPLES)
    line, along = np.divmod(step, 1400)
    return np.c_[
        150 + np.where(line % 2, 1400 - along, along) * 1.1 + 20 * np.cos(step / 7),
        200 + step / 14 + 20 * np.sin(step / 7),
    ]


def open_window(events, document, tool, view):
    window = MainWindow(Library(), start.commands_of)
    window.resize(1920, 1080)
    window.show()
    window.session.show(document)
    window.choose_tool(tool)
    window.session.board.view, window.session.board.brush.opacity = view, 0.5
    idle(events, 1)
    return window


def idle(events, seconds):
    """Gives the share of a core used meanwhile."""
    from PySide6.QtCore import QEventLoop, QTimer

    loop, before = QEventLoop(), time.process_time()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec()
    return (time.process_time() - before) / seconds


def reading(events):
    write_book(book := os.path.join(os.environ["XDG_DATA_HOME"], "long.pdf"), 1000)
    (document := welcome.blank()).add_pdf(book)
    history_of(document).forget()
    window = open_window(events, document, pens.Freehand, View((397, 400), 2))

    def timed(action):
        began = time.perf_counter()
        action()
        events.processEvents()
        events.sync()
        return (time.perf_counter() - began) * 1000

    def press(keys):
        window.run(next(command for command in window.commands if command.keys == keys))

    opening, frames = timed(lambda: press("F9")), []
    idle(events, 1)
    bar = window.guide.sidebar.pages.verticalScrollBar()
    for _ in range(400):
        frames.append(timed(lambda: bar.setValue(bar.value() + 40)))
        time.sleep(max(16.7 - frames[-1], 0) / 1000)
    print(f"1,000 pages: the sidebar opens in {opening:.0f} ms; 95% of frames take {np.percentile(frames, 95):.1f} ms.")
    press("Ctrl+F")
    finder, pen = window.guide.finder, Pen(window.view)
    from pypdfium2 import PdfDocument

    finder.field.setText(PdfDocument(book)[3].get_textpage().get_text_range().split()[-1])
    began = time.perf_counter()
    while not len(window.session.board.found):
        events.processEvents()
        time.sleep(0.001)
    print(f"A search shows its first match {(time.perf_counter() - began) * 1000:.0f} ms after the last key.")
    finder.field.setText("nowhere to be found")
    finder.search()
    pen.press((path := scribble())[0])
    moves = [timed(lambda point=point: pen.move(point)) for point in path[:150]]
    print(f"Meanwhile, 95% of the pen's samples take {np.percentile(moves, 95):.1f} ms.\n")
    finder.leave()
    window.hide()


def main():
    events = start.application()
    reading(events)
    write_book(book := os.path.join(os.environ["XDG_DATA_HOME"], "book.pdf"), 1)
    worksheet, crowded = welcome.blank(), board.fill(welcome.blank(), 1_000_000)
    worksheet.add_pdf(book)
    (blurred := board.fill(welcome.blank(), 2000)).layers[0].blur = 6
    for document in (worksheet, crowded, blurred):
        history_of(document).forget()  # so that it is not copied into a file now
    setups = {
        "pen, empty board": (welcome.blank(), pens.Freehand, View()),
        "pen, PDF page": (worksheet, pens.Freehand, View((397, 260), 2.3)),
        "pen, a million strokes": (crowded, pens.Freehand, View()),
        "pen, a blurred layer": (blurred, pens.Freehand, View()),
        "soft brush, empty board": (welcome.blank(), pens.SoftBrush, View()),
        "soft brush, PDF page": (worksheet, pens.SoftBrush, View((397, 260), 2.3)),
        "soft brush, a million strokes": (crowded, pens.SoftBrush, View()),
    }
    windows = {name: open_window(events, *setup) for name, setup in setups.items()}
    styluses, path = {name: Pen(window.view) for name, window in windows.items()}, scribble()
    times = {name: [] for name in windows}
    for stylus in styluses.values():
        stylus.press(path[0])
    for first in range(0, SAMPLES, 100):  # the boards take turns
        for name, window in windows.items():
            window.raise_()
            idle(events, 0.01)
            for point in path[first : first + 100]:
                began = time.perf_counter()
                styluses[name].move(point)
                while window.view._frame.isActive():
                    events.processEvents()
                events.sync()  # the X server has the pixels
                times[name].append((time.perf_counter() - began) * 1000)
    print_table(
        ["board", "95th percentile, ms", "median, points 10 to 110", "median, points 10,000 to 10,100"],
        [
            [name, f"{np.percentile(ms, 95):.1f}", f"{np.median(ms[10:110]):.1f}", f"{np.median(ms[-100:]):.1f}"]
            for name, ms in times.items()
        ],
    )
    print(f"\nIdle: {idle(events, 2):.2%} of a core.")


if __name__ == "__main__":
    print_machine()
    command = "Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, tempfile.TemporaryDirectory() as home:
        os.environ.update(DISPLAY=":" + server.stdout.readline().strip(), QT_QPA_PLATFORM="xcb", XDG_DATA_HOME=home)
        try:
            child = multiprocessing.get_context("spawn").Process(target=main)  # Qt must go before its display does
            child.start()
            child.join()
        finally:
            server.terminate()
    sys.exit(child.exitcode)
