"""What every section needs: the models in order, one look for each, and values as text."""

from collections.abc import Sequence
from functools import cached_property

from reportgen.evaluation import Estimate, Evaluation, Finding, FindingKind, Metrics, Model
from reportgen.formatting import counted, exact, percent, quoted
from reportgen.render import values
from reportgen.render.looks import COLOURS, Look, short_names
from reportgen.render.shortening import for_display
from reportgen.render.values import Shown

MOST_DRAWN = 6  # models shown in full; the rest are folded away, and only ranked in the PDF


class Page:
    def __init__(self, report: Evaluation) -> None:
        self.report = report = for_display(report)
        self.models = report.ranked
        self.leader = self.models[0]
        self.focus = next((model for model in self.models if model.name == report.candidate), self.leader)
        # The candidate is shown in full wherever it ranks.
        best = [model.name for model in self.models if model is not self.focus][: MOST_DRAWN - 1]
        self.featured = [model for model in self.models if model is self.focus or model.name in best]
        self.others = [model for model in self.models if model is not self.focus and model.name not in best]
        self.featured_first = self.featured + self.others
        self.focus_first = sorted(self.featured_first, key=lambda model: model is not self.focus)
        self.lead = report.definitions[report.metric]
        self.is_binary = report.task == "binary"
        self.level = f"{100 * report.confidence:g}%"
        self.is_weighted = bool(report.design and (report.design.weight or report.design.test_prevalence))
        self.rows_noun = "weighted rows" if self.is_weighted else "rows"
        self.class_nouns = ("label", "labels") if report.task == "multilabel" else ("class", "classes")

    @cached_property
    def _looks(self) -> dict[str, Look]:
        """A few models keep their colours whatever the ranking; of many, the featured get them."""
        order = self.report.models if len(self.models) <= len(COLOURS) else self.featured_first
        names = [model.name for model in order]
        return {names[index]: Look.numbered(short, index) for index, short in enumerate(short_names(names))}

    def findings(self, model: Model | None, *kinds: FindingKind) -> list[Finding]:
        """Of that model, or of any."""
        return [own for own in self.report.findings if own.kind in kinds and (model is None or own.model == model.name)]

    def look(self, model: Model) -> Look:
        return self._looks[model.name]

    @property
    def facts(self) -> list[str]:
        """What was tested, in a few words each."""
        report, design = self.report, self.report.design
        facts = [counted(len(self.models), "model"), counted(report.n, "row")]
        if report.positive is None:
            facts.append(counted(len(report.classes), *self.class_nouns))
        else:
            facts.append(f"positive class {quoted(report.positive)} ({percent(self.share_of(report.positive))})")
        cuts = {model.thresholds.in_use if model.thresholds else None for model in self.models}
        if len(cuts) == 1 and (cut := cuts.pop()) is not None and not any(m.operating_point for m in self.models):
            facts.append(f"threshold {exact(cut)}")
        if design and design.weight:
            facts.append(f"weighted by {quoted(design.weight)}")
        if design and design.group:
            facts.append(counted(design.clusters or 0, "group"))
        if design and design.repeats:
            facts.append(counted(design.repeats, "repeat"))
        return facts

    @property
    def negative(self) -> str:
        return next(label for label in self.report.classes if label != self.report.positive)

    @property
    def majority(self) -> str:
        """The baseline's class, unless costs chose another."""
        report = self.report
        is_by_cost = report.metric == "expected_cost" and report.costs
        return max(report.classes, key=self.share_of) if is_by_cost else report.baseline.label

    def share_of(self, label: str) -> float:
        return self.report.class_counts[self.report.classes.index(label)] / self.report.n

    def values(self, key: str, *numbers: float) -> list[str]:
        return values.texts(self.report.definitions[key], *numbers)

    def value(self, key: str, number: float | None) -> str:
        return "undefined" if number is None else self.values(key, number)[0]

    def show(self, key: str, estimate: Estimate | None) -> Shown:
        return values.show(self.report.definitions[key], estimate)

    def bare(self, key: str, estimate: Estimate | None) -> Shown:
        return values.bare(self.report.definitions[key], estimate)

    def compared(self, key: str, metrics: Sequence[Metrics]) -> list[Shown]:
        """One metric of several models, with the same decimals."""
        return values.show_together(self.report.definitions[key], [own.get(key) for own in metrics])

    def heading(self, key: str) -> str:
        return values.heading(self.report.definitions[key])

    def term(self, key: str) -> str:
        """The glossary entry that explains a metric."""
        return self.report.definitions[key].average_of or key
