"""Times several calls in turns."""

import timeit
from collections.abc import Callable

#: It gives the seconds of so many calls.
Timer = Callable[[int], float]


def race(*timers: Timer) -> list[float]:
    """The seconds of one call of each. They alternate in 30 short rounds, and the fastest counts.

    Each round starts with a call that is not timed, which gets back the memory that another
    library has returned to the system.
    """
    counts = [1 + int(1e-3 / min(timer(1) for _ in range(3))) for timer in timers]
    pairs = list(zip(timers, counts, strict=True))
    rounds = [[(timer(1), timer(n) / n)[1] for timer, n in pairs] for _ in range(30)]
    return [min(times) for times in zip(*rounds, strict=True)]


def timer_of(call: Callable[[], object]) -> Timer:
    return timeit.Timer(call).timeit
