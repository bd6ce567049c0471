"""These tests know only the program, so they run on any system, and on builds for other ones.

VOLUTE is a build for this machine. VOLUTE_RELEASES names the folders of dist/ to try in its place.
"""

import os
import platform
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
RELEASES = os.environ.get("VOLUTE_RELEASES", "").split()


@dataclass
class Generator:
    program: Path
    # What goes before a program for its system.
    launcher: tuple = ()
    c_compiler: str = os.environ.get("CC", "gcc" if os.name == "nt" else "cc")
    is_for_windows: bool = os.name == "nt"
    is_static_linux: bool = False

    def __call__(self, *arguments, cwd, status=0, stdin="", **variables):
        """Gives its standard output, or if it is to fail, its standard error."""
        result = subprocess.run(
            [*self.launcher, self.program, *arguments],
            cwd=cwd,
            input=stdin.encode(),
            capture_output=True,
            env=os.environ | variables,
            check=False,
            timeout=300,
        )
        assert result.returncode == status, (arguments, result.stdout, result.stderr)
        return (result.stdout if status <= 1 else result.stderr).decode(errors="replace")

    def run_c(self, folder, *sources):
        """Builds a program for its system, and gives what that prints."""
        flags = ["-O2", "-static"] if self.launcher else ["-O2"]
        subprocess.run(
            [self.c_compiler, *flags, "-Wall", "-Werror", *sources, "-lm", "-o", "c.exe"],
            cwd=folder,
            check=True,
        )
        return subprocess.check_output([*self.launcher, folder / "c.exe"], cwd=folder, text=True)


def release(name):
    system, processor = name.split("-")
    folder = CHECKOUT / "dist" / name
    if system == "windows":
        return Generator(folder / "volute.exe", ("wine",), "x86_64-w64-mingw32-gcc", True)
    launcher = () if processor == platform.machine() else (f"qemu-{processor}",)
    return Generator(folder / "volute", launcher, f"{processor}-linux-gnu-gcc", False, True)


RUNNABLE = [name for name in RELEASES if not name.startswith("macos")]


@pytest.fixture(scope="session")
def native():
    return Generator(Path(os.environ["VOLUTE"]).resolve())


@pytest.fixture(params=RUNNABLE or ["native"])
def volute(request, native):
    return native if request.param == "native" else release(request.param)


@pytest.fixture
def folder(tmp_path):
    """Its name has a space and letters from beyond any one code page."""
    path = tmp_path / "Müller FFT 波形 🎵"
    path.mkdir()
    return path


def files_in(folder):
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
