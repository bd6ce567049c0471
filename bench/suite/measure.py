"""Runs `volute bench` on the cases, and holds each against the machine's limits."""

import json
import os
import platform
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent.parent
PRECISIONS = ("f64", "f32")

PEERS = {"FFTW": "fftw_seconds", "IPP": "ipp_seconds", "MKL": "mkl_seconds"}

Report = dict[str, Any]


@dataclass
class Result:
    """One case in one precision. The ratios are a peer's time divided by Volute's."""

    group: str
    case: str
    precision: str
    #: What `volute bench --json` gave.
    report: Report
    #: The least time of its arithmetic, and of reading its input and writing its output.
    arithmetic_seconds: float = 0
    memory_seconds: float = 0

    def ratio(self, peer: str, ours: str = "seconds") -> float | None:
        known = peer in self.report and ours in self.report
        return self.report[peer] / self.report[ours] if known else None

    def against_fastest_peer(self, ours: str = "seconds") -> float | None:
        ratios = (self.ratio(peer, ours) for peer in PEERS.values())
        return min((ratio for ratio in ratios if ratio is not None), default=None)

    @property
    def share_of_limit(self) -> float:
        return max(self.arithmetic_seconds, self.memory_seconds) / float(self.report["seconds"])


def read_classes() -> dict[str, list[str]]:
    lines = (BENCH / "classes.txt").read_text().splitlines()
    rows = (line.split(maxsplit=1) for line in lines if line.strip() and not line.startswith("#"))
    return {name: cases.split("|") for name, cases in rows}


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "")) or ["cc"]


def describe_machine() -> Report:
    info = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in info if line.startswith("model name")]
    return {
        "processor": names[0] if names else platform.machine(),
        "cores": os.cpu_count(),
        "compiler": output_of([*compiler(), "--version"]).splitlines()[0],
    }


def words_of(case: str) -> list[str]:
    """The formula and its options, as arguments for volute."""
    formula, bracket, layout = case.rpartition(")")
    return [formula + bracket, *layout.split()]


def run_case(volute: str, group: str, case: str, precision: str, options: list[str]) -> Result:
    command = [volute, "bench", *words_of(case), "--precision", precision]
    report = json.loads(output_of([*command, "--json", *options]))["results"][0]
    return Result(group, case, precision, report)


def add_limits(results: list[Result]) -> Report:
    """Fills in the least times, and gives the measured limits."""
    sizes = sorted({str(result.report["data_bytes"]) for result in results})
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/limits"
        output_of([*compiler(), "-O2", "-march=native", str(BENCH / "limits.c"), "-o", program])
        limits: Report = json.loads(output_of([program, *sizes]))
    for result in results:
        ops, threads = result.report["ops"], result.report["threads"]
        products = ops["mul"] + ops["fma"]
        # Additions can also use the multipliers, so they are only held to the best rate of all.
        best_rate = max(limits["additions"], limits["multiplications"], limits["both"])
        per_byte = max(products / limits["multiplications"], (products + ops["add"]) / best_rate)
        result.arithmetic_seconds = per_byte * (8 if result.precision == "f64" else 4) / threads
        result.memory_seconds = limits["copy_seconds"][str(result.report["data_bytes"])] / threads
    return limits
