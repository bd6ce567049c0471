"""From the shapes and strides of two arrays to the loops and the generated code between them.

Code is generated for the strides along the transformed axes, and for the part of the batch that
lies between their values, such as the columns of a matrix. The rest of the batch is a loop around
that code, so one function serves any number of rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from volute import _native

Array = NDArray[Any]
#: Options of `volute gen`, in a form that can be a key.
Settings = tuple[tuple[str, str], ...]

#: The generator's limits.
_MOST_VALUES = 1 << 27
_MOST_THREADS = 1024
#: Code may need scratch for all of its part of a batch, so a long one goes in chunks of this size,
_CHUNK_BYTES = 8 << 20
#: but of at least so many transforms, which fill vectors and cache lines.
_NEIGHBOURS = 16
#: An input of so many bytes comes from beyond the cache, so each transform asks for the next.
_LONG_BATCH_BYTES = 4 << 20
#: For a transform of such a size the code does that as it goes. A shorter one can wait for it all.
_AHEAD_BYTES = range(32 << 10, 256 << 10)

AHEAD: Settings = (("schedule", "ahead"),)


class View(NamedTuple):
    """Where some values of an array lie. The strides and the offset count bytes."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    offset: int = 0

    @classmethod
    def of(cls, array: Array) -> View:
        return cls(array.shape, array.strides, array.dtype)

    @classmethod
    def dense(
        cls, shape: Sequence[int], dtype: np.dtype[Any], order: Iterable[int] | None = None
    ) -> View:
        """`order` has the axes, the outermost first."""
        strides, step = [0] * len(shape), dtype.itemsize
        for axis in reversed(list(range(len(shape)) if order is None else order)):
            strides[axis] = step
            step *= max(shape[axis], 1)
        return cls(tuple(shape), tuple(strides), dtype)

    def part(self, axis: int, first: int, count: int) -> View:
        shape = (*self.shape[:axis], count, *self.shape[axis + 1 :])
        return self._replace(shape=shape, offset=self.offset + first * self.strides[axis])

    def as_reals(self) -> View:
        """With the real and the imaginary parts along one more axis."""
        real = np.finfo(self.dtype).dtype
        return View((*self.shape, 2), (*self.strides, real.itemsize), real, self.offset)


def is_usable(array: object) -> bool:
    """Whether generated code can address its values."""
    return _native.is_stored(array) and all(each % array.itemsize == 0 for each in array.strides)


class Loop(NamedTuple):
    extent: int
    in_stride: int
    out_stride: int


class Pass(NamedTuple):
    """A call of one function for each trip of some loops. python/plan.hpp explains the fields."""

    settings: Settings
    loops: tuple[Loop, ...]
    threads: int
    in_offset: int
    out_offset: int
    in_ahead: int
    out_ahead: int
    reads_output: bool = False
    code: _native.CompiledFunction | None = None


