"""A formula as a function on NumPy's arrays."""

from __future__ import annotations

import operator
import os
import sys
import threading
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from volute import _native
from volute.formula import Formula
from volute.specialisation import Specialisation

Array = NDArray[Any]
Option = str | int | float | bool | os.PathLike[str] | type | np.dtype[Any] | None

_REALS: dict[str, np.dtype[Any]] = {"f32": np.dtype(np.float32), "f64": np.dtype(np.float64)}
_COMPLEX: dict[str, np.dtype[Any]] = {"f32": np.dtype(np.complex64), "f64": np.dtype(np.complex128)}
#: The options that would change the C function's arguments.
_FOR_C_ONLY = {
    *("batch", "many", "split", "in-place", "inline", "device-function", "harness"),
    *(side + what for side in ("", "in-", "out-") for what in ("stride", "dist")),
}


#: An input of so many bytes comes from beyond the cache, so each transform asks for the next.
_LONG_BATCH_BYTES = 4 << 20
#: For a transform of such a size the code does that as it goes. A shorter one can wait for it all.
_AHEAD_BYTES = range(32 << 10, 256 << 10)


class Signature(NamedTuple):
    input: np.dtype[Any]
    output: np.dtype[Any]


def precision_of(dtype: np.dtype[Any]) -> str | None:
    """As in SciPy, halves are computed as floats, and integers as doubles."""
    if dtype.char in "efF":
        return "f32"
    return "f64" if dtype.char in "dD" or dtype.kind in "biu" else None


def _settings_of(options: Mapping[str, Option]) -> dict[str, str]:
    settings = {}
    for keyword, value in options.items():
        name = keyword.replace("_", "-")
        if value is None or (value is False and name in _FOR_C_ONLY):
            continue
        if name in _FOR_C_ONLY or (name == "target" and str(value).lower() == "cuda"):
            raise ValueError(
                f"the option {keyword} has no meaning here\n"
                "hint: the arrays of a call give its layout; `volute gen` writes other code"
            )
        text = str(value)
        if name == "precision":
            text = getattr(value, "__name__", text).lower().replace("float", "f")
        elif name == "ruletree" and text.startswith("@"):
            text = Path(text[1:]).read_text(encoding="utf-8-sig")
        settings[name] = text
    return settings


