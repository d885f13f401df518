"""The paint app in a process of its own, with a pen and a way to ask it things."""

import json
import time

import numpy as np

from desktop import Program, eventually
from support import ROOT

# The real command. A timer runs whatever is in ask.json, and leaves `answer` in state.json.
SCRIPT = f"""
import json, os, sys
sys.path.insert(0, {str(ROOT / "benchmarks")!r})
from PySide6.QtCore import QTimer
from inkplane.app import start
from inkplane.cli.main import main
from tablet import Pen

def answer_questions():
    window = next(each for each in events.topLevelWidgets() if isinstance(each, start.MainWindow))
    if window.session.board and os.path.exists("ask.json"):
        number, code = json.load(open("ask.json"))
        os.remove("ask.json")
        board = window.session.board
        scope = dict(window=window, board=board, document=board.document, Pen=Pen, answer=None)
        exec(code, scope)
        with open("next.json", "w") as file:
            json.dump([number, scope["answer"]], file)
        os.replace("next.json", "state.json")

events = start.application()
timer = QTimer(interval=15)
timer.timeout.connect(answer_questions)
timer.start()
sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(3))
status = main([])
print("ended")
sys.exit(status)
"""


class Painter(Program):
    def __init__(self, folder, environment):
        self._folder, self._asked = folder, 0
        (folder / "state.json").unlink(missing_ok=True)
        self._post("")
        super().__init__(SCRIPT, folder, environment | {"XDG_DATA_HOME": str(folder), "HOME": str(folder)}, "inkplane$")

    def run(self, code):
        self._post(code)
        return self.reaches(lambda state: state[0] == self._asked)[1]

    def ask(self, expression):
        return self.run(f"answer = {expression}")

    def until(self, expression):
        return eventually(lambda: self.ask(expression))

    def pen(self, points, pressure=1, eraser_end=False):
        self.run(f"Pen(window.view, {eraser_end}).draw({np.asarray(points).tolist()}, {pressure})")
        time.sleep(0.2)  # a mouse that follows at once is taken for the pen's echo

    def drag(self, *points):
        moves = [word for point in points[1:] for word in ("mousemove", "--window", self.window, *point)]
        self.xdotool("mousemove", "--window", self.window, *points[0], "mousedown", 1)
        self.until("window.view.gesture is not None")  # while the window manager holds a press, X merges moves
        self.xdotool(*moves, "mouseup", 1)

    def key(self, *keys):
        self.xdotool("key", *keys)

    def shows(self, colors):
        """Waits until the screen has these colors, {(x, y): (r, g, b)}."""

        def look():
            pixels = self.screenshot()
            return all(np.abs(pixels[y, x] - np.array(color)).max() <= 2 for (x, y), color in colors.items())

        return eventually(look)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def _post(self, code):
        self._asked += 1
        (self._folder / "asking.json").write_text(json.dumps([self._asked, code]))
        (self._folder / "asking.json").replace(self._folder / "ask.json")
