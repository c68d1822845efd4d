"""What every section needs: the models in order, one look for each, and values as text."""

from dataclasses import dataclass
from functools import cached_property

from reportgen import formatting
from reportgen.evaluation import Definition, Estimate, Evaluation, Model

# Okabe and Ito's colours, darkened where they would be faint as text. Shapes repeat what colour says.
COLOURS = ("#0072b2", "#c45300", "#00805d", "#ab4d86", "#946800", "#6a51c4", "#1b7f93", "#8a5a3c")
GLYPHS = ("●", "■", "▲", "◆", "▼", "✚", "✖", "★")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
MOST_DRAWN = 6  # models shown in full; the rest are folded away, and only ranked in the PDF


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


BASELINE = Look("baseline", "baseline", "#57606a", "╍", "")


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
        self.focus = next((model for model in self.models if model.name == report.candidate), self.leader)
        # The candidate is shown in full wherever it ranks.
        best = [model.name for model in self.models if model is not self.focus][: MOST_DRAWN - 1]
        self.featured = [model for model in self.models if model is self.focus or model.name in best]
        self.others = [model for model in self.models if model is not self.focus and model.name not in best]
        self.featured_first = self.featured + self.others
        self.lead = report.definitions[report.metric]
        self.is_binary = report.task == "binary"
        self.level = f"{100 * report.confidence:g}%"

    @cached_property
    def looks(self) -> dict[str, Look]:
        """A few models keep their colours whatever the ranking; of many, the featured get them."""
        order = self.report.models if len(self.models) <= len(COLOURS) else self.featured_first
        return {model.name: Look.numbered(model.name, index) for index, model in enumerate(order)}

    def look(self, model: Model) -> Look:
        return self.looks[model.name]

    def share_of(self, label: str) -> float:
        return self.report.class_counts[self.report.classes.index(label)] / self.report.n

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
        return show(self.report.definitions[key], estimate, interval)

    def heading(self, key: str) -> str:
        return self.report.definitions[key].title + arrow(self.report.definitions[key])


def show(definition: Definition, estimate: Estimate | None, interval: bool = True) -> Shown:
    if estimate is None:
        return Shown("–")
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return Shown("undefined", reason=estimate.reason or "")
    top, least, unit = (100, 1, "%") if definition.unit == "share" else (1, 3, "")
    value, low, high = (top * number for number in (estimate.value, estimate.low, estimate.high))
    places = formatting.decimals([value], least, (0, top))
    if not interval:
        return Shown(formatting.fixed(value, places) + unit)
    places = max(places, formatting.decimals([low, high], least, ()))
    # An end may round outwards onto 0 or 1, which claims nothing false, but never inwards.
    step = 10.0**-places
    low, high = min(low, top - step) if low < top else low, max(high, step) if high > 0 else high
    ends = [formatting.fixed(end, places) for end in (low, high)]
    return Shown(formatting.fixed(value, places) + unit, (" to " if low < 0 else "–").join(ends))


def arrow(definition: Definition) -> str:
    return {True: "\xa0↑", False: "\xa0↓", None: ""}[definition.higher_is_better]
