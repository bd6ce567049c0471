"""The functions of `scipy.fft` and `numpy.fft`, with generated code behind them.

>>> import volute.fft as fft
>>> spectra = fft.rfft(frames, axis=0)

SciPy or NumPy computes a shape until compiling it has paid. Its last bits may change at that
moment, unless `compile_at_once` was called.
"""

from volute.fft.fast_sizes import next_fast_len, prev_fast_len
from volute.fft.from_scipy import (
    fftfreq,
    fftshift,
    fht,
    fhtoffset,
    ifftshift,
    ifht,
    register_backend,
    rfftfreq,
    set_backend,
    set_global_backend,
    skip_backend,
)
from volute.fft.ledger import compile_at_once
from volute.fft.numpy_patch import patch_numpy
from volute.fft.transforms import (
    dct,
    dctn,
    dst,
    dstn,
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    idct,
    idctn,
    idst,
    idstn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from volute.fft.workers import get_workers, set_workers

__all__ = [
    "compile_at_once",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "fht",
    "fhtoffset",
    "get_workers",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ifht",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "patch_numpy",
    "prev_fast_len",
    "register_backend",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "set_backend",
    "set_global_backend",
    "set_workers",
    "skip_backend",
]
