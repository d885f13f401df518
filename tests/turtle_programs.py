"""Seeded random turtle programs. As a script it runs them on Python's own turtle, and keeps what they give and show."""

import json
import random
import sys
import time

SIZE = 420, 340
COLORS = ["red", "Light Blue", "green", "gray50", "SeaGreen3", "#ff8800", "black", "purple"]
SHAPES = ["arrow", "blank", "circle", "classic", "square", "triangle", "turtle", "house", "kite"]
GETTERS = """pos heading xcor ycor pen color isdown filling get_poly shape shapesize shapetransform tiltangle
get_shapepoly undobufferentries speed isvisible resizemode shearfactor"""


def calls(rng, mode):
    """Names and arguments, as often as they should come up."""

    def color():
        named = rng.choice(COLORS) if rng.random() < 0.9 else rng.choice(["no such", "#12", (2000, 0, 0), (1, 2)])
        return rng.choice([named, tuple(rng.randint(0, 255) if mode == 255 else rng.random() for _ in "rgb")])

    def point():
        return rng.choice([rng.randint, rng.uniform])(-150, 150), rng.randint(-120, 120)

    return [
        *[("forward", rng.uniform(-20, 70)), ("left", rng.uniform(-200, 200)), ("goto", *point())] * 5,
        *[("pendown",), ("begin_fill",), ("end_fill",), ("undo",), ("undo",), ("stamp",)] * 2,
        *[("back", rng.randint(0, 40)), ("right", 90), ("setpos", point()), ("setx", point()[0]), ("sety", 7)],
        *[("setheading", rng.uniform(-400, 400)), ("home",), ("towards", *point()), ("distance", point())],
        *[
            ("circle", rng.uniform(-50, 50)),
            ("circle", rng.randint(-60, 60), rng.uniform(-3, 5), rng.choice([None, 3])),
        ],
        *[("penup",), ("pensize", rng.choice([1, 3, 5, 9])), ("pencolor", color()), ("fillcolor", color())],
        *[("color", color()), ("color", color(), color()), ("pen", {"pensize": 3, "speed": 2, "stretchfactor": 2})],
        *[("dot",), ("dot", rng.randint(5, 30), color()), ("dot", color()), ("write", " ", False, "center")],
        *[("speed", rng.choice([0, 3.6, 11, "fast", "warp"])), (rng.choice(["hideturtle", "showturtle", "st"]),)],
        *[("shape", rng.choice([*SHAPES, "cow"])), ("shapesize", rng.choice([0, 1, 2.5]), rng.choice([None, 2]), 3)],
        *[("tilt", rng.uniform(0, 90)), ("shearfactor", 0.5), ("shapetransform", 2, rng.choice([1, 2]), 1, 1)],
        *[("resizemode", rng.choice(["auto", "User", "noresize", "odd"])), ("clearstamps", rng.choice([1, -2, 0]))],
        *[(rng.choice(["begin_poly", "end_poly"]),), rng.choice([("degrees", 400), ("radians",), *[("degrees",)] * 3])],
        rng.choice([("clear",), ("reset",), ("setundobuffer", 3), *[("undo",)] * 4]),
        ("teleport", *point()) if "--teleport" in sys.argv else ("left", 0),
    ]


def run(turtle, seed):
    """Gives every result, exception and getter's value, as JSON would keep them."""
    rng, screen, log = random.Random(seed), turtle.Screen(), []
    screen.clear()
    screen.setup(*SIZE, 0, 0)
    screen.mode(["standard", "logo", "world"][seed % 3])
    if screen.mode() == "world":
        screen.setworldcoordinates(-170, -200, 230, 150)
    screen.tracer([0, 1, 0, 5][seed % 4], 0)
    screen.colormode(rng.choice([1.0, 255]))
    screen.bgcolor(rng.choice(["white", "ivory2"]))
    house = turtle.Shape("compound")
    house.addcomponent(((-9, -9), (9, -9), (9, 9), (-9, 9)), "gold", "blue")
    house.addcomponent(((-12, 9), (12, 9), (0, 22)), "brown")
    screen.register_shape("house", house)
    screen.register_shape("kite", ((0, 20), (9, 5), (0, -20), (-9, 5)))
    turtles = [turtle.Turtle(), turtle.RawTurtle(screen, "turtle", 50)]
    for _ in range(120):
        pen, (name, *arguments) = rng.choice(turtles), rng.choice(calls(rng, screen.colormode()))
        try:
            result = getattr(pen, name)(*arguments)
        except Exception as error:
            result = type(error).__name__
        result = isinstance(result, tuple) if name == "stamp" else result
        log.append([name, arguments, result, repr(pen.pos()), *[getattr(pen, each)() for each in GETTERS.split()]])
    if screen.tracer() != 1:
        screen.update()
    log.append([screen.bgcolor(), screen.getshapes(), screen.window_width(), screen.screensize(), screen.delay()])
    return json.loads(json.dumps(log))


def grab(screen):
    """The window's pixels, and where the turtles' origin lies in them."""
    from PIL import ImageGrab

    canvas = screen.getcanvas()._canvas
    for _ in range(3):
        canvas.update()
        time.sleep(0.01)
    left, top = canvas.winfo_rootx(), canvas.winfo_rooty()
    image = ImageGrab.grab((left, top, left + canvas.winfo_width(), top + canvas.winfo_height()))
    return image, (-canvas.canvasx(0), -canvas.canvasy(0))


if __name__ == "__main__":
    import turtle

    for seed in range(int(sys.argv[1])):
        log = run(turtle, seed)
        image, origin = grab(turtle.Screen())
        image.save(f"{seed}.png")
        with open(f"{seed}.json", "w") as file:
            json.dump({"log": log, "origin": origin}, file)
