import subprocess
import sys

import pytest

import volute

SCRIPT = "import volute; assert list(volute.compile('F(2)', isa='scalar')([3, 1])) == [4, 2]"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty cache, and a compiler that counts its runs in the file `runs`."""
    compiler = tmp_path / "cc"
    compiler.write_text(f'#!/bin/sh\necho >> {tmp_path}/runs\nexec cc "$@"\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CC", str(compiler))
    monkeypatch.delenv("VOLUTE_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "volute" / "v1"


def compilations_after_a_process(folder):
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
    return len((folder.parent.parent / "runs").read_text())


def test_a_later_process_compiles_nothing_unless_the_flags_change(folder, monkeypatch):
    assert compilations_after_a_process(folder) == 1
    assert compilations_after_a_process(folder) == 1
    assert all(file.stat().st_mode & 0o077 == 0 for file in [folder, *folder.iterdir()])
    monkeypatch.setenv("CC", f"{folder.parent.parent}/cc -g")
    assert compilations_after_a_process(folder) == 2


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:900] + bytes(99) + data[999:]]
)
def test_damaged_entries_are_rebuilt(folder, damage):
    compilations_after_a_process(folder)
    for file in folder.iterdir():
        file.write_bytes(damage(file.read_bytes())[:-1])
    assert compilations_after_a_process(folder) == 2
    assert compilations_after_a_process(folder) == 2


def test_processes_can_fill_it_at_once(folder):
    processes = [subprocess.Popen([sys.executable, "-c", SCRIPT]) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert sorted(file.suffix for file in folder.iterdir()) == [".json", ".so"]


def test_it_keeps_to_its_size(folder, monkeypatch):
    monkeypatch.setenv("VOLUTE_CACHE_BYTES", "40000")
    for n in range(2, 7):
        assert volute.compile(f"J({n})", isa="scalar")(range(n))[0] == n - 1
        assert 0 < sum(file.stat().st_size for file in folder.iterdir()) <= 40000


def test_a_folder_that_others_can_write_is_not_used(folder):
    folder.mkdir(parents=True)
    folder.chmod(0o777)
    with pytest.warns(UserWarning, match="keeps no cache"):
        assert volute.compile("J(2)", isa="scalar")([1, 2])[0] == 2
    assert not list(folder.iterdir())
