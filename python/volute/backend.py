"""A backend for `scipy.fft`: `with scipy.fft.set_backend(volute.scipy_backend): ...`.

It declines what it does not cover or cannot compile here, and also what is not valid, so that SciPy
computes the one and reports the other in its own words.
"""

import contextlib
import functools
import inspect
import operator
import re
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from volute._native import Unavailable
from volute.transform import Array, Transform, precision_of

_COVERED = re.compile(r"(?P<inverse>i?)(?P<kind>r?fft|dct|dst)(?P<axes>[2n]?)")
_NORMS = ("backward", "ortho", "forward")
_INVERSE_TYPES = {1: 1, 2: 3, 3: 2, 4: 4}
_PROBE = np.zeros(1)


class _Declined(Exception):
    pass


def _require(condition: object) -> None:
    if not condition:
        raise _Declined


@functools.lru_cache(maxsize=512)
def _compiled(name: str, sizes: tuple[int, ...], norm: str) -> Transform:
    return Transform(f"{name}({list(sizes)})", {"norm": norm})


@functools.cache
def _parameters(method: Callable[..., Any]) -> tuple[list[str], dict[str, Any]]:
    """The names of the positional parameters, and the defaults of all."""
    every = inspect.signature(method).parameters.values()
    positional = [each.name for each in every if each.kind is not each.KEYWORD_ONLY]
    return positional, {each.name: each.default for each in every}


def _integers(value: Any) -> list[int]:
    try:
        return [operator.index(each) for each in (value if np.iterable(value) else [value])]
    except TypeError:
        raise _Declined from None


def _axes_and_sizes(x: Array, call: dict[str, Any]) -> tuple[list[int], list[int] | None]:
    if "axis" in call:
        _require(np.ndim(call["axis"]) == 0 and np.ndim(call["n"]) == 0 and call["n"] != -1)
    given_axes, given_sizes = call.get("axes", call.get("axis")), call.get("s", call.get("n"))
    sizes = None if given_sizes is None else _integers(given_sizes)
    last = range(-(x.ndim if sizes is None else len(sizes)), 0)
    axes = _integers(last if given_axes is None and "axes" in call else given_axes)
    _require(axes and all(-x.ndim <= axis < x.ndim for axis in axes))
    axes = [axis % x.ndim for axis in axes]
    _require(len(set(axes)) == len(axes) == len(axes if sizes is None else sizes))
    if sizes is None:
        return axes, None
    return axes, [x.shape[axis] if n == -1 else n for axis, n in zip(axes, sizes, strict=True)]


def _name_and_norm(kind: str, inverse: bool, call: dict[str, Any]) -> tuple[str, str]:
    norm = "backward" if call["norm"] is None else call["norm"]
    _require(isinstance(norm, str) and norm in _NORMS)
    if kind.endswith("fft"):
        return ("I" if inverse else "") + kind.upper(), norm
    _require(isinstance(call["type"], int) and call["type"] in _INVERSE_TYPES)
    _require(call.get("orthogonalize") in (None, norm == "ortho"))
    if not inverse:
        return f"{kind.upper()}{call['type']:d}", norm
    return f"{kind.upper()}{_INVERSE_TYPES[call['type']]}", _NORMS[2 - _NORMS.index(norm)]


def _resized(x: Array, core: tuple[int, ...]) -> Array:
    """Its last axes cut, or filled up with zeros."""
    if x.shape[-len(core) :] == core:
        return x
    kept: tuple[Any, ...] = (..., *map(slice, core))
    x = x[kept]
    missing = [(0, n - length) for n, length in zip(core, x.shape[-len(core) :], strict=True)]
    return np.pad(x, [(0, 0)] * (x.ndim - len(core)) + missing)


def _compute(kind: str, inverse: bool, call: dict[str, Any]) -> Array:
    _require(call.get("plan") is None and call["workers"] in (None, 1))
    _require(type(call["x"]) in (np.ndarray, list, tuple))
    x = np.asarray(call["x"])
    _require(x.size > 0 and precision_of(x.dtype))
    _require(kind != "rfft" or inverse or x.dtype.kind != "c")
    axes, given = _axes_and_sizes(x, call)
    sizes = given or [x.shape[axis] for axis in axes]
    core = tuple(sizes)
    if kind == "rfft" and inverse:
        sizes[-1] = sizes[-1] if given else 2 * (sizes[-1] - 1)
        core = (*sizes[:-1], sizes[-1] // 2 + 1)
    name, norm = _name_and_norm(kind, inverse, call)
    transform = _compiled(name, tuple(sizes), norm)
    last = list(range(x.ndim - len(axes), x.ndim))
    if axes == last:
        return transform(_resized(x, core))
    y = transform(_resized(np.moveaxis(x, axes, last), core))
    return np.ascontiguousarray(np.moveaxis(y, last, axes))


def _arguments(
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> dict[str, Any]:
    """All by their names, with the defaults."""
    positional, defaults = _parameters(method)
    given = dict(zip(positional, args, strict=False))
    _require(len(given) == len(args) and kwargs.keys() <= defaults.keys() - given.keys())
    return {**defaults, **given, **kwargs}


@functools.cache
def _register_scipy() -> None:
    import scipy.fft

    scipy.fft.register_backend("scipy")


def _ensure_successor() -> None:
    """`set_global_backend` takes the place of SciPy's own backend, which then has to be registered
    to get what is declined."""
    import scipy.fft

    try:
        with scipy.fft.skip_backend(scipy_backend):
            scipy.fft.fft(_PROBE)
    except NotImplementedError:
        _register_scipy()


class scipy_backend:
    """What `scipy.fft.set_backend` takes."""

    __ua_domain__: ClassVar = "numpy.scipy.fft"

    @staticmethod
    def __ua_function__(method: Any, args: Any, kwargs: Any) -> Any:
        covered = _COVERED.fullmatch(method.__name__)
        if covered is not None:
            # A ValueError is for a size or a value that Volute does not take.
            with contextlib.suppress(_Declined, Unavailable, ValueError):
                return _compute(
                    covered["kind"], bool(covered["inverse"]), _arguments(method, args, kwargs)
                )
        _ensure_successor()
        return NotImplemented
