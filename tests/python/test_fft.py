"""The values, dtypes and errors of `volute.fft`, beside SciPy's."""

import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.fft

import volute.fft as fft
from layouts import assert_close, generator, random_view
from volute import layout
from volute.fft import libraries
from volute.fft.transforms import BY_NAME

pytestmark = pytest.mark.usefixtures("at_once")


def random_call(rng, name):
    shape = rng.choice([1, 2, 3, 4, 5, 8, 9, 17, 32], rng.integers(2, 5) - (name[-1] != "2"))
    is_real = name.startswith(("rfft", "ihfft"))
    x = random_view(
        rng, shape, rng.choice(["f4", "f8", "i4", "f2", "c8", "c16"][: 6 - 2 * is_real])
    )
    keywords = {"norm": rng.choice([None, "backward", "ortho", "forward"])}
    if "fft" not in name:
        keywords["type"] = int(rng.integers(1, 5))
        keywords["orthogonalize"] = None if x.dtype.kind == "c" else rng.choice([None, True, False])
    axes = [int(axis) - x.ndim * int(rng.integers(2)) for axis in rng.permutation(x.ndim)]
    axes = axes[: rng.integers(1, x.ndim + 1)]
    sizes = rng.integers(1, 14, len(axes)).tolist()
    several = name[-1] in "2n"
    if rng.random() < 0.7:
        keywords.update({"axes": axes} if several else {"axis": axes[0]})
        if rng.random() < 0.4:
            keywords.update({"s": sizes} if several else {"n": sizes[0]})
    return x, keywords


def cases_of(name, count):
    """Valid calls, with SciPy's results."""
    rng = generator(list(BY_NAME).index(name))
    while count > 0:
        x, keywords = random_call(rng, name)
        try:
            expected = getattr(scipy.fft, name)(x, **keywords)
        except (ValueError, RuntimeError):
            continue
        yield rng, x, keywords, expected
        count -= 1


@pytest.mark.parametrize("name", BY_NAME)
def test_it_agrees_with_scipy(name, left_to_others):
    for rng, x, keywords, expected in cases_of(name, 30):
        case, before = (x.shape, x.strides, x.dtype, keywords), x.copy()
        out = random_view(rng, expected.shape, expected.dtype, writable=True)
        # The second call of each finds the plan of the first.
        for given in None, None, out, out:
            out[...] = 0
            y = getattr(fft, name)(x, **keywords, out=given)
            assert_close(y, expected, case)
            assert y is out or y.flags.c_contiguous
        assert (x == before).all()
    assert not left_to_others


WITHOUT_SCIPY = """
import pickle, sys
sys.modules["scipy"] = None
import numpy as np, volute.fft
from layouts import assert_close
for name, x, keywords, expected in pickle.load(sys.stdin.buffer):
    try:
        y = getattr(volute.fft, name)(x, **keywords)
    except Exception as error:
        assert isinstance(expected, type) and isinstance(error, expected), (name, keywords, error)
    else:
        assert_close(y, expected, (name, keywords))
with volute.fft.set_workers(3):
    assert volute.fft.get_workers() == 3
assert volute.fft.get_workers() == 1
"""
X = np.ones((2, 3))
BAD_CALLS = [
    ("fft", X, {"n": 0}),
    ("fft", X, {"n": 2.5}),
    ("fft", X, {"axis": 2}),
    ("fft", X, {"axes": 0}),
    ("fft", X, {"norm": "none"}),
    ("fft", X, {"workers": 0}),
    ("fft", X, {"workers": -(10**6)}),
    ("fft", X, {"plan": 1}),
    ("fft", 1.0, {}),
    ("fft", [], {}),
    ("fft", ["one"], {}),
    ("rfft", X + 0j, {}),
    ("irfft", [1], {}),
    ("rfftn", X, {"axes": ()}),
    ("fft2", X[0], {}),
    ("fftn", X, {"axes": (0, -2)}),
    ("fftn", X, {"axes": (0.5,)}),
    ("fftn", X, {"s": (2, 2, 2)}),
    ("fftn", X, {"s": (2,), "axes": (0, 1)}),
    ("fftn", X, {"s": (2, -2)}),
    ("dct", X, {"type": 5}),
    ("dct", [1.0], {"type": 1}),
    ("idstn", X, {"norm": 1}),
]


def error_of(module, name, x, keywords):
    with pytest.raises(Exception) as raised:
        getattr(module, name)(x, **keywords)
    return raised.type, str(raised.value)


@pytest.mark.parametrize("call", BAD_CALLS)
def test_bad_input_raises_what_scipy_raises(call):
    assert error_of(fft, *call) == error_of(scipy.fft, *call)


def test_it_gives_the_same_values_and_errors_without_scipy():
    cases = [(name, *case[1:]) for name in BY_NAME for case in cases_of(name, 5)]
    cases += [(*call, error_of(scipy.fft, *call)[0]) for call in BAD_CALLS]
    command = [sys.executable, "-c", WITHOUT_SCIPY]
    subprocess.run(command, input=pickle.dumps(cases), check=True, cwd=Path(__file__).parent)


