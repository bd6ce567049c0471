"""What the program does alike on every system."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import CHECKOUT, files_in

MANIFEST = """name = "audio"
precision = "f32"
isa = "portable"
[[transform]]
formula = "RDFT(n)"
n = [256, 400]
[[transform]]
formula = "DFT(64) * Diag(@Fenster ä.txt)"
name = "windowed"
"""


def test_it_writes_the_library_of_the_checkout_byte_for_byte(volute, folder):
    for name in ("vfft.toml", "vfft.wisdom"):
        shutil.copy(CHECKOUT / "generated" / name, folder)
    volute("lib", "vfft.toml", "-o", ".", cwd=folder)
    assert files_in(folder) == files_in(CHECKOUT / "generated")


def test_a_library_in_a_folder_with_any_name_passes_its_self_test_in_vectors(volute, tmp_path):
    folder = tmp_path / "Müller FFT"
    folder.mkdir()
    (folder / "audio.toml").write_bytes(MANIFEST.replace("\n", "\r\n").encode())
    (folder / "Fenster ä.txt").write_text("0.5\n" * 63 + "2\n")
    volute("lib", "Müller FFT/audio.toml", "-o", "Müller FFT/out", "--parts", "1", cwd=tmp_path)
    out = folder / "out"
    assert volute.run_c(out, "part0.c", "audio_self_test.c") == "3 of 3 functions passed\n"
    # A build that has vector variants has no scalar one to fall back on.
    text = subprocess.check_output([volute.c_compiler, "-O2", "-E", "part0.c"], cwd=out).decode()
    assert "f32_avx2" in text or "f32_neon" in text
    assert "f32_scalar" not in text
    assert [path.name for path in out.glob(".volute-*")] == []


def test_arguments_paths_and_output_are_utf8(volute, folder):
    (folder / "формула.spl").write_text("DFT(2) ⊗ I(2)", encoding="utf-8")
    assert volute("expand", "@формула.spl", cwd=folder) == volute(
        "expand", "DFT(2) (x) I(2)", cwd=folder
    )
    assert "⊗" in volute("show", "DFT(2) ⊗ ", cwd=folder, status=2)
    assert "fehlt ö.spl" in volute("show", "@fehlt ö.spl", cwd=folder, status=2)
    report = volute("gen", "@формула.spl", "-o", folder / "ü", "--name", "f", "--json", cwd=folder)
    assert all("Müller FFT 波形" in name for name in json.loads(report)["files"])
    assert list(files_in(folder / "ü")) == ["f.c", "f.h"]


def test_a_file_name_in_another_encoding_is_bad_input(volute, folder):
    (folder / "old.spl").write_bytes(b"Diag(@f\xe4.txt)")
    assert "hint:" in volute("show", "@old.spl", cwd=folder, status=2)


def test_names_may_change_their_case(volute, folder):
    for name in ("a", "A"):
        manifest = f"name = 'my'\nisa = 'scalar'\n[[transform]]\nname = '{name}'\nformula = 'I(2)'"
        (folder / "my.toml").write_text(manifest)
        volute("lib", "my.toml", "-o", "out", cwd=folder)
        volute("gen", "I(2)", "-o", f"{name}.folder", "--depfile", "f.d", cwd=folder)
    (code,) = (text for name, text in files_in(folder / "out").items() if "f64" in name)
    assert b"int my_A_f64(" in code


def test_a_depfile_does_not_replace_the_code(volute, folder):
    volute("gen", "DFT(4)", "--name", "f", "--depfile", "f.c", cwd=folder, status=2)
    assert b"int f(" in files_in(folder)["f.c"]


def test_equal_and_apply_give_their_results(volute, folder):
    factored = "(DFT(2) ⊗ I(2)) * T(4, 2) * (I(2) ⊗ DFT(2)) * L(4, 2)"
    volute("equal", "DFT(4)", factored, cwd=folder)
    volute("equal", "DFT(4)", "IDFT(4)", cwd=folder, status=1)
    assert volute("apply", "WHT(4)", cwd=folder, stdin="1\r\n2\r\n3\r\n4\r\n") == "10\n-2\n-4\n0\n"


def test_a_file_of_the_user_is_kept(volute, folder):
    (folder / "fft.c").write_text("int mine;")
    assert "fft.c" in volute("gen", "DFT(4)", "--name", "fft", cwd=folder, status=2)
    assert files_in(folder) == {"fft.c": b"int mine;"}
    assert "cannot write" in volute("gen", "DFT(4)", "-o", "fft.c/below", cwd=folder, status=3)


@pytest.mark.parametrize("name", ["read", "y0", "cosf128", "Sleep"])
def test_the_names_of_any_c_library_are_refused(volute, folder, name):
    assert "belongs to C" in volute("gen", "DFT(4)", "--name", name, cwd=folder, status=2)


def test_the_folder_of_a_killed_run_is_removed(volute, folder):
    (folder / ".volute-temp-abc123" / "files").mkdir(parents=True)
    volute("gen", "DFT(4)", "--name", "f", cwd=folder)
    assert sorted(path.name for path in folder.iterdir()) == ["f.c", "f.h"]


def test_searches_at_once_all_keep_their_wisdom(volute, folder):
    sizes = [12, 16, 20, 24, 28, 32]

    def search(n):
        options = ["--objective", "ops", "--search", "dp", "--evaluations", "4"]
        volute("gen", f"DFT({n})", *options, "--wisdom", "ü.wisdom", cwd=folder)

    with ThreadPoolExecutor(len(sizes)) as pool:
        list(pool.map(search, sizes))
    wisdom = (folder / "ü.wisdom").read_text(encoding="utf-8")
    assert [n for n in sizes if f"formula = 'DFT({n})'" not in wisdom] == []


def test_the_prompt_keeps_its_state_through_an_error(volute, folder):
    script = "A = DFT(2) ⊗ I(2)\r\nDFT(\r\nA\r\ngen --name f -o ü\r\n"
    assert "line 2" in volute("explore", cwd=folder, stdin=script, status=2)
    assert b"DFT(2) (x) I(2)" in files_in(folder / "ü")["f.h"]


def test_a_formula_may_be_nested_as_deeply_as_anywhere(volute, folder):
    (folder / "deep.spl").write_text("Transpose(J(8) * " * 90 + "DFT(8)" + ")" * 90)
    volute("gen", "@deep.spl", "--search", "dp", "--objective", "ops", "--budget", "1", cwd=folder)


@pytest.mark.parametrize("command", [["verify"], ["bench"], ["verify", "--isa", "wasm"]])
def test_a_check_that_lacks_a_compiler_has_status_3(volute, folder, command):
    absent = {"CC": "no-such-compiler", "WASM_CC": "no-such-compiler"}
    assert "hint:" in volute(*command, "DFT(8)", cwd=folder, status=3, **absent)


def test_machine_code_is_verified_and_timed_without_any_library(volute, folder):
    if not volute.is_static_linux:
        pytest.skip("this is what a static build does in place of loading libraries")
    assert "machine code verified" in volute("verify", "RDFT(60)", "--jit", cwd=folder)
    volute("gen", "DFT(64)", "--search", "dp", "--evaluations", "4", cwd=folder)
    assert "libvolute_fftw" in volute("run", "--", "true", cwd=folder, status=3)
