"""Compiles FFTs and other linear transforms at their first call.

>>> spectrum = volute.compile("RDFT(400) * Diag(real w[400])")
>>> y = spectrum(frames, w=numpy.hanning(400))
"""

import importlib
from types import ModuleType

from volute import _native
from volute._native import Unavailable
from volute.backend import scipy_backend
from volute.formula import Formula, direct_sum, kron
from volute.parameters import Signature
from volute.specialisation import Specialisation
from volute.transform import Transform, compile

__version__ = _native.version
__all__ = [
    "Formula",
    "Signature",
    "Specialisation",
    "Transform",
    "Unavailable",
    "compile",
    "direct_sum",
    "kron",
    "scipy_backend",
]


def __getattr__(name: str) -> ModuleType:
    """`volute.fft` imports SciPy, which takes much longer than all the rest."""
    if name == "fft":
        return importlib.import_module("volute.fft")
    raise AttributeError(f"module 'volute' has no attribute '{name}'")
