"""When `volute.fft` compiles, and what it keeps. The clock is a mock."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.fft

import volute.fft as fft
from layouts import assert_close
from volute import dispatch
from volute.fft import function, ledger


@pytest.fixture(autouse=True)
def each_call_takes_a_millisecond(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(function, "time", SimpleNamespace(perf_counter=lambda: next(ticks) / 1000))
    monkeypatch.setattr(function, "ledger", ledger.Ledger())


def test_a_shape_that_is_seen_once_is_not_compiled(left_to_others):
    for n in range(3000, 3100):
        assert np.array_equal(fft.fft(np.arange(n)), scipy.fft.fft(np.arange(n)))
    assert len(left_to_others) == 100


def test_a_shape_is_compiled_when_that_has_paid(left_to_others):
    for _ in range(100):
        assert fft.rfft(np.ones(350))[0] == 350
    assert 5 <= len(left_to_others) <= 20


def test_batches_of_any_length_pay_for_one_function(left_to_others):
    for rows in range(2, 100):
        assert fft.rfft(np.ones((rows, 2800), "f4"))[-1, 0] == 2800
        assert fft.rfft(np.ones((rows, 2800), "f4"))[-1, 0] == 2800
    assert len(left_to_others) < 60


def test_a_call_that_is_long_enough_pays_at_once(left_to_others):
    x = np.broadcast_to(np.ones(1120, "f4"), (12000, 1120))
    assert fft.dct(x)[-1, 0] == 2240 and not left_to_others


def test_a_shape_that_does_not_fit_is_compiled_ever_more_rarely(left_to_others):
    waits = []
    for _ in range(3):
        function._memory._kernels.clear()
        function._memory.plans.clear()
        for _ in range(200):
            fft.rfft(np.ones(360))
        waits.append(len(left_to_others) - sum(waits))
    assert 0 < 3 * waits[0] < waits[2] < 200


def test_threads_share_the_calls():
    x = np.random.default_rng(0).standard_normal((7, 154))
    with ThreadPoolExecutor(4) as pool:
        for y in pool.map(fft.ihfft, [x] * 200):
            assert_close(y, scipy.fft.ihfft(x))


def test_the_default_workers_are_part_of_a_plan():
    def threads_after_a_call(workers):
        with fft.set_workers(workers):
            fft.fft(np.ones((48, 1024), complex))
        return len(list(Path("/proc/self/task").iterdir()))

    for _ in range(30):
        threads_after_a_call(1), threads_after_a_call(3)
    with ThreadPoolExecutor(1) as pool:
        alone, shared = pool.map(threads_after_a_call, [1, 3])
    assert shared == alone + 2


def test_only_so_much_code_is_kept(monkeypatch):
    monkeypatch.setattr(dispatch, "_MOST_KERNELS", 8)
    memory = dispatch.Memory()
    for request in range(10):
        memory.plans[b"key"] = None
        memory.kernel(request, lambda: SimpleNamespace(bytes=1))
        memory.kernel(0, lambda: pytest.fail("the one in use has gone"))
    assert [each for each in range(10) if memory.has_kernel(each)] == [0, 4, 5, 6, 7, 8, 9]
    memory.kernel("huge", lambda: SimpleNamespace(bytes=1 << 40))
    assert sum(map(memory.has_kernel, range(10))) == 3 and not memory.plans


HUGE_SCRATCH = """
import numpy as np, volute.fft
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * 4096
volute.fft.compile_at_once()
x = np.ones((3072, 4096))
before = resident()
assert volute.fft.dctn(x)[0, 0] == 4 * x.size
assert resident() < before + x.nbytes / 2
"""


def test_very_large_scratch_is_given_back():
    subprocess.run([sys.executable, "-c", HUGE_SCRATCH], check=True)
