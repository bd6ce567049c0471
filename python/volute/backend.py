"""A backend for `scipy.fft`: `with scipy.fft.set_backend(volute.scipy_backend): ...`."""

from collections.abc import Callable
from types import MethodType
from typing import Any

from volute import _native


class _Functions(dict[Any, Callable[..., Any]]):
    """By SciPy's functions. They come when they are needed, since that imports SciPy."""

    def __missing__(self, method: Any) -> Callable[..., Any]:
        from volute.fft.for_scipy import function_for

        return self.setdefault(method, function_for(method.__name__))


class _Backend:
    """What `scipy.fft.set_backend` takes. Its functions are those of `volute.fft`."""

    __ua_domain__ = "numpy.scipy.fft"

    def __init__(self) -> None:
        self.__ua_function__ = MethodType(_native.call_among, _Functions())

    def __repr__(self) -> str:
        return "volute.scipy_backend"

    def __reduce__(self) -> str:
        return "scipy_backend"


# SciPy looks for a missing attribute at each call, which takes a class longer than an instance.
scipy_backend: Any = _Backend()
