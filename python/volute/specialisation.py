"""The code for one precision of a formula."""

import contextlib
import ctypes
import json
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from volute import _native, cache
from volute.compiler import Compiler
from volute.generator import generate

_FILE_OPTIONS = ("wisdom", "profile", "rules")
_SEARCH_OPTIONS = ("search", "budget", "evaluations", *_FILE_OPTIONS)
#: The rule at the root of a ruletree's text with its parameters, and its choices.
_ROOT = re.compile(r'(v\d+:\w+(?:"[^"]*")?(?:\([^)]*\))?)(?:\{([^}]*)\})?')


def _generate(formula: _native.ParsedFormula, settings: Mapping[str, str]) -> dict[str, Any]:
    """The generator's result, which is cached too: generating takes longer than loading."""
    files = {}
    for option in filter(settings.__contains__, _FILE_OPTIONS):
        with contextlib.suppress(OSError):
            files[option] = Path(settings[option]).read_bytes().hex()
    generator = _native.version, cache.identity_of(_native.__file__), _native.isa_on_host(settings)
    entry = cache.key_of(generator, formula.text, dict(settings), files) + ".json"
    records_wisdom = "search" in settings and "wisdom" in settings
    if not records_wisdom and (found := cache.find(entry)):
        return dict(json.loads(found[1]))
    made = generate(formula, settings)
    record = {
        "name": made.name,
        "header": made.header,
        "source": made.source,
        "ruletree": made.ruletree,
        "ops": {"add": made.additions, "mul": made.multiplications, "fma": made.multiply_adds},
    }
    cache.store(entry, json.dumps(record).encode())
    return record


class Specialisation:
    """A generated C function, compiled and loaded for as long as the process runs."""

    def __init__(self, formula: _native.ParsedFormula, settings: Mapping[str, str]) -> None:
        self._compiler = Compiler(threaded=settings.get("threads", "1") != "1")
        self._request = formula, settings
        record = _generate(formula, settings)
        self.name: str = record["name"]
        self.header: str = record["header"]
        self.source: str = record["source"]
        #: As the option `ruletree` takes it.
        self.ruletree: str = record["ruletree"]
        #: The real additions, multiplications and fused multiply-adds of one transform.
        self.ops: dict[str, int] = record["ops"]
        #: `int name(const T *in, T *out, const T *diagonal, ...)`, for one contiguous transform.
        self.ctypes = self._compiler.load(self.name, self.header, self.source)[self.name]
        self.ctypes.argtypes = [ctypes.c_void_p] * (2 + len(formula.diagonals))
        self.ctypes.restype = ctypes.c_int
        #: That of the same function.
        self.address: int = ctypes.cast(self.ctypes, ctypes.c_void_p).value or 0

    def __repr__(self) -> str:
        return f"<volute.Specialisation {self.name} at {self.address:#x}>"

    def with_choice(self, choice: str) -> "Specialisation":
        """The same ruletree, with one more choice at the root of each variant."""
        formula, settings = self._request
        ruletree = _ROOT.sub(
            lambda root: f"{root[1]}{{{choice}{',' if root[2] else ''}{root[2] or ''}}}",
            self.ruletree,
        )
        kept = {name: value for name, value in settings.items() if name not in _SEARCH_OPTIONS}
        return Specialisation(formula, {**kept, "ruletree": ruletree})

    @cached_property
    def assembly(self) -> str:
        return self._compiler.assembly(self.name, self.header, self.source)
