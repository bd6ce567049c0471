"""Builds a transform of Volute's or of CMSIS-DSP's for a Cortex-M, and runs it under QEMU."""

import hashlib
import importlib
import io
import json
import re
import site
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from suite.measure import BENCH, output_of

BOARD = BENCH.parent / "tests/support/cortex_m"
CMSIS = "cmsisdsp-1.10.3"
CMSIS_URL = (
    "https://files.pythonhosted.org/packages/2c/ec/"
    f"0decbb48985d2eb98739a9bbf4ba090278cc492a7c1a5d5b907e8baf67b5/{CMSIS}.tar.gz"
)
CMSIS_SHA256 = "307d32298faa7c58db912851027fce35f886fec7eb1a27c4b309ce1a97f47519"
CMSIS_SOURCES = re.compile(
    r"arm_(bitreversal2?|(cfft(_init|_radix[48])?|rfft(_fast)?(_init)?|shift)_(f32|q15|q31)"
    r"|common_tables|const_structs|mve_tables)\.c"
)
#: CMSIS-DSP is built with each of these, and its best run counts.
CMSIS_FLAGS = {"O2": ["-O2"], "Ofast": ["-Ofast", "-DARM_MATH_LOOPUNROLL"]}
SECTIONS = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
TYPES: dict[str, Any] = {"f32": np.float32, "q15": np.int16, "q31": np.int32}


@dataclass(frozen=True)
class Case:
    core: str
    precision: str
    family: str
    n: int

    @property
    def formula(self) -> str:
        return f"{self.family}({self.n})"


@dataclass
class Run:
    instructions: int
    #: In bytes. RAM is the stack and all static data, beside the two arrays.
    flash: int
    ram: int
    #: The reals of the result, as fractions of the input's unit.
    result: Any


def compile_for(core: str, arguments: list[str]) -> None:
    output_of([str(BOARD / "board"), core, "cc", *arguments])


def run(case: Case, folder: Path, inputs: list[str], x: Any, scale: float) -> Run:
    """`inputs` are the files and flags that give prepare() and transform()."""
    alone, whole = str(folder / "alone"), str(folder / "whole")
    roots = ["-nostartfiles", "-Wl,--entry=transform,--undefined=prepare"]
    compile_for(case.core, [*inputs, *SECTIONS, *roots, "-o", alone])
    text, data, bss = map(int, output_of(["arm-none-eabi-size", alone]).split()[6:9])
    harness = [str(BENCH / "cortex_m/measure.c"), str(BOARD / "reset.c")]
    compile_for(case.core, [*harness, *inputs, *SECTIONS, "-Wl,--undefined=vectors", "-o", whole])
    x.astype(TYPES[case.precision]).tofile(folder / "in")
    command = [str(BOARD / "board"), case.core, "run", whole]
    printed = subprocess.run(command, check=True, capture_output=True, text=True, cwd=folder).stdout
    instructions, stack = map(int, printed.split())
    result = np.fromfile(folder / "out", TYPES[case.precision]).astype(float) * scale
    return Run(instructions, text + data, stack + data + bss, result)


def run_volute(volute: str, case: Case, x: Any, options: list[str]) -> Run:
    isa = "helium" if case.core == "m55" else "scalar"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        request = [case.formula, "--precision", case.precision, "--isa", isa, *options]
        report = json.loads(
            output_of([volute, "gen", *request, "--name", "f", "-o", name, "--json"])
        )
        real = np.dtype(TYPES[case.precision]).name.replace("float32", "float")
        real += "" if real == "float" else "_t"
        out = "in" if "--in-place" in options else "out"
        work = f"static char work[{report['work_bytes']}];" if report["work_bytes"] else ""
        (folder / "subject.c").write_text(
            f'#include "f.h"\n{work}\nvoid prepare(void) {{ f_init(); }}\n'
            f"void *transform({real} *in, {real} *out) {{\n"
            f"  f_work(in, {out}, {'work' if work else '0'});\n  return {out};\n}}\n"
        )
        inputs = ["-O2", str(folder / "subject.c"), str(folder / "f.c")]
        return run(case, folder, inputs, x, 2.0 ** report.get("shift", 0))


