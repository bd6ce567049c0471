import json
import os
import subprocess
from pathlib import Path

import pytest

import volute.fft
from volute.fft import libraries


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOLUTE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def without_executable_memory():
    """What goes before a command, so that Volute has to use a C compiler."""
    return [str(Path(os.environ["VOLUTE"]).with_name("restricted")), "never"]


@pytest.fixture
def machine_code():
    """Skips a test if Volute was built without asmjit."""
    command = [os.environ["VOLUTE"], "verify", "F(2)", "--jit", "--json"]
    if not json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["jit"]:
        pytest.skip("for want of asmjit")


@pytest.fixture
def at_once():
    with volute.fft.compile_at_once():
        yield


@pytest.fixture
def left_to_others(monkeypatch):
    """The names of the calls that SciPy or NumPy gets."""
    names = []
    for library in libraries.SciPy, libraries.NumPy:

        def watched(self, name, *rest, compute=library.compute):
            names.append(name)
            return compute(self, name, *rest)

        monkeypatch.setattr(library, "compute", watched)
    return names


@pytest.fixture
def only_volute(left_to_others):
    yield
    assert not left_to_others
