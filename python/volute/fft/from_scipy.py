"""The functions that `volute.fft` takes from SciPy, or from NumPy where SciPy is not installed."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from volute._native import Unavailable
from volute.backend import scipy_backend

#: None if it is not installed.
scipy_fft: Any = None
with contextlib.suppress(ImportError):
    import scipy.fft

    scipy_fft = scipy.fft

fftfreq = (scipy_fft or np.fft).fftfreq
rfftfreq = (scipy_fft or np.fft).rfftfreq
fftshift = (scipy_fft or np.fft).fftshift
ifftshift = (scipy_fft or np.fft).ifftshift


def _from_scipy(name: str) -> Callable[..., Any]:
    def missing(*args: Any, **kwargs: Any) -> Any:
        raise Unavailable(f"{name} needs SciPy\nhint: pip install scipy")

    return getattr(scipy_fft, name, missing)


def _through_volute(name: str) -> Callable[..., Any]:
    """A function of SciPy's that calls its Fourier transforms."""
    function = _from_scipy(name)
    if scipy_fft is None:
        return function

    @functools.wraps(function, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        with set_backend(scipy_backend):
            return function(*args, **kwargs)

    call.__module__ = "volute.fft"
    return call


set_backend = _from_scipy("set_backend")
skip_backend = _from_scipy("skip_backend")
set_global_backend = _from_scipy("set_global_backend")
register_backend = _from_scipy("register_backend")
fhtoffset = _from_scipy("fhtoffset")
fht = _through_volute("fht")
ifht = _through_volute("ifht")
