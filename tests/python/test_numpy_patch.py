import numpy as np
import pytest

import volute.fft
from layouts import assert_close, generator, random_view

pytestmark = pytest.mark.usefixtures("at_once")


def test_the_patch_ends_with_its_block():
    own = np.fft.rfft
    with volute.fft.patch_numpy():
        with volute.fft.patch_numpy():
            patched = np.fft.rfft
        assert np.fft.rfft is patched is not own
    assert np.fft.rfft is own


@pytest.mark.parametrize(
    "name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "fftn", "irfftn"]
)
def test_results_have_numpys_values_and_order(name, left_to_others):
    rng = generator(len(name))
    for _ in range(10):
        x = random_view(rng, (3, 4, 6), rng.choice(["f4", "f8", "i2"]), writable=True)
        expected = getattr(np.fft, name)(x, norm="ortho")
        with volute.fft.patch_numpy():
            y = getattr(np.fft, name)(a=x, norm="ortho")
        assert_close(y, expected)
        assert y.strides == expected.strides
    assert not left_to_others


def test_other_types_keep_their_own_way():
    class Own:
        def __array_function__(self, function, types, args, kwargs):
            return function.__name__

    with volute.fft.patch_numpy():
        assert np.fft.fft(Own()) == "fft"
        with pytest.raises(TypeError, match="unexpected keyword argument 'workers'"):
            np.fft.fft([1, 2], workers=2)
