import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

CHECKOUT = Path(__file__).parents[2]


def test_the_benchmark_writes_a_table_json_and_a_chart(tmp_path):
    command = [
        sys.executable,
        CHECKOUT / "bench/run",
        "windows",
        "--no-install",
        "-o",
        tmp_path,
        "--",
        "--isa",
        "scalar",
    ]
    assert "| `windows` |" in subprocess.check_output(command, text=True)
    results = json.loads((tmp_path / "speed.json").read_text())["results"]
    assert len(results) == 4
    assert all(each["arithmetic_seconds"] > 0 and each["report"]["passed"] for each in results)
    assert "RDFT(400)" in (tmp_path / "speed.md").read_text()
    assert ElementTree.parse(tmp_path / "speed.svg").findall(".//{*}polyline")


def test_the_benchmark_of_compilers_sees_a_slow_build_and_keeps_its_builds(tmp_path):
    command = [sys.executable, CHECKOUT / "bench/compilers", "windows", "-o", tmp_path]
    command += ["--isa", "scalar", "--precision", "f32", "-c", "cc -O1", "-c", "cc -O0"]
    subprocess.check_call([*command, "--build-only"])
    builds = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*.so")}
    assert len(builds) == 4
    assert "| windows | 0." in subprocess.check_output(command, text=True)
    assert all(path.stat().st_mtime_ns == time for path, time in builds.items())


def test_the_benchmark_of_convergence_keeps_its_reference(tmp_path):
    command = [sys.executable, CHECKOUT / "bench/convergence", "DFT(8)", "-o", tmp_path]
    command += ["--reference", "1.5", "--budget", "0.5", "--seeds", "1"]
    row = subprocess.check_output(command, text=True).splitlines()[-1].strip("| ").split(" | ")
    assert row[0] == "`DFT(8)`"
    assert [float(ratio) > 0 for ratio in row[2:]] == [True] * 3
    assert "DFT(8)" in (tmp_path / "reference.wisdom").read_text()


def test_the_model_comes_near_the_simulated_cycles_of_each_x86_core():
    command = [sys.executable, CHECKOUT / "bench/model", "DFT(16)"]
    lines = subprocess.check_output(command, text=True).splitlines()[2:]
    rows = [line.strip("| ").split(" | ") for line in lines]
    ratios = [float(row[3]) for row in rows if row[0] != "`neon`"]
    assert len(rows) == 6
    assert [0.5 < ratio < 2 for ratio in ratios] == [True] * 3
