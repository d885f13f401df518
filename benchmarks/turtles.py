"""inkplane.turtle beside Python's own, each in a real window on a virtual screen, with `tracer(0)`."""

import importlib
import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import print_machine, print_table

MODULES = "inkplane.turtle", "turtle"
COLORS = "red", "orange", "gold", "green", "blue", "purple", "black"


def moves(turtle, count, colorful):
    pen = turtle.Turtle()
    start = time.perf_counter()
    for step in range(count):
        if colorful:
            pen.pencolor(COLORS[step % 7])
        pen.forward(20 + step % 97)
        pen.left(59.5)
    turtle.update()
    return time.perf_counter() - start


def frames(turtle, play, count):
    times = []
    for frame in range(count):
        start = time.perf_counter()
        play(frame)
        turtle.update()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def swarm(turtle, count):
    turtles = [turtle.Turtle("turtle") for _ in range(count)]
    for index, each in enumerate(turtles):
        each.penup()
        each.color(COLORS[index % 7])
        each.goto(index % 25 * 30 - 360, index // 25 * 30 - 300)

    def play(frame):
        for each in turtles:
            each.forward(2)
            each.left(3)

    return frames(turtle, play, 30)


def game(turtle, drawn):
    """A player with a trail and a score, made before the drawing that they are played over."""
    player, score = turtle.Turtle(), turtle.Turtle(visible=False)
    moves(turtle, drawn, True)

    def play(frame):
        player.forward(4)
        player.left(2)
        score.clear()
        score.write(f"score {frame // 10}")

    return frames(turtle, play, 200)


def pong(turtle, rewrites_score):
    """Seconds for each update of a loop that moves a ball by a fraction of a pixel, between two bats, under a score."""
    ball, score = turtle.Turtle("circle"), turtle.Turtle(visible=False)
    bats = [turtle.Turtle("square") for _ in range(2)]
    for each, place in zip((ball, score, *bats), ((0, 0), (0, 260), (-350, 0), (350, 0)), strict=True):
        each.penup()
        each.goto(place)
    for bat in bats:
        bat.shapesize(5, 1)
    start, updates = time.perf_counter(), 0
    while (spent := time.perf_counter() - start) < 1:
        if rewrites_score or not updates:
            score.clear()
            score.write(f"Left {updates // 100}  Right 0", align="center", font=("Courier", 24, "normal"))
        ball.goto(updates * 0.15 % 300, updates * 0.1 % 200)
        turtle.update()
        updates += 1
    return spent / updates


def serve(module):
    """Run the trials that arrive on standard input, each on a cleared screen."""
    turtle = importlib.import_module(module)
    turtle.setup(960, 810)
    for line in sys.stdin:
        name, *numbers = line.split()
        turtle.clearscreen()
        turtle.tracer(0)
        turtle.update()
        print(globals()[name](turtle, *map(int, numbers)), flush=True)


def best_ms(contestants, rounds=5):
    """Each is a worker and its trial. They take turns."""
    seconds = [[] for _ in contestants]
    for _ in range(rounds):
        for (worker, trial), own in zip(contestants, seconds, strict=True):
            print(trial, file=worker.stdin, flush=True)
            own.append(float(worker.stdout.readline()))
    return [min(own) * 1000 for own in seconds]


def rows(workers):
    for trial in ("moves 99 1", "game 999"):  # start-up
        best_ms([(worker, trial) for worker in workers], 1)
    for name, trial in {
        "50,000 moves that each change color": "moves 50000 1",
        "50,000 moves in one color": "moves 50000 0",
        "a frame of 500 moving turtles": "swarm 500",
        "an update of Pong": "pong 0",
        "an update of Pong that rewrites the score": "pong 1",
    }.items():
        ours, theirs = best_ms([(worker, trial) for worker in workers])
        yield name, f"{ours:.4g}", f"{theirs:.4g}", f"{theirs / ours:.1f}"
    alone = {
        "500,000 moves that each change color": "moves 500000 1",
        "a game's frame after 200 moves": "game 200",
        "a game's frame after 200,000 moves": "game 200000",
    }
    for name, ms in zip(alone, best_ms([(workers[0], trial) for trial in alone.values()]), strict=True):
        yield name, f"{ms:.1f}", "", ""


if __name__ == "__main__" and len(sys.argv) > 1:
    serve(sys.argv[1])
elif __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from desktop import running, virtual_screen

    print_machine()
    with virtual_screen() as screen:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": screen}
        with (
            running(sys.executable, __file__, MODULES[0], **pipes) as a,
            running(sys.executable, __file__, MODULES[1], **pipes) as b,
        ):
            print_table(["", "inkplane, ms", "turtle, ms", "times as fast"], rows([a, b]))
