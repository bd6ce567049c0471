"""A formula as a function on NumPy's arrays."""

from __future__ import annotations

import operator
import os
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from volute import _native
from volute.arguments import axes_from, count_of_workers
from volute.dispatch import Memory, place_of
from volute.formula import Formula, Matrix
from volute.layout import AHEAD, Array, Description, Pass, Side, View, is_usable, passes_between
from volute.specialisation import Specialisation, replaying, searching_quickly

Option = str | int | float | bool | os.PathLike[str] | type | np.dtype[Any] | None

_REALS: dict[str, np.dtype[Any]] = {"f32": np.dtype(np.float32), "f64": np.dtype(np.float64)}
_COMPLEX: dict[str, np.dtype[Any]] = {"f32": np.dtype(np.complex64), "f64": np.dtype(np.complex128)}
#: The options that would change the C function's arguments.
_FOR_C_ONLY = {
    *("batch", "many", "split", "in-place", "inline", "device-function", "harness"),
    *(side + what for side in ("", "in-", "out-") for what in ("stride", "dist")),
}


class Signature(NamedTuple):
    input: np.dtype[Any]
    output: np.dtype[Any]


class _Call(NamedTuple):
    x: Any
    out: Array | None
    options: dict[str, Any]
    diagonals: dict[str, Any]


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
    """What `compile` gives: `f(x, out=None, *, axis=None, axes=None, workers=None, **diagonals)`.

    It transforms some axes of `x`, by default the last, for each index of the others. The code for
    a precision and a layout is made when that is first needed.
    """

    def __init__(self, formula: Formula | str | Matrix, options: Mapping[str, Option]) -> None:
        self.formula = Formula(formula)
        self._parsed = parsed = self.formula._parsed
        self._settings = _settings_of(options)
        # The first call settles the precision, and floats have the smaller tables.
        _native.check(parsed, {"precision": "f32", **self._settings})
        self._diagonals = {each.name: each for each in parsed.diagonals}
        #: The shapes of an input and of its output: as an array, and as a vector.
        self._forms = {parsed.input_shape: parsed.output_shape}
        self._forms.setdefault((parsed.cols,), (parsed.rows,))
        self._specialisations: dict[str, Specialisation] = {}
        self._memory = Memory()
        self._plans = self._memory.plans
        self._locks: dict[int, threading.Lock] = {}

    if TYPE_CHECKING:

        def __call__(
            self,
            x: ArrayLike,
            /,
            out: Array | None = None,
            *,
            axis: int | None = None,
            axes: Sequence[int] | None = None,
            workers: int | None = None,
            **diagonals: ArrayLike,
        ) -> Array: ...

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

    @cached_property
    def _numba_type_(self) -> Any:
        """Numba asks for this when it meets the transform in a function that it compiles."""
        from volute.for_numba import type_of

        return type_of(self)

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
                settings = {**self._settings, "precision": precision}
                self._specialisations[precision] = Specialisation(self._parsed, settings)
            return self._specialisations[precision]

    def _with_code(self, step: Pass, precision: str) -> Pass:
        """The options' search is for a contiguous transform. Other layouts have a quick one."""
        layout = dict(step.settings)
        if step.threads > 1 and "threads" in self._settings:
            layout["threads"] = "1"
        if not layout:
            return step._replace(code=self._code_for(precision)._code)
        settings = {**self._settings, "precision": precision}
        if step.settings == AHEAD:
            settings = replaying(self._code_for(precision).ruletree, settings)
        settings = {**searching_quickly(settings), **layout}
        request = precision, *layout.items()
        code = self._memory.kernel(request, lambda: _native.compile(self._parsed, settings))
        return step._replace(code=code)

    def _default_workers(self) -> int:
        return 1

    def _miss(self, key: bytes | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Array:
        """Checks a call, and runs it. One whose arrays have to be converted is made anew."""
        call = self._bind(args, kwargs)
        x = np.asarray(call.x)
        precision = self._precision(x.dtype)
        takes, gives = self._signature(precision)
        by_parts = x.dtype.kind == "c" and takes.kind != "c"
        if by_parts and not self._parsed.is_real_matrix:
            raise TypeError(f"{self._brief()} takes real values, but the array holds {x.dtype}")
        if by_parts:
            takes = gives = _COMPLEX[precision]
        in_axes = self._axes_of(x, call.options.get("axis"), call.options.get("axes"))
        out_axes, shape = self._output_of(x, in_axes)
        out = call.out
        if out is not None:
            _check_output(out, shape, gives)
        diagonals = {
            name: self._converted_diagonal(name, entries, precision)
            for name, entries in call.diagonals.items()
        }
        if x.dtype != takes or not is_usable(x):
            x = np.array(x, takes, order="C")

        arrays = x, *diagonals.values()
        keywords: dict[str, Any] = {**call.options, **diagonals}
        if out is not None and (
            not is_usable(np.asarray(out)) or any(np.may_share_memory(out, a) for a in arrays)
        ):
            out[...] = self(x, **keywords)
            return out
        if any(map(operator.is_not, arrays, (call.x, *call.diagonals.values()))) or (
            out is not None and not is_usable(out)
        ):
            y = self(x, out if out is None else np.asarray(out), **keywords)
            return y if out is None else out

        source, output = View.of(x), View.dense(shape, gives) if out is None else View.of(out)
        source, target = (source.as_reals(), output.as_reals()) if by_parts else (source, output)
        workers = call.options.get("workers")
        count = 1 if workers is None else count_of_workers(workers)
        passes = passes_between(Side(source, in_axes), Side(target, out_axes), count)
        description = Description.of(output, [self._with_code(each, precision) for each in passes])
        out_place = 1 if len(args) > 1 else place_of("out", args, kwargs)
        places = 0, out_place, *(place_of(name, args, kwargs) for name in diagonals)
        return self._memory.run_and_keep(key, description, (x, out, *arrays[1:]), places)

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call:
        """A diagonal may have the name of an option, which is then not to be had."""
        options = {name: value for name, value in kwargs.items() if name not in self._diagonals}
        arrays = (*args, options.pop("out")) if args and "out" in options else args
        if len(arrays) not in (1, 2):
            raise TypeError(f"{self._brief()} takes an array, and then only out and keywords")
        wanted = f"the diagonals [{', '.join(self._diagonals)}]"
        for name in sorted(options.keys() - {"axis", "axes", "workers"}):
            raise TypeError(
                f"{self._brief()} got an unexpected keyword argument '{name}'\n"
                f"hint: it takes out, axis, axes, workers, and {wanted}"
            )
        for name in self._diagonals.keys() - kwargs.keys():
            raise TypeError(f"{self._brief()} takes {wanted} by name, and {name} is missing")
        diagonals = {name: kwargs[name] for name in self._diagonals}
        return _Call(arrays[0], arrays[1] if len(arrays) > 1 else None, options, diagonals)

    def _brief(self) -> str:
        text = str(self.formula)
        return text if len(text) <= 60 else text[:57] + "..."

    def _axes_of(self, x: Array, axis: Any, axes: Any) -> list[int]:
        if axis is None and axes is None:
            for core in self._forms:
                if x.shape[-len(core) :] == core:
                    return list(range(x.ndim - len(core), x.ndim))
            wanted = " or ".join(f"(..., {', '.join(map(str, core))})" for core in self._forms)
            raise ValueError(f"{self._brief()} takes an array of shape {wanted}, but got {x.shape}")
        if axis is not None and axes is not None:
            raise TypeError("give axis or axes, and not both")
        given = axes_from([operator.index(axis)] if axes is None else axes, x.ndim)
        if (found := tuple(x.shape[each] for each in given)) not in self._forms:
            raise ValueError(
                f"{self._brief()} takes the sizes {' or '.join(map(str, self._forms))}, but the "
                f"axes {tuple(given)} of the array have {found}"
            )
        return given

    def _output_of(self, x: Array, in_axes: list[int]) -> tuple[list[int], tuple[int, ...]]:
        """Its axes and its shape. If it has another number of axes, they stand at the first."""
        core = self._forms[tuple(x.shape[axis] for axis in in_axes)]
        first = min(in_axes)
        axes = in_axes if len(core) == len(in_axes) else list(range(first, first + len(core)))
        shape = [n for axis, n in enumerate(x.shape) if axis not in in_axes]
        for axis, n in sorted(zip(axes, core, strict=True)):
            shape.insert(axis, n)
        return axes, tuple(shape)

    def _converted_diagonal(self, name: str, given: ArrayLike, precision: str) -> Array:
        diagonal = self._diagonals[name]
        entries, dtype = np.asarray(given), self._diagonal_type(name, precision)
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


def compile(formula: Formula | str | Matrix, **options: Option) -> Transform:
    """A function that applies the formula to some axes of an array, by default the last.

    Formulas are not normalised. The options are those of `volute gen`, such as `norm="ortho"`,
    `search="dp"` or `threads=2`.
    """
    return Transform(formula, options)
