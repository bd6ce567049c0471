import pickle

import numpy as np
import pytest
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal

import volute

rng = np.random.default_rng(2)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int16, np.int32, np.int64, np.float16])
def test_stored_arrays_are_converted_in_any_layout(dtype):
    f = volute.compile("Map(33, x -> abs2(x)) * RDFT(64)")
    signal = rng.integers(0, 100, (64, 200)).astype(dtype)
    frames = np.lib.stride_tricks.sliding_window_view(signal[0], 64)[::10]
    for x in (signal[0, :64], signal[:, :64], signal.T, frames, signal[:3, 127::-2]):
        assert_allclose(f(x), abs(np.fft.rfft(x.astype(float))) ** 2, rtol=1e-3, atol=1)


def test_the_types_can_be_fixed():
    f = volute.compile("1000 * DFT(2)", in_type=np.int16, out_type="i16")
    y = f(np.array([30, -1, 3, -40], np.int16))
    assert y.dtype == np.int16
    assert_array_equal(y, [32767, -32768, 27000, 32767])
    with pytest.raises(TypeError, match="in_type is i16"):
        f(np.ones(4))
    halves = volute.compile("I(3) / 3", out_type="f16")(np.arange(3))
    assert_array_equal(halves, (np.arange(3) / 3).astype(np.float16))


@pytest.mark.parametrize(("precision", "dtype"), [("q15", np.int16), ("q31", np.int32)])
def test_fixed_point_takes_and_gives_integers(precision, dtype):
    f = volute.compile("RDFT(64)", precision=precision)
    x = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (3, 64), dtype)
    y = f(x)
    assert (y.dtype, f.shift) == (dtype, 6)
    assert_allclose(y, np.fft.rfft(x).view(float) / 64, atol=3)
    assert_array_equal(f(x[1]), y[1])
    with pytest.raises(TypeError, match="takes int"):
        f(np.ones(64))


def test_several_inputs_are_several_arguments():
    f = volute.compile("HStack(2 * I(3), Pad(3, 2))", inputs=[3, 2])
    assert_array_equal(f([[1, 2, 3], [0, 0, 0]], [10, 20]), [[12, 24, 6], [10, 20, 0]])
    with pytest.raises(ValueError, match="the inputs have"):
        f([1, 2], [1, 2, 3])
    second = np.ones(3)
    f(np.ones(3), np.ones(2), out=np.empty(3))
    for wrong in ((np.arange(5.0), second), (second,)):
        with pytest.raises(ValueError, match="the inputs have"):
            f(*wrong)
    assert_array_equal(second, 1)


def test_complex_integers_keep_their_dimensions():
    f = volute.compile("DFT([3, 4])", in_type="i16", out_type="i32")
    iq = rng.integers(-99, 99, (5, 3, 20), np.int16)
    for x in (iq[0, :, :8].copy(), iq[..., :8], iq[..., :16:2]):
        expected = np.fft.fft2(x[..., ::2] + 1j * x[..., 1::2])
        assert_allclose(f(x), expected.view(float), atol=0.501)


@pytest.mark.parametrize("n", [1, 2, 7, 64])
def test_the_blocks_are_those_of_numpy_and_scipy(n):
    x = rng.standard_normal(n)
    windows = {name: f"Window({name}, {n})" for name in ("hann", "hamming", "blackman")}
    for name, formula in {**windows, ("kaiser", 8.6): f"Window(kaiser, {n}, 8.6)"}.items():
        expected = x * scipy.signal.get_window(name, n)
        assert_allclose(volute.compile(formula)(x), expected, atol=1e-14)
    image = rng.standard_normal((n, 5))
    assert_array_equal(volute.compile(f"FFTShift([{n}, 5])")(image), np.fft.fftshift(image))
    assert_array_equal(volute.compile(f"IFFTShift({n})")(x), np.fft.ifftshift(x))
    signal = rng.standard_normal(500)
    filtered = volute.compile(f"FIR(500, {x.tolist()})")(signal)
    assert_allclose(filtered, np.convolve(signal, x, "valid"), atol=1e-12)
    expected = scipy.signal.czt(x, 9, np.exp(-2j * np.pi * 0.01), np.exp(2j * np.pi * 0.3))
    assert_allclose(volute.compile(f"CZT({n}, 9, 0.3, 0.01)")(x), expected, atol=1e-11)


def test_a_file_that_has_changed_gives_new_code(tmp_path):
    file = tmp_path / "entries.npy"
    for gain in (2, 3):
        np.save(file, np.asfortranarray([[gain, 1, 0], [0, 0, 1]], np.float32))
        assert_array_equal(volute.compile(f'Mat(@"{file}")')([1, 10, 100]), [gain + 10, 100])


def test_a_formula_never_takes_other_entries_from_its_file(tmp_path):
    file = tmp_path / "entries.txt"
    file.write_text("1 2")
    f = volute.compile(f'Mat(@"{file}")')
    assert pickle.loads(pickle.dumps(f))([1, 1]) == 3
    file.write_text("3 4")
    assert f([1, 1]) == 3
    for read_again in (lambda: pickle.loads(pickle.dumps(f)), lambda: f.formula.T):
        with pytest.raises(ValueError, match="has changed"):
            read_again()
