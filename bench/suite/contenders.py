"""Builds a case with a given Volute and C compiler, and keeps what it has built."""

import hashlib
import shlex
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from suite.measure import output_of, words_of


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def identity_of(program: str) -> str:
    return digest(Path(shutil.which(program) or program).read_bytes())


@dataclass(frozen=True)
class Build:
    header: str
    library: Path


@dataclass(frozen=True)
class Contender:
    """A generator, and a C compiler with any flags."""

    label: str
    volute: str
    compiler: str

    @staticmethod
    def parse(text: str, default_volute: str) -> "Contender":
        compiler, _, volute = text.partition("@")
        return Contender(text, volute or default_volute, compiler)

    def build(self, case: str, options: list[str], folder: Path) -> Build:
        """A source is made once for each generator, and a library once for each source."""
        request = ["gen", *words_of(case), *options, "--name", "timed"]
        sources = folder / digest(repr((identity_of(self.volute), request)).encode())
        source = sources / "timed.c"
        if not source.exists():
            output_of([self.volute, *request, "-o", str(sources)])
        header = (sources / "timed.h").read_text()
        program, *flags = shlex.split(self.compiler)
        threads = ["-fopenmp"] if "-fopenmp" in header else []
        command = [program, "-O2", "-shared", "-fPIC", "-fno-semantic-interposition"]
        command += threads + flags
        recipe = repr((identity_of(program), command, header, source.read_text()))
        library = folder / f"{digest(recipe.encode())}.so"
        if not library.exists():
            unfinished = sources / library.name
            output_of([*command, str(source), "-lm", "-o", str(unfinished)])
            unfinished.replace(library)
        return Build(header, library)
