"""`numpy.fft`'s transforms with its own signatures, and the switch that puts them in its place."""

import contextlib
from typing import Any

import numpy as np

from volute.fft.function import Function
from volute.fft.libraries import NUMPY_FUNCTIONS, NumPy
from volute.fft.problem import Call


def _one_axis(a: Any, n: Any = None, axis: Any = -1, norm: Any = None, out: Any = None) -> Call:
    return Call(a, n, axis, norm, out)


def _two_axes(
    a: Any, s: Any = None, axes: Any = (-2, -1), norm: Any = None, out: Any = None
) -> Call:
    return Call(a, s, axes, norm, out)


def _all_axes(a: Any, s: Any = None, axes: Any = None, norm: Any = None, out: Any = None) -> Call:
    return Call(a, s, axes, norm, out)


def _in_place_of(name: str) -> Function:
    bind = {"t": _one_axis, "2": _two_axes, "n": _all_axes}[name[-1]]
    function = Function(name, "numpy.fft", bind, NumPy())
    function.__doc__ = NUMPY_FUNCTIONS[name].__doc__
    return function


_FUNCTIONS = {name: _in_place_of(name) for name in NUMPY_FUNCTIONS}


def patch_numpy() -> contextlib.ExitStack:
    """From now on, the transforms in `numpy.fft` are Volute's.

    That holds for all threads. In a `with` statement, it ends with the block.
    """
    undo = contextlib.ExitStack()
    for name, function in _FUNCTIONS.items():
        undo.callback(setattr, np.fft, name, getattr(np.fft, name))
        setattr(np.fft, name, function)
    return undo
