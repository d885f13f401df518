"""`inkplane launcher`: an entry for the paint app among the desktop's programs."""

import io
import os
import plistlib
import re
import shlex
import sys
import sysconfig
from pathlib import Path

import PIL.Image
import platformdirs

from inkplane.errors import InkplaneError
from inkplane.files import faults_named, replacing


def launcher() -> None:
    """Add the paint app to the desktop's menu of programs, for this user."""
    from inkplane.app.emblem import emblem_png

    add = {"darwin": _add_bundle, "win32": _add_shortcut}.get(sys.platform, _add_desktop_entry)
    print(f"Added {add(emblem_png(256))}. Delete that to take it away.")


def _add_desktop_entry(icon: bytes) -> Path:
    folder = platformdirs.user_data_path()
    icon_file = _write(folder / "icons/hicolor/256x256/apps/inkplane.png", icon)
    python = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("%", "%%")
    entry = {
        "Type": "Application",
        "Name": "inkplane",
        "Comment": "Write and draw on an endless board",
        "Exec": f'"{python}" -m inkplane %f',
        "Icon": str(icon_file),
        "Categories": "Education;Graphics;",
        "MimeType": "application/pdf;application/x-xopp;",
        "StartupWMClass": "inkplane",
    }
    lines = ["[Desktop Entry]", *[key + "=" + value.replace("\\", "\\\\") for key, value in entry.items()], ""]
    return _write(folder / "applications/inkplane.desktop", os.fsencode("\n".join(lines)))


def _add_bundle(icon: bytes) -> Path:
    bundle = Path.home() / "Applications/inkplane.app"
    PIL.Image.open(io.BytesIO(icon)).save(icons := io.BytesIO(), "ICNS")
    facts = {"CFBundleName": "inkplane", "CFBundleExecutable": "inkplane", "CFBundleIconFile": "inkplane.icns"}
    _write(bundle / "Contents/Info.plist", plistlib.dumps(facts | {"CFBundlePackageType": "APPL"}))
    _write(bundle / "Contents/Resources/inkplane.icns", icons.getvalue())
    script = f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m inkplane\n"
    _write(bundle / "Contents/MacOS/inkplane", os.fsencode(script)).chmod(0o755)
    return bundle


def _add_shortcut(icon: bytes) -> Path:
    from PySide6.QtCore import QFile, QStandardPaths

    program = Path(sysconfig.get_path("scripts"), "inkplane.exe")
    link = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation), "inkplane.lnk")
    link.unlink(missing_ok=True)
    if not (program.exists() and QFile.link(str(program), str(link))):
        raise InkplaneError(f"{link}: no shortcut to {program} could be made")
    return link


def _write(path: Path, data: bytes) -> Path:
    with faults_named(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(data)
    return path
