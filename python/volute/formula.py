"""Formulas as objects. Each operation spells its result, and the generator's parser checks it."""

from __future__ import annotations

import numbers
import operator
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from volute import _native

#: The limit on a formula's text. Each entry takes at least a digit and a comma.
_MOST_LETTERS = 16 << 20


@runtime_checkable
class SparseMatrix(Protocol):
    """What all of SciPy's sparse matrices and arrays have."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def toarray(self) -> NDArray[Any]: ...


Matrix = NDArray[Any] | list[Any] | SparseMatrix


class Formula:
    """A matrix in Volute's formula language, such as `Formula("DFT(4) (x) I(2)")`, or the `Mat`
    with the entries of a dense or sparse array."""

    # NumPy then leaves `number * formula` and `array @ formula` to this class.
    __array_ufunc__ = None

    def __init__(self, text: str | Formula | Matrix) -> None:
        self._parsed: _native.ParsedFormula
        if isinstance(text, Formula):
            self._parsed = text._parsed
        else:
            self._parsed = _native.parse(text if isinstance(text, str) else _spelled(text))

    @property
    def _text(self) -> str:
        """For use in another formula, which reads any files again."""
        text = str(self)
        return str(_read_again(text, self._parsed.key)) if "@" in text else text

    @property
    def shape(self) -> tuple[int, int]:
        """Its rows and its columns."""
        return self._parsed.rows, self._parsed.cols

    @property
    def T(self) -> Formula:
        """The transpose, without conjugation."""
        return Formula(f"Transpose({self._text})")

    @property
    def H(self) -> Formula:
        """The adjoint: for a complex matrix, the conjugate transpose."""
        return Formula(f"Adjoint({self._text})")

    def matrix(self) -> NDArray[Any]:
        """Its entries. For a map such as IRDFT, which is linear over the reals only and takes
        complex values, those of the real matrix on interleaved real and imaginary parts."""
        entries = _native.matrix(self._parsed)
        values = np.frombuffer(entries.values, np.complex128).reshape(entries.rows, entries.cols)
        is_complex = self._parsed.gives_complex and values.shape == self.shape
        return values.copy() if is_complex else values.real.copy()

    def __matmul__(self, other: Formula | str | Matrix) -> Formula:
        return _combined("Compose", self, other)

    def __rmatmul__(self, other: Formula | str | Matrix) -> Formula:
        return _combined("Compose", other, self)

    def __add__(self, other: Formula | str | Matrix) -> Formula:
        return Formula(f"({self._text}) + ({Formula(other)._text})")

    def __sub__(self, other: Formula | str | Matrix) -> Formula:
        return Formula(f"({self._text}) - ({Formula(other)._text})")

    def __mul__(self, scalar: complex) -> Formula:
        if not isinstance(scalar, numbers.Complex):
            raise TypeError("* multiplies a formula by a number; use @ for a product of formulas")
        value = complex(scalar)
        if not np.isfinite(value):
            raise ValueError(f"a formula cannot be multiplied by {scalar}")
        imaginary = "" if isinstance(scalar, numbers.Real) else f" + {value.imag!r}i"
        return Formula(f"({_spelled_real(value.real)}{imaginary}) * ({self._text})")

    __rmul__ = __mul__

    def __neg__(self) -> Formula:
        return -1 * self

    def __pow__(self, exponent: int) -> Formula:
        return Formula(f"({self._text})^({operator.index(exponent)})")

    def __eq__(self, other: object) -> bool:
        """Whether both have the same canonical text, and the same entries from files."""
        if not isinstance(other, Formula):
            return False
        return (str(self), self._parsed.key) == (str(other), other._parsed.key)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return _read_again, (str(self), self._parsed.key)

    def __str__(self) -> str:
        return self._parsed.text

    def __repr__(self) -> str:
        return f"Formula({str(self)!r})"

    def _repr_latex_(self) -> str:
        return f"${_native.latex(self._parsed)}$"


def _read_again(text: str, key: str) -> Formula:
    formula = Formula(text)
    if "@" in text and formula._parsed.key != key:
        raise ValueError(
            f"a file of {text[:60]} has changed since it was read\n"
            "hint: make the formula again from its text"
        )
    return formula


def _spelled(matrix: Matrix) -> str:
    if not isinstance(matrix, np.ndarray | list | SparseMatrix):
        raise TypeError(
            f"a formula is a text such as 'DFT(8)' or a matrix, and not a {type(matrix).__name__}"
        )
    given = matrix if isinstance(matrix, SparseMatrix) else np.asarray(matrix)
    if len(given.shape) != 2 or 0 in given.shape:
        raise ValueError(f"a matrix has rows and columns, but this has the shape {given.shape}")
    too_large = ValueError(
        f"a matrix of the shape {given.shape} is past the limit of 16 MiB for a formula's text\n"
        "hint: write it as a product of smaller matrices, or with kron or direct_sum"
    )
    if 2 * given.shape[0] * given.shape[1] > _MOST_LETTERS:
        raise too_large
    entries = given.toarray() if isinstance(given, SparseMatrix) else given
    if entries.dtype.kind not in "biufc":
        raise TypeError(f"a matrix holds numbers, and not {entries.dtype}")
    if not np.isfinite(entries).all():
        raise ValueError("a matrix cannot hold NaN or infinity")
    is_complex = entries.dtype.kind == "c"
    spell = _spelled_complex if is_complex else _spelled_real
    rows, letters = [], 0
    for row in entries.astype(complex if is_complex else float, copy=False):
        rows.append(f"[{','.join(map(spell, row.tolist()))}]")
        if (letters := letters + len(rows[-1])) > _MOST_LETTERS:
            raise too_large
    # A matrix is complex if any entry is written so.
    if is_complex and not entries.imag.any():
        rows[0] = rows[0][:-1] + "+0i]"
    return f"Mat([{','.join(rows)}])"


def _spelled_real(value: float) -> str:
    return repr(value).removesuffix(".0")


def _spelled_complex(value: complex) -> str:
    return _spelled_real(value.real) + (f"{value.imag:+}i" if value.imag else "")


def _combined(word: str, *operands: Formula | str | Matrix) -> Formula:
    if any(isinstance(each, np.ndarray) and each.ndim == 1 for each in operands):
        raise TypeError("a formula applies to vectors through volute.compile, or as its matrix()")
    return Formula(f"{word}({', '.join(Formula(each)._text for each in operands)})")


def kron(*factors: Formula | str | Matrix) -> Formula:
    """The Kronecker product."""
    return _combined("Tensor", *factors)


def direct_sum(*summands: Formula | str | Matrix) -> Formula:
    """The block-diagonal matrix."""
    return _combined("DirectSum", *summands)
