"""What functions remember, so that a call like an earlier one runs no Python."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from volute import _native
from volute.layout import Array, Description

_MOST_PLANS = 1 << 14
#: Each takes a few of the 65530 mappings that Linux gives a process.
_MOST_KERNELS = 1 << 12
_MOST_KERNEL_BYTES = 256 << 20
#: So many stay whatever their size: those of a transform and of its inverse.
_FEWEST_KERNELS = 4


class Entry(NamedTuple):
    """How python/dispatcher.cpp runs a call."""

    plan: _native.Plan
    #: It gives a copy of the input, for which the plan is.
    prepare: Callable[[Array], Array] | None
    #: Where the input, the output and each diagonal are among the arguments, or -1.
    places: tuple[int, ...]


class Memory:
    """Plans by the keys of their calls, and the generated functions that they share.

    Threads may use it at once, since each step leaves it whole.
    """

    def __init__(self) -> None:
        self.plans: dict[bytes, Entry] = {}
        #: The one that was asked for last is the last.
        self._kernels: dict[Hashable, _native.CompiledFunction] = {}

    def has_kernel(self, request: Hashable) -> bool:
        return request in self._kernels

    def kernel(
        self, request: Hashable, make: Callable[[], _native.CompiledFunction]
    ) -> _native.CompiledFunction:
        known = self._kernels.pop(request, None)
        code = self._kernels[request] = known or make()
        if known is None and self._beyond(1):
            # A quarter goes, so that this is rare: all plans go too, since they hold their code.
            # Those in use come back, and so mark theirs as recent.
            for older in self._beyond(3 / 4):
                self._kernels.pop(older, None)
            self.plans.clear()
        return code

    def _beyond(self, share: float) -> list[Hashable]:
        """The oldest requests, without which the rest fit in that share of the limits."""
        kernels = self._kernels.copy()
        totals = accumulate(code.bytes for code in reversed(kernels.values()))
        fitting = bisect(list(totals), share * _MOST_KERNEL_BYTES)
        return list(kernels)[: -max(min(fitting, int(share * _MOST_KERNELS)), _FEWEST_KERNELS)]

    def run_and_keep(
        self,
        key: bytes | None,
        description: Description,
        operands: Sequence[Array | None],
        places: Sequence[int],
        prepare: Callable[[Array], Array] | None = None,
    ) -> Array:
        """The operands are the input, the output or None, and any diagonals. None may overlap
        the output."""
        plan = _native.plan(description)
        if len(self.plans) >= _MOST_PLANS:
            self.plans.clear()
        if key is not None:
            self.plans[key] = Entry(plan, prepare, tuple(places))
        x, *others = operands
        y = _native.run(plan, (prepare(x) if prepare and x is not None else x, *others))
        assert y is not None
        return y


def place_of(name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> int:
    """The index of a keyword among all the arguments, or -1."""
    return len(args) + list(kwargs).index(name) if name in kwargs else -1
