"""Installs Intel's IPP and MKL for `volute bench`."""

import os
import platform
import subprocess
import sys
from pathlib import Path

from suite.measure import BENCH


def provide(folder: Path) -> None:
    """Installs them into the folder if it lacks them, and has the loader look there first."""
    if platform.machine() != "x86_64":
        return
    libraries = folder / "lib"
    # The folder keeps a copy of the list that it was made from.
    wanted, installed = BENCH / "peers.txt", folder / "peers.txt"
    if not installed.exists() or installed.read_text() != wanted.read_text():
        print(f"Installing IPP and MKL into {folder}", file=sys.stderr)
        pip = [str(folder / "bin/pip"), "install", "--quiet", "--no-deps", "-r", str(wanted)]
        for command in ([sys.executable, "-m", "venv", str(folder)], pip):
            subprocess.run(command, check=True, capture_output=True, text=True)
        # A wheel holds no links, but IPP loads its code for each processor by a longer name.
        for library in libraries.glob("libipp*.so.12"):
            link = library.with_name(library.name + ".1")
            link.unlink(missing_ok=True)
            link.symlink_to(library.name)
        installed.write_text(wanted.read_text())
    os.environ["MKLROOT"] = str(folder)
    paths = (str(libraries), os.environ.get("LD_LIBRARY_PATH"))
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, paths))
