"""What a compiled formula takes and gives, and the checks of a call against that."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from volute import _native
from volute.arguments import axes_from, count_of_workers
from volute.dtypes import COMPLEX, STORED, precision_of
from volute.layout import Array

CALL_OPTIONS = "axis", "axes", "workers"


class Signature(NamedTuple):
    input: np.dtype[Any]
    output: np.dtype[Any]


class Checked(NamedTuple):
    """A valid call."""

    x: Array
    out: Array | None
    #: They are contiguous, and have the dtypes that the code takes.
    diagonals: dict[str, Array]
    #: As they were given.
    options: dict[str, Any]
    precision: str
    signature: Signature
    #: Whether a real matrix is applied to the real and the imaginary parts.
    by_parts: bool
    in_axes: list[int]
    out_axes: list[int]
    out_shape: tuple[int, ...]
    workers: int


def _in_reals(shape: tuple[int, ...], has_parts: bool) -> tuple[int, ...]:
    return (*shape[:-1], 2 * shape[-1]) if has_parts else shape


class Parameters:
    def __init__(self, parsed: _native.ParsedFormula, settings: Mapping[str, str]) -> None:
        self._parsed = parsed
        self._in_type, self._out_type = settings.get("in-type"), settings.get("out-type")
        #: NumPy has no complex integers or halves, so such a side is its parts in turn.
        self.packs = parsed.takes_complex and self._in_type not in (None, *COMPLEX)
        self.unpacks = parsed.gives_complex and self._out_type not in (None, *COMPLEX)
        self._fixed_precision = settings.get("precision")
        if self._in_type and not self._fixed_precision:
            is_half = self._in_type == "bf16"
            self._fixed_precision = "f32" if is_half else precision_of(STORED[self._in_type])
        self._diagonals = {each.name: each for each in parsed.diagonals}
        #: The shapes of an input and of its output: as an array, and as a vector.
        self._forms: dict[tuple[int, ...], tuple[int, ...]] = {}
        for takes, gives in (
            (parsed.input_shape, parsed.output_shape),
            ((parsed.cols,), (parsed.rows,)),
        ):
            self._forms.setdefault(_in_reals(takes, self.packs), _in_reals(gives, self.unpacks))

    def precision(self, dtype: DTypeLike) -> str:
        own = precision_of(np.dtype(dtype))
        if own is None:
            raise TypeError(
                f"there is no code for {np.dtype(dtype)}\nhint: convert it to floats or doubles"
            )
        return self._fixed_precision or own

    def signature(self, precision: str) -> Signature:
        return self._signature(precision, self._parsed.takes_complex, self._parsed.gives_complex)

    def _signature(self, precision: str, takes_complex: bool, gives_complex: bool) -> Signature:
        takes = COMPLEX if takes_complex and not self.packs else STORED
        gives = COMPLEX if gives_complex and not self.unpacks else STORED
        return Signature(takes[self._in_type or precision], gives[self._out_type or precision])

    def diagonal_type(self, name: str, precision: str) -> np.dtype[Any]:
        return (COMPLEX if self._diagonals[name].is_complex else STORED)[precision]

    def check(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Checked:
        """Raises for a call that is not valid."""
        values, out, options = self._bind(args, kwargs)
        x = np.asarray(values)
        precision = self.precision(x.dtype)
        signature = self.signature(precision)
        by_parts = x.dtype.kind == "c" and signature.input.kind != "c"
        have_parts = {self._in_type, self._out_type} <= {None, *COMPLEX}
        if by_parts and not (self._parsed.is_real_matrix and have_parts):
            hint = "\nhint: a Map takes complex values if it is written `complex x -> ...`"
            raise TypeError(
                f"{self.brief()} takes real values, but the array holds {x.dtype}"
                + hint * ("Map(" in self._parsed.text)
            )
        if by_parts:
            signature = self._signature(precision, True, True)
        is_narrow = self._in_type not in (None, *COMPLEX)
        if is_narrow and x.dtype != signature.input:
            raise TypeError(
                f"in_type is {self._in_type}, which takes {signature.input}, but the array holds "
                f"{x.dtype}\nhint: convert the array, or leave the option out"
            )
        in_axes = self._axes_of(x, options.get("axis"), options.get("axes"))
        out_axes, shape = self._output_of(x, in_axes)
        if out is not None:
            _check_output(out, shape, signature.output)
        diagonals = {
            name: self._converted_diagonal(name, kwargs[name], precision)
            for name in self._diagonals
        }
        workers = 1 if options.get("workers") is None else count_of_workers(options["workers"])
        return Checked(
            x,
            out,
            diagonals,
            options,
            precision,
            signature,
            by_parts,
            in_axes,
            out_axes,
            shape,
            workers,
        )

    def _bind(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Any, Array | None, dict[str, Any]]:
        """The input, the output and the options. A diagonal with an option's name hides that."""
        options = {name: value for name, value in kwargs.items() if name not in self._diagonals}
        arrays = (*args, options.pop("out")) if args and "out" in options else args
        if len(arrays) not in (1, 2):
            raise TypeError(f"{self.brief()} takes an array, and then only out and keywords")
        for name in sorted(options.keys() - set(CALL_OPTIONS)):
            raise TypeError(
                f"{self.brief()} got an unexpected keyword argument '{name}'\n"
                f"hint: it takes {', '.join(['out', *CALL_OPTIONS, *self._diagonals])}"
            )
        for name in self._diagonals.keys() - kwargs.keys():
            raise TypeError(f"{self.brief()} needs the diagonal {name}, as a keyword")
        return arrays[0], arrays[1] if len(arrays) > 1 else None, options

    def brief(self) -> str:
        text = self._parsed.text
        return text if len(text) <= 60 else text[:57] + "..."

    def _axes_of(self, x: Array, axis: Any, axes: Any) -> list[int]:
        if axis is None and axes is None:
            for core in self._forms:
                if x.shape[-len(core) :] == core:
                    return list(range(x.ndim - len(core), x.ndim))
            wanted = " or ".join(f"(..., {', '.join(map(str, core))})" for core in self._forms)
            raise ValueError(f"{self.brief()} takes an array of shape {wanted}, but got {x.shape}")
        if axis is not None and axes is not None:
            raise TypeError("give axis or axes, and not both")
        given = axes_from([operator.index(axis)] if axes is None else axes, x.ndim)
        if (found := tuple(x.shape[each] for each in given)) not in self._forms:
            raise ValueError(
                f"{self.brief()} takes the sizes {' or '.join(map(str, self._forms))}, but the "
                f"axes {tuple(given)} of the array have {found}"
            )
        return given

    def _output_of(self, x: Array, in_axes: list[int]) -> tuple[list[int], tuple[int, ...]]:
        """Its axes and its shape. More or fewer axes start where the first of the input's is."""
        core = self._forms[tuple(x.shape[axis] for axis in in_axes)]
        first = min(in_axes)
        axes = in_axes if len(core) == len(in_axes) else list(range(first, first + len(core)))
        shape = [n for axis, n in enumerate(x.shape) if axis not in in_axes]
        for axis, n in sorted(zip(axes, core, strict=True)):
            shape.insert(axis, n)
        return axes, tuple(shape)

    def _converted_diagonal(self, name: str, given: ArrayLike, precision: str) -> Array:
        diagonal = self._diagonals[name]
        entries, dtype = np.asarray(given), self.diagonal_type(name, precision)
        if not np.can_cast(entries.dtype, dtype, "same_kind"):
            raise TypeError(
                f"the diagonal {name} has to convert to {dtype}, but holds {entries.dtype}"
            )
        if entries.size != diagonal.length:
            raise ValueError(
                f"the diagonal {name} has {diagonal.length} entries, but got {entries.size}"
            )
        if not _is_regrouping(entries.shape, diagonal.shape):
            raise ValueError(
                f"the diagonal {name} has the shape {diagonal.shape}, but got {entries.shape}\n"
                "hint: transpose or reshape the array, or pass it flat in row-major order"
            )
        is_ready = entries.dtype == dtype and entries.flags.c_contiguous and entries.flags.aligned
        return entries if is_ready else np.array(entries, dtype, order="C")


def _is_regrouping(shape: Sequence[int], other: Sequence[int]) -> bool:
    """Whether joining neighbouring axes of one gives the other, as (6, 5) gives (30,)."""
    cuts, others = (set(accumulate(each, operator.mul, initial=1)) for each in (shape, other))
    return cuts <= others or others <= cuts


def _check_output(out: object, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if not isinstance(out, np.ndarray) or out.dtype.char != dtype.char:
        found = out.dtype if isinstance(out, np.ndarray) else type(out).__name__
        raise TypeError(f"out has to be an array of {dtype}, and not {found}")
    if out.shape != shape:
        raise ValueError(f"out has to have the shape {shape}, and not {out.shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
