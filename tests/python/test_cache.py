import subprocess
import sys

import pytest

import volute

SCRIPT = """
import sys, volute
native = volute._native.compile
def noting(formula, settings):
    print("replay" if "ruletree" in settings else "search")
    return native(formula, settings)
volute._native.compile = noting
search = dict(search="random", evaluations=3, budget=1, seed=sys.argv[1])
f = volute.compile("DFT(6)", isa="scalar", **search)
assert f([1] * 6)[0] == 6
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("VOLUTE_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "volute" / "v1"


def work_of_a_process(seed=0):
    return subprocess.check_output([sys.executable, "-c", SCRIPT, str(seed)], text=True).strip()


def test_a_later_process_searches_only_if_the_request_changes(folder):
    assert [work_of_a_process(seed) for seed in (0, 0, 1)] == ["search", "replay", "search"]
    assert all(file.stat().st_mode & 0o077 == 0 for file in [folder, *folder.iterdir()])


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:9] + b"?" + data[10:]])
def test_damaged_entries_are_made_again(folder, damage):
    work_of_a_process()
    for file in folder.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert [work_of_a_process(), work_of_a_process()] == ["search", "replay"]


def test_processes_can_fill_it_at_once(folder):
    processes = [subprocess.Popen([sys.executable, "-c", SCRIPT, "0"]) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert [file.suffix for file in folder.iterdir()] == [".ruletree"]


def test_it_keeps_to_its_size(folder, monkeypatch):
    monkeypatch.setenv("VOLUTE_CACHE_BYTES", "100")
    for n in range(2, 7):
        assert volute.compile(f"J({n})", isa="scalar")(range(n))[0] == n - 1
        assert 0 < sum(file.stat().st_size for file in folder.iterdir()) <= 100


def test_a_folder_that_others_can_write_is_not_used(folder):
    folder.mkdir(parents=True)
    folder.chmod(0o777)
    with pytest.warns(UserWarning, match="keeps no cache"):
        assert volute.compile("J(12)", isa="scalar")(range(12))[0] == 11
    assert not list(folder.iterdir())
