"""The functions of `scipy.fft` beside its fast transforms. They work without SciPy, but for those
that are built on its special functions or on its backends."""

import contextlib
import functools
import operator
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from volute._native import Unavailable
from volute.arguments import count_of_workers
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

_defaults = threading.local()


def _get_workers() -> int:
    """The number of threads for a call that gives no `workers`."""
    return getattr(_defaults, "workers", 1)


@contextlib.contextmanager
def _set_workers(workers: int) -> Iterator[None]:
    """Sets that number for a `with` block, in this thread."""
    before, _defaults.workers = _get_workers(), count_of_workers(workers)
    try:
        yield
    finally:
        _defaults.workers = before


get_workers: Callable[[], int] = scipy_fft.get_workers if scipy_fft else _get_workers
set_workers = scipy_fft.set_workers if scipy_fft else _set_workers


def _odd_fast_sizes(most: int, real: bool) -> list[int]:
    sizes = [1]
    for prime in (3, 5) if real else (3, 5, 7, 11):
        for size in sizes:
            if size * prime <= most:
                sizes.append(size * prime)
    return sizes


def _checked_target(target: int) -> int:
    if not 0 <= (n := operator.index(target)) < 1 << 61:
        raise ValueError(f"target is {n}, but has to be from 0 to 2**61")
    return n


@functools.lru_cache
def next_fast_len(target: int, real: bool = False) -> int:
    """The least size from `target` on with no prime factor above 11, or above 5 if `real`."""
    n = _checked_target(target)
    return n and min(odd << ((n - 1) // odd).bit_length() for odd in _odd_fast_sizes(2 * n, real))


@functools.lru_cache
def prev_fast_len(target: int, real: bool = False) -> int:
    """The greatest size up to `target` with no prime factor above 11, or above 5 if `real`."""
    n = _checked_target(target)
    return n and max(odd << (n // odd).bit_length() - 1 for odd in _odd_fast_sizes(n, real))


def _from_scipy(name: str) -> Callable[..., Any]:
    def missing(*args: Any, **kwargs: Any) -> Any:
        raise Unavailable(f"{name} needs SciPy\nhint: pip install scipy")

    return getattr(scipy_fft, name, missing)


def _through_volute(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of SciPy's that calls its Fourier transforms."""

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
fht = _through_volute(_from_scipy("fht")) if scipy_fft else _from_scipy("fht")
ifht = _through_volute(_from_scipy("ifht")) if scipy_fft else _from_scipy("ifht")
