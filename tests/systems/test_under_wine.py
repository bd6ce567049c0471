"""On Windows, the commands that compile code, load it and time it."""

import os
import pty
import re
import select
import subprocess
import termios
import tty
from pathlib import Path

import pytest

from conftest import RUNNABLE, release

pytestmark = pytest.mark.skipif("windows-x86_64" not in RUNNABLE, reason="it was not built")

# FFTW does not offer it, so no DLL of FFTW is needed.
FORMULA = "Diag(complex h[64]) * T(64, 8) * (DFT(8) ⊗ I(8))"


@pytest.fixture
def volute(tmp_path):
    generator = release("windows-x86_64")
    source = Path(__file__).with_name("cc_under_wine.c")
    subprocess.run([generator.c_compiler, source, "-o", tmp_path / "my cc.exe"], check=True)

    def run(*arguments, status=0, flags=""):
        compiler = f'"Z:{tmp_path}/my cc.exe" {flags}'
        return generator(*arguments, cwd=tmp_path, status=status, CC=compiler)

    yield run
    assert list(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/**/Temp/.volute-*")) == []


def test_verify_and_bench_run_compiled_code(volute):
    assert "verified against" in volute("verify", FORMULA)
    assert "100% of the operations in vectors" in volute("bench", FORMULA, "--precision", "f32")


def test_a_timed_search_runs(volute, tmp_path):
    volute("gen", "DFT(64)", "--search", "dp", "--evaluations", "3", "--wisdom", "w")
    assert "Family" in (tmp_path / "w").read_text()


def test_a_search_outlives_code_that_crashes(volute, tmp_path):
    (tmp_path / "crash.h").write_text(
        "#include <immintrin.h>\n#define _mm_storeu_pd(p, x) (*(volatile __m128d *)16 = x)\n"
    )
    options = ["--isa", "sse2", "--search", "dp", "--evaluations", "2"]
    flags = f"-include {tmp_path}/crash.h"
    assert "it crashes" in volute("gen", "DFT(16)", *options, status=70, flags=flags)
    # The crashed code stayed loaded, so it is the next run that removes its folder.
    volute("verify", FORMULA)


def test_what_is_missing_has_status_3(volute):
    assert "FFTW is needed" in volute("verify", "DFT(8)", status=3)
    assert "libvolute_fftw" in volute("run", "--", "program", status=3)
    assert "MPI is needed" in volute("verify", "DFT([8, 8])", "--target", "mpi", status=3)


def test_a_console_takes_and_shows_any_letter(tmp_path):
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(terminal, (40, 120))
    tty.setraw(its_end)
    command = ["wine", release("windows-x86_64").program, "explore"]
    process = subprocess.Popen(command, stdin=its_end, stdout=its_end, stderr=its_end, cwd=tmp_path)

    def answer(line, expected):
        os.write(terminal, line.encode())
        shown, text = b"", ""
        while not (expected in text and text.rstrip().endswith("volute>")):
            assert select.select([terminal], [], [], 15)[0], text
            shown += os.read(terminal, 4096)
            text = re.sub(r"\x1b\[[?0-9;]*[A-Za-z]", "", shown.decode(errors="replace"))

    try:
        answer("", "Type a formula")
        answer("WHT(2) ⊗ I(2)\r", "(x)")
        # Only the message has a colon after the name.
        answer("Diag(@fehlt_ö.txt)\r", "fehlt_ö.txt:")
    finally:
        process.kill()
        os.close(terminal)
        os.close(its_end)
