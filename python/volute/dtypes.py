"""NumPy's dtypes for the types in which generated code stores its reals."""

from __future__ import annotations

from typing import Any

import numpy as np

#: NumPy has no bfloat16, so those are their bits.
STORED: dict[str, np.dtype[Any]] = {
    "f64": np.dtype(np.float64),
    "f32": np.dtype(np.float32),
    "f16": np.dtype(np.float16),
    "bf16": np.dtype(np.uint16),
    "u8": np.dtype(np.uint8),
    "i8": np.dtype(np.int8),
    "i16": np.dtype(np.int16),
    "i32": np.dtype(np.int32),
}
COMPLEX: dict[str, np.dtype[Any]] = {"f32": np.dtype(np.complex64), "f64": np.dtype(np.complex128)}
#: What the arrays hold in each such precision.
FIXED_POINT = {"q15": "i16", "q31": "i32"}


def name_of(option: object) -> str:
    """Volute's name for a type that is given by that name, by NumPy's, or as a dtype."""
    text = getattr(option, "__name__", str(option)).lower()
    return text.replace("uint", "u").replace("int", "i").replace("float", "f")


def stored_as(dtype: np.dtype[Any], is_complex: bool) -> str | None:
    """The type of an array that code can read as it is."""
    known = COMPLEX if is_complex else STORED
    return next((name for name, each in known.items() if each == dtype and name != "bf16"), None)


def precision_of(dtype: np.dtype[Any]) -> str | None:
    """As in SciPy, halves are computed as floats, and integers as doubles."""
    if dtype.char in "efF":
        return "f32"
    return "f64" if dtype.char in "dD" or dtype.kind in "biu" else None
