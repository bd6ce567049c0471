"""A plugin for pytest, which sends the transforms in SciPy's and NumPy's own tests through Volute.

A test fails if SciPy or NumPy computes a call that Volute should have.
"""

import numpy as np
import pytest
import scipy.fft

import volute.fft
from volute.fft import libraries, transforms

#: These compare bits, or allow a few units in the last place. docs/scipy.md has their errors.
LAST_BITS = (
    "TestIfftn::test_definition[float32-complex64-3500]",
    "test_multiprocess[irfft]",
    *(
        f"test_pocketfft.py::test_fft_with_order[fftn-F-{each}]"
        for each in ("float32", "float64", "complex64", "complex128")
    ),
)

_patches = pytest.MonkeyPatch()
_left_to_others = []


def _is_beyond_volute(name, call):
    x = np.asarray(call.x)
    axes = np.ravel(call.axes if call.axes is not None else range(x.ndim))
    has_odd_axes = len(axes) == 0 or len(set(axes % x.ndim)) < len(axes)
    is_deprecated = np.iterable(call.sizes) and (call.axes is None or None in call.sizes)
    return x.dtype.char in "gGe" or has_odd_axes or is_deprecated


def _watch(library):
    compute = library.compute

    def watched(self, name, call, args, kwargs):
        y = compute(self, name, call, args, kwargs)
        if not _is_beyond_volute(name, call):
            _left_to_others.append((name, np.shape(call.x), *call[1:4]))
        return y

    library.compute = watched


def pytest_configure():
    volute.fft.compile_at_once()
    volute.fft.patch_numpy()
    scipy.fft.set_global_backend(volute.scipy_backend)
    _watch(libraries.SciPy)
    _watch(libraries.NumPy)
    # Some tests import SciPy's private functions, while they are collected. 1.18 has moved them.
    private = getattr(scipy.fft, "_duccfft", None) or scipy.fft._pocketfft
    for module in private, private.realtransforms:
        for name in transforms.BY_NAME.keys() & vars(module).keys():
            _patches.setattr(module, name, transforms.BY_NAME[name])


def pytest_collection_finish():
    _patches.undo()


def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.endswith(LAST_BITS):
            item.add_marker(pytest.mark.xfail(raises=AssertionError))


@pytest.fixture(autouse=True)
def only_volute_computes():
    np.random.seed(0)
    _left_to_others.clear()
    yield
    assert not _left_to_others
