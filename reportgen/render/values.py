"""Estimates as text."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.evaluation import Definition, Estimate, Interval
from reportgen.formatting import decimals, fixed, numbers, percents


@dataclass(frozen=True)
class Shown:
    value: str
    interval: str = ""
    reason: str = ""  # why it is undefined


def show(definition: Definition, estimate: Estimate | None) -> Shown:
    return show_together(definition, [estimate])[0]


def show_together(definition: Definition, estimates: Sequence[Estimate | None]) -> list[Shown]:
    """Estimates that a reader compares get the same decimals."""
    top, least, unit = (100, 1, "%") if definition.unit == "share" else (1, 3, "")
    scaled = [Interval(*(top * x for x in e.defined)) if e and e.defined else None for e in estimates]
    needed = (
        max(decimals([value], least, (0, top)), decimals(ends, least, ())) for value, *ends in filter(None, scaled)
    )
    places = max(needed, default=least)
    step = 10.0**-places

    def one(estimate: Estimate | None, interval: Interval | None) -> Shown:
        if interval is None:
            return bare(definition, estimate)
        value, low, high = interval
        # An end may round outwards onto 0 or 1, which claims nothing false, but never inwards.
        low, high = min(low, top - step) if low < top else low, max(high, step) if high > 0 else high
        between = " to " if low < 0 else "–"
        rough = " rough" if estimate and estimate.rough else ""
        return Shown(fixed(value, places) + unit, fixed(low, places) + between + fixed(high, places) + rough)

    return list(map(one, estimates, scaled, strict=True))


def bare(definition: Definition, estimate: Estimate | None) -> Shown:
    """Without the interval."""
    if estimate is None:
        return Shown("–")
    if estimate.value is None:
        return Shown("undefined", reason=estimate.reason or "")
    return Shown(texts(definition, estimate.value)[0])


def texts(definition: Definition, *values: float) -> list[str]:
    """With enough decimals to tell them apart."""
    return (percents if definition.unit == "share" else numbers)(*values)


def heading(definition: Definition) -> str:
    return definition.title + {True: "\xa0↑", False: "\xa0↓", None: ""}[definition.higher_is_better]
