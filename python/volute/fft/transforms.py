"""The transforms of `scipy.fft`. They have its signatures, and also take NumPy's `out`."""

from collections.abc import Callable, Sequence
from typing import Literal, ParamSpec

from numpy.typing import ArrayLike

from volute.fft.from_scipy import scipy_fft
from volute.fft.function import Function
from volute.fft.libraries import SciPy, WithoutSciPy
from volute.fft.problem import Call, Kind
from volute.layout import Array

Integers = int | Sequence[int]
Norm = Literal["backward", "ortho", "forward"] | None
Parameters = ParamSpec("Parameters")

_MEANINGS = {
    "fft": "The DFT",
    "ifft": "The inverse DFT",
    "rfft": "The DFT of real values",
    "irfft": "The inverse of the DFT of real values",
    "hfft": "The DFT of Hermitian values",
    "ihfft": "The inverse of the DFT of Hermitian values",
    "dct": "The discrete cosine transform",
    "idct": "The inverse of the discrete cosine transform",
    "dst": "The discrete sine transform",
    "idst": "The inverse of the discrete sine transform",
}
_LIBRARY = SciPy() if scipy_fft else WithoutSciPy()

BY_NAME: dict[str, Function] = {}


# Each signature is written out, because type checkers and `inspect` read the defaults from it.
def _one_axis(
    x: ArrayLike,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
) -> Call:
    return Call(x, n, axis, norm, out, workers, plan)


def _two_axes(
    x: ArrayLike,
    s: Integers | None = None,
    axes: Integers | None = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
) -> Call:
    return Call(x, s, axes, norm, out, workers, plan)


def _all_axes(
    x: ArrayLike,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Array | None = None,
) -> Call:
    return Call(x, s, axes, norm, out, workers, plan)


def _type_and_one_axis(
    x: ArrayLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Call:
    return Call(x, n, axis, norm, out, workers, None, type, orthogonalize)


def _type_and_all_axes(
    x: ArrayLike,
    type: int = 2,
    s: Integers | None = None,
    axes: Integers | None = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Array | None = None,
) -> Call:
    return Call(x, s, axes, norm, out, workers, None, type, orthogonalize)


def _transform(name: str, bind: Callable[Parameters, Call]) -> Callable[Parameters, Array]:
    kind = Kind.of(name)
    function = BY_NAME[name] = Function(name, "volute.fft", bind, _LIBRARY)
    axes = "several axes" if kind.takes_several_axes else "one axis"
    function.__doc__ = (
        f"{_MEANINGS[kind.stem]} along {axes}, as `scipy.fft.{name}` computes it.\n\n"
        "If `out` is given, the result is written into that array."
    )
    return function


fft = _transform("fft", _one_axis)
fft2 = _transform("fft2", _two_axes)
fftn = _transform("fftn", _all_axes)
ifft = _transform("ifft", _one_axis)
ifft2 = _transform("ifft2", _two_axes)
ifftn = _transform("ifftn", _all_axes)
rfft = _transform("rfft", _one_axis)
rfft2 = _transform("rfft2", _two_axes)
rfftn = _transform("rfftn", _all_axes)
irfft = _transform("irfft", _one_axis)
irfft2 = _transform("irfft2", _two_axes)
irfftn = _transform("irfftn", _all_axes)
hfft = _transform("hfft", _one_axis)
hfft2 = _transform("hfft2", _two_axes)
hfftn = _transform("hfftn", _all_axes)
ihfft = _transform("ihfft", _one_axis)
ihfft2 = _transform("ihfft2", _two_axes)
ihfftn = _transform("ihfftn", _all_axes)
dct = _transform("dct", _type_and_one_axis)
dctn = _transform("dctn", _type_and_all_axes)
idct = _transform("idct", _type_and_one_axis)
idctn = _transform("idctn", _type_and_all_axes)
dst = _transform("dst", _type_and_one_axis)
dstn = _transform("dstn", _type_and_all_axes)
idst = _transform("idst", _type_and_one_axis)
idstn = _transform("idstn", _type_and_all_axes)
