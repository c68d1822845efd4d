"""What every section needs: the models in order, one look for each, and values as text."""

from dataclasses import dataclass
from functools import cached_property

from reportgen import formatting
from reportgen.evaluation import Definition, Estimate, Evaluation, Model

# Okabe and Ito's colours, darkened where they would be faint as text. Shapes repeat what colour says.
COLOURS = ("#0072b2", "#c45300", "#00805d", "#ab4d86", "#946800", "#6a51c4", "#1b7f93", "#8a5a3c")
GLYPHS = ("●", "■", "▲", "◆", "▼", "★", "✚", "✖")
MARKERS = ("o", "s", "^", "D", "v", "*", "P", "X")
MOST_DRAWN = 6  # models in one figure, or with figures of their own


@dataclass(frozen=True)
class Look:
    """How a model or a series is drawn. `slot` picks its colour in the style sheet."""

    name: str
    slot: str
    colour: str
    glyph: str
    marker: str

    @classmethod
    def numbered(cls, name: str, index: int) -> "Look":
        if index >= len(COLOURS):
            return cls(name, "rest", "#57606a", "○", "o")
        return cls(name, str(index), COLOURS[index], GLYPHS[index], MARKERS[index])


BASELINE = Look("baseline", "baseline", "#57606a", "╌", "")


@dataclass(frozen=True)
class Shown:
    """An estimate as text."""

    value: str
    interval: str = ""
    reason: str = ""  # why it is undefined


class Page:
    def __init__(self, report: Evaluation) -> None:
        self.report = report
        self.models = report.ranked
        self.leader = self.models[0]
        self.lead = report.definitions[report.metric]
        self.is_binary = report.task == "binary"
        self.level = f"{100 * report.confidence:g}%"

    @cached_property
    def looks(self) -> dict[str, Look]:
        """A few models keep their colours whatever the ranking; of many, the best get them."""
        order = self.report.models if len(self.models) <= len(COLOURS) else self.models
        return {model.name: Look.numbered(model.name, index) for index, model in enumerate(order)}

    def look(self, model: Model) -> Look:
        return self.looks[model.name]

    def share_of(self, label: str) -> float:
        return self.report.class_counts[self.report.classes.index(label)] / sum(self.report.class_counts)

    @property
    def negative(self) -> str:
        return next(label for label in self.report.classes if label != self.report.positive)

    def values(self, key: str, *values: float) -> list[str]:
        """Values of one metric that are read side by side."""
        is_share = self.report.definitions[key].unit == "share"
        return (formatting.percents if is_share else formatting.numbers)(*values)

    def value(self, key: str, value: float | None) -> str:
        return "undefined" if value is None else self.values(key, value)[0]

    def show(self, key: str, estimate: Estimate | None, interval: bool = True) -> Shown:
        if estimate is None:
            return Shown("–")
        if estimate.value is None or estimate.low is None or estimate.high is None:
            return Shown("undefined", reason=estimate.reason or "")
        if not interval:
            return Shown(self.value(key, estimate.value))
        value, low, high = self._with_bounds(key, estimate.value, estimate.low, estimate.high)
        joint = " to " if estimate.low < 0 else "–"
        return Shown(value, f"{low.removesuffix('%')}{joint}{high.removesuffix('%')}")

    def _with_bounds(self, key: str, value: float, low: float, high: float) -> tuple[str, str, str]:
        """The ends need only differ from each other, unless the value is near 0 or 1 itself."""
        is_share = self.report.definitions[key].unit == "share"
        scale, least, top = (100, 1, 100) if is_share else (1, 3, 1)
        places = max(
            formatting.decimals([scale * value], least, (0, top)),
            formatting.decimals([scale * low, scale * high], least, ()),
        )
        step = 10.0**-places
        # An end that falls short of 0 or 1 is rounded outwards onto it, which claims nothing false.
        low = min(scale * low, top - step) if low < 1 else scale * low
        high = max(scale * high, step) if high > 0 else scale * high
        unit = "%" if is_share else ""
        return (
            formatting.fixed(scale * value, places) + unit,
            formatting.fixed(low, places),
            formatting.fixed(high, places),
        )

    def heading(self, key: str) -> str:
        return self.report.definitions[key].title + arrow(self.report.definitions[key])


def arrow(definition: Definition) -> str:
    return {True: "\xa0↑", False: "\xa0↓", None: ""}[definition.higher_is_better]