class Transform(_native.Dispatcher):
    """What `compile` gives. The code for a precision is made when that is first needed."""

    def __init__(self, formula: Formula | str, options: Mapping[str, Option]) -> None:
        self.formula = Formula(formula)
        self._parsed = parsed = self.formula._parsed
        self._settings = _settings_of(options)
        # The first call settles the precision, and floats have the smaller tables.
        _native.check(parsed, {"precision": "f32", **self._settings})
        self._diagonals = {each.name: each for each in parsed.diagonals}
        #: The last axes of an input and of its output: as an array, and as a vector.
        self._forms = {tuple(parsed.input_shape): tuple(parsed.output_shape)}
        self._forms.setdefault((parsed.cols,), (parsed.rows,))
        shapes = [(name, each.shape) for name, each in self._diagonals.items()]
        super().__init__(list(self._forms.items()), shapes)
        self._specialisations: dict[str, Specialisation] = {}
        self._for_long_batches: set[str] = set()
        self._locks: dict[int, threading.Lock] = {}

    def __call__(self, x: ArrayLike, /, out: Array | None = None, **diagonals: ArrayLike) -> Array:
        """Transforms the last axes of `x`, for each index of the others."""
        y = self._run(x, out, diagonals)
        return self._convert_and_run(x, out, diagonals) if y is None else y

    def __reduce__(self) -> tuple[type[Transform], tuple[Formula, dict[str, str]]]:
        return Transform, (self.formula, self._settings)

    def __repr__(self) -> str:
        options = "".join(f", {name}={value!r}" for name, value in self._settings.items())
        return f"volute.compile({str(self.formula)!r}{options})"

    @property
    def signatures(self) -> list[Signature]:
        """The dtypes for which there is code so far."""
        return [self._signature(precision) for precision in self._specialisations]

    def specialise(self, dtype: DTypeLike | None = None) -> Specialisation:
        """The code for inputs of a dtype. The default is the latest, or that for doubles."""
        if dtype is None:
            return self._code_for(next(reversed(self._specialisations), self._precision(float)))
        return self._code_for(self._precision(dtype))

    @property
    def source(self) -> str:
        return self.specialise().source

    @property
    def assembly(self) -> str:
        return self.specialise().assembly

    @property
    def ruletree(self) -> str:
        return self.specialise().ruletree

    @property
    def ops(self) -> dict[str, int]:
        return self.specialise().ops

    @property
    def header(self) -> str:
        return self.specialise().header

    @property
    def address(self) -> int:
        if len(self._specialisations) > 1:
            raise ValueError("there is code for two dtypes; use specialise(dtype).address")
        return self.specialise().address

    @property
    def _lock(self) -> threading.Lock:
        """One for each process, because a fork may copy one that another thread holds."""
        return self._locks.setdefault(os.getpid(), threading.Lock())

    def _precision(self, dtype: DTypeLike) -> str:
        own = precision_of(np.dtype(dtype))
        if own is None:
            raise TypeError(
                f"there is no code for {np.dtype(dtype)}\nhint: convert it to floats or doubles"
            )
        return self._settings.get("precision", own)

    def _signature(self, precision: str) -> Signature:
        sides = self._parsed.takes_complex, self._parsed.gives_complex
        return Signature(*((_COMPLEX if side else _REALS)[precision] for side in sides))

    def _diagonal_type(self, name: str, precision: str) -> np.dtype[Any]:
        return (_COMPLEX if self._diagonals[name].is_complex else _REALS)[precision]

    def _code_for(self, precision: str) -> Specialisation:
        with self._lock:
            if precision not in self._specialisations:
                code = Specialisation(self._parsed, {**self._settings, "precision": precision})
                self._offer(code, precision, (0, self._long_batch(precision)))
                self._specialisations[precision] = code
            return self._specialisations[precision]

    def _long_batch(self, precision: str) -> int:
        """The fewest elements of an input that is one."""
        return max(
            _LONG_BATCH_BYTES // self._signature(precision).input.itemsize, 2 * self._parsed.cols
        )

    def _prepare_long_batches(self, precision: str) -> None:
        code = self._code_for(precision)
        with self._lock:
            if precision in self._for_long_batches:
                return
            size = max(self.formula.shape) * self._signature(precision).input.itemsize
            if size in _AHEAD_BYTES:
                code = code.with_schedule("ahead")
            sizes = self._long_batch(precision), sys.maxsize
            self._offer(code, precision, sizes, prefetches=size < _AHEAD_BYTES.start)
            self._for_long_batches.add(precision)

    def _offer(
        self, code: Specialisation, precision: str, sizes: tuple[int, int], prefetches: bool = False
    ) -> None:
        diagonals = [self._diagonal_type(name, precision) for name in self._diagonals]
        types = [dtype.num for dtype in (*self._signature(precision), *diagonals)]
        self._add(code._code, types, sizes, prefetches)

    def _convert_and_run(
        self, values: ArrayLike, out: Array | None, given: dict[str, ArrayLike]
    ) -> Array:
        x = np.asarray(values)
        precision = self._precision(x.dtype)
        takes, gives = self._signature(precision)
        core = self._core_of(x)
        by_parts = x.dtype.kind == "c" and takes.kind != "c"
        if by_parts and not self._parsed.is_real_matrix:
            raise TypeError(f"{self._brief()} takes real values, but the array holds {x.dtype}")
        shape = x.shape[: x.ndim - len(core)] + self._forms[core]
        if out is not None:
            _check_output(out, shape, _COMPLEX[precision] if by_parts else gives)
        diagonals = self._converted_diagonals(given, precision)
        self._code_for(precision)
        if x.size >= self._long_batch(precision):
            self._prepare_long_batches(precision)

        if by_parts:
            y = np.empty(shape, _COMPLEX[precision])
            y.real, y.imag = self(x.real, **diagonals), self(x.imag, **diagonals)
        else:
            first = x[(slice(1),) * (x.ndim - len(core))]
            if x.dtype != takes or not (x.flags.aligned and first.flags.c_contiguous):
                x = np.array(x, takes, order="C")
            if out is not None and self._run(x, out, diagonals) is not None:
                return out
            result = self._run(x, None, diagonals)
            assert result is not None, "converted arrays can be used as they are"
            y = result
        if out is None:
            return y
        out[...] = y
        return out

    def _brief(self) -> str:
        text = str(self.formula)
        return text if len(text) <= 60 else text[:57] + "..."

    def _core_of(self, x: Array) -> tuple[int, ...]:
        for core in self._forms:
            if x.shape[-len(core) :] == core:
                return core
        wanted = " or ".join(f"(..., {', '.join(map(str, core))})" for core in self._forms)
        raise ValueError(f"{self._brief()} takes an array of shape {wanted}, but got {x.shape}")

    def _converted_diagonals(self, given: dict[str, ArrayLike], precision: str) -> dict[str, Any]:
        if given.keys() != self._diagonals.keys():
            raise TypeError(
                f"{self._brief()} takes the diagonals [{', '.join(self._diagonals)}] by name, "
                f"but got [{', '.join(given)}]"
            )
        converted = {}
        for name, diagonal in self._diagonals.items():
            entries, dtype = np.asarray(given[name]), self._diagonal_type(name, precision)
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
                    f"the diagonal {name} has the shape {tuple(diagonal.shape)}, "
                    f"but got {entries.shape}\n"
                    "hint: transpose or reshape the array, or pass it flat in row-major order"
                )
            converted[name] = np.require(entries, dtype, ["C", "A"]).reshape(-1)
        return converted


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


def compile(formula: Formula | str, **options: Option) -> Transform:
    """A function that applies the formula to the last axes of an array.

    The options are those of `volute gen`, such as `norm="ortho"`, `search="dp"` or `threads=2`.
    """
    return Transform(formula, options)
