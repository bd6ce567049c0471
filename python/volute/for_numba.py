"""Calls of compiled formulas inside functions that Numba compiles.

For Numba, a transform is a function of its own kind with the transform's parameters. When Numba
knows the types of a call, the transform makes its code for those, and Numba gets a loop that calls
it through a pointer.
"""

import keyword
from collections.abc import Callable
from math import prod
from typing import TYPE_CHECKING, Any

import numba
import numpy as np
from numba.core.errors import TypingError
from numba.extending import overload, register_jitable
from numba.np.numpy_support import as_dtype

if TYPE_CHECKING:
    from volute.transform import Transform


#: Numba's types refer to them weakly, and its code stays until the process ends.
_functions: list[Any] = []


def type_of(transform: "Transform") -> Any:
    names = [each.name for each in transform.formula._parsed.diagonals]
    if reserved := next(filter(keyword.iskeyword, names), None):
        raise TypingError(f"in Numba, a diagonal cannot be named {reserved}")

    def apply(x: Any, out: Any, diagonals: Any) -> Any:
        raise NotImplementedError

    # A strict overload would refuse an implementation that has type annotations.
    overload(apply, strict=False)(
        lambda x, out, diagonals: _implementation(transform, x, out, diagonals)
    )
    # Numba takes keywords only as parameters. No diagonal has a name that starts like these.
    parameters = "".join(f", {name}=None" for name in names)
    source = f"lambda volute_x, out=None{parameters}: volute_apply(volute_x, out, {_tuple(names)})"
    _functions.append(numba.njit(eval(source, {"volute_apply": apply})))
    return numba.typeof(_functions[-1])


def _tuple(items: list[str]) -> str:
    return f"({''.join(f'{each}, ' for each in items)})"


def _is_left_out(argument: Any) -> bool:
    return isinstance(argument, numba.types.NoneType | numba.types.Omitted)


def _dtype_of(argument: Any, name: str) -> np.dtype[Any]:
    if _is_left_out(argument):
        raise TypingError(f"{name} is missing")
    if not isinstance(argument, numba.types.Array):
        raise TypingError(f"{name} has to be an array, and not {argument}")
    return np.dtype(as_dtype(argument.dtype))


def _implementation(transform: "Transform", x: Any, out: Any, diagonals: Any) -> Callable[..., Any]:
    """The last three are Numba's types of the arguments."""
    parsed = transform.formula._parsed
    own = _dtype_of(x, "the input")
    precision = transform._parameters.precision(own)
    takes, gives = transform._parameters.signature(precision)
    if not np.can_cast(own, takes, "same_kind"):
        raise TypingError(f"in Numba, {transform.formula} takes real values, and not {own}")
    if not _is_left_out(out) and (_dtype_of(out, "out") != gives or not out.mutable):
        raise TypingError(f"out has to be a writable array of {gives}, and not {out}")
    prepare_diagonals = []
    for diagonal, argument in zip(parsed.diagonals, diagonals, strict=True):
        name, dtype = (
            f"the diagonal {diagonal.name}",
            transform._parameters.diagonal_type(diagonal.name, precision),
        )
        if not np.can_cast(_dtype_of(argument, name), dtype, "same_kind"):
            raise TypingError(f"{name} has to convert to {dtype}, but is {argument}")
        prepare_diagonals.append(_preparer(name, diagonal.shape, argument, dtype))

    # The types cannot tell a batch of vectors from an array, so the number of axes does.
    is_array = x.ndim >= len(parsed.input_shape)
    in_core = parsed.input_shape if is_array else (parsed.cols,)
    out_core = parsed.output_shape if is_array else (parsed.rows,)
    batch_axes = x.ndim - len(in_core)
    in_bytes, out_bytes = prod(in_core) * takes.itemsize, prod(out_core) * gives.itemsize
    shape_error = f"{transform._parameters.brief()} takes an array whose last axes are {in_core}"
    prepare_input = _converter(x, takes)
    prepare_all, call = _for_diagonals(prepare_diagonals, transform._code_for(precision).ctypes)
    output_type = gives.type

    @register_jitable
    def run(x: Any, y: Any, entries: Any) -> None:
        for i in range(x.nbytes // in_bytes):
            source = np.intp(x.ctypes.data) + i * in_bytes
            if call(source, np.intp(y.ctypes.data) + i * out_bytes, entries) != 0:
                raise MemoryError

    def shape_for(x: Any) -> Any:
        if x.shape[batch_axes:] != in_core:
            raise ValueError(shape_error)
        return x.shape[:batch_axes] + out_core

    shape_for = register_jitable(shape_for)

    def into_new(x: Any, out: Any, diagonals: Any) -> Any:
        y = np.empty(shape_for(x), output_type)
        run(prepare_input(x), y, prepare_all(diagonals))
        return y

    def into_out(x: Any, out: Any, diagonals: Any) -> Any:
        if out.shape != shape_for(x):
            raise ValueError("out does not have the shape of the result")
        source, entries = prepare_input(x), prepare_all(diagonals)
        if out.flags.c_contiguous and not _overlaps_any(out, (source, *entries)):
            run(source, out, entries)
        else:
            y = np.empty(out.shape, output_type)
            run(source, y, entries)
            out[...] = y
        return out

    return into_new if _is_left_out(out) else into_out


def _converter(argument: Any, dtype: np.dtype[Any]) -> Any:
    """A function that gives an array of that type as a contiguous one of the dtype."""
    scalar = dtype.type
    if as_dtype(argument.dtype) == dtype:
        return register_jitable(lambda array: np.ascontiguousarray(array))
    return register_jitable(lambda array: np.ascontiguousarray(array).astype(scalar))


def _preparer(name: str, shape: tuple[int, ...], argument: Any, dtype: np.dtype[Any]) -> Any:
    """The same for a diagonal, with a check of its shape."""
    convert, length = _converter(argument, dtype), prod(shape)
    is_flat = argument.ndim == 1 or len(shape) == 1
    error = f"{name} has to have the shape {shape}, or be flat with {length} entries"

    def prepare(entries: Any) -> Any:
        if entries.size != length or not (is_flat or entries.shape == shape):
            raise ValueError(error)
        return convert(entries)

    return register_jitable(prepare)


def _for_diagonals(preparers: list[Any], function: Any) -> tuple[Any, Any]:
    """A function that prepares a tuple of diagonals, and one that calls the code with them."""
    count = range(len(preparers))
    names = {"function": function, **{f"prepare{i}": each for i, each in enumerate(preparers)}}
    prepare = f"lambda given: {_tuple([f'prepare{i}(given[{i}])' for i in count])}"
    pointers = "".join(f", entries[{i}].ctypes.data" for i in count)
    call = f"lambda x, y, entries: function(x, y{pointers})"
    return register_jitable(eval(prepare, names)), register_jitable(eval(call, names))


@register_jitable
def _overlaps_any(out: Any, arrays: Any) -> bool:
    """All are contiguous."""
    found = False
    for array in numba.literal_unroll(arrays):
        start, other = out.ctypes.data, array.ctypes.data
        found |= start < other + array.nbytes and other < start + out.nbytes
    return found
