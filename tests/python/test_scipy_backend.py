import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.fft

import volute

FUNCTIONS = [
    inverse + kind + axes
    for inverse in ("", "i")
    for kind in ("fft", "rfft", "dct", "dst")
    for axes in ("", "2", "n")
    if axes != "2" or kind.endswith("fft")
]


def random_view(rng, dtype):
    shape = rng.integers(2, 9, rng.integers(2, 4))
    steps = rng.choice([1, 1, 2, -1], len(shape))
    base = 9 * rng.standard_normal(shape * abs(steps))
    if np.dtype(dtype).kind == "c":
        base = base + 1j * rng.standard_normal(base.shape)
    view = base.astype(dtype)[tuple(slice(None, None, step) for step in steps)]
    return view.transpose(rng.permutation(len(shape))) if rng.random() < 0.3 else view


def random_arguments(rng, name, x):
    arguments = {"norm": rng.choice([None, "backward", "ortho", "forward"])}
    if "fft" not in name:
        arguments["type"] = int(rng.integers(1, 5))
    axes = [int(axis) - x.ndim * int(rng.integers(2)) for axis in rng.permutation(x.ndim)[:2]]
    sizes = [int(n) for n in rng.integers(2, 12, 2)]
    several = name[-1] in "2n"
    if rng.random() < 0.7:
        arguments.update({"axes": axes} if several else {"axis": axes[0]})
    if rng.random() < 0.5:
        arguments.update({"s": sizes} if several else {"n": sizes[0]})
    return arguments


@pytest.mark.parametrize("name", FUNCTIONS)
def test_it_agrees_with_scipy(name):
    rng = np.random.default_rng([FUNCTIONS.index(name), int(os.environ.get("VOLUTE_TEST_SEED", 0))])
    dtypes = ["f4", "f8", "i4", "f2"] + ([] if name.startswith("rfft") else ["c8", "c16"])
    for _ in range(3):
        x = random_view(rng, rng.choice(dtypes))
        arguments, before = random_arguments(rng, name, x), x.copy()
        expected = getattr(scipy.fft, name)(x, **arguments)
        with scipy.fft.set_backend(volute.scipy_backend, only=True):
            y = getattr(scipy.fft, name)(x, **arguments)
        assert (y.shape, y.dtype) == (expected.shape, expected.dtype), arguments
        error = np.linalg.norm(y - expected) / np.linalg.norm(expected)
        assert error < 10 * np.finfo(y.dtype).eps, arguments
        assert (x == before).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: scipy.fft.hfft(np.arange(4.0)),
        lambda: scipy.fft.fft(np.arange(4, dtype=np.longdouble)),
        lambda: scipy.fft.fft(np.ones((0, 4))),
        lambda: scipy.fft.fft(np.arange(4.0), workers=2),
        lambda: scipy.fft.dct(np.arange(4.0), norm="ortho", orthogonalize=False),
        lambda: scipy.fft.fftn(np.arange(4.0), axes=()),
    ],
)
def test_scipy_computes_what_it_declines(call):
    with scipy.fft.set_backend(volute.scipy_backend):
        y = call()
    assert np.array_equal(y, call())
    with scipy.fft.set_backend(volute.scipy_backend, only=True), pytest.raises(NotImplementedError):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda x: scipy.fft.fft(x, n=0),
        lambda x: scipy.fft.fft(x, n=-1),
        lambda x: scipy.fft.fft(x, axis=2),
        lambda x: scipy.fft.fft(x, axes=0),
        lambda x: scipy.fft.fft(x, 6, n=3),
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
        ("scipy.fft.hfft(x)", "cc"),
        ("scipy.fft.fht(x, 0.1, 0)", "cc"),
        ("scipy.fft.fft(x, workers=2)", "cc"),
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
        env={**os.environ, "CC": compiler},
    )


@pytest.mark.parametrize("module", ["test_basic", "test_real_transforms"])
def test_scipys_own_tests_pass_where_volute_can_make_no_code(
    module, tmp_path, without_executable_memory
):
    script = (
        "import pytest, scipy.fft, volute; scipy.fft.set_global_backend(volute.scipy_backend); "
        f"raise SystemExit(pytest.main(['-q', '--pyargs', 'scipy.fft.tests.{module}']))"
    )
    environment = {**os.environ, "CC": "no-such-compiler"}
    subprocess.run(
        [*without_executable_memory, sys.executable, "-c", script],
        check=True,
        cwd=tmp_path,
        env=environment,
    )
