"""Random drags and commands in the paint app. `python monkey.py SEED STEPS`; any fault ends it with a traceback."""

import os
import sys

import numpy as np

import inkplane as ip
from inkplane.app import start
from inkplane.app.library.welcome import blank
from inkplane.app.tools.toolbox import TOOLS
from tablet import Pen


def run(seed, steps):
    events, window, rng = (
        start.application(),
        start.MainWindow(start.Library(), start.commands_of),
        np.random.default_rng(seed),
    )
    window.resize(760, 420)
    window.show()
    window.session.show(document := blank())
    view, board, layers = window.view, window.session.board, window.layers
    waiting = "New", "Menu", "Color wheel", "Full screen", "Dark interface"
    commands = [each for each in window.commands if "…" not in each.name and each.name not in waiting]
    edits = [each for each in commands if each.menu == "Edit"]
    others = [layers.add, layers.remove, lambda: layers.shift(-1), lambda: view.editor.insertPlainText("a b\n")]
    for _ in range(steps):
        chance, points = rng.random(), rng.uniform(100, 400, 2) + rng.normal(0, 50, (rng.integers(1, 6), 2)).cumsum(0)
        if chance < 0.15:
            window.choose_tool(list(TOOLS)[rng.integers(len(TOOLS))])
        elif chance < 0.55:
            (pen := Pen(view, eraser_end=chance < 0.2)).press(points[0])
            for point in points:
                pen.move(point, rng.random())
                view.draw_frame()
            if chance < 0.5:  # otherwise the next step comes in mid-stroke
                pen.release(points[-1])
        elif chance < 0.92:
            window.run(rng.choice(np.array([*(edits if chance < 0.75 else commands), None], object)[:-1]))
        else:
            others[rng.integers(len(others))]()
        events.processEvents()
    view.end_gesture()
    view.editor.end()
    window.timeline.leave()
    view.draw_frame()
    board.viewport.update(board.view)
    shown, fresh = board.viewport.surface.pixels().astype(int), ip.render(document, board.size, view=board.view)
    window.close()
    assert (np.abs(shown - fresh) > 40).sum() < 10, "the screen is stale"
    assert (ip.render(ip.load(document.path), board.size, view=board.view) == fresh).all(), "the file differs"


if __name__ == "__main__":
    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    run(*map(int, sys.argv[1:]))
