"""From the arguments of a call to the transform that it asks for.

The checks raise the kinds of exception that SciPy's do.
"""

import operator
import re
from typing import Any, NamedTuple

import numpy as np

from volute.arguments import axes_from, count_of_workers, integers_from
from volute.layout import Array

_NORMS = ("backward", "ortho", "forward")
_INVERSE_TYPES = {1: 1, 2: 3, 3: 2, 4: 4}
_FAMILIES = {"fft": "DFT", "ifft": "IDFT", "rfft": "RDFT", "irfft": "IRDFT"}
_FAMILIES |= {"hfft": "IRDFT", "ihfft": "RDFT"}


class Kind(NamedTuple):
    """A function's name, taken apart."""

    #: That of the function for one axis, such as "irfft".
    stem: str
    takes_several_axes: bool

    @classmethod
    def of(cls, name: str) -> "Kind":
        stem = re.sub("[2n]$", "", name)
        return cls(stem, stem != name)

    @property
    def is_fourier(self) -> bool:
        return self.stem in _FAMILIES


class Call(NamedTuple):
    """The arguments as they were given. `sizes` is `n` or `s`, and `axes` may be `axis`."""

    x: Any
    sizes: Any
    axes: Any
    norm: Any
    out: Any
    workers: Any = None
    plan: Any = None
    type: Any = None
    orthogonalize: Any = None


class Problem(NamedTuple):
    """A transform along some axes, in the terms of the formula language."""

    family: str
    #: The size along each axis. A real DFT halves the last.
    sizes: dict[int, int]
    norm: str
    #: Whether the complex side of a real DFT is conjugated, as in `hfft`.
    is_conjugated: bool
    #: Whether the ends of a DCT or DST have the weights that make it orthogonal.
    is_weighted: bool
    workers: int | None

    def shapes_for(self, x: Array) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """That to which the input is cut or padded, and that of the output."""
        whole = tuple(self.sizes.get(axis, n) for axis, n in enumerate(x.shape))
        last = next(reversed(self.sizes))
        half = (*whole[:last], whole[last] // 2 + 1, *whole[last + 1 :])
        return half if self.family == "IRDFT" else whole, half if self.family == "RDFT" else whole

    def output_type_for(self, x: Array) -> np.dtype[Any]:
        if self.family == "IRDFT":
            return np.finfo(x.dtype).dtype
        return np.result_type(x.dtype, np.complex64) if self.family.endswith("DFT") else x.dtype


def opposite(norm: str) -> str:
    """The norm that gives a transform the factor of its inverse."""
    return _NORMS[2 - _NORMS.index(norm)]


def problem_of(kind: Kind, call: Call) -> Problem:
    """`call.x` is an array of floating-point numbers."""
    if call.plan is not None:
        raise NotImplementedError("Volute takes no plan, since it keeps its own")
    norm = "backward" if call.norm is None else call.norm
    if not isinstance(norm, str) or norm not in _NORMS:
        raise ValueError(f"norm is {norm!r}, but has to be 'backward', 'ortho' or 'forward'")
    family = _FAMILIES[kind.stem] if kind.is_fourier else _trigonometric_family(kind, call.type)
    if family == "RDFT" and call.x.dtype.kind == "c":
        raise TypeError(f"{kind.stem} takes real values, but the array holds {call.x.dtype}")
    sizes = _sizes_of(call) if kind.takes_several_axes else _size_of(call)
    if family.endswith("RDFT") and not sizes:
        raise ValueError(f"{kind.stem} needs an axis to transform")
    if family == "IRDFT" and call.sizes is None:
        last = next(reversed(sizes))
        # A single bin is an error for one axis, and a single point for several.
        is_single = sizes[last] == 1 and kind.takes_several_axes
        sizes[last] = 1 if is_single else 2 * (sizes[last] - 1)
    if any(n < 1 for n in sizes.values()):
        raise ValueError(f"a transform has at least one point, and not {list(sizes.values())}")
    if family == "DCT1" and 1 in sizes.values():
        raise RuntimeError("a DCT of type 1 has at least two points")
    return Problem(
        family,
        sizes,
        opposite(norm) if kind.stem in ("hfft", "ihfft", "idct", "idst") else norm,
        kind.stem.endswith("hfft"),
        not kind.is_fourier
        and (norm == "ortho" if call.orthogonalize is None else bool(call.orthogonalize)),
        None if call.workers is None else count_of_workers(call.workers),
    )


def _trigonometric_family(kind: Kind, given: Any) -> str:
    number = operator.index(given)
    if number not in _INVERSE_TYPES:
        raise ValueError(f"type is {number}, but has to be 1, 2, 3 or 4")
    return f"{kind.stem[-3:].upper()}{_INVERSE_TYPES[number] if kind.stem[0] == 'i' else number:d}"


def _size_of(call: Call) -> dict[int, int]:
    (axis,) = axes_from([operator.index(call.axes)], call.x.ndim)
    return {axis: call.x.shape[axis] if call.sizes is None else operator.index(call.sizes)}


def _sizes_of(call: Call) -> dict[int, int]:
    shape = call.x.shape
    sizes = None if call.sizes is None else integers_from(call.sizes, "s")
    last = range(-len(shape if sizes is None else sizes), 0)
    axes = axes_from(last if call.axes is None else call.axes, len(shape))
    if sizes is None:
        return {axis: shape[axis] for axis in axes}
    if len(sizes) != len(axes):
        raise ValueError(f"s has {len(sizes)} sizes, but there are {len(axes)} axes")
    return {axis: shape[axis] if n == -1 else n for axis, n in zip(axes, sizes, strict=True)}
