"""Values with intervals on one axis, laid out as HTML so that names wrap and it fits any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.evaluation import Estimate
from reportgen.formatting import fixed
from reportgen.render.page import Look


@dataclass(frozen=True)
class Mark:
    """Positions are percentages of the axis."""

    look: Look
    text: str
    low: float
    value: float
    high: float


@dataclass(frozen=True)
class IntervalPlot:
    marks: list[Mark]
    ticks: list[tuple[float, str]]
    reference: float
    reference_text: str
    worse_side: str  # "left" or "right" of the reference, which is shaded; "" for neither
    axis_text: str

    @property
    def has_long_names(self) -> bool:
        return any(len(mark.look.name) > 28 for mark in self.marks)


def interval_plot(
    entries: Sequence[tuple[Look, Estimate, str]],
    reference: float,
    unit: str,
    texts: tuple[str, str],
    worse_side: str = "",
) -> IntervalPlot:
    """`texts` label the reference line and the axis. `unit` is "%" for shares, or "points" for their differences."""
    defined = [(look, e.low, e.value, e.high, text) for look, e, text in entries if e.value is not None]
    ends = [reference, *(end for _, low, _, high, _ in defined for end in (low, high) if end is not None)]
    start, end = _range(min(ends), max(ends))

    def place(value: float | None) -> float:
        return round(100 * ((value or 0) - start) / (end - start), 2)

    scale, ticks = 100 if unit else 1, round_ticks(start, end)
    places = max(0, -math.floor(math.log10(scale * (ticks[1] - ticks[0])) + 1e-9))
    return IntervalPlot(
        marks=[Mark(look, text, place(low), place(value), place(high)) for look, low, value, high, text in defined],
        ticks=[(place(tick), fixed(scale * tick, places) + ("%" if unit == "%" else "")) for tick in ticks],
        reference=place(reference),
        reference_text=texts[0],
        worse_side=worse_side,
        axis_text=texts[1],
    )


def _range(low: float, high: float) -> tuple[float, float]:
    """With a margin, but never past 0 or 1 where the values stay within them."""
    margin = 0.1 * (high - low) or 0.05
    start = 0 if 0 <= low < 0.6 * high or low == 0 else low - margin
    return max(start, 0) if low >= 0 else start, min(high + margin, 1) if 0 < high <= 1 else high + margin


def round_ticks(start: float, end: float, most: int = 6) -> list[float]:
    magnitude = 10 ** math.floor(math.log10((end - start) / most))
    step = next(m * magnitude for m in (1, 2, 5, 10) if (end - start) / (m * magnitude) <= most)
    return [index * step for index in range(math.ceil(start / step - 1e-9), math.floor(end / step + 1e-9) + 1)]
