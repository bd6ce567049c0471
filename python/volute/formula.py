"""Formulas as objects. Each operation spells its result, and the generator's parser checks it."""

from __future__ import annotations

import numbers
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from volute import _native


class Formula:
    """A matrix in Volute's formula language, such as `Formula("DFT(4) (x) I(2)")`."""

    # NumPy then leaves `number * formula` to this class.
    __array_ufunc__ = None

    def __init__(self, text: str | Formula) -> None:
        if not isinstance(text, str | Formula):
            raise TypeError(
                f"a formula is a text such as 'DFT(8)', and not a {type(text).__name__}"
            )
        self._parsed: _native.ParsedFormula = _native.parse(
            str(text).encode(errors="replace").decode()
        )

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and its columns."""
        return self._parsed.rows, self._parsed.cols

    @property
    def T(self) -> Formula:
        """The transpose, without conjugation."""
        return Formula(f"Transpose({self})")

    @property
    def H(self) -> Formula:
        """The adjoint: for a complex matrix, the conjugate transpose."""
        return Formula(f"Adjoint({self})")

    def matrix(self) -> NDArray[Any]:
        """Its entries. For a map such as IRDFT, which is linear over the reals only and takes
        complex values, those of the real matrix on interleaved real and imaginary parts."""
        entries = self._parsed.matrix()
        values = np.frombuffer(entries.values, np.complex128).reshape(entries.rows, entries.cols)
        is_complex = self._parsed.gives_complex and values.shape == self.shape
        return values.copy() if is_complex else values.real.copy()

    def __matmul__(self, other: Formula | str) -> Formula:
        return _combined("Compose", self, other)

    def __rmatmul__(self, other: Formula | str) -> Formula:
        return _combined("Compose", other, self)

    def __mul__(self, scalar: complex) -> Formula:
        if not isinstance(scalar, numbers.Complex):
            raise TypeError("* multiplies a formula by a number; use @ for a product of formulas")
        value = complex(scalar)
        if not np.isfinite(value):
            raise ValueError(f"a formula cannot be multiplied by {scalar}")
        imaginary = "" if isinstance(scalar, numbers.Real) else f" + {value.imag!r}i"
        return Formula(f"({repr(value.real).removesuffix('.0')}{imaginary}) * ({self})")

    __rmul__ = __mul__

    def __neg__(self) -> Formula:
        return -1 * self

    def __pow__(self, exponent: int) -> Formula:
        return Formula(f"({self})^({operator.index(exponent)})")

    def __eq__(self, other: object) -> bool:
        """Whether both have the same canonical text."""
        return isinstance(other, Formula) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[type[Formula], tuple[str]]:
        return Formula, (str(self),)

    def __str__(self) -> str:
        return self._parsed.text

    def __repr__(self) -> str:
        return f"Formula({str(self)!r})"

    def _repr_latex_(self) -> str:
        return f"${self._parsed.latex}$"


def _combined(word: str, *operands: Formula | str) -> Formula:
    if any(isinstance(each, np.ndarray) for each in operands):
        raise TypeError("a formula applies to arrays through volute.compile, or as its matrix()")
    return Formula(f"{word}({', '.join(str(Formula(each)) for each in operands)})")


def kron(*factors: Formula | str) -> Formula:
    """The Kronecker product."""
    return _combined("Tensor", *factors)


def direct_sum(*summands: Formula | str) -> Formula:
    """The block-diagonal matrix."""
    return _combined("DirectSum", *summands)
