from collections.abc import Mapping, Sequence
from typing import Any, TypeGuard, type_check_only

from numpy.typing import NDArray

from volute.dispatch import Entry
from volute.layout import Description

version: str
fewest_threaded_values: int

class Unavailable(RuntimeError): ...

@type_check_only
class RunTimeDiagonal:
    name: str
    length: int
    shape: tuple[int, ...]
    is_complex: bool

@type_check_only
class MatrixEntries:
    rows: int
    cols: int
    values: bytes

@type_check_only
class ParsedFormula:
    text: str
    key: str
    rows: int
    cols: int
    takes_complex: bool
    gives_complex: bool
    is_real_matrix: bool
    input_shape: tuple[int, ...]
    output_shape: tuple[int, ...]
    diagonals: tuple[RunTimeDiagonal, ...]

@type_check_only
class GeneratedFiles:
    name: str
    header: str
    source: str
    additions: int
    multiplications: int
    multiply_adds: int
    shift: int

@type_check_only
class CompiledFunction:
    address: int
    bytes: int
    ruletree: str

@type_check_only
class Plan: ...

class Dispatcher:
    _plans: dict[bytes, Entry]
    def _miss(self, key: bytes | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...
    def _default_workers(self) -> int: ...

def parse(text: str, /) -> ParsedFormula: ...
def isa_on_host(settings: Mapping[str, str], /) -> str: ...
def check(formula: ParsedFormula, settings: Mapping[str, str], /) -> None: ...
def compile(formula: ParsedFormula, settings: Mapping[str, str], /) -> CompiledFunction: ...
def find_compiled(
    formula: ParsedFormula, settings: Mapping[str, str], /
) -> CompiledFunction | None: ...
def latex(formula: ParsedFormula, /) -> str: ...
def matrix(formula: ParsedFormula, /) -> MatrixEntries: ...
def files(code: CompiledFunction, /) -> GeneratedFiles: ...
def assembly(code: CompiledFunction, /) -> str: ...
def is_plain(array: object, /) -> TypeGuard[NDArray[Any]]: ...
def is_stored(array: object, /) -> TypeGuard[NDArray[Any]]: ...
def plan(description: Description, /) -> Plan: ...
def run(plan: Plan, operands: Sequence[NDArray[Any] | None], /) -> NDArray[Any] | None: ...
def call_among(
    functions: Mapping[Any, Any], name: Any, args: tuple[Any, ...], kwargs: dict[str, Any], /
) -> Any: ...
