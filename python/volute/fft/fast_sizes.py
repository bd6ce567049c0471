"""The sizes that SciPy calls fast, which are fast here too."""

import functools
import operator


def _odd_fast_sizes(most: int, real: bool) -> list[int]:
    sizes = [1]
    for prime in (3, 5) if real else (3, 5, 7, 11):
        for size in sizes:
            if size * prime <= most:
                sizes.append(size * prime)
    return sizes


def _checked_target(target: int) -> int:
    if not 0 <= (n := operator.index(target)) < 1 << 61:
        raise ValueError(f"target is {n}, but has to be from 0 to 2**61")
    return n


@functools.lru_cache
def next_fast_len(target: int, real: bool = False) -> int:
    """The least size from `target` on with no prime factor above 11, or above 5 if `real`."""
    n = _checked_target(target)
    return n and min(odd << ((n - 1) // odd).bit_length() for odd in _odd_fast_sizes(2 * n, real))


@functools.lru_cache
def prev_fast_len(target: int, real: bool = False) -> int:
    """The greatest size up to `target` with no prime factor above 11, or above 5 if `real`."""
    n = _checked_target(target)
    return n and max(odd << (n // odd).bit_length() - 1 for odd in _odd_fast_sizes(n, real))
