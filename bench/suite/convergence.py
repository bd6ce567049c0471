"""The command line of bench/convergence."""

import argparse
import itertools
import json
import os
import time
from pathlib import Path

from suite import measure
from suite.command import BUILD, reporting_failures
from suite.contenders import Contender
from suite.rounds import Timer

CASES = ["DFT(2048)", "RDFT(960)", "DFT(44100)"]
STRATEGIES = ("dp", "evolve")
#: Each ends when it has converged, so the reference takes them in turn, with new seeds.
REFERENCE_STRATEGIES = ("evolve", "dp", "hill", "learned")
LEAST_SECONDS = 1
ROUNDS = 200


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/convergence",
        description="Compares short searches by dp and evolve with a reference: the best that all "
        "strategies find in a long time. References are kept as wisdom. VOLUTE names the program.",
        epilog="example: bench/convergence 'DFT(4096)' --reference 120",
    )
    parser.add_argument("cases", nargs="*", metavar="FORMULA", help=", ".join(CASES))
    parser.add_argument("--precision", choices=measure.PRECISIONS, default="f64")
    parser.add_argument("--budget", type=float, default=10, help="of a search (default: 10 s)")
    parser.add_argument("--seeds", type=int, default=3, help="searches by each (default: 3)")
    parser.add_argument(
        "--reference", type=float, default=600, help="seconds to add to it (default: 600)"
    )
    parser.add_argument(
        "-o",
        dest="folder",
        metavar="DIR",
        type=Path,
        default=BUILD / "bench" / "convergence",
        help="where reference.wisdom and the builds go (default: build/bench/convergence)",
    )
    request = parser.parse_intermixed_args(arguments)
    if request.seeds < 1 or not request.reference > LEAST_SECONDS:
        parser.error(
            f"it takes one seed at least, and more than {LEAST_SECONDS} s for the reference"
        )
    return request


def run(arguments: list[str]) -> None:
    request = parse(arguments)
    request.folder.mkdir(parents=True, exist_ok=True)
    volute = os.environ.get("VOLUTE", str(BUILD / "volute"))
    precision = ["--precision", request.precision]
    wisdom = ["--wisdom", str(request.folder / "reference.wisdom")]
    builder = Contender("cc", volute, " ".join(measure.compiler()))
    timer = Timer(request.folder, ROUNDS)

    def search(case: str, strategy: str, seconds: float, seed: int, *more: str) -> str:
        options = ["--search", strategy, "--budget", str(seconds), "--seed", str(seed), *more]
        report = measure.output_of([volute, "search", case, "--json", *precision, *options])
        return str(json.loads(report)["ruletree"])

    print("Time relative to the reference:\n")
    print(f"| formula | reference | untimed | {' | '.join(STRATEGIES)} |")
    print("| --- " * (3 + len(STRATEGIES)) + "|", flush=True)
    for case in request.cases or CASES:
        end = time.monotonic() + request.reference
        for seed, strategy in enumerate(itertools.cycle(REFERENCE_STRATEGIES), request.seeds):
            if (left := end - time.monotonic()) < LEAST_SECONDS:
                break
            search(case, strategy, min(left, request.reference / 6), seed, *wisdom)
        recalled = measure.output_of([volute, "verify", case, "--json", *precision, *wisdom])
        choices = [["--ruletree", json.loads(recalled)["ruletree"]], []] + [
            ["--ruletree", search(case, strategy, request.budget, seed)]
            for strategy in STRATEGIES
            for seed in range(request.seeds)
        ]
        builds = [builder.build(case, precision + each, request.folder) for each in choices]
        reference, *others = timer.least_seconds(builds, request.precision)
        ratios = [f"{seconds / reference:.3f}" for seconds in others]
        cells = [f"`{case}`", f"{reference * 1e9:,.0f} ns", ratios[0]] + [
            ", ".join(ratios[first : first + request.seeds])
            for first in range(1, len(ratios), request.seeds)
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def main(arguments: list[str]) -> int:
    return reporting_failures(lambda: run(arguments))
