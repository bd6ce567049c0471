"""Speed against size as an SVG picture, with a panel for each class."""

import math
from collections.abc import Iterator
from statistics import geometric_mean

from suite.measure import PRECISIONS, Result
from suite.tables import by_class

#: The name and the colour of each time in a report.
SERIES = {
    "seconds": ("Volute", "#0b62a4"),
    "fftw_seconds": ("FFTW", "#d95f02"),
    "ipp_seconds": ("IPP", "#1b9e77"),
    "mkl_seconds": ("MKL", "#7a7a7a"),
}
COLUMNS = 3
WIDTH, HEIGHT = 300, 190
LEFT, RIGHT, TOP, BOTTOM = 38, 274, 26, 162
LEGEND_HEIGHT = 44


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{words}</text>'


def curve(results: list[Result], field: str, precision: str) -> list[tuple[float, float]]:
    """Log2 of the bytes against GFLOP/s. Cases of about one size are averaged."""
    speeds: dict[float, list[float]] = {}
    for result in results:
        report = result.report
        if result.precision == precision and field in report:
            size = round(8 * math.log2(report["data_bytes"])) / 8
            speeds.setdefault(size, []).append(report["gflops"] * report["seconds"] / report[field])
    return [(size, geometric_mean(speeds[size])) for size in sorted(speeds)]


def size_text(power: int) -> str:
    return f"{2 ** (power % 10)} {('B', 'KiB', 'MiB', 'GiB')[power // 10]}"


def panel(name: str, results: list[Result]) -> Iterator[str]:
    curves = {(field, each): curve(results, field, each) for field in SERIES for each in PRECISIONS}
    points = [point for each in curves.values() for point in each]
    first = math.floor(min(size for size, _ in points))
    last = max(math.ceil(max(size for size, _ in points)), first + 1)
    fastest = max(speed for _, speed in points)
    step = next(s for s in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 10000) if fastest <= 5 * s)
    top = step * math.ceil(fastest / step)

    def place(size: float, speed: float) -> tuple[float, float]:
        x = LEFT + (RIGHT - LEFT) * (size - first) / (last - first)
        return x, BOTTOM - (BOTTOM - TOP) * speed / top

    yield text(LEFT, TOP - 10, name, 'font-weight="bold"')
    for speed in range(0, top + 1, step):
        y = place(first, speed)[1]
        yield f'<path d="M{LEFT} {y:.0f}H{RIGHT}" stroke="#ddd"/>'
        yield text(LEFT - 5, y + 4, str(speed), 'text-anchor="end"')
    for power in range(first, last + 1, math.ceil((last - first) / 4)):
        yield text(place(power, 0)[0], BOTTOM + 15, size_text(power), 'text-anchor="middle"')
    for (field, precision), each in curves.items():
        if each:
            path = " ".join("{:.0f},{:.0f}".format(*place(*point)) for point in each)
            dashes = ' stroke-dasharray="4 3"' if precision == "f32" else ""
            style = f'fill="none" stroke="{SERIES[field][1]}" stroke-width="1.6"{dashes}'
            yield f'<polyline points="{path}" {style}/>'


def chart(results: list[Result]) -> str:
    groups = by_class(results)
    width, height = COLUMNS * WIDTH, LEGEND_HEIGHT + math.ceil(len(groups) / COLUMNS) * HEIGHT
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        + 'font-family="sans-serif" font-size="11">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(
            LEFT, 18, "GFLOP/s against the bytes of input and output. Solid is f64, and dashed f32."
        ),
    ]
    shown = [style for field, style in SERIES.items() if any(field in r.report for r in results)]
    for i, (name, colour) in enumerate(shown):
        lines.append(text(LEFT + 60 * i, 35, name, f'fill="{colour}" font-weight="bold"'))
    for i, (name, group) in enumerate(groups.items()):
        x, y = i % COLUMNS * WIDTH, LEGEND_HEIGHT + i // COLUMNS * HEIGHT
        lines += [f'<g transform="translate({x} {y})">', *panel(name, group), "</g>"]
    return "\n".join([*lines, "</svg>\n"])
