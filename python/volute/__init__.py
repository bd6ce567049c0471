"""Compiles FFTs and other linear transforms at their first call.

>>> spectrum = volute.compile("RDFT(400) * Diag(real w[400])")
>>> y = spectrum(frames, w=numpy.hanning(400))
"""

from volute import _native, scipy_backend
from volute._native import Unavailable
from volute.formula import Formula, direct_sum, kron
from volute.specialisation import Specialisation
from volute.transform import Transform, compile

__version__ = _native.version
__all__ = [
    "Formula",
    "Specialisation",
    "Transform",
    "Unavailable",
    "compile",
    "direct_sum",
    "kron",
    "scipy_backend",
]
