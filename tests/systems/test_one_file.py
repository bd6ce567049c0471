"""What scripts/release builds needs no library but those that come with the system."""

import re
import subprocess

import pytest

from conftest import CHECKOUT, RELEASES

FORMATS = {
    "linux-x86_64": "elf64-x86-64",
    "linux-aarch64": "elf64-littleaarch64",
    "windows-x86_64": "coff-x86-64",
    "macos-x86_64": "mach-o 64-bit x86-64",
    "macos-aarch64": "mach-o arm64",
}
OF_THE_SYSTEM = {
    "linux": set(),
    "windows": {"advapi32.dll", "kernel32.dll", "msvcrt.dll", "shell32.dll"},
    "macos": {"/usr/lib/libsystem.b.dylib"},
}


@pytest.mark.parametrize("name", RELEASES)
def test_a_release_is_one_file_for_its_system(name):
    (program,) = (CHECKOUT / "dist" / name).glob("volute*")
    headers = subprocess.check_output(["llvm-objdump", "-p", program], text=True).lower()
    assert f"file format {FORMATS[name]}" in headers
    needed = re.findall(r"(?:needed +|dll name: |name (?=/\S+dylib))(\S+)", headers)
    assert set(needed) == OF_THE_SYSTEM[name.split("-")[0]]
    assert "Boost Software License" in (program.parent / "LICENSES.txt").read_text()
