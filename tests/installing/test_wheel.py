"""The wheel of scripts/wheel, on a system that has nothing but Python."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap and chroot need root")
def test_it_runs_the_readme_in_a_bare_debian_13(tmp_path):
    root = tmp_path / "root"
    debootstrap = ["debootstrap", "--variant=minbase", "--include=python3-venv", "trixie", root]
    subprocess.run(debootstrap, check=True, stdout=subprocess.DEVNULL)
    subprocess.run([CHECKOUT / "scripts/wheel", root / "wheels"], check=True)
    assert list(root.glob("wheels/volute-*-cp310-abi3-manylinux_*.whl"))
    download = [sys.executable, "-m", "pip", "download", "--only-binary=:all:", "numpy"]
    subprocess.run([*download, "--python-version=3.13", "--dest", root / "wheels"], check=True)
    assert not list(root.glob("usr/bin/*cc"))

    def run(*command):
        environment = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root"}
        return subprocess.check_output(["chroot", root, *command], env=environment, text=True)

    run("python3", "-m", "venv", "/venv")
    run("/venv/bin/pip", "install", "--no-index", "--find-links=/wheels", "volute")
    example = re.search(r"```python\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)
    run("/venv/bin/python", "-c", example[1])
    without_scipy = "import volute.fft; print(volute.fft.dct([1, 1])[0])"
    assert run("/venv/bin/python", "-c", without_scipy) == "4.0\n"
    assert run("/venv/bin/volute", "equal", "DFT(2)", "F(2)") == "equal\n"
