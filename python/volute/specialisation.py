"""The code for one precision of a formula."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from volute import _native, cache

_FILE_OPTIONS = ("wisdom", "profile", "rules")
_SEARCH_OPTIONS = ("search", "budget", "evaluations", *_FILE_OPTIONS)

#: Code whose address a user has taken. Nothing says when they are done with that.
_given_away: dict[int, _native.CompiledFunction] = {}


def _without_search(settings: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in settings.items() if name not in _SEARCH_OPTIONS}


def replaying(ruletree: str, settings: Mapping[str, str]) -> dict[str, str]:
    return {**_without_search(settings), "ruletree": ruletree}


def searching_quickly(settings: Mapping[str, str]) -> dict[str, str]:
    """A ruletree that is given stays."""
    kept = _without_search(settings)
    return kept if "ruletree" in kept else {**kept, "search": "quick"}


def _cache_entry(formula: _native.ParsedFormula, settings: Mapping[str, str]) -> str | None:
    """None if finding the ruletree takes no time, or if the search has to fill a wisdom file."""
    search = settings.get("search", "").lower()
    if "ruletree" in settings or search == "quick" or (search and "wisdom" in settings):
        return None
    files = {}
    for option in filter(settings.__contains__, _FILE_OPTIONS):
        with contextlib.suppress(OSError):
            files[option] = Path(settings[option]).read_bytes().hex()
    generator = _native.version, cache.identity_of(_native.__file__), _native.isa_on_host(settings)
    return cache.key_of(generator, formula.key, dict(settings), files) + ".ruletree"


def _code_for(
    formula: _native.ParsedFormula, settings: Mapping[str, str]
) -> _native.CompiledFunction:
    if code := _native.find_compiled(formula, settings):
        return code
    entry = _cache_entry(formula, settings)
    if entry and (ruletree := cache.find(entry)):
        return _native.compile(formula, replaying(ruletree.decode(), settings))
    code = _native.compile(formula, settings)
    if entry:
        cache.store(entry, code.ruletree.encode())
    return code


class Specialisation:
    """Machine code, which goes with this object unless its address has been taken."""

    def __init__(self, formula: _native.ParsedFormula, settings: Mapping[str, str]) -> None:
        self._diagonals = len(formula.diagonals)
        self._code = _code_for(formula, settings)
        #: As the option `ruletree` takes it.
        self.ruletree: str = self._code.ruletree

    def __repr__(self) -> str:
        return f"<volute.Specialisation {self.name} at {self._code.address:#x}>"

    @property
    def address(self) -> int:
        """Of `int name(const T *in, T *out, const T *diagonal, ...)`, for one contiguous transform.

        It stays valid until the process ends.
        """
        _given_away[self._code.address] = self._code
        return self._code.address

    @cached_property
    def ctypes(self) -> Any:
        """The same function, for ctypes and Numba to call."""
        pointers = [ctypes.c_void_p] * (2 + self._diagonals)
        return ctypes.CFUNCTYPE(ctypes.c_int, *pointers)(self.address)

    @cached_property
    def _files(self) -> _native.GeneratedFiles:
        return _native.files(self._code)

    @property
    def name(self) -> str:
        return self._files.name

    @property
    def header(self) -> str:
        return self._files.header

    @property
    def source(self) -> str:
        return self._files.source

    @property
    def ops(self) -> dict[str, int]:
        """The real additions, multiplications and fused multiply-adds of one transform."""
        files = self._files
        return {"add": files.additions, "mul": files.multiplications, "fma": files.multiply_adds}

    @property
    def shift(self) -> int:
        """In fixed point, the output is the result times 2**-shift."""
        return self._files.shift

    @cached_property
    def assembly(self) -> str:
        return _native.assembly(self._code)
