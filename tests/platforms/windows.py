"""conda-forge's Windows Python, under Wine."""

import shutil

from installing import once, system_packages, wheels
from interpreter import Failure, Interpreter, call

VERSION = "3.11"

# No Mono, Gecko or desktop menus. The C runtime is to be Microsoft's: NumPy aborts on Wine's, at crealf.
OVERRIDES = "mscoree,mshtml,winemenubuilder.exe=;ucrtbase,msvcp140,vcruntime140,vcruntime140_1=n,b"


def prepare(folder):
    python = once(folder / "python", _install_python, VERSION)
    system_packages("wine", "wine64", giving="wine")
    env = {
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": OVERRIDES,
        "WINEPATH": ";".join(map(_spell, [python, python / "Library" / "bin"])),
        "DISPLAY": "",
        "WAYLAND_DISPLAY": "",
    }
    once(folder / "wine", lambda _: call("wine", "winecfg", "-v", "win10", env=env))
    packages = wheels(folder / "packages", VERSION, ["win_amd64"])
    emulator = "Wine " + call("wine", "--version", env=env).split()[0].removeprefix("wine-")
    return Interpreter(["wine", python / "python.exe"], emulator, [packages], env, _spell, ";")


def _install_python(target):
    if not shutil.which("micromamba"):
        raise Failure("micromamba is not on PATH; install it, as it fetches the Windows Python")
    target.rmdir()  # micromamba wants to make it
    options = ["--yes", "--quiet", "--platform=win-64", "--override-channels", "--channel=conda-forge"]
    places = ["--prefix", target, "--root-prefix", target.with_name("micromamba")]
    call("micromamba", "create", *options, *places, f"python={VERSION}")


def _spell(path):
    """Wine shows the root folder as drive Z."""
    return "Z:" + str(path).replace("/", "\\")
