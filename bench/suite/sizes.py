"""Cases of the classes at random sizes, which no one has tuned the generator for."""

import itertools
import math
import random
from collections.abc import Callable

CLASSES = ["small", "powers", "large", "mixed", "primes", "real", "cosine", "batches", "grids"]


def has_small_factors(n: int) -> bool:
    for prime in (2, 3, 5, 7):
        while n % prime == 0:
            n //= prime
    return n == 1


def has_large_factor(n: int) -> bool:
    for divisor in range(2, 17):
        while n % divisor == 0:
            n //= divisor
    return n > 1


def draw(classes: list[str], count: int, seed: int) -> dict[str, list[str]]:
    """So many cases, from each of the classes in turn."""
    dice = random.Random(seed)

    def size(least: int, most: int, fits: Callable[[int], bool] = has_small_factors) -> int:
        """Each octave is as likely as any other."""
        start = round(math.exp(dice.uniform(math.log(least), math.log(most))))
        return next(n for n in itertools.count(start, -1) if fits(n))

    def even(least: int, most: int) -> int:
        return 2 * size(least // 2, most // 2)

    def dft() -> str:
        return dice.choice(["DFT", "RDFT"])

    makers: dict[str, Callable[[], str]] = {
        "small": lambda: f"DFT({size(5, 64)})",
        "powers": lambda: f"IDFT({2 ** dice.randint(7, 16)})",
        # FFTW plans a larger size of mixed radix for minutes.
        "large": lambda: f"DFT({size(2**18, 2**19)})",
        "mixed": lambda: f"DFT({size(100, 50000)})",
        "primes": lambda: f"DFT({size(17, 20000, has_large_factor)})",
        "real": lambda: f"{dice.choice(['RDFT', 'IRDFT'])}({even(64, 65536)})",
        "cosine": lambda: f"DCT{dice.randint(2, 4)}({even(32, 4096)})",
        "batches": lambda: f"{dft()}({even(8, 512)}) --batch {size(32, 512)}",
        "grids": lambda: f"{dft()}([{even(32, 512)}, {even(32, 512)}])",
    }
    cases: dict[str, list[str]] = {name: [] for name in classes}
    for name in itertools.islice(itertools.cycle(classes), count):
        cases[name].append(makers[name]())
    return cases
