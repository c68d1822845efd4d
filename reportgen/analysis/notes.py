"""What a reader should know before trusting the figures."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.label_estimates import counts_of
from reportgen.analysis.metrics.scores import EPSILON, LOG_LOSS, ROC_AUC
from reportgen.analysis.study import Study
from reportgen.analysis.tally import ModelTally
from reportgen.evaluation import Model, Note
from reportgen.formatting import count, counted, listed, number, quoted, quoted_list

ENOUGH_ROWS = 30  # per class; the coverage of the intervals is measured down to here


def notes_on(study: Study, models: Sequence[Model]) -> Iterator[Note]:
    yield from _class_notes(study)
    for model, tally in zip(models, study.tally.models, strict=True):
        yield from _model_notes(study, model, tally)


def _class_notes(study: Study) -> Iterator[Note]:
    sizes = dict(zip(study.classes, study.actual, strict=True))
    absent = [label for label, size in sizes.items() if size == 0]
    if np.count_nonzero(study.actual) == 1:
        only = quoted(study.classes[int(study.actual.argmax())])
        yield Note(f"Every row is {only}, so the baseline is never wrong and no model can beat it.", "warning")
    elif absent:
        yield Note(f"No row’s true class is {quoted_list(absent, last='or')}.", "info")
    if small := sorted((label for label, size in sizes.items() if 0 < size < ENOUGH_ROWS), key=sizes.__getitem__):
        which = listed((f"{quoted(label)} ({count(sizes[label])})" for label in small), most=4)
        verb = "has" if len(small) == 1 else "have"
        yield Note(f"The intervals are rough: {which} {verb} fewer than {ENOUGH_ROWS} rows.", "warning")


def _model_notes(study: Study, model: Model, tally: ModelTally) -> Iterator[Note]:
    name = quoted(model.name)
    if tally.confusion is not None and (blank := counts_of(tally.confusion, study.task).blank.sum()):
        yield Note(f"{name} has no prediction for {counted(blank, 'row')}, counted as wrong.", "warning")
    if (tally.scores or tally.forecasts) and (unscored := study.rows - tally.scored.sum()):
        text = f"{name} has no finite score for {counted(unscored, 'row')}, left out of the score metrics only."
        yield Note(text, "warning")
    auc = model.metrics.get(ROC_AUC.key)
    if auc and auc.value is not None and auc.value < 0.5 - 1e-12:
        text = f"{name} has a ROC AUC of {number(auc.value)}, below chance: its score may belong to another class."
        yield Note(text, "warning" if auc.is_below(0.5) else "info")
    if tally.ruled_out:
        yield Note(
            f"{name} gives the true class a probability of 0 on {counted(tally.ruled_out, 'row')}. Log loss and "
            f"the calibration slope would be undefined, so 0 is clipped to {EPSILON:.1e}; both depend on that choice.",
            "warning" if study.lead.key == LOG_LOSS.key else "info",
        )
