"""What a reader should know before trusting the figures."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.estimates.cohort import Cohort
from reportgen.analysis.metrics.declaration import LabelMetric
from reportgen.analysis.metrics.scores import LOG_LOSS, ROC_AUC
from reportgen.analysis.study import Study
from reportgen.analysis.tallies.rows import EPSILON
from reportgen.evaluation import Model, Note
from reportgen.formatting import count, counted, listed, numbers, quoted, quoted_list

ENOUGH = 30  # clusters per class; the coverage of the intervals is measured down to here


def notes_on(study: Study, models: Sequence[Model]) -> Iterator[Note]:
    yield from _class_notes(study)
    yield from _design_notes(study)
    if any(e.unscored for e in study.models) and study.pairs and sum(bool(e.scores) for e in study.models) > 1:
        yield Note("A model that lacks scores is compared on the rows that every model has scores for.", "info")
    for model, cohort in zip(models, study.models, strict=True):
        yield from _model_notes(study, model, cohort)
        yield from _grid_notes(model, cohort)


def _class_notes(study: Study) -> Iterator[Note]:
    clusters, sizes = study.clusters, study.class_sizes
    if np.count_nonzero(study.actual) == 1:
        only = quoted(study.outcome_name(int(study.actual.argmax())) or "")
        yield Note(f"Every row is {only}, so the baseline is never wrong and no model can beat it.", "warning")
    elif absent := [study.classes[label] for label in np.flatnonzero(sizes == 0)]:
        yield Note(f"No row is truly {quoted_list(absent, last='or')}.", "info")
    if small := [label for label in np.argsort(sizes, kind="stable") if 0 < sizes[label] < ENOUGH - 0.5]:
        which = listed((f"{quoted(study.classes[k], 40)} ({count(max(round(sizes[k]), 1))})" for k in small), most=4)
        what = f"{ENOUGH} rows" if clusters is None else f"{ENOUGH} independent rows’ worth of evidence"
        yield Note(
            f"The intervals are rough: {which} {'has' if len(small) == 1 else 'have'} fewer than {what}.", "warning"
        )


def _design_notes(study: Study) -> Iterator[Note]:
    design = study.predictions.design
    if design and design.weight:
        yield Note(f"Rows are weighted by {quoted(design.weight)}, scaled so that counts add up to the rows.", "info")
    if design and design.test_prevalence and any(LOG_LOSS.key in cohort.tally.means for cohort in study.models):
        yield Note("The probabilities are not shifted to the prevalence in use, so their losses may be high.", "info")
    if design and design.group:
        groups = count(design.clusters or 0)
        yield Note(f"Intervals and tests count the {groups} groups of {quoted(design.group)} as the evidence.", "info")
    if design and design.repeats:
        yield Note(
            f"Each row was predicted {count(design.repeats)} times. Values pool the repeats, counts are their mean, "
            "and a row counts once as evidence.",
            "info",
        )
    if not study.tallier.subset_scores and any(cohort.scores for cohort in study.models):
        yield Note("With this many classes, slices and folds have the metrics of labels only.", "info")


def _model_notes(study: Study, model: Model, cohort: Cohort) -> Iterator[Note]:
    name, tally, labels = quoted(model.name), cohort.tally, cohort.labels
    if labels and (blank := labels.weight @ (labels.outcomes[1] == study.task.outcomes)):
        text = f"{name} has no prediction for {counted(blank, 'row')}, counted as wrong"
        if study.task.label_sets is None:
            yield Note(f"{text}. That lowers its recall and specificity, but is no false alarm.", "warning")
        else:
            yield Note(f"{text} in error rate, and as having no label in the other metrics.", "warning")
    if cohort.unscored:
        text = f"{name} has no finite score for {counted(cohort.unscored, 'row')}, left out of the score metrics only."
        if not isinstance(study.lead, LabelMetric):
            text += " Its verdict is against the baseline of the other rows, which may be easier ones."
        yield Note(text, "warning")
    auc = model.metrics.get(ROC_AUC.key)
    if auc and auc.value is not None and auc.value < 0.5 - 1e-12:
        text = f"{name} has a ROC AUC of {numbers(auc.value, 0.5)[0]}, below chance"
        if auc.is_below(0.5):
            yield Note(f"{text}: its score may belong to another class.", "warning")
        else:
            yield Note(f"{text}, though these rows cannot tell it from 0.5.", "info")
    if tally.ruled_out:
        yield Note(
            f"{name} gives the true class a probability of 0 on {counted(tally.ruled_out, 'row')}. Log loss would be "
            f"infinite, so 0 is clipped to {EPSILON:.1e}, and log loss depends on that choice.",
            "warning" if study.lead.key == LOG_LOSS.key else "info",
        )


def _grid_notes(model: Model, cohort: Cohort) -> Iterator[Note]:
    scores = cohort.scores
    rankings = [r.ranking for r in (*scores.classes.values(), scores.overall) if r] if scores else []
    if bounds := [ranking.error_bounds() for ranking in rankings if ranking.on_grid]:
        auc, precision = (1.05 * max(errors) for errors in zip(*bounds, strict=True))  # so rounding cannot shrink them
        yield Note(
            f"{quoted(model.name)} has too many different scores to keep, so they are binned. ROC AUC is within "
            f"{auc:.1e} of its exact value, and average precision within {precision:.1e}. Calibration and the counts "
            "by threshold use the bins; the confusion matrix and the losses are exact.",
            "info",
        )
