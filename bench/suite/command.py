"""The command line of bench/run."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from suite import measure, peers, sizes
from suite.chart import chart
from suite.rounds import Disagreement
from suite.tables import case_table, class_table

BUILD = measure.BENCH.parent / "build"


Classes = dict[str, list[str]]


def cases_of(request: argparse.Namespace, classes: Classes) -> Classes:
    if request.random is None:
        return {name: classes[name] for name in request.classes or classes}
    return sizes.draw(request.classes or sizes.CLASSES, request.random, request.seed)


def parse(arguments: list[str], options: list[str], classes: Classes) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        usage="%(prog)s [CLASS...] [--random N [--seed N]] [--no-install] [-o DIR] [-- OPTION...]",
        description="Times classes of transforms beside FFTW, IPP and MKL, in both precisions. "
        "It installs the last two from PyPI into build/peers. The "
        "options go to `volute bench`; with a --search, the untimed code runs too. VOLUTE names "
        "the program. Run it on an otherwise idle machine.",
        epilog="example: bench/run powers -- --search dp --budget 5",
    )
    parser.add_argument("classes", nargs="*", metavar="CLASS", help=", ".join(classes))
    parser.add_argument(
        "-o",
        dest="folder",
        metavar="DIR",
        type=Path,
        default=BUILD / "bench",
        help="where speed.md, speed.json and speed.svg go (default: build/bench)",
    )
    parser.add_argument(
        "--random",
        metavar="N",
        type=int,
        help="times N cases of random sizes, and not those listed",
    )
    parser.add_argument(
        "--seed", metavar="N", type=int, default=0, help="for --random (default: 0)"
    )
    parser.add_argument(
        "--no-install", action="store_true", help="times IPP and MKL only if the system has them"
    )
    request = parser.parse_intermixed_args(arguments)
    for option in options:
        if option.partition("=")[0] in ("--precision", "--json", "--help", "-h", "--target"):
            parser.error(f"{option} cannot be passed on to `volute bench`")
    for name in request.classes:
        if name not in classes:
            parser.error(f"unknown class '{name}'; the classes are {', '.join(classes)}")
    if request.random is not None:
        if request.random < 1 or not set(request.classes) <= set(sizes.CLASSES):
            parser.error(f"--random needs a count from 1, and draws for {', '.join(sizes.CLASSES)}")
    elif request.seed != 0:
        parser.error("--seed is for --random; that of a search goes after --")
    return request


def run(arguments: list[str], options: list[str]) -> None:
    classes = measure.read_classes()
    request = parse(arguments, options, classes)
    request.folder.mkdir(parents=True, exist_ok=True)
    volute = os.environ.get("VOLUTE", str(BUILD / "volute"))
    results = []
    if not request.no_install:
        peers.provide(BUILD / "peers")
    for name, cases in cases_of(request, classes).items():
        for case in cases:
            print(f"{name}: {case}", file=sys.stderr)
            results += [
                measure.run_case(volute, name, case, each, options) for each in measure.PRECISIONS
            ]
    record = {
        "version": 1,
        "machine": measure.describe_machine(),
        "options": options,
        "limits": measure.add_limits(results),
        "results": [asdict(result) for result in results],
    }
    (request.folder / "speed.json").write_text(json.dumps(record, indent=1) + "\n")
    (request.folder / "speed.md").write_text(class_table(results) + "\n" + case_table(results))
    (request.folder / "speed.svg").write_text(chart(results))
    print(class_table(results), end="")
    print(f"wrote speed.md, speed.json and speed.svg in {request.folder}", file=sys.stderr)


def reporting_failures(action: Callable[[], None]) -> int:
    """Gives the exit status."""
    try:
        action()
    except subprocess.CalledProcessError as failure:
        print(failure.stderr or failure.stdout, end="", file=sys.stderr)
        return failure.returncode
    except Disagreement as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    except OSError as failure:
        print(f"error: {failure}", file=sys.stderr)
        print(
            "hint: build Volute or name it in VOLUTE, install the tools that --help names, and "
            "give a writable -o",
            file=sys.stderr,
        )
        return 3
    return 0


def main(arguments: list[str]) -> int:
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    return reporting_failures(lambda: run(arguments[:cut], arguments[cut + 1 :]))
