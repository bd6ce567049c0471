import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.fft

import volute
from layouts import generator

pytestmark = pytest.mark.usefixtures("at_once")


def test_it_runs_the_code_of_volute_fft(left_to_others):
    x = generator(0).standard_normal((3, 30))
    with scipy.fft.set_backend(volute.scipy_backend, only=True):
        through = scipy.fft.hfft(x, 20, axis=0, workers=2), scipy.fft.dct(x=x, norm="ortho")
    assert np.array_equal(through[0], volute.fft.hfft(x, 20, axis=0))
    assert np.array_equal(through[1], volute.fft.dct(x, norm="ortho"))
    assert not left_to_others


@pytest.mark.parametrize(
    "call",
    [
        lambda: scipy.fft.fft(np.arange(4, dtype=np.longdouble)),
        lambda: scipy.fft.dct(np.arange(4.0) * 1j, norm="ortho", orthogonalize=False),
        lambda: scipy.fft.fftn(np.arange(4), axes=()),
    ],
)
def test_scipy_computes_what_has_no_code(call):
    with scipy.fft.set_backend(volute.scipy_backend, only=True):
        y = call()
    assert np.array_equal(y, call()) and y.dtype == call().dtype


class Foreign:
    def __dlpack__(self):
        raise NotImplementedError


class Successor:
    __ua_domain__ = "numpy.scipy.fft"

    @staticmethod
    def __ua_function__(method, args, kwargs):
        return "passed on"


def test_plans_and_foreign_arrays_go_to_the_next_backend():
    with scipy.fft.set_backend(Successor), scipy.fft.set_backend(volute.scipy_backend):
        assert scipy.fft.fft(Foreign()) == scipy.fft.fft(np.ones(4), plan="own") == "passed on"
        assert scipy.fft.fft(np.ones(4))[0] == 4


@pytest.mark.parametrize(
    "call",
    [
        lambda x: scipy.fft.fft(x, n=0),
        lambda x: scipy.fft.fft(x, n=-1),
        lambda x: scipy.fft.fft(x, axis=2),
        lambda x: scipy.fft.fft(x, axes=0),
        lambda x: scipy.fft.fft(x, 6, n=3),
        lambda x: scipy.fft.fft(x, out=x + 0j),
        lambda x: scipy.fft.fft(a=x),
        lambda x: scipy.fft.fft(x, workers=0),
        lambda x: scipy.fft.fft(x, norm="none"),
        lambda x: scipy.fft.fftn(x, axes=(0, 0)),
        lambda x: scipy.fft.rfft(x + 0j),
        lambda x: scipy.fft.dct(x, type=5),
    ],
)
def test_scipy_reports_what_is_not_valid(call):
    with pytest.raises(Exception) as own:
        call(np.ones((2, 3)))
    with scipy.fft.set_backend(volute.scipy_backend), pytest.raises(own.type) as through:
        call(np.ones((2, 3)))
    assert str(through.value) == str(own.value)


GLOBAL_BACKEND = """
import numpy as np, scipy.fft, volute
x = np.arange(6.0)
mapped = np.memmap("mapped", float, "w+", shape=6)
mapped[:] = x
expected = {call}
scipy.fft.set_global_backend(volute.scipy_backend)
np.testing.assert_allclose({call}, expected, atol=1e-12)
"""


@pytest.mark.parametrize(
    ("call", "compiler"),
    [
        ("scipy.fft.fht(x, 0.1, 0)", "cc"),
        ("scipy.fft.fft(mapped)", "cc"),
        ("scipy.fft.fft(np.ones((0, 4)))", "cc"),
        ("scipy.fft.fft(x)", "no-such-compiler"),
        ("scipy.fft.fft(x)", "false"),
    ],
)
def test_as_the_global_backend_it_leaves_the_rest_to_scipy(
    call, compiler, tmp_path, without_executable_memory
):
    subprocess.run(
        [*without_executable_memory, sys.executable, "-c", GLOBAL_BACKEND.format(call=call)],
        check=True,
        cwd=tmp_path,
        env={**os.environ, "CC": compiler, "VOLUTE_COMPILE_AT_ONCE": "1"},
    )
