"""Times several builds of one case in this process, in turns and on the same arrays."""

import ctypes
import math
import mmap
import random
import re
import shutil
import tempfile
import time
from array import array
from pathlib import Path

from suite.contenders import Build
from suite.measure import BENCH, compiler, output_of

ROUND_SECONDS = 0.001
#: Long enough for the threads of one OpenMP runtime to sleep before those of the next one start.
PAUSE_SECONDS = 0.02
#: The rounds take turns with so many copies of a build. The same code can run three times slower
#: from one file than from a copy of it, and stay so from one process to the next.
COPIES = 4


class Disagreement(Exception):
    """A build failed, or computed something else than the first."""


class Reals:
    """Random numbers from the start of a page on."""

    def __init__(self, length: int, precision: str) -> None:
        dice = random.Random(length)
        self.code = "d" if precision == "f64" else "f"
        pattern = array(self.code, (dice.uniform(-1, 1) for _ in range(min(length, 4099))))
        self.memory = mmap.mmap(-1, length * pattern.itemsize)
        self.memory.write((pattern * (length // len(pattern) + 1))[:length].tobytes())
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))

    def sample(self) -> list[float]:
        values = array(self.code, self.memory[:])
        return [float(value) for value in values[:: len(values) // 1000 | 1]]


def length_of(side: str, header: str) -> int:
    return int(re.findall(rf"_{side}_LEN (\d+)", header)[0])


def load_copies(build: Build, folder: Path) -> list[ctypes.CDLL]:
    with tempfile.TemporaryDirectory(dir=folder) as copies:
        return [ctypes.CDLL(shutil.copy(build.library, f"{copies}/{i}.so")) for i in range(COPIES)]


class Timer:
    def __init__(self, folder: Path, rounds: int) -> None:
        self.folder = folder.resolve()
        library = self.folder / "repeat.so"
        source = BENCH / "repeat.c"
        output_of([*compiler(), "-O2", "-shared", "-fPIC", str(source), "-o", str(library)])
        self.repeat = ctypes.CDLL(str(library)).repeat
        self.repeat.restype = ctypes.c_double
        self.repeat.argtypes = [ctypes.c_void_p, *[ctypes.c_long] * 2, *[ctypes.c_void_p] * 3]
        self.rounds = rounds

    def least_seconds(self, builds: list[Build], precision: str) -> list[float]:
        header = builds[0].header
        lengths = [length_of("IN", header), length_of("OUT", header)]
        x, y, diagonal = (Reals(n, precision) for n in (*lengths, 2 * max(lengths)))
        arrays = (x.address, y.address, diagonal.address if "Diagonals:" in header else None)
        libraries = [load_copies(build, self.folder) for build in builds]

        samples = []
        for build, copies in zip(builds, libraries, strict=True):
            y.memory[:] = bytes(len(y.memory))
            failed = self.repeat(copies[0].timed, 1, 0, *arrays) < 0
            samples.append(y.sample())
            if failed or not math.dist(samples[0], samples[-1]) <= 1e-4 * math.hypot(*samples[0]):
                raise Disagreement(f"{build.library} does not give the result of the first build")

        calls = 1
        while calls * self.repeat(libraries[0][0].timed, calls, 0, *arrays) < ROUND_SECONDS / 2:
            calls *= 2
        least = [math.inf] * len(builds)
        for turn in range(self.rounds):
            lines = turn * 13 % 64
            for i, copies in enumerate(libraries):
                function = copies[(turn + turn // COPIES) % COPIES].timed
                if "-fopenmp" in header:
                    time.sleep(PAUSE_SECONDS)
                # The first batch brings the code and its tables back into the caches.
                batches = [self.repeat(function, calls, lines, *arrays) for _ in range(2)]
                if min(batches) < 0:
                    raise Disagreement(f"a call of {builds[i].library} failed")
                least[i] = min(least[i], *batches)
        return least
