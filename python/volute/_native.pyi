from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

version: str

class Unavailable(RuntimeError): ...

class RunTimeDiagonal:
    name: str
    length: int
    shape: list[int]
    is_complex: bool

class MatrixEntries:
    rows: int
    cols: int
    values: bytes

class ParsedFormula:
    text: str
    rows: int
    cols: int
    takes_complex: bool
    gives_complex: bool
    is_real_matrix: bool
    input_shape: list[int]
    output_shape: list[int]
    diagonals: list[RunTimeDiagonal]
    latex: str
    def matrix(self) -> MatrixEntries: ...

class GeneratedFiles:
    name: str
    header: str
    source: str
    ruletree: str
    additions: int
    multiplications: int
    multiply_adds: int

class CompiledFunction:
    address: int
    ruletree: str
    def files(self) -> GeneratedFiles: ...
    def assembly(self) -> str: ...

class Dispatcher:
    def __init__(
        self,
        forms: Sequence[tuple[Sequence[int], Sequence[int]]],
        diagonals: Sequence[tuple[str, Sequence[int]]],
    ) -> None: ...
    def _add(
        self,
        code: CompiledFunction,
        types: Sequence[int],
        sizes: tuple[int, int],
        prefetches: bool,
        /,
    ) -> None: ...
    def _run(self, x: object, out: object, diagonals: dict[str, Any]) -> NDArray[Any] | None: ...

def parse(text: str, /) -> ParsedFormula: ...
def isa_on_host(settings: Mapping[str, str], /) -> str: ...
def check(formula: ParsedFormula, settings: Mapping[str, str], /) -> None: ...
def compile(formula: ParsedFormula, settings: Mapping[str, str], /) -> CompiledFunction: ...
def find_compiled(
    formula: ParsedFormula, settings: Mapping[str, str], /
) -> CompiledFunction | None: ...
