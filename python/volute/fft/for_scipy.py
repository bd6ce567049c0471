"""The functions of the backend for SciPy."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.fft

from volute.backend import scipy_backend
from volute.fft.function import Function
from volute.fft.libraries import SciPy, is_foreign
from volute.fft.problem import Call, Kind
from volute.fft.transforms import BY_NAME


@functools.cache
def _register_scipy() -> None:
    scipy.fft.register_backend("scipy")


def _pass_on(*args: Any, **kwargs: Any) -> Any:
    """`set_global_backend` takes the place of SciPy's own backend, which then has to be registered
    to get the call."""
    try:
        with scipy.fft.skip_backend(scipy_backend):
            scipy.fft.fft(np.zeros(1))
    except NotImplementedError:
        _register_scipy()
    return NotImplemented


class _SciPyAndOtherBackends(SciPy):
    """A plan or a foreign array may belong to another backend. And SciPy has no `out`."""

    names_of_input = ("x",)

    def leaves_to_volute(self, kind: Kind, call: Call) -> bool:
        return call.out is None and super().leaves_to_volute(kind, call)

    def compute(self, name: str, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if call.out is not None or call.plan is not None or is_foreign(call.x):
            return _pass_on()
        return super().compute(name, call, args, kwargs)


def function_for(name: str) -> Callable[..., Any]:
    if name not in BY_NAME:
        return _pass_on
    return Function(name, "scipy.fft", BY_NAME[name].__wrapped__, _SciPyAndOtherBackends())
