"""The results as Markdown."""

from collections.abc import Callable, Iterable
from statistics import geometric_mean

from suite.measure import Result

Figure = Callable[[Result], float | None]

FIGURES: dict[str, Figure] = {
    "fastest peer": lambda result: result.against_fastest_peer(),
    "the same, untimed": lambda result: result.against_fastest_peer("untimed_seconds"),
    "FFTW": lambda result: result.ratio("fftw_seconds"),
    "IPP": lambda result: result.ratio("ipp_seconds"),
    "MKL": lambda result: result.ratio("mkl_seconds"),
    "one thread": lambda result: result.ratio("one_thread_seconds"),
    "factors apart": lambda result: result.ratio("factors_seconds"),
    "transforms alone": lambda result: result.ratio("transforms_seconds"),
    "share of the limit": lambda result: result.share_of_limit,
}


def markdown(head: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, ["---"] * len(head), *rows])


def values_of(figure: Figure, results: list[Result]) -> list[float]:
    return [value for value in map(figure, results) if value is not None]


def measured_figures(results: list[Result]) -> dict[str, Figure]:
    return {name: figure for name, figure in FIGURES.items() if values_of(figure, results)}


def by_class(results: list[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.group, []).append(result)
    return groups


def class_table(results: list[Result]) -> str:
    """The geometric mean of each figure, with the worst case in parentheses."""

    def cell(values: list[float]) -> str:
        return f"{geometric_mean(values):.2f} ({min(values):.2f})" if values else ""

    figures = measured_figures(results)
    rows = (
        [f"`{name}`", *(cell(values_of(figure, group)) for figure in figures.values())]
        for name, group in by_class(results).items()
    )
    return markdown(["class", *figures], rows)


def case_table(results: list[Result]) -> str:
    figures = measured_figures(results)

    def row(result: Result) -> list[str]:
        values = (figure(result) for figure in figures.values())
        return [
            f"`{result.case}`",
            result.precision,
            f"{result.report['seconds'] * 1e9:,.1f}",
            *("" if value is None else f"{value:.2f}" for value in values),
            "arithmetic" if result.arithmetic_seconds >= result.memory_seconds else "memory",
        ]

    return markdown(["case", "precision", "ns", *figures, "limit"], map(row, results))
