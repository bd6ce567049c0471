"""A request gives the same bytes from the generator for every system."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from conftest import RUNNABLE, files_in, release

FAMILIES = ["DFT", "IDFT", "RDFT", "IRDFT", "DCT2", "DCT3", "DCT4", "DST2", "DHT", "DCT6"]
ISAS = ["scalar", "sse2", "avx2", "avx512", "neon", "wasm", "generic", "portable"]


def draw_size(dice):
    if dice.random() < 0.3:
        return dice.randint(2, 300)
    return 2 ** dice.randint(1, 7) * dice.choice([1, 1, 3, 5, 9, 15])


def draw_transform(dice):
    if dice.random() < 0.2:
        return f"{dice.choice(FAMILIES)}([{dice.randint(2, 24)}, {dice.choice([4, 8, 12, 32])}])"
    return f"{dice.choice(FAMILIES)}({draw_size(dice)})"


def draw_pipeline(dice):
    n = 8 * dice.randint(2, 40)
    taps = [round(dice.uniform(-1, 1), 5) for _ in range(dice.randint(2, 9))]
    return dice.choice(
        [
            f"Map({n // 2 + 1}, x -> log10(abs2(x) + 1e-9)) * RDFT({n}) * Window(hann, {n})",
            f"IDFT({n}) * Diag(complex h[{n}]) * DFT({n})",
            f"DCT2({n}) * Window(kaiser, {n}, 8.6)",
            f"FIR({n}, {taps})",
            f"CZT({n}, 20, 0.1, 0.001)",
            f"MDCT({n})",
        ]
    )


def draw_on_processor(dice):
    extras = [
        ["--batch", "12"],
        ["--stride", "3"],
        ["--many"],
        ["--inline"],
        ["--threads", "4", "--batch", "64"],
        ["--in-type", "i16"],
        ["--search", "quick"],
        ["--search", "model"],
        ["--objective", "ops"],
        ["--objective", "size"],
        [],
    ]
    formula = draw_pipeline(dice) if dice.random() < 0.3 else draw_transform(dice)
    options = ["--isa", dice.choice(ISAS), "--precision", dice.choice(["f32", "f64"])]
    return ["gen", formula, *options, *dice.choice(extras)]


def draw_in_fixed_point(dice):
    options = ["--precision", dice.choice(["q15", "q31"])]
    isa = dice.choice(["scalar", "avx2", "neon", "helium"])
    return ["gen", draw_transform(dice), *options, "--isa", isa]


def draw_large(dice):
    size = dice.choice([2 ** dice.randint(14, 20), 44100, 10007, 48000])
    return ["gen", f"{dice.choice(['DFT', 'RDFT'])}({size})", "--isa", dice.choice(ISAS[:-1])]


def draw_for_gpu(dice):
    return ["gen", draw_transform(dice), "--target", "cuda", "--precision", "f32"]


def draw_for_ranks(dice):
    extents = [dice.choice([8, 12, 16, 20]) for _ in range(3)]
    return ["gen", f"DFT({extents})", "--target", "mpi", "--isa", "avx2"]


def draw_view(dice):
    formula = f"{dice.choice(FAMILIES)}({dice.randint(4, 16)})"
    view = ["show", formula, "--isa", "avx2", "--as", dice.choice(["ruletree", "dag", "matrix"])]
    return dice.choice([view, ["show", formula, "-o", "picture.svg"]])


KINDS = {
    draw_on_processor: 30,
    draw_in_fixed_point: 6,
    draw_large: 4,
    draw_for_gpu: 4,
    draw_for_ranks: 2,
    draw_view: 4,
}


def fifty_requests():
    dice = random.Random(int(os.environ.get("VOLUTE_TEST_SEED", "0")))
    return [draw(dice) for draw, count in KINDS.items() for _ in range(count)]


def results_of(generator, folder):
    def result(number, request):
        own = folder / str(number)
        own.mkdir(parents=True)
        printed = generator(*request, cwd=own)
        # What gen prints names the files, as the system spells paths.
        return files_in(own) or {"printed": printed}

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(result, *zip(*enumerate(fifty_requests()), strict=True)))


@pytest.fixture(scope="module")
def expected(native, tmp_path_factory):
    return results_of(native, tmp_path_factory.mktemp("native"))


@pytest.mark.parametrize("name", RUNNABLE)
def test_fifty_requests_give_the_same_bytes(name, expected, tmp_path):
    cases = zip(fifty_requests(), results_of(release(name), tmp_path), expected, strict=True)
    assert [request for request, theirs, ours in cases if theirs != ours] == []