class Description(NamedTuple):
    """What `_native.plan` takes: the output that a call allocates, and the passes with code."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    passes: Sequence[Pass]

    @classmethod
    def of(cls, output: View, passes: Sequence[Pass]) -> Description:
        return cls(output.shape, output.strides, output.dtype, passes)


class Side:
    """The input or the output, with the axes that the formula has on that side."""

    def __init__(self, view: View, axes: Sequence[int]) -> None:
        self.offset = view.offset
        self.itemsize = view.dtype.itemsize
        every = list(zip(view.shape, view.strides, strict=True))
        #: Extents with their strides, of one transform and of the batch.
        self.core = [every[axis] for axis in axes]
        self.batch = [each for axis, each in enumerate(every) if axis not in axes]
        self.values = prod(extent for extent, _ in self.core)
        self.bytes = self.values * self.itemsize

    def interleaves(self, distance: int) -> bool:
        """Whether transforms that are so far apart are closer than their own values."""
        return 0 < abs(distance) < min((abs(s) for n, s in self.core if n > 1), default=0)

    def lowest(self, loops: Iterable[tuple[int, int]]) -> int:
        """The offset of the pointer that the function takes."""
        return self.offset + sum(min(0, (n - 1) * s) for n, s in (*self.core, *loops))

    def text_of(self, strides: Iterable[int]) -> str:
        return ",".join(str(each // self.itemsize) for each in strides)

    def stride_option(self) -> str:
        """One number if the values are evenly spaced."""
        proper = [(n, s) for n, s in self.core if n > 1]
        if all(outer == n * s for (_, outer), (n, s) in pairwise(proper)):
            return self.text_of([proper[-1][1]]) if proper else "1"
        return self.text_of(s if n > 1 else self.itemsize for n, s in self.core)


def passes_between(source: Side, target: Side, workers: int) -> list[Pass]:
    """The passes that apply a formula to the whole batch. They have no code yet."""
    if any(extent == 0 for extent, _ in source.batch):
        return []
    outer: list[Loop] = []
    inner: list[Loop] = []
    for loop in _loops_between(source, target):
        is_inner = source.interleaves(loop.in_stride) or target.interleaves(loop.out_stride)
        (inner if is_inner else outer).append(loop)
    room = max(1, _CHUNK_BYTES // max(source.bytes, target.bytes))
    room = min(max(room, _NEIGHBOURS), _MOST_VALUES // max(source.values, target.values)) or 1
    while len(inner) > 1 and _trips(inner[1:]) >= room:
        outer.append(inner.pop(0))
    most = room // _trips(inner[1:])
    if not inner or inner[0].extent <= most:
        return [_pass_of(source, target, outer, inner, workers)]

    extent, in_stride, out_stride = inner[0]
    chunk = 1 << most.bit_length() - 1
    count, rest = divmod(extent, chunk)
    chunks = Loop(count, chunk * in_stride, chunk * out_stride)
    whole = _pass_of(source, target, [*outer, chunks], _with_trips(inner, chunk), workers)
    if rest == 0:
        return [whole]
    last = _pass_of(source, target, outer, _with_trips(inner, rest), workers)
    in_offset = last.in_offset + count * chunks.in_stride
    out_offset = last.out_offset + count * chunks.out_stride
    return [whole, last._replace(in_offset=in_offset, out_offset=out_offset)]


def _with_trips(loops: list[Loop], trips: int) -> list[Loop]:
    """With so many in the first."""
    return [loops[0]._replace(extent=trips), *loops[1:]] if trips > 1 else loops[1:]


def _trips(loops: Iterable[Loop]) -> int:
    return prod(loop.extent for loop in loops)


def _loops_between(source: Side, target: Side) -> list[Loop]:
    """As few as will do, in the order of the output."""
    pairs = zip(source.batch, target.batch, strict=True)
    given = [Loop(n, in_stride, out_stride) for (n, in_stride), (_, out_stride) in pairs if n > 1]
    loops: list[Loop] = []
    for loop in sorted(given, key=lambda each: -abs(each.out_stride)):
        if loops and loops[-1][1:] == (loop.extent * loop.in_stride, loop.extent * loop.out_stride):
            loop = loop._replace(extent=loop.extent * loops.pop().extent)
        loops.append(loop)
    return loops


def _pass_of(
    source: Side, target: Side, outer: list[Loop], inner: list[Loop], workers: int
) -> Pass:
    strides = {"in-stride": source.stride_option(), "out-stride": target.stride_option()}
    options = {name: text for name, text in strides.items() if text != "1"}
    if inner:
        options["batch"] = ",".join(str(loop.extent) for loop in inner)
        options["in-dist"] = source.text_of(loop.in_stride for loop in inner)
        options["out-dist"] = target.text_of(loop.out_stride for loop in inner)

    trips = _trips(outer)
    values = trips * _trips(inner) * max(source.values, target.values)
    threads = max(1, min(workers, _MOST_THREADS, 2 * values // _native.fewest_threaded_values))
    if trips % threads != 0 and trips < 4 * threads:
        options["threads"], threads = str(threads), 1

    settings, ahead = tuple(options.items()), (0, 0)
    sizes = source.bytes, target.bytes
    if not options and trips > 1 and trips * sizes[0] >= _LONG_BATCH_BYTES:
        settings = AHEAD if max(sizes) in _AHEAD_BYTES else settings
        ahead = sizes if max(sizes) < _AHEAD_BYTES.start else ahead
    return Pass(
        settings,
        tuple(outer),
        threads,
        source.lowest((loop.extent, loop.in_stride) for loop in inner),
        target.lowest((loop.extent, loop.out_stride) for loop in inner),
        *ahead,
    )
