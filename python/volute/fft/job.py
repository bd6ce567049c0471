"""A problem on arrays of given layouts: the code that it needs, and what that takes to make."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from volute import _native
from volute.dispatch import Memory
from volute.fft.formulas import period_of, steps_for
from volute.fft.problem import Problem
from volute.layout import Array, Description, Settings, Side, View, is_usable, passes_between

#: A model of the time to make one function. Large prime factors need tables of transformed values.
_SECONDS_OF_FUNCTION = 5e-3
_SECONDS_OF_POINT = 2e-9
_SECONDS_OF_LARGE_PRIME = 1e-2
_SECONDS_OF_POINT_WITH_LARGE_PRIME = 5e-7
_SMALL_PRIMES = 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31


class Request(NamedTuple):
    formula: str
    settings: Settings

    def compile(self) -> _native.CompiledFunction:
        settings = {**dict(self.settings), "search": "quick"}
        return _native.compile(_native.parse(self.formula), settings)


class Job:
    def __init__(
        self, problem: Problem, x: Array, out: Array | None, order: Iterable[int], workers: int
    ) -> None:
        """Without `out`, the output has its axes in that order, the outermost first."""
        in_shape, out_shape = problem.shapes_for(x)
        source = View.of(x)._replace(shape=in_shape)
        in_type = np.result_type(x.dtype, np.complex64) if problem.family == "IRDFT" else x.dtype
        #: It makes the copy of an input that has to be padded or converted.
        self.prepare = None
        if in_type != x.dtype or not is_usable(x) or any(map(int.__gt__, in_shape, x.shape)):
            source = View.dense(in_shape, in_type)
            kept = tuple(map(slice, map(min, in_shape, x.shape)))
            self.prepare = partial(_padded, source, kept)
        self._output = View.dense(out_shape, problem.output_type_for(x), order)
        #: Whether the code can write straight into `out`.
        self.fits_out = out is None or (
            is_usable(out)
            and out.flags.writeable
            and (out.shape, out.dtype) == (out_shape, self._output.dtype)
        )
        if out is not None and self.fits_out:
            self._output = View.of(out)

        precision = f"f{np.finfo(x.dtype).bits}"
        self._passes = []
        requests = []
        for step in steps_for(problem, source, self._output):
            sides = Side(step.source, step.axes), Side(step.target, step.axes)
            for each in passes_between(*sides, workers):
                settings = ("precision", precision), ("norm", step.norm), *each.settings
                requests.append(Request(step.formula, settings))
                self._passes.append(each._replace(reads_output=step.reads_output))
        self.requests = tuple(requests)
        #: About how long compiling takes.
        self.seconds = len(requests) * _SECONDS_OF_FUNCTION + sum(
            _seconds_of_tables(n, period_of(problem.family, n)) for n in problem.sizes.values()
        )

    def has_code_in(self, memory: Memory) -> bool:
        return all(map(memory.has_kernel, self.requests))

    def compiled(self, memory: Memory) -> Description:
        codes = [memory.kernel(request, request.compile) for request in self.requests]
        passes = [each._replace(code=code) for each, code in zip(self._passes, codes, strict=True)]
        return Description.of(self._output, passes)


def _padded(copy: View, kept: tuple[slice, ...], x: Array) -> Array:
    padded = np.zeros(copy.shape, copy.dtype)
    padded[kept] = x[kept]
    return padded


def _seconds_of_tables(n: int, period: int) -> float:
    for prime in _SMALL_PRIMES:
        while period % prime == 0:
            period //= prime
    if period == 1:
        return n * _SECONDS_OF_POINT
    return _SECONDS_OF_LARGE_PRIME + n * _SECONDS_OF_POINT_WITH_LARGE_PRIME
