"""A formula as a function on NumPy's arrays."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from volute import _native
from volute.arguments import without_iterators
from volute.dispatch import Memory, place_of
from volute.dtypes import FIXED_POINT, name_of, stored_as
from volute.formula import Formula, Matrix, kron
from volute.layout import AHEAD, Array, Description, Pass, Side, View, is_usable, passes_between
from volute.parameters import CALL_OPTIONS, Parameters, Signature
from volute.specialisation import Specialisation, replaying, searching_quickly

Option = str | int | float | bool | os.PathLike[str] | type | np.dtype[Any] | Sequence[int] | None

#: The options that would change the C function's arguments.
_FOR_C_ONLY = {
    *("batch", "many", "split", "in-place", "inline", "device-function", "harness", "gpu"),
    *(side + what for side in ("", "in-", "out-") for what in ("stride", "dist")),
}


def _settings_of(options: Mapping[str, Option]) -> dict[str, str]:
    settings = {}
    for keyword, value in options.items():
        name = keyword.replace("_", "-")
        if value is None or (value is False and name in _FOR_C_ONLY):
            continue
        if name in (*CALL_OPTIONS, "out"):
            raise ValueError(
                f"{name} is no option\nhint: give it in each call, as f(x, {name}=...)"
            )
        if name in _FOR_C_ONLY or (name == "target" and str(value).lower() == "cuda"):
            raise ValueError(
                f"the option {keyword} has no meaning here\n"
                "hint: the arrays of a call give its layout; `volute gen` writes other code"
            )
        text = str(value)
        if name in ("precision", "in-type", "out-type"):
            text = name_of(value)
        elif name == "inputs" and isinstance(value, list | tuple):
            text = ",".join(map(str, value))
        elif name == "ruletree" and text.startswith("@"):
            text = Path(text[1:]).read_text(encoding="utf-8-sig")
        settings[name] = text
    if stored := FIXED_POINT.get(settings.get("precision", "")):
        return {"in-type": stored, "out-type": stored, **settings}
    return settings


def _on_stored_reals(formula: Formula, parameters: Parameters) -> _native.ParsedFormula:
    """The formula between the reals of its arrays, in their dimensions."""
    parsed = formula._parsed
    if not parameters.packs and not parameters.unpacks:
        return parsed

    def along_last_axis(word: str, shape: tuple[int, ...]) -> Formula:
        return kron(*(f"I({n})" for n in shape[:-1]), f"{word}({shape[-1]})")

    if parameters.packs:
        formula = formula @ along_last_axis("Pack", parsed.input_shape)
    if parameters.unpacks:
        formula = along_last_axis("Unpack", parsed.output_shape) @ formula
    return formula._parsed


class Transform(_native.Dispatcher):
    """What `compile` gives: `f(x, out=None, *, axis=None, axes=None, workers=None, **diagonals)`.

    It transforms some axes of `x`, by default the last, for each index of the others. The code for
    a precision and a layout is made when that is first needed.
    """

    def __init__(self, formula: Formula | str | Matrix, options: Mapping[str, Option]) -> None:
        self.formula = Formula(formula)
        self._options = _settings_of(options)
        # The first call settles the precision, and floats have the smaller tables.
        _native.check(self.formula._parsed, {"precision": "f32", **self._options})
        self._settings = {name: text for name, text in self._options.items() if name != "inputs"}
        self._parameters = Parameters(self.formula._parsed, self._settings)
        self._parsed = _on_stored_reals(self.formula, self._parameters)
        parts = 2 if self._parameters.packs else 1
        self._inputs = [parts * int(n) for n in self._options.get("inputs", "").split(",") if n]
        #: Those that have code for some layout, the latest last.
        self._precisions: dict[str, None] = {}
        self._specialisations: dict[str, Specialisation] = {}
        self._memory = Memory()
        self._plans = self._memory.plans
        self._locks: dict[int, threading.Lock] = {}

    if TYPE_CHECKING:

        def __call__(
            self,
            x: ArrayLike,
            /,
            *more: ArrayLike | None,
            out: Array | None = None,
            axis: int | None = None,
            axes: Sequence[int] | None = None,
            workers: int | None = None,
            **diagonals: ArrayLike,
        ) -> Array: ...

    def __reduce__(self) -> tuple[type[Transform], tuple[Formula, dict[str, str]]]:
        return Transform, (self.formula, self._options)

    def __repr__(self) -> str:
        options = "".join(
            f", {name.replace('-', '_')}={value!r}" for name, value in self._options.items()
        )
        return f"volute.compile({str(self.formula)!r}{options})"

    @property
    def signatures(self) -> list[Signature]:
        """The dtypes for which there is code so far."""
        return [self._parameters.signature(precision) for precision in self._precisions]

    def specialise(self, dtype: DTypeLike | None = None) -> Specialisation:
        """The code for a contiguous input of a dtype. The default is the latest, or doubles."""
        if dtype is None and self._precisions:
            return self._code_for(next(reversed(self._precisions)))
        return self._code_for(self._parameters.precision(float if dtype is None else dtype))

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
    def shift(self) -> int:
        return self.specialise().shift

    @property
    def header(self) -> str:
        return self.specialise().header

    @property
    def address(self) -> int:
        if len(self._precisions) > 1:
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

    def _code_for(self, precision: str) -> Specialisation:
        with self._lock:
            if precision not in self._specialisations:
                settings = {**self._settings, "precision": precision}
                self._specialisations[precision] = Specialisation(self._parsed, settings)
            self._precisions.setdefault(precision)
            return self._specialisations[precision]

    def _with_code(self, step: Pass, precision: str, in_type: str | None) -> Pass:
        """The options' search is for a contiguous transform. Other layouts have a quick one."""
        layout = dict(step.settings)
        if in_type:
            layout["in-type"] = in_type
        if step.threads > 1 and "threads" in self._settings:
            layout["threads"] = "1"
        if not layout:
            return step._replace(code=self._code_for(precision)._code)
        settings = {**self._settings, "precision": precision}
        if step.settings == AHEAD or (in_type and not step.settings):
            settings = replaying(self._code_for(precision).ruletree, settings)
        settings = {**searching_quickly(settings), **layout}
        request = precision, *layout.items()
        code = self._memory.kernel(request, lambda: _native.compile(self._parsed, settings))
        self._precisions.setdefault(precision)
        return step._replace(code=code)

    def _default_workers(self) -> int:
        return 1

    def _joined(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Array:
        """Several inputs as one array. Their other axes are broadcast."""
        inputs = [np.asarray(each) for each in args[: len(self._inputs)]]
        if any(kwargs.get(name) is not None for name in ("axis", "axes")):
            raise TypeError("several inputs are taken along their last axes, so leave out the axis")
        if [each.shape[-1:] for each in inputs] != [(n,) for n in self._inputs]:
            raise ValueError(
                f"the inputs have {self._inputs} values along their last axes, but got the shapes "
                f"{[each.shape for each in inputs]}"
            )
        batch = np.broadcast_shapes(*(each.shape[:-1] for each in inputs))
        return np.concatenate([np.broadcast_to(x, (*batch, x.shape[-1])) for x in inputs], axis=-1)

    def _miss(self, key: bytes | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Array:
        """Checks a call, and runs it. One whose arrays a plan cannot take is made anew."""
        if key is None:
            args, kwargs = without_iterators(args, kwargs)
        if len(self._inputs) > 1 and [np.shape(x)[-1:] for x in args] != [(self._parsed.cols,)]:
            if len(args) > len(self._inputs):
                raise TypeError(f"there are {len(self._inputs)} inputs, and out is a keyword")
            return self(self._joined(args, kwargs), **kwargs)
        call = self._parameters.check(args, kwargs)
        x, out, diagonals = call.x, call.out, call.diagonals
        if not _native.is_stored(x):
            x = np.array(x, call.signature.input, order="C")
        keywords: dict[str, Any] = {**call.options, **diagonals}
        if out is not None and not _can_write(np.asarray(out), [x, *diagonals.values()]):
            out[...] = self(x, **keywords)
            return out
        is_as_given = x is args[0] and all(each is kwargs[name] for name, each in diagonals.items())
        if not is_as_given or not (out is None or _native.is_stored(out)):
            y = self(x, out=out if out is None else np.asarray(out), **keywords)
            return y if out is None else out

        takes, gives = call.signature
        source, prepare = View.of(x), None
        # Code can convert the input as it loads it, which saves a copy.
        converts = x.dtype != takes and is_usable(x) and "in-type" not in self._settings
        in_type = stored_as(x.dtype, takes.kind == "c") if converts else None
        if (x.dtype != takes and not in_type) or not is_usable(x):
            source, prepare = View.dense(x.shape, takes), partial(np.array, dtype=takes, order="C")
        output = View.dense(call.out_shape, gives) if out is None else View.of(out)
        views = [each.as_reals() if call.by_parts else each for each in (source, output)]
        sides = Side(views[0], call.in_axes), Side(views[1], call.out_axes)
        passes = [
            self._with_code(each, call.precision, in_type)
            for each in passes_between(*sides, call.workers)
        ]
        out_place = 1 if len(args) > 1 else place_of("out", args, kwargs)
        places = 0, out_place, *(place_of(name, args, kwargs) for name in diagonals)
        operands = x, out, *diagonals.values()
        return self._memory.run_and_keep(
            key, Description.of(output, passes), operands, places, prepare
        )


def _can_write(out: Array, inputs: list[Array]) -> bool:
    return is_usable(out) and not any(np.may_share_memory(out, each) for each in inputs)


def compile(formula: Formula | str | Matrix, **options: Option) -> Transform:
    """A function that applies the formula to some axes of an array, by default the last.

    Formulas are not normalised. The options are those of `volute gen`, such as `norm="ortho"`,
    `search="dp"` or `threads=2`.
    """
    return Transform(formula, options)
