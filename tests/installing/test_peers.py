"""This downloads IPP and MKL."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="IPP and MKL are for x86-64")
@pytest.mark.parametrize(("isa", "named"), [("avx2", "AVX2"), ("sse2", "SSE4.2")])
def test_the_benchmark_installs_ipp_and_mkl_and_holds_them_to_our_instructions(
    isa, named, tmp_path
):
    command = [sys.executable, CHECKOUT / "bench/run", "real", "mixed", "--random", "4"]
    command += ["-o", tmp_path, "--", "--isa", isa, "--misaligned"]
    subprocess.check_call(command, env={"VOLUTE": CHECKOUT / "build-test/volute", **os.environ})
    results = json.loads((tmp_path / "speed.json").read_text())["results"]
    assert len(results) == 8
    for report in (each["report"] for each in results):
        assert report["ipp_seconds"] > 0
        assert report["mkl_seconds"] > 0
        assert [named in path for path in report["code_paths"].values()] == [True, True]