def fetch_cmsis(folder: Path) -> Path:
    if not (folder / CMSIS).exists():
        with urllib.request.urlopen(CMSIS_URL) as response:
            archive = response.read()
        if hashlib.sha256(archive).hexdigest() != CMSIS_SHA256:
            raise SystemExit(f"{CMSIS_URL} is not the file that it was")
        with tarfile.open(fileobj=io.BytesIO(archive)) as members:
            members.extractall(folder, filter="data")
    return folder / CMSIS


@cache
def build_cmsis(folder: Path, core: str, level: str) -> list[str]:
    """Gives the flags and the library to build with."""
    root = fetch_cmsis(folder)
    includes = [BENCH / "cortex_m", root / "Include", root / "PrivateInclude"]
    flags = [*CMSIS_FLAGS[level], "-flax-vector-conversions", *(f"-I{each}" for each in includes)]
    library = folder / f"cmsis-{core}-{level}.a"
    if not library.exists():
        with tempfile.TemporaryDirectory() as objects:
            for source in sorted((root / "Source").glob("*/*.c")):
                if CMSIS_SOURCES.fullmatch(source.name):
                    product = f"{objects}/{source.stem}.o"
                    compile_for(core, [*flags, *SECTIONS, "-c", str(source), "-o", product])
            output_of(["arm-none-eabi-ar", "rcs", str(library), *map(str, Path(objects).iterdir())])
    return [*flags, str(library)]


def cmsis_subject(case: Case) -> str:
    p, n = case.precision, case.n
    if case.family == "DFT":
        kind, setup, call = "cfft", "", "in, 0, 1);\n  return in"
    elif p == "f32":
        kind, setup, call = "rfft_fast", "", "in, out, 0);\n  return out"
    else:
        kind, setup, call = "rfft", ", 0, 1", "in, out);\n  return out"
    return (
        f'#include "dsp/transform_functions.h"\nstatic arm_{kind}_instance_{p} plan;\n'
        f"void prepare(void) {{ arm_{kind}_init_{n}_{p}(&plan{setup}); }}\n"
        f"void *transform(void *in, void *out) {{\n  arm_{kind}_{p}(&plan, {call};\n}}\n"
    )


def run_cmsis(packages: Path, case: Case, x: Any) -> Run:
    runs = []
    for level in CMSIS_FLAGS:
        with tempfile.TemporaryDirectory() as name:
            subject = Path(name) / "subject.c"
            subject.write_text(cmsis_subject(case))
            inputs = [str(subject), *build_cmsis(packages, case.core, level)]
            runs.append(run(case, Path(name), inputs, x, 1 if case.precision == "f32" else case.n))
    best = min(runs, key=lambda each: each.instructions)
    best.flash, best.ram = min(each.flash for each in runs), min(each.ram for each in runs)
    if (case.family, case.precision) == ("RDFT", "f32"):
        # The last bin is where the imaginary part of the first would be.
        best.result[case.n : case.n + 2] = best.result[1], 0
        best.result[1] = 0
    return best


def run_cmsis_wheel(packages: Path, case: Case, x: Any) -> Any:
    """The result in fixed point of Arm's package for Python, which runs on this machine."""
    folder = packages / f"{CMSIS}-wheel"
    if not folder.exists():
        pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(folder)]
        output_of([*pip, CMSIS.replace("-", "==")])
    site.addsitedir(str(folder))
    functions = vars(importlib.import_module("cmsisdsp"))
    kind, setup, call = ("cfft", (), (0, 1)) if case.family == "DFT" else ("rfft", (0, 1), ())
    plan = functions[f"arm_{kind}_instance_{case.precision}"]()
    functions[f"arm_{kind}_init_{case.precision}"](plan, case.n, *setup)
    y = functions[f"arm_{kind}_{case.precision}"](plan, x.astype(TYPES[case.precision]), *call)
    return y.astype(float) * case.n
