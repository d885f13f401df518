"""Python's `turtle`, drawn by inkplane: fast, smooth, and with or without a window."""

from typing import Any

from inkplane.turtle.api.canvas import ScrolledCanvas
from inkplane.turtle.api.functions import of_screen, of_turtle, write_docstringdict
from inkplane.turtle.api.navigator import TNavigator as TNavigator
from inkplane.turtle.api.raw import RawTurtle, Turtle
from inkplane.turtle.api.screen import Screen, TurtleScreen
from inkplane.turtle.api.settings import TPen as TPen
from inkplane.turtle.api.shapes import Shape
from inkplane.turtle.errors import NeedsTk, Terminator
from inkplane.turtle.errors import TurtleGraphicsError as TurtleGraphicsError
from inkplane.turtle.vector import Vec2D

__all__ = [
    "Pen",
    "RawPen",
    "RawTurtle",
    "Screen",
    "ScrolledCanvas",
    "Shape",
    "Terminator",
    "Turtle",
    "TurtleScreen",
    "Vec2D",
    "addshape",
    "back",
    "backward",
    "begin_fill",
    "begin_poly",
    "bgcolor",
    "bgpic",
    "bk",
    "bye",
    "circle",
    "clear",
    "clearscreen",
    "clearstamp",
    "clearstamps",
    "clone",
    "color",
    "colormode",
    "degrees",
    "delay",
    "distance",
    "done",
    "dot",
    "down",
    "end_fill",
    "end_poly",
    "exitonclick",
    "fd",
    "fill",
    "fillcolor",
    "filling",
    "forward",
    "get_poly",
    "get_shapepoly",
    "getcanvas",
    "getpen",
    "getscreen",
    "getshapes",
    "getturtle",
    "goto",
    "heading",
    "hideturtle",
    "home",
    "ht",
    "isdown",
    "isvisible",
    "left",
    "listen",
    "lt",
    "mainloop",
    "mode",
    "no_animation",
    "numinput",
    "onclick",
    "ondrag",
    "onkey",
    "onkeypress",
    "onkeyrelease",
    "onrelease",
    "onscreenclick",
    "ontimer",
    "pd",
    "pen",
    "pencolor",
    "pendown",
    "pensize",
    "penup",
    "poly",
    "pos",
    "position",
    "pu",
    "radians",
    "register_shape",
    "reset",
    "resetscreen",
    "resizemode",
    "right",
    "rt",
    "save",
    "screensize",
    "seth",
    "setheading",
    "setpos",
    "setposition",
    "settiltangle",
    "setundobuffer",
    "setup",
    "setworldcoordinates",
    "setx",
    "sety",
    "shape",
    "shapesize",
    "shapetransform",
    "shearfactor",
    "showturtle",
    "speed",
    "st",
    "stamp",
    "teleport",
    "textinput",
    "tilt",
    "tiltangle",
    "title",
    "towards",
    "tracer",
    "turtles",
    "turtlesize",
    "undo",
    "undobufferentries",
    "up",
    "update",
    "width",
    "window_height",
    "window_width",
    "write",
    "write_docstringdict",
    "xcor",
    "ycor",
]

Pen, RawPen = Turtle, RawTurtle
TurtleScreenBase = _Screen = TurtleScreen

addshape = of_screen(TurtleScreen.addshape)
bgcolor = of_screen(TurtleScreen.bgcolor)
bgpic = of_screen(TurtleScreen.bgpic)
bye = of_screen(TurtleScreen.bye)
clearscreen = of_screen(TurtleScreen.clearscreen)
colormode = of_screen(TurtleScreen.colormode)
delay = of_screen(TurtleScreen.delay)
exitonclick = of_screen(TurtleScreen.exitonclick)
getcanvas = of_screen(TurtleScreen.getcanvas)
getshapes = of_screen(TurtleScreen.getshapes)
listen = of_screen(TurtleScreen.listen)
mainloop = of_screen(TurtleScreen.mainloop)
mode = of_screen(TurtleScreen.mode)
no_animation = of_screen(TurtleScreen.no_animation)
numinput = of_screen(TurtleScreen.numinput)
onkey = of_screen(TurtleScreen.onkey)
onkeypress = of_screen(TurtleScreen.onkeypress)
onkeyrelease = of_screen(TurtleScreen.onkeyrelease)
onscreenclick = of_screen(TurtleScreen.onscreenclick)
ontimer = of_screen(TurtleScreen.ontimer)
register_shape = of_screen(TurtleScreen.register_shape)
resetscreen = of_screen(TurtleScreen.resetscreen)
screensize = of_screen(TurtleScreen.screensize)
save = of_screen(TurtleScreen.save)
setup = of_screen(TurtleScreen.setup)
setworldcoordinates = of_screen(TurtleScreen.setworldcoordinates)
textinput = of_screen(TurtleScreen.textinput)
title = of_screen(TurtleScreen.title)
tracer = of_screen(TurtleScreen.tracer)
turtles = of_screen(TurtleScreen.turtles)
update = of_screen(TurtleScreen.update)
window_height = of_screen(TurtleScreen.window_height)
window_width = of_screen(TurtleScreen.window_width)
done = mainloop

