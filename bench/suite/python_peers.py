"""mkl_fft, pyFFTW and ducc0, each through its quickest call that allocates its result."""

import ctypes
import importlib
import os
import platform
import site
import sysconfig
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from suite.measure import BENCH, output_of
from suite.peers import install

Call = Callable[[], Any]
#: It gets "fft", "rfft" or "dct", the input, the axes and the expected result.
Peer = Callable[[str, Any, tuple[int, ...], Any], Call | None]


def _mkl(kind: str, x: Any, axes: tuple[int, ...], expected: Any) -> Call | None:
    mkl_fft = importlib.import_module("mkl_fft")
    if kind == "dct":
        return None
    if len(axes) > 1:
        return partial(getattr(mkl_fft, kind + "n"), x)
    return partial(getattr(mkl_fft, kind), x, None, axes[0])


def _fftw(kind: str, x: Any, axes: tuple[int, ...], expected: Any) -> Call:
    pyfftw = importlib.import_module("pyfftw")
    own = pyfftw.empty_aligned(x.shape, x.dtype)
    direction = ["FFTW_REDFT10"] * len(axes) if kind == "dct" else "FFTW_FORWARD"
    new = partial(np.empty, expected.shape, expected.dtype)
    # Its vector code needs 16 bytes of alignment, which NumPy gives.
    plan = pyfftw.FFTW(own, _at_16_bytes(new), axes, direction, ["FFTW_MEASURE"])
    own[...] = x
    return lambda: plan(None, new())


def _at_16_bytes(new: Call) -> Any:
    like = new()
    memory = np.empty(like.nbytes + 64, np.uint8)
    first = (16 - memory.ctypes.data) % 64
    return memory[first : first + like.nbytes].view(like.dtype).reshape(like.shape)


def _ducc(kind: str, x: Any, axes: tuple[int, ...], expected: Any) -> Call:
    fft = importlib.import_module("ducc0").fft
    if kind == "dct":
        return partial(fft.dct, x, 2, axes)
    return partial(fft.c2c if kind == "fft" else fft.r2c, x, axes)


def provide(folder: Path) -> dict[str, Peer]:
    install(folder, "python-peers.txt")
    site.addsitedir(sysconfig.get_path("platlib", "venv", {"platbase": str(folder)}))
    # MKL has functions with FFTW's names, which pyFFTW would take if it came second.
    importlib.import_module("pyfftw")
    peers: dict[str, Peer] = {"pyFFTW": _fftw, "ducc0": _ducc}
    if platform.machine() != "x86_64":
        return peers
    os.environ["MKL_THREADING_LAYER"] = "sequential"
    # With this, MKL runs its fast code on AMD's processors too.
    vendor = str(folder / "mkl_vendor.so")
    output_of(["c++", "-shared", "-fPIC", str(BENCH.parent / "cli/mkl_vendor.cpp"), "-o", vendor])
    ctypes.CDLL(vendor, ctypes.RTLD_GLOBAL)
    return {"mkl_fft": _mkl, **peers}
