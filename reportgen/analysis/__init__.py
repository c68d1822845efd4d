"""From predictions to an evaluation: `decisions`, `tallies`, `estimates`, `comparisons`, `results`, `findings`."""

from datetime import datetime

from msgspec.structs import replace

from reportgen.analysis.comparisons.training import is_cross_validated
from reportgen.analysis.decisions.costs import with_costs
from reportgen.analysis.decisions.operating_points import decide
from reportgen.analysis.findings import findings_of
from reportgen.analysis.results.assess import assess_baseline, assess_model, classes_worth_a_curve
from reportgen.analysis.results.glossary import definitions
from reportgen.analysis.results.notes import notes_on
from reportgen.analysis.results.requirements import judge_requirements
from reportgen.analysis.results.standing import compare_models, ranks
from reportgen.analysis.study import Study
from reportgen.evaluation import FORMAT_VERSION, Evaluation, SharedMistakes
from reportgen.options import Options
from reportgen.predictions import Predictions
from reportgen.version import VERSION


def analyse(predictions: Predictions, options: Options, created: datetime, author_notes: str = "") -> Evaluation:
    predictions, points = decide(with_costs(predictions, options), options)
    study = Study(predictions, options, points)
    predictions = study.predictions
    curved = classes_worth_a_curve(study)
    places = ranks([cohort.value(study.lead) for cohort in study.models], study.lead.sign)
    models = [assess_model(study, cohort, rank, curved) for cohort, rank in zip(study.models, places, strict=True)]
    comparisons, standing = compare_models(study, models)
    positive, shared = predictions.positive, study.tally.shared_mistakes
    report = Evaluation(
        format_version=FORMAT_VERSION,
        reportgen_version=VERSION,
        created=created.strftime("%Y-%m-%dT%H:%M:%SZ"),
        title=options.title or "Classification report",
        task=study.task.kind,
        n=round(study.rows),
        classes=list(study.classes),
        class_counts=study.task.by_class(study.actual).tolist(),
        positive=None if positive is None else study.classes[positive],
        metric=study.lead.key,
        confidence=options.confidence,
        baseline=assess_baseline(study, models),
        models=models,
        standing=standing,
        comparisons=comparisons,
        requirements=list(judge_requirements(study, models, comparisons)),
        test_set=predictions.test_set,
        notes=[*predictions.notes, *notes_on(study, models)],
        sources=list(predictions.sources),
        arguments=list(predictions.arguments),
        definitions=definitions(study, models),
        design=predictions.design
        and replace(predictions.design, effective_rows=study.clusters and study.clusters.effective),
        shown_columns=list(options.show),
        shared_mistakes=shared and SharedMistakes(shared.count, shared.named(study.outcome_name)),
        candidate=options.candidate,
        author_notes=author_notes,
        cross_validated=is_cross_validated(study),
        costs=None if predictions.costs is None else predictions.costs.tolist(),
        sections=list(options.sections),
    )
    return replace(report, findings=findings_of(report))