back = of_turtle(Turtle.back)
backward = of_turtle(Turtle.backward)
begin_fill = of_turtle(Turtle.begin_fill)
begin_poly = of_turtle(Turtle.begin_poly)
bk = of_turtle(Turtle.bk)
circle = of_turtle(Turtle.circle)
clear = of_turtle(Turtle.clear)
clearstamp = of_turtle(Turtle.clearstamp)
clearstamps = of_turtle(Turtle.clearstamps)
clone = of_turtle(Turtle.clone)
color = of_turtle(Turtle.color)
degrees = of_turtle(Turtle.degrees)
distance = of_turtle(Turtle.distance)
dot = of_turtle(Turtle.dot)
down = of_turtle(Turtle.down)
end_fill = of_turtle(Turtle.end_fill)
end_poly = of_turtle(Turtle.end_poly)
fd = of_turtle(Turtle.fd)
fill = of_turtle(Turtle.fill)
fillcolor = of_turtle(Turtle.fillcolor)
filling = of_turtle(Turtle.filling)
forward = of_turtle(Turtle.forward)
get_poly = of_turtle(Turtle.get_poly)
get_shapepoly = of_turtle(Turtle.get_shapepoly)
getpen = of_turtle(Turtle.getturtle)
getscreen = of_turtle(Turtle.getscreen)
getturtle = of_turtle(Turtle.getturtle)
goto = of_turtle(Turtle.goto)
heading = of_turtle(Turtle.heading)
hideturtle = of_turtle(Turtle.hideturtle)
home = of_turtle(Turtle.home)
ht = of_turtle(Turtle.ht)
isdown = of_turtle(Turtle.isdown)
isvisible = of_turtle(Turtle.isvisible)
left = of_turtle(Turtle.left)
lt = of_turtle(Turtle.lt)
onclick = of_turtle(Turtle.onclick)
ondrag = of_turtle(Turtle.ondrag)
onrelease = of_turtle(Turtle.onrelease)
pd = of_turtle(Turtle.pd)
pen = of_turtle(Turtle.pen)
pencolor = of_turtle(Turtle.pencolor)
pendown = of_turtle(Turtle.pendown)
pensize = of_turtle(Turtle.pensize)
penup = of_turtle(Turtle.penup)
poly = of_turtle(Turtle.poly)
pos = of_turtle(Turtle.pos)
position = of_turtle(Turtle.position)
pu = of_turtle(Turtle.pu)
radians = of_turtle(Turtle.radians)
reset = of_turtle(Turtle.reset)
resizemode = of_turtle(Turtle.resizemode)
right = of_turtle(Turtle.right)
rt = of_turtle(Turtle.rt)
seth = of_turtle(Turtle.seth)
setheading = of_turtle(Turtle.setheading)
setpos = of_turtle(Turtle.setpos)
setposition = of_turtle(Turtle.setposition)
settiltangle = of_turtle(Turtle.settiltangle)
setundobuffer = of_turtle(Turtle.setundobuffer)
setx = of_turtle(Turtle.setx)
sety = of_turtle(Turtle.sety)
shape = of_turtle(Turtle.shape)
shapesize = of_turtle(Turtle.shapesize)
shapetransform = of_turtle(Turtle.shapetransform)
shearfactor = of_turtle(Turtle.shearfactor)
showturtle = of_turtle(Turtle.showturtle)
speed = of_turtle(Turtle.speed)
st = of_turtle(Turtle.st)
stamp = of_turtle(Turtle.stamp)
teleport = of_turtle(Turtle.teleport)
tilt = of_turtle(Turtle.tilt)
tiltangle = of_turtle(Turtle.tiltangle)
towards = of_turtle(Turtle.towards)
turtlesize = of_turtle(Turtle.turtlesize)
undo = of_turtle(Turtle.undo)
undobufferentries = of_turtle(Turtle.undobufferentries)
up = of_turtle(Turtle.up)
width = of_turtle(Turtle.width)
write = of_turtle(Turtle.write)
xcor = of_turtle(Turtle.xcor)
ycor = of_turtle(Turtle.ycor)


def __getattr__(name: str) -> Any:
    if name in ("TK", "Canvas"):
        raise NeedsTk(f"turtle.{name}")
    raise AttributeError(f"module 'turtle' has no attribute {name!r}")
