"""The command line of bench/compilers."""

import argparse
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

from suite import measure
from suite.command import BUILD, reporting_failures
from suite.contenders import Build, Contender
from suite.rounds import Timer


@dataclass
class Timing:
    group: str
    case: str
    precision: str
    #: Of one call, for each contender.
    seconds: list[float]

    def speed(self, contender: int) -> float:
        return self.seconds[0] / self.seconds[contender]


def parse(arguments: list[str], classes: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/compilers",
        description="Builds the cases of bench/classes.txt with several C compilers, and prints "
        "the speed of each build relative to the first. All builds of a case run in one process "
        "on the same arrays, in alternating short rounds, and each counts with its best round. "
        "VOLUTE names the program.",
        epilog="example: bench/compilers powers real -c gcc -c clang -c gcc@/usr/bin/volute",
    )
    parser.add_argument("classes", nargs="*", metavar="CLASS", help=", ".join(classes))
    parser.add_argument(
        "-c",
        dest="contenders",
        action="append",
        metavar="CC[@VOLUTE]",
        help="a compiler with any flags, and perhaps another volute (default: gcc and clang)",
    )
    parser.add_argument("--isa", default="native", help="as for volute (default: native)")
    parser.add_argument("--precision", choices=measure.PRECISIONS, help="default: both")
    parser.add_argument("--rounds", type=int, default=40, help="default: 40")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="builds at once")
    parser.add_argument("--build-only", action="store_true", help="leave the timing to a later run")
    parser.add_argument(
        "-o",
        dest="folder",
        metavar="DIR",
        type=Path,
        default=BUILD / "bench" / "compilers",
        help="where the builds are kept and speed.json goes (default: build/bench/compilers)",
    )
    request = parser.parse_intermixed_args(arguments)
    request.contenders = list(dict.fromkeys(request.contenders or ["gcc", "clang"]))
    for name in request.classes:
        if name not in classes:
            parser.error(f"unknown class '{name}'; the classes are {', '.join(classes)}")
    if min(request.rounds, request.jobs) < 1 or len(request.contenders) < 2:
        parser.error("it takes two contenders, one round and one job at least")
    return request


def table(timings: list[Timing], labels: list[str]) -> str:
    """The geometric mean of each class and of all, and the worst case."""
    head = ["class"] + [title for label in labels[1:] for title in (label, "worst case")]
    rows = [head, ["---"] * len(head)]
    for group in [*dict.fromkeys(timing.group for timing in timings), "all"]:
        members = [timing for timing in timings if group in (timing.group, "all")]
        rows.append([group])
        for i in range(1, len(labels)):
            speeds = [timing.speed(i) for timing in members]
            worst = members[speeds.index(min(speeds))]
            rows[-1] += [
                f"{geometric_mean(speeds):.2f}",
                f"{min(speeds):.2f} `{worst.case}` {worst.precision}",
            ]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"Speed relative to {labels[0]}:\n\n{lines}"


def run(arguments: list[str]) -> None:
    classes = measure.read_classes()
    request = parse(arguments, list(classes))
    request.folder.mkdir(parents=True, exist_ok=True)
    volute = os.environ.get("VOLUTE", str(BUILD / "volute"))
    contenders = [Contender.parse(text, volute) for text in request.contenders]
    timings = [
        Timing(group, case, precision, [])
        for group in dict.fromkeys(request.classes or classes)
        for case in classes[group]
        for precision in ([request.precision] if request.precision else measure.PRECISIONS)
    ]

    def build(timing: Timing) -> list[Build]:
        options = ["--precision", timing.precision, "--isa", request.isa]
        return [each.build(timing.case, options, request.folder) for each in contenders]

    with ThreadPoolExecutor(request.jobs) as pool:
        builds = list(pool.map(build, timings))
    if request.build_only:
        return

    # LLVM's idle threads would otherwise spin for 200 ms, into the rounds of the other contenders.
    os.environ.setdefault("KMP_BLOCKTIME", "5")
    timer = Timer(request.folder, request.rounds)
    for timing, own in zip(timings, builds, strict=True):
        timing.seconds = timer.least_seconds(own, timing.precision)
        speeds = " ".join(f"{timing.speed(i):.2f}" for i in range(1, len(own)))
        print(f"{timing.case} {timing.precision}: {speeds}", file=sys.stderr)
    record = {
        "machine": measure.describe_machine(),
        "contenders": request.contenders,
        "results": [asdict(timing) for timing in timings],
    }
    (request.folder / "speed.json").write_text(json.dumps(record, indent=1) + "\n")
    print(table(timings, request.contenders), end="")


def main(arguments: list[str]) -> int:
    return reporting_failures(lambda: run(arguments))
