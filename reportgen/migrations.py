"""From each earlier format of report.json to the next. A migration adds what is missing, and changes no figure."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from reportgen.evaluation import Comparison, Definition, Evaluation, Note
lazy from reportgen.analysis.findings import findings_of

MINOR = ("errors_avoided", "kappa", "npv", "fpr", "fnr", "prevalence", "fbeta", "fbeta_macro", "specificity_macro")


def from_1(report: Evaluation) -> Evaluation:
    """Version 1 left findings, and some traits of the metrics, to be worked out while it was drawn."""

    def defined(key: str, own: Definition) -> Definition:
        average = key.rpartition("_")[2] if own.average_of else None
        by_rows_right = key in ("accuracy", "error_rate", "errors_avoided")
        return replace(own, average=average, minor=key in MINOR, by_rows_right=by_rows_right)

    def judged(own: Comparison) -> Comparison:
        is_ahead = ((own.difference.value or 0) > 0) == report.definitions[own.metric].higher_is_better
        is_open = own.p_adjusted >= 1 - report.confidence
        return replace(own, verdict="inconclusive" if is_open else "better" if is_ahead else "worse")

    return replace(
        report,
        notes=[*report.notes, *_methods_of_1(report)],
        format_version=2,
        definitions={key: defined(key, own) for key, own in report.definitions.items()},
        comparisons=list(map(judged, report.comparisons)),
        findings=findings_of(report),
    )


def _methods_of_1(report: Evaluation) -> Iterator[Note]:
    """Where the page would otherwise describe tests that these figures did not have."""
    if len(report.models) > 2 and report.standing:
        yield Note("This report named a winner only after Holm’s correction over all pairs of models.", "info")
    if any(model.repeats for model in report.models) and report.comparisons:
        yield Note("In this report, every gap between models allows for the spread across repeats.", "info")
    if any(model.folds for model in report.models):
        yield Note("This report’s tests ignore that folds share training data, and find a lead too easily.", "info")


MIGRATIONS: frozendict[int, Callable[[Evaluation], Evaluation]] = frozendict({1: from_1})
