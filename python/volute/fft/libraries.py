"""The libraries that Volute stands in for.

Each says what a call means, computes it while there is no code, and reports bad input in its own
words.
"""

import functools
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np

from volute._native import Unavailable
from volute.fft.from_scipy import scipy_fft
from volute.fft.problem import Call, Kind, problem_of
from volute.fft.workers import get_workers
from volute.layout import Array

#: As they are before `patch_numpy`.
NUMPY_FUNCTIONS = {name: getattr(np.fft, name) for name in np.fft.__all__ if name[-1] in "t2n"}
del NUMPY_FUNCTIONS["fftshift"], NUMPY_FUNCTIONS["ifftshift"]


def is_foreign(x: object) -> bool:
    """Whether it is an array of another library, which may not even be in this memory."""
    if isinstance(x, np.ndarray | np.generic):
        return False
    return hasattr(type(x), "__dlpack__") or hasattr(type(x), "__array_namespace__")


def deliver(y: Array, out: Any) -> Any:
    """Copies a result into `out`, if there is one."""
    if out is None or out is y:
        return y
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out has to be an array, and not a {type(out).__name__}")
    if out.shape != y.shape:
        raise ValueError(f"out has wrong shape {out.shape}, since the result has {y.shape}")
    np.copyto(out, y, casting="same_kind")
    return out


class Library(ABC):
    #: The names that the first argument may have.
    names_of_input: tuple[str, ...] = ("x", "a")

    def has(self, kind: Kind) -> bool:
        return True

    @abstractmethod
    def compute(self, name: str, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The last two are the arguments as they were given."""

    def leaves_to_volute(self, kind: Kind, call: Call) -> bool:
        """Whether the call means in this library what `problem_of` makes of it."""
        # Without axes, the argument comes back as it is.
        return not kind.takes_several_axes or not any(
            type(each) in (tuple, list) and not each for each in (call.axes, call.sizes)
        )

    def converted(self, x: Any) -> Array | None:
        """As a plain array that gives the same result, if there is one."""
        if is_foreign(x):
            return None
        x = _as_floats(x)
        return x if x.dtype.char in "fdFD" else None

    def order_of_output(self, x: Array) -> Iterable[int]:
        """Its axes, the outermost first."""
        return range(x.ndim)

    def workers(self) -> int:
        return get_workers()


class _OwnBackend(threading.local):
    """A context in which SciPy computes by itself. Each thread needs its own, and making one takes
    as long as a small transform."""

    def __init__(self) -> None:
        self.backend = scipy_fft.set_backend("scipy", only=True)


class SciPy(Library):
    def __init__(self) -> None:
        self._own = _OwnBackend()

    def compute(self, name: str, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if "out" in kwargs:
            kwargs = {keyword: value for keyword, value in kwargs.items() if keyword != "out"}
        with self._own.backend:
            y = getattr(scipy_fft, name)(*args, **kwargs)
        return y if call.out is None else deliver(y, call.out)

    def leaves_to_volute(self, kind: Kind, call: Call) -> bool:
        if kind.is_fourier:
            return super().leaves_to_volute(kind, call)
        # SciPy 1.17 ignores `orthogonalize` for complex values.
        if call.orthogonalize is not None and np.iscomplexobj(call.x):
            return False
        is_weighted = call.orthogonalize or (isinstance(call.norm, str) and call.norm == "ortho")
        if is_weighted and kind.stem.endswith("dst") and _weights_first_sine():
            return False
        return super().leaves_to_volute(kind, call)


@functools.cache
def _weights_first_sine() -> bool:
    """Before 1.12, SciPy's orthogonal DSTs have their weight at the wrong end."""
    return tuple(map(int, sys.modules["scipy"].__version__.split(".")[:2])) < (1, 12)


class WithoutSciPy(Library):
    """SciPy's meaning, with NumPy's functions."""

    def has(self, kind: Kind) -> bool:
        return kind.is_fourier

    def compute(self, name: str, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        kind, x = Kind.of(name), _as_floats(call.x)
        problem = problem_of(kind, call._replace(x=x))
        if not problem.sizes:
            return deliver(np.asarray(call.x), call.out)
        if not kind.is_fourier:
            raise Unavailable(f"{name} of {x.dtype} needs SciPy\nhint: pip install scipy")
        function = NUMPY_FUNCTIONS[problem.family.lower().replace("dft", "fftn")]
        before = x.conj() if problem.is_conjugated and problem.family == "IRDFT" else x
        y = function(before, list(problem.sizes.values()), list(problem.sizes), problem.norm)
        y = y.conj() if problem.is_conjugated and problem.family == "RDFT" else y
        return deliver(np.asarray(y, problem.output_type_for(x), order="C"), call.out)


class NumPy(Library):
    names_of_input = ("a",)

    #: Before NumPy 2, every result is in double precision.
    _keeps_floats = np.fft.fft(np.ones(1, np.float32)).dtype == np.complex64

    def compute(self, name: str, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        y = NUMPY_FUNCTIONS[name](*args, **kwargs)
        # Some of NumPy's functions take `out` and leave it alone.
        return deliver(y, call.out) if type(call.out) is np.ndarray else y

    def leaves_to_volute(self, kind: Kind, call: Call) -> bool:
        if call.out is not None and type(call.out) is not np.ndarray:
            return False
        if not self._keeps_floats and getattr(call.x, "dtype", None) in (np.float32, np.complex64):
            return False
        if not kind.takes_several_axes:
            return True
        # NumPy takes no single numbers here, warns of sizes without axes, and refuses one bin.
        if kind.stem == "irfft" and call.sizes is None and 1 in np.shape(call.x):
            return False
        has_lists = all(each is None or np.iterable(each) for each in (call.sizes, call.axes))
        is_deprecated = call.sizes is not None and call.axes is None
        return has_lists and not is_deprecated and super().leaves_to_volute(kind, call)

    def converted(self, x: Any) -> Array | None:
        """Other types may have `__array_function__`, and NumPy has its own way with halves."""
        if type(x) not in (np.ndarray, list, tuple):
            return None
        x = np.asarray(x)
        return _as_floats(x) if x.dtype.kind in "biu" or x.dtype.char in "fdFD" else None

    def order_of_output(self, x: Array) -> Iterable[int]:
        if x.flags.c_contiguous:
            return range(x.ndim)
        return sorted(range(x.ndim), key=lambda axis: -abs(x.strides[axis]))

    def workers(self) -> int:
        return 1


def _as_floats(values: Any) -> Array:
    """Halves become floats, and anything else that is not floating-point becomes doubles."""
    x = np.asarray(values)
    letter = "f" if x.dtype.char == "e" else x.dtype.char if x.dtype.kind in "fc" else "d"
    x = np.asarray(x, letter)
    return x if x.flags.aligned else x.copy()
