"""When compiling a shape has paid.

Until then another library computes it, and the time that this takes goes to an account. Once that
has twice what compiling is likely to take, the shape is compiled. So compiling adds at most half to
the time that a program has spent on that shape. A waiting call also takes some microseconds here.
"""

import contextlib
import math
import os
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypeVar

from volute.fft.job import Job

_PAYBACK = 2
#: Even working out which code a shape needs has to pay.
_PRICE_OF_A_LOOK = 1.5e-4
#: No library is faster, so a call that is long enough pays before it runs.
_LEAST_SECONDS_OF_VALUE = 1e-9
_MOST_ENTRIES = 1 << 14

Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass(slots=True)
class Account:
    price: float
    seconds: float = 0

    def pay(self) -> None:
        """Code that has to be made again was dropped for lack of room, and may be again."""
        self.price, self.seconds = 2 * self.price, 0

    def has_paid(self, values: int) -> bool:
        """With a call on so many values."""
        return self.seconds + values * _LEAST_SECONDS_OF_VALUE >= self.price


@dataclass(slots=True)
class Shape:
    """The calls with one key. From its first look on, it shares the account for its code."""

    account: Account
    job: Job | None = None
    is_declined: bool = False

    def decline(self) -> None:
        self.account, self.is_declined = Account(math.inf), True


class Ledger:
    def __init__(self) -> None:
        self.compiles_at_once = os.environ.get("VOLUTE_COMPILE_AT_ONCE", "") not in ("", "0")
        self._shapes: dict[bytes, Shape] = {}
        self._accounts: dict[Hashable, Account] = {}
        #: The time that compiling takes here, over that of the model.
        self._slowness = 1.0

    def shape_of(self, key: bytes | None) -> Shape:
        if key is not None and (known := self._shapes.get(key)):
            return known
        shape = Shape(Account(_PRICE_OF_A_LOOK))
        return shape if key is None else _added(self._shapes, key, shape)

    def assign(self, shape: Shape, job: Job) -> None:
        account = self._accounts.get(job.requests) or _added(
            self._accounts, job.requests, Account(_PAYBACK * self._slowness * job.seconds)
        )
        account.seconds += shape.account.seconds
        shape.account, shape.job = account, job

    def note_compiling(self, job: Job, seconds: float) -> None:
        self._slowness = max(1, math.sqrt(self._slowness * seconds / job.seconds))


def _added(entries: dict[Key, Value], key: Key, value: Value) -> Value:
    if len(entries) >= _MOST_ENTRIES:
        entries.clear()
    entries[key] = value
    return value


ledger = Ledger()


def compile_at_once() -> contextlib.ExitStack:
    """From now on, each shape is compiled at its first call, so its last bits never change.

    That holds for all threads. In a `with` statement, it ends with the block.
    """
    undo = contextlib.ExitStack()
    undo.callback(setattr, ledger, "compiles_at_once", ledger.compiles_at_once)
    ledger.compiles_at_once = True
    return undo
