"""The command line of bench/model."""

import argparse
import json
import math
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, pstdev

from suite import measure
from suite.command import BUILD, reporting_failures
from suite.tables import markdown

#: llvm-mca follows no branch and knows no cache, so these are small enough for straight-line code.
CASES = ["DFT(12)", "DFT(16)", "DFT(32)", "DFT(60)", "DFT(64)", "RDFT(64)", "DCT2(32)", "DCT4(64)"]
#: For each instruction set: Clang's target, and the cores that llvm-mca simulates.
CORES = {
    "avx2": ("x86_64-linux-gnu", ["icelake-server", "znver3"]),
    "avx512": ("x86_64-linux-gnu", ["icelake-server"]),
    "neon": ("aarch64-linux-gnu", ["cortex-a72", "tsv110", "cortex-a55"]),
}
ITERATIONS = 20


def simulated_cycles(volute: str, case: str, isa: str, ruletree: str) -> list[float]:
    """On each core; none if the code has a loop or a call."""
    triple, cores = CORES[isa]
    with tempfile.TemporaryDirectory() as folder:
        options = ["--precision", "f32", "--isa", isa, "--ruletree", ruletree, "--name", "f"]
        measure.output_of([volute, "gen", case, *options, "-o", folder])
        listing = measure.output_of(
            ["clang", f"--target={triple}", "-O2", "-S", "-o", "-", f"{folder}/f.c"]
        )
        body = listing.partition("\nf_work:")[2].partition(".Lfunc_end")[0]
        instructions = re.findall(r"^\t(?!ret|vzeroupper)[a-z].*\n", body, re.MULTILINE)
        if any(re.match(r"\t(j|call|b\.|bl?\t|cbn?z)", each) for each in instructions):
            return []
        Path(folder, "f.s").write_text("".join(instructions))
        command = ["llvm-mca", f"-mtriple={triple}", f"-iterations={ITERATIONS}", f"{folder}/f.s"]
        reports = [measure.output_of([*command, f"-mcpu={core}"]) for core in cores]
    return [int(re.findall(r"Total Cycles: +(\d+)", each)[0]) / ITERATIONS for each in reports]


def compare(volute: str, case: str, isa: str) -> list[tuple[float, list[float]]]:
    """The predicted and the simulated cycles of the model's best candidates, in its order."""
    options = ["--precision", "f32", "--isa", isa, "--search", "model", "--json"]
    finalists = json.loads(measure.output_of([volute, "search", case, *options]))["finalists"]
    pairs = [(f["cost"], simulated_cycles(volute, case, isa, f["ruletree"])) for f in finalists]
    return [(predicted, simulated) for predicted, simulated in pairs if simulated]


def run(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="bench/model",
        description="Holds the cost model against llvm-mca's simulation of Intel, AMD and Arm "
        "cores, on small transforms in f32. It needs clang and llvm-mca. VOLUTE names the program.",
    )
    parser.add_argument("cases", nargs="*", metavar="FORMULA", help=", ".join(CASES))
    cases = parser.parse_args(arguments).cases or CASES
    volute = os.environ.get("VOLUTE", str(BUILD / "volute"))
    rows = []
    for isa, (_, cores) in CORES.items():
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            jobs = {case: pool.submit(compare, volute, case, isa) for case in cases}
        series = {case: job.result() for case, job in jobs.items() if job.result()}
        for i, core in enumerate(cores if series else []):
            errors = [math.log(s[i] / p) for each in series.values() for p, s in each]
            losses = [each[0][1][i] / min(s[i] for _, s in each) for each in series.values()]
            rows.append(
                [
                    f"`{isa}`",
                    f"`{core}`",
                    str(len(errors)),
                    f"{math.exp(sum(errors) / len(errors)):.2f}",
                    f"{pstdev(errors):.0%}",
                    f"{geometric_mean(losses) - 1:.0%}",
                    ", ".join(f"{case} {each[0][1][i]:.0f}" for case, each in series.items()),
                ]
            )
    head = ["`--isa`", "core", "candidates", "simulated / predicted", "spread"]
    print(markdown([*head, "loss of the first choice", "its cycles"], rows), end="")


def main(arguments: list[str]) -> int:
    return reporting_failures(lambda: run(arguments))
