"""What kernels call. Here they are only marks, which the compiler replaces with the real thing."""

from collections.abc import Callable
from typing import Any, NoReturn


class Helper:
    """A function that is compiled into the kernels that call it. Python cannot call it."""

    def __init__(self, function: Callable[..., Any], inline: bool | None) -> None:
        self.function, self.inline = function, inline  # None leaves it to LLVM

    def __call__(self, *_: object) -> NoReturn:
        raise TypeError(f"{self.function.__name__} can be called only inside a kernel")


class Intrinsic:
    """The declaration of a function that compiler/lanes.py defines. Python cannot call it."""

    def __init__(self, declaration: Callable[..., Any]) -> None:
        self.name = declaration.__name__

    def __call__(self, *_: object) -> NoReturn:
        raise TypeError(f"{self.name} can be called only inside a kernel")
