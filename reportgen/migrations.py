"""From each earlier format of report.json to the next. A migration adds what is missing, and changes no figure."""

from collections.abc import Callable

from msgspec.structs import replace

from reportgen.evaluation import Comparison, Definition, Evaluation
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
        format_version=2,
        definitions={key: defined(key, own) for key, own in report.definitions.items()},
        comparisons=list(map(judged, report.comparisons)),
        findings=findings_of(report),
    )


MIGRATIONS: frozendict[int, Callable[[Evaluation], Evaluation]] = frozendict({1: from_1})
