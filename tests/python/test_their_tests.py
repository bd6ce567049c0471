"""The tests that ship in SciPy and NumPy."""

import os
import subprocess
import sys
from pathlib import Path

SIGNAL = "scipy.signal.tests"


def run_pytest(before, folder, *arguments, **variables):
    path = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"]
    environment = {**os.environ, "PYTHONPATH": path, **variables}
    subprocess.run([*before, *command, *arguments], check=True, cwd=folder, env=environment)


def test_they_pass_with_every_shape_through_volute(machine_code, tmp_path):
    packages = ["scipy.fft", "numpy.fft", f"{SIGNAL}.test_short_time_fft"]
    packages += [f"{SIGNAL}.test_signaltools::Test{kind}Convolve" for kind in ("FFT", "OA")]
    run_pytest([], tmp_path, "-p", "through_volute", "--pyargs", *packages)


def test_they_pass_where_volute_can_make_no_code(without_executable_memory, tmp_path):
    (tmp_path / "backend.py").write_text(
        "import scipy.fft, volute; scipy.fft.set_global_backend(volute.scipy_backend)"
    )
    modules = [f"scipy.fft.tests.{each}" for each in ("test_basic", "test_real_transforms")]
    arguments = ["-p", "backend", "--pyargs", *modules]
    variables = {"CC": "no-such-compiler", "VOLUTE_COMPILE_AT_ONCE": "1"}
    run_pytest(without_executable_memory, tmp_path, *arguments, **variables)
