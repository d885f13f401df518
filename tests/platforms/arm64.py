"""Debian's ARM64 Python, under QEMU."""

import shutil
import tempfile
from pathlib import Path

from installing import once, system_packages, wheels
from interpreter import Failure, Interpreter, call

QEMU = "qemu-aarch64-static"
DEBIAN_PACKAGES = "python3", "libstdc++6", "libgomp1", "zlib1g"
TAGS = ["manylinux2014_aarch64", *(f"manylinux_2_{minor}_aarch64" for minor in range(17, 37))]  # to Debian 12's glibc

# With -0 this script is sys.executable, so Python can start another Python without binfmt_misc.
LAUNCHER = f"""#!/bin/sh
bin=$(dirname "$0")
exec {QEMU} -cpu neoverse-n1 -L "$bin/../.." -0 "$0" "$bin/python3" "$@"
"""


def prepare(folder):
    system_packages("qemu-user-static", giving=QEMU)
    programs = once(folder / "root", _unpack_python, " ".join(DEBIAN_PACKAGES)) / "usr" / "bin"
    launcher = programs / "emulated-python"
    launcher.write_text(LAUNCHER)
    launcher.chmod(0o755)
    version = (programs / "python3").resolve().name.removeprefix("python")
    emulator = "QEMU " + call(QEMU, "--version").split()[2]
    return Interpreter([launcher], emulator, [wheels(folder / "packages", version, TAGS)])


def _unpack_python(root):
    """Downloads with an apt state of its own, so that the system's is untouched."""
    if not shutil.which("apt-get"):
        raise Failure("apt-get is not on PATH, and the ARM64 Python comes from Debian")
    with tempfile.TemporaryDirectory() as name:
        state = Path(name)
        (state / "lists" / "partial").mkdir(parents=True)
        (state / "archives" / "partial").mkdir(parents=True)
        (state / "status").touch()
        settings = {
            "APT::Architecture": "arm64",
            "APT::Architectures": "arm64",
            "Dir::State::lists": state / "lists",
            "Dir::State::status": state / "status",
            "Dir::State::extended_states": state / "extended_states",
            "Dir::Cache": state,
            "Debug::NoLocking": "true",
        }
        apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
        call(*apt, "update")
        call(*apt, "install", "--download-only", "--no-install-recommends", *DEBIAN_PACKAGES)
        for package in sorted((state / "archives").glob("*.deb")):
            call("dpkg-deb", "--extract", package, root)
    if not (root / "lib").exists():  # from Debian 13 on, packages count on this link
        (root / "lib").symlink_to("usr/lib")
