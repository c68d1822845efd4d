"""What the index needs of a run. It is kept beside the run's pages, so an unchanged run is not opened again."""

from reportgen.evaluation import Definition, Estimate, Evaluation, Model, Record, TestSet, Verdict
from reportgen.render.page import Page
from reportgen.render.wording.verdict import verdict_of

COMMON_METRICS = ("error_rate", "roc_auc")  # runs that lead with different metrics are ranked by one of these


class Result(Record, frozen=True):
    model: str
    metrics: dict[str, Estimate]
    partial: list[str]  # the metrics that leave rows out

    @classmethod
    def of(cls, report: Evaluation, model: Model, keys: list[str]) -> Result:
        metrics = {key: model.metrics[key] for key in keys if key in model.metrics}
        return cls(model.name, metrics, [key for key in metrics if report.leaves_out(model, key)])


class Summary(Record, frozen=True):
    name: str
    title: str
    created: str
    test_set: TestSet
    n: int
    classes: int
    positive: str | None
    confidence: float
    metric: str
    definitions: dict[str, Definition]
    baselines: dict[str, float | None]
    results: list[Result]  # the leader first
    headline: str
    tone: Verdict
    requirements: int
    failures: int
    warnings: int
    candidate: str | None

    @property
    def focus(self) -> Result:
        """The candidate, or else the leader."""
        return next((result for result in self.results if result.model == self.candidate), self.results[0])

    @classmethod
    def of(cls, name: str, report: Evaluation) -> Summary:
        keys = [key for key in dict.fromkeys([report.metric, *COMMON_METRICS]) if key in report.ranked[0].metrics]
        conclusion = verdict_of(Page(report))
        baselines = {key: report.baseline.metrics[key].value for key in keys}
        return cls(
            name=name,
            title=report.title,
            created=report.created,
            test_set=report.test_set,
            n=report.n,
            classes=len(report.classes),
            positive=report.positive,
            confidence=report.confidence,
            metric=report.metric,
            definitions={key: report.definitions[key] for key in keys},
            baselines=baselines | {report.metric: report.baseline.best_rule.value},
            results=[Result.of(report, model, keys) for model in report.ranked],
            headline=str(conclusion.headline),
            tone=conclusion.tone,
            requirements=len(report.requirements),
            failures=len(report.failures),
            warnings=len(report.warnings),
            candidate=report.candidate,
        )