def test_it_has_all_names_with_scipys_parameters():
    assert {*scipy.fft.__all__, *np.fft.__all__} <= set(fft.__all__)
    for name, function in BY_NAME.items():
        own, theirs = (
            inspect.signature(each).parameters for each in (function, vars(scipy.fft)[name])
        )
        assert [(p.name, p.default) for p in own.values()] == [
            *((p.name, p.default) for p in theirs.values()),
            ("out", None),
        ]
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.usefixtures("only_volute")
def test_it_takes_numpys_arguments_too():
    x, out = np.arange(6.0), np.empty(4, complex)
    assert_close(fft.fft(a=x, n=4), np.fft.fft(x, 4))
    assert fft.fft(x, 4, -1, None, out) is out
    assert_close(out, np.fft.fft(x, 4))


@pytest.mark.usefixtures("only_volute")
def test_out_may_overlap_or_have_another_dtype():
    x = generator(1).standard_normal((8, 8)) + 1j
    expected = scipy.fft.fft(x, axis=0)
    for _ in range(2):
        assert_close(fft.fft(x, axis=0, out=np.empty_like(x)), expected)
        y = x.copy()
        assert_close(fft.fft(y, axis=0, out=y), expected)
        assert_close(fft.fft(x, axis=0, out=np.empty((8, 8), "c8")), expected.astype("c8"))
    for error, out in [
        (ValueError, np.empty((8, 9), complex)),
        (ValueError, np.broadcast_to(0j, (8, 8))),
        (TypeError, np.empty((8, 8))),
        (TypeError, [0] * 8),
    ]:
        with pytest.raises(error):
            fft.fft(x, axis=0, out=out)


def test_arrays_that_code_cannot_address_are_copied(left_to_others):
    values = generator(2).standard_normal(25)
    halfway = np.lib.stride_tricks.as_strided(values[:24].view(complex), (8,), (24,))
    unaligned = np.frombuffer(b"x" + values.tobytes(), offset=1)
    for x in halfway, unaligned, values.astype(">f8"), values > 0, values.tolist(), np.ones((0, 4)):
        assert_close(fft.fft(x), scipy.fft.fft(np.array(x)))
    assert not left_to_others


@pytest.mark.usefixtures("only_volute")
def test_the_spectrum_of_real_values_is_exactly_hermitian():
    y = fft.fft2(generator(3).standard_normal((6, 9)))
    assert np.array_equal(y[:, 1:], np.roll(y[::-1, :0:-1], 1, 0).conj())


@pytest.mark.parametrize("shape", [(12, 53), (12, 64), (12, 9, 5), (12, 3, 41)])
@pytest.mark.usefixtures("only_volute")
def test_many_columns_go_in_chunks(shape, monkeypatch):
    monkeypatch.setattr(layout, "_CHUNK_BYTES", 1)
    x = generator(4).standard_normal((*shape[:-1], shape[-1] + 1))[..., :0:-1]
    assert_close(fft.ifft(x, axis=0), scipy.fft.ifft(x, axis=0))


@pytest.mark.parametrize("shape", [(2**17,), (64, 1024), (3, 2**15)])
@pytest.mark.parametrize("name", ["fft", "rfftn", "dct"])
@pytest.mark.usefixtures("only_volute")
def test_workers_give_the_same_values(name, shape):
    x = generator(5).standard_normal(shape)
    assert_close(getattr(fft, name)(x, workers=3), getattr(scipy.fft, name)(x))


@pytest.mark.usefixtures("only_volute")
def test_the_helpers_agree_with_scipy():
    for n in [*range(300), 10**6 + 1, 2**40 + 1]:
        for real in False, True:
            assert fft.next_fast_len(n, real) == scipy.fft.next_fast_len(n, real)
            assert fft.prev_fast_len(n, real) == scipy.fft.prev_fast_len(n, real)
    x = generator(6).standard_normal(64)
    assert_close(fft.fht(x, 0.1, 0.5), scipy.fft.fht(x, 0.1, 0.5))


@pytest.mark.usefixtures("only_volute")
def test_calls_that_differ_in_one_value_have_different_plans():
    x = generator(7).standard_normal((4, 4))
    for _ in range(2):
        for axes in np.array([0]), np.array([1]), [1], (0,), range(1), np.int8(1), np.array(0):
            assert_close(fft.dctn(x, axes=axes), scipy.fft.dctn(x, axes=np.ravel(axes)))
        for flag in np.True_, np.False_, True, False:
            assert_close(fft.dct(x, orthogonalize=flag), scipy.fft.dct(x, orthogonalize=bool(flag)))


@pytest.mark.usefixtures("only_volute")
def test_axes_and_sizes_may_be_iterators():
    x = generator(8).integers(9, size=(3, 7))
    assert_close(fft.fftn(x, axes=reversed(range(2))), scipy.fft.fftn(x))
    assert_close(fft.rfftn(x, iter([4, 8])), scipy.fft.rfftn(x, (4, 8)))


def test_no_axes_leave_the_input_as_it_is():
    for keywords in {"axes": ()}, {"s": []}:
        assert fft.fftn(np.arange(3), **keywords).dtype == np.arange(3).dtype


def test_an_older_scipy_keeps_its_own_orthogonal_dst(monkeypatch, left_to_others):
    monkeypatch.setattr(libraries, "_weights_first_sine", lambda: True)
    fft.dst(X), fft.dct(X, norm="ortho"), fft.idst(X, norm="ortho"), fft.dstn(X, orthogonalize=True)
    assert left_to_others == ["idst", "dstn"]
