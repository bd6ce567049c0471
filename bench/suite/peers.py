"""Installs Intel's IPP and MKL for `volute bench`, and the peers of the Python package."""

import os
import platform
import subprocess
import sys
from pathlib import Path

from suite.measure import BENCH


def install(folder: Path, list_name: str) -> None:
    """Installs a list of packages into the folder, which keeps a copy of each list that it has."""
    wanted, installed = BENCH / list_name, folder / list_name
    if installed.exists() and installed.read_text() == wanted.read_text():
        return
    print(f"Installing {list_name} into {folder}", file=sys.stderr)
    pip = [str(folder / "bin/pip"), "install", "--quiet", "--no-deps", "-r", str(wanted)]
    for command in ([sys.executable, "-m", "venv", str(folder)], pip):
        subprocess.run(command, check=True, capture_output=True, text=True)
    # A wheel holds no links, but IPP loads its code for each processor by a longer name.
    for library in (folder / "lib").glob("libipp*.so.12"):
        link = library.with_name(library.name + ".1")
        link.unlink(missing_ok=True)
        link.symlink_to(library.name)
    installed.write_text(wanted.read_text())


def provide(folder: Path) -> None:
    """Installs IPP and MKL if the folder lacks them, and has the loader look there first."""
    if platform.machine() != "x86_64":
        return
    install(folder, "peers.txt")
    libraries = folder / "lib"
    os.environ["MKLROOT"] = str(folder)
    paths = (str(libraries), os.environ.get("LD_LIBRARY_PATH"))
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, paths))
