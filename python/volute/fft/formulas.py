"""The formulas that compute a problem, and the parts of the arrays that each works on."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from volute.fft.problem import Problem, opposite
from volute.layout import View

#: The ends that an orthogonal transform weights: of its input by √2, and of its output by 1/√2.
_WEIGHTED_ENDS = {
    "DCT1": ({0, -1}, {0, -1}),
    "DCT2": (set(), {0}),
    "DCT3": ({0}, set()),
    "DST2": (set(), {-1}),
    "DST3": ({-1}, set()),
}


class Step(NamedTuple):
    formula: str
    #: The option of that name.
    norm: str
    source: View
    target: View
    axes: Sequence[int]
    reads_output: bool = False


def steps_for(problem: Problem, source: View, target: View) -> list[Step]:
    """The source has the problem's own shape, and is complex for `IRDFT`."""
    family, axes = problem.family, list(problem.sizes)
    # The code takes the last axis for the one whose values are neighbours.
    free = len(axes) - family.endswith("RDFT")
    axes[:free] = sorted(axes[:free], key=lambda axis: -abs(target.strides[axis]))
    sizes = [problem.sizes[axis] for axis in axes]
    if family in ("DFT", "IDFT") and source.dtype.kind != "c":
        return _of_real_input(problem, source, target, axes)
    if not family.endswith("DFT") and source.dtype.kind == "c":
        source, target = source.as_reals(), target.as_reals()
    return [Step(*_formula_of(problem, sizes), source, target, axes)]


def period_of(family: str, n: int) -> int:
    """The size of the DFT that the transform is a part of."""
    return n if family.endswith("DFT") else 2 * (n + {"DCT1": -1, "DST1": 1}.get(family, 0))


def _formula_of(problem: Problem, sizes: list[int]) -> tuple[str, str]:
    """With its option `norm`, which only a transform that stands alone can have."""
    family, norm = problem.family, problem.norm
    formula = f"{family}({sizes})"
    is_scaled = norm == "ortho" or (norm == "backward") == family.startswith("I")
    if problem.is_conjugated:
        conjugates = [*(f"I({n})" for n in sizes[:-1]), f"Conj({sizes[-1] // 2 + 1})"]
        factors = [_tensor(conjugates), formula]
        formula = " * ".join(factors if family == "RDFT" else reversed(factors))
    elif family not in _WEIGHTED_ENDS or problem.is_weighted == (norm == "ortho"):
        return formula, norm if is_scaled else "none"
    elif problem.is_weighted:
        inputs, outputs = _WEIGHTED_ENDS[family]
        formula = _tensor(
            [
                f"({_weights(n, outputs, '1/sqrt(2)')} * {family}({n})"
                f" * {_weights(n, inputs, 'sqrt(2)')})"
                for n in sizes
            ]
        )
    period = prod(period_of(family, n) for n in sizes)
    factor = f"1/sqrt({period})" if norm == "ortho" else f"1/{period}"
    return f"{factor} * {formula}" if is_scaled else formula, "none"


def _of_real_input(problem: Problem, source: View, target: View, axes: list[int]) -> list[Step]:
    """A real DFT gives the first half of the last axis, and Y[-k] = conj(Y[k]) the rest."""
    half = problem._replace(family="RDFT")
    if problem.family == "IDFT":
        half = half._replace(is_conjugated=True, norm=opposite(problem.norm))
    sizes = [problem.sizes[axis] for axis in axes]
    last, bins = axes[-1], sizes[-1] // 2 + 1
    steps = [Step(*_formula_of(half, sizes), source, target.part(last, 0, bins), axes)]
    if rest := sizes[-1] - bins:
        negations = [f"(I(1) (+) J({n - 1}))" if n > 1 else "I(1)" for n in sizes[:-1]]
        mirror = _tensor([*negations, f"(Conj({rest}) * J({rest}))"])
        parts = target.part(last, 1, rest), target.part(last, bins, rest)
        steps.append(Step(mirror, "none", *parts, axes, reads_output=True))
    return steps


def _tensor(factors: list[str]) -> str:
    return f"({' (x) '.join(factors)})"


def _weights(n: int, ends: set[int], weight: str) -> str:
    """The identity, but with `weight` at some of its ends."""
    first, last = ([f"({weight} * I(1))"] * (end in ends) for end in (0, -1))
    between = [f"I({n - len(ends)})"] * (n > len(ends))
    return f"({' (+) '.join([*first, *between, *last])})"
