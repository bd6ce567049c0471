"""The arguments that compiled formulas and `volute.fft` have in common."""

import operator
import os
from collections.abc import Iterator
from typing import Any

import numpy as np


class AxisError(ValueError, IndexError):
    """SciPy raises the one for `axes`, and the other for `axis`."""


def without_iterators(
    args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """With a tuple for each iterator after the input, so that a call can be read twice."""

    def lasting(value: Any) -> Any:
        return tuple(value) if isinstance(value, Iterator) else value

    keywords = {name: lasting(value) for name, value in kwargs.items()}
    return (*args[:1], *map(lasting, args[1:])), keywords


def integers_from(value: Any, name: str) -> list[int]:
    try:
        return [operator.index(each) for each in (value if np.iterable(value) else [value])]
    except TypeError:
        raise ValueError(f"{name} has to be an integer or a sequence of integers") from None


def axes_from(value: Any, dimensions: int) -> list[int]:
    """Counted from the front."""
    given = integers_from(value, "axes")
    for axis in given:
        if not -dimensions <= axis < dimensions:
            raise AxisError(f"there is no axis {axis} in an array of {dimensions} dimensions")
    axes = [axis % dimensions for axis in given]
    if len(set(axes)) < len(axes):
        raise ValueError(f"the axes {tuple(given)} name one axis twice")
    return axes


def count_of_workers(workers: Any) -> int:
    """As in SciPy, -1 stands for all processors, and -2 for all but one."""
    count = operator.index(workers)
    if count > 0:
        return count
    processors = os.cpu_count() or 1
    if count == 0 or count < -processors:
        raise ValueError(f"workers is {count}, but has to be positive, or from -{processors} to -1")
    return processors + 1 + count
