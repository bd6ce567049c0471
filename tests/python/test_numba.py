import numba
import numpy as np
import pytest
import scipy.fft
from numba.core.errors import TypingError

import volute
from layouts import assert_close

rng = np.random.default_rng(3)
spectrum = volute.compile("RDFT(12) * Diag(real w[12])", search="quick")
blocks = volute.compile("DCT2([4, 6])", search="quick")


@numba.njit
def spectra_of(x, w):
    return spectrum(x, w=w)


@numba.njit
def apply_into(f, x, out):
    return f(x, out=out)


def test_a_global_transform_takes_any_batch_layout_and_precision():
    x, w = rng.standard_normal((2, 3, 24)), np.hanning(12)
    for each in x[0, 0, :12], x[..., ::2], x[0, :, 12:].astype("f4"), np.arange(12):
        assert_close(spectra_of(each, w), spectrum(each, w=w))
    assert_close(spectra_of(x[0, 0, :12], w), np.fft.rfft(x[0, 0, :12] * w))


def test_a_transform_is_an_argument_and_out_may_be_strided_or_the_input():
    x = rng.standard_normal((5, 4, 6))
    expected = scipy.fft.dctn(x, axes=(1, 2))
    for out in np.empty_like(x), np.empty((5, 4, 12))[..., ::2], x:
        apply_into(blocks, x, out)
        assert_close(out, expected)


def test_it_runs_in_parallel_loops():
    @numba.njit(parallel=True)
    def energies(x):
        sums = np.empty(len(x))
        for i in numba.prange(len(x)):
            sums[i] = (blocks(x[i]) ** 2).sum()
        return sums

    x = rng.standard_normal((50, 4, 6))
    assert_close(energies(x), (scipy.fft.dctn(x, axes=(1, 2)) ** 2).sum((1, 2)))


def test_bad_arrays_raise():
    with pytest.raises(ValueError, match=r"last axes are \(12,\)"):
        spectra_of(np.ones(11), np.ones(12))
    with pytest.raises(ValueError, match="the diagonal w"):
        spectra_of(np.ones(12), np.ones(11))
    with pytest.raises(ValueError, match="out does not have the shape"):
        apply_into(blocks, np.ones((5, 4, 6)), np.ones((4, 4, 6)))
    with pytest.raises(TypingError, match="takes real values"):
        spectra_of(np.ones(12, complex), np.ones(12))
