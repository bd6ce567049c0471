"""The default number of threads, which is SciPy's if that is installed."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from volute.arguments import count_of_workers
from volute.fft.from_scipy import scipy_fft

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
