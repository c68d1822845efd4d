"""The result is plausible: where something was assumed, no rival reading turns a model at chance into a good one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
lazy from scipy import optimize

from reportgen.formatting import numbers, percent, percents, quoted, quoted_list
from reportgen.loader.execute.scores import scores_in
from reportgen.loader.execute.selection import Selection
from reportgen.loader.infer.agreement import NO_SKILL, Skill, is_confidence_in
from reportgen.loader.infer.drafts import Draft, Task
from reportgen.loader.infer.join import BY_ORDER, keys_of
from reportgen.loader.infer.names import is_firm, parse
from reportgen.loader.infer.scores import BY_CONVENTION, BY_POSITION, NAME_THEM, subject_of
from reportgen.loader.plan import Model
from reportgen.loader.questions import Advice, Question
from reportgen.loader.read.parts import Parts
from reportgen.loader.read.sample import sample
from reportgen.loader.tables.column import Column, combinations
from reportgen.loader.tables.ids import id_text
from reportgen.loader.tables.spelling import folded, is_plain, natural_order
from reportgen.loader.tables.table import Table
from reportgen.predictions import Codes, Floats

CHECKED_ROWS, CHECKED_CELLS = 5000, 2_000_000
IF_POOR = "if the model is that poor"
MOST_SUSPECTS = 20  # classes that seem to follow another's score


@dataclass(frozen=True)
class Trial:
    """One model on a sample of its rows."""

    task: Task
    draft: Draft
    part: Selection
    model: Model

    @cached_property
    def rows(self) -> Selection:
        most = min(CHECKED_ROWS, CHECKED_CELLS // max(len(self.model.scores_of), 1))
        if len(self.part) <= most:
            return self.part
        return self.part.take(np.sort(np.random.default_rng(0).choice(len(self.part), most, replace=False)))

    @property
    def truth(self) -> Column:
        return self.draft.truth_in(self.rows)

    @cached_property
    def scores(self) -> Floats:
        return scores_in(self.rows.table, self.model)

    @cached_property
    def predicted(self) -> Column | None:
        """Labels, unless the model has only a lone score."""
        classes, table = self.task.classes, self.rows.table
        if self.model.prediction:
            codes = classes.encode(self.draft.labels(table, self.model.prediction), table, is_prediction=True)
            return Column.of_codes("", codes.astype(np.int32), [*classes.names, ""])
        owners = list(self.model.scores_of)
        return (
            Column.of_codes("", np.nan_to_num(self.scores, nan=0).argmax(axis=1), owners) if len(owners) > 2 else None
        )

    def skill(self, truth: Column) -> Skill:
        if self.predicted:
            return Skill.of_labels(self.predicted, truth)
        return Skill.of_scores(self.scores[:, -1], truth.is_among({folded(self.model.scores_of[-1])}))

    @property
    def is_poor(self) -> bool:
        return self.skill(self.truth).is_poor

    @property
    def subject(self) -> str:
        return f"{self.part.title}: {subject_of(self.model)}"

    def compared(self, one: Column, other: Column) -> tuple[str, str]:
        """What the report would say against each truth."""
        if self.predicted:
            own, rival = percents(*(self.predicted.agrees_with(truth).mean() for truth in (one, other)))
            return f"an accuracy of {own}", rival
        own, rival = numbers(*((self.skill(truth).value + 1) / 2 for truth in (one, other)), least=2)
        return f"a ROC AUC of {own}", rival


def _trials(task: Task) -> Iterator[Trial]:
    """A line of counts is no row."""
    for draft, part, model in task.models if not task.plan.multilabel else ():
        if not draft.layout.count:
            yield Trial(task, draft, part, model)


def other_columns(task: Task) -> Question | None:
    """Another column may be the truth, or the predictions."""
    for draft, trials in groupby(_trials(task), lambda trial: trial.draft):
        if draft.input.is_arrays or not (all(trial.is_poor for trial in trials) or _has_a_recoding(draft, task)):
            continue
        whole = _with_possible_labels(draft, task)
        for trial in (Trial(task, whole, part, model) for part, model in whole.models):
            if question := _other_truth(trial) or _other_prediction(trial):
                return question
    return None


def _has_a_recoding(draft: Draft, task: Task) -> bool:
    """Going by the first rows, which have every column."""
    head, truth = draft.input.parts(draft.layout).head, draft.layout.truth
    if not truth or draft.truth_table or truth.columns[0] not in head.names or task.said.truth:
        return False
    return any(_recodes(own.head, head[truth.columns[0]].head) for own in _alike(task, draft.unused(head).columns))


def _recodes(column: Column, truth: Column) -> bool:
    return column.distinct == truth.distinct == combinations(column, truth) and not column.agrees_with(truth).all()


def _with_possible_labels(draft: Draft, task: Task) -> Draft:
    """The unused columns of a long input are read only now."""

    def widened(table: Table, parts: Parts) -> Table:
        columns = {*table.names, *(own.name for own in _alike(task, parts.head.columns))}
        if columns == set(table.names):
            return table
        return sample(parts, columns, task.runner) if table.is_sample else parts.held(columns, task.runner)

    if draft.truth_table and draft.truth_input and draft.plan.truth_file:
        draft = replace(draft, truth_table=widened(draft.truth_table, draft.truth_input.parts(draft.plan.truth_file)))
    return replace(draft, table=widened(draft.table, draft.input.parts(draft.layout)))


def _alike(task: Task, columns: list[Column]) -> list[Column]:
    """Those that hold mostly classes."""
    classes = set(map(folded, task.plan.classes))
    few = (column for column in columns if not column.is_wide and column.head.distinct <= 2 * len(classes) + 2)
    return [column for column in few if column.head.share_among(classes) > 0.8]


def _other_truth(trial: Trial) -> Question | None:
    """A firm name yields only to its like, or to the same labels in another coding: a model may copy a feature."""
    if trial.task.said.truth:
        return None
    draft, truth, own = trial.draft, trial.truth, trial.skill(trial.truth)
    table = draft.unused_truths(trial.rows.truths) if draft.truth_table else draft.unused(trial.rows.table)
    rivals = [column for column in _alike(trial.task, table.columns) if parse(column.name).role in (None, "truth")]
    for column in rivals:
        is_rival, skill = own.is_poor and (parse(column.name).role or not is_firm(truth.name)), trial.skill(column)
        if (is_rival and skill.is_far_above(own, len(rivals))) or (_recodes(column, truth) and skill.is_above(own)):
            assumed, rival = trial.compared(truth, column)
            return Question(
                f"{trial.part.title}: the model has {assumed} against {quoted(truth.name)}, "
                f"and {rival} against {quoted(column.name)}.",
                advice=_either("truth", column.name, "if that holds the true labels", truth.name),
            )
    return None


def _other_prediction(trial: Trial) -> Question | None:
    """Under a name that is not firm; or beside a lone score, which may be the confidence in it."""
    if not trial.is_poor:
        return None
    model, truth, table = trial.model, trial.truth, trial.rows.table
    name = (model.prediction.columns if model.prediction else model.scores)[0]
    rivals = [c for c in _alike(trial.task, trial.draft.unused(table).columns) if not c.agrees_with(truth).all()]
    if model.prediction and not trial.task.said.pred and not is_firm(name):
        as_it_is = Advice("pred", name, IF_POOR, is_final=True)
    elif not trial.predicted and len(model.scores_of) == 1 and not trial.task.said.score_of:
        as_it_is = Advice("score_of", model.scores_of[0], IF_POOR, is_final=True)
        rivals = [column for column in rivals if is_confidence_in(table[name], column)]
    else:
        return None
    for column in (own for own in rivals if Skill.of_labels(own, truth).is_far_above(trial.skill(truth), len(rivals))):
        return Question(
            f"{trial.part.title}: {quoted(name)} has {trial.compared(truth, truth)[0]}, no better than chance, "
            f"and {quoted(column.name)} an accuracy of {percent(column.agrees_with(truth).mean())}.",
            advice=[Advice("pred", column.name, "if that holds the predictions"), as_it_is],
        )
    return None


def _either[Value: (str, tuple[str, ...])](option: str, rival: Value, condition: str, assumed: Value) -> list[Advice]:
    return [Advice(option, rival, condition), Advice(option, assumed, IF_POOR, is_final=True)]


def other_row_order(task: Task) -> Question | None:
    """What was taken for ids may be none. And where only one file has ids, the other may be in their sorted order."""
    for trial in _trials(task):
        if not trial.draft.truth_table or task.said.id or not trial.is_poor:
            continue
        for how, rows in _other_joins(trial.draft, trial.part):
            rival = replace(trial, part=rows)
            if rival.skill(rival.truth).is_far_above(trial.skill(trial.truth)):
                key = trial.draft.layout.id if trial.draft.layout.truth_id else None
                return Question(
                    f"{trial.part.title} does no better than chance when joined to {rows.truths.name} "
                    f"by {quoted(key) if key else 'row order'}, and far better {how}.",
                    "" if key else "Give both files a column of ids.",
                    advice=[BY_ORDER, Advice("id", key, IF_POOR, is_final=True)] if key else [BY_ORDER],
                )
    return None


def _other_joins(draft: Draft, part: Selection) -> Iterator[tuple[str, Selection]]:
    table, truths = part.table, part.truths
    if draft.layout.truth_id:
        yield "by row order", replace(part, joined=truths.take(np.argsort(truths.line(np.arange(len(truths))))))
        return
    for column, order in _sorted_orders(table):
        yield f"once {table.name} is sorted by {quoted(column.name)}", replace(part, table=table.take(order))
    for column, order in _sorted_orders(truths):
        yield f"once {truths.name} is sorted by {quoted(column.name)}", replace(part, joined=truths.take(order))


def _sorted_orders(table: Table) -> Iterator[tuple[Column, Codes]]:
    """By each column that could be ids: as text, and as numbers."""
    for column in keys_of(table):
        texts = id_text(column).to_pylist()
        yield column, np.argsort(texts)
        yield column, np.array(sorted(range(len(texts)), key=lambda row: natural_order(texts[row])))


def other_class_order(task: Task) -> Question | None:
    """Scores that nothing names may be other classes'."""
    for trial in _trials(task):
        model = trial.model
        if not model.scores or model.scores_of == "prediction" or model.scores_order:
            continue
        if question := _other_class(trial) if len(model.scores_of) == 1 else _other_order(trial):
            return question
    return None


def _other_class(trial: Trial) -> Question | None:
    task, said, owner = trial.task, trial.task.said, trial.model.scores_of[0]
    is_tried = (task.options.positive, task.options.score_of) != (said.positive, said.score_of)
    is_said = said.score or said.pred or said.positive or trial.draft.input.is_arrays
    if not is_tried and (is_said or trial.model.why.get("scores_of") != BY_CONVENTION):
        return None
    own = Skill.of_scores(trial.scores[:, 0], trial.truth.is_among({folded(owner)}))
    if not Skill(-own.value, own.error).is_far_above(own):
        return None
    other = task.plan.classes[task.classes.find(owner) == 0]
    assumed, rival = numbers((1 + own.value) / 2, (1 - own.value) / 2, least=2)
    return Question(
        f"{trial.subject} has a ROC AUC of {assumed} as the score of {quoted(owner)}, "
        f"and {rival} as that of {quoted(other)}.",
        advice=_either("score_of", other, "if it is that class’s", owner),
    )


def _other_order(trial: Trial) -> Question | None:
    task, model, owners = trial.task, trial.model, tuple(trial.model.scores_of)
    if model.why.get("scores_of") != BY_POSITION and task.options.classes == task.said.classes:
        return None
    truth, is_pair = _places(trial.truth, owners), len(model.scores) == 2
    own = Skill.of_scores(trial.scores[:, 1], truth == 1) if is_pair else NO_SKILL
    # A vector has its order by convention. That of two columns means so little that weaker evidence overrules it.
    if (order := np.array([1, 0]) if own.value < -2 * own.error else _better_order(trial.scores, truth)) is None:
        return None
    likeliest, rivals = np.nan_to_num(trial.scores).argmax(axis=1), tuple(owners[place] for place in order)
    assumed, rival = percents(np.mean(likeliest == truth), np.mean(order[likeliest] == truth))
    orders = _either("classes", rivals, "for that order", owners) if len(owners) <= 12 else []
    return Question(
        f"{trial.subject} names no classes, and the true labels contradict the order {quoted_list(owners, most=6)}.",
        f"That order gives an accuracy of {assumed}, and {quoted_list(rivals, most=6)} gives {rival}.",
        "" if orders else f"{NAME_THEM}.",
        advice=[*orders, *(Advice("score", name, "for that column alone") for name in model.scores if is_pair)],
    )


def other_coding(task: Task) -> Question | None:
    """Predictions may number the classes in another way. With two classes, nothing tells that from a bad model."""
    names = task.plan.classes
    if (task.said.truth and task.said.pred) or not 4 < len(names) ** 2 < CHECKED_CELLS or not all(map(is_plain, names)):
        return None
    for trial in _trials(task):
        if trial.draft.input.is_arrays or not (trial.model.prediction and trial.predicted and trial.is_poor):
            continue
        predicted, truth = _places(trial.predicted, names), _places(trial.truth, names)
        if (order := _better_order(np.equal.outer(predicted, range(len(names))) * 1.0, truth)) is not None:
            assumed, rival = percents(np.mean(predicted == truth), np.mean(np.append(order, -1)[predicted] == truth))
            moved = [f"{names[place]} for {names[own]}" for place, own in enumerate(order) if place != own]
            return Question(
                f"{trial.part.title}: the predictions seem to number the classes differently. "
                f"Their accuracy is {assumed}, and {rival} if they write {', '.join(moved[:4])}.",
                "Write both in the same labels. If the model is that poor, name both columns with --truth and --pred.",
            )
    return None


def _places(labels: Column, order: tuple[str, ...]) -> Codes:
    """Each row's label as its place in the order, or -1."""
    known = {folded(label): place for place, label in enumerate(order)}
    return np.array([known.get(folded(text), -1) for text in labels.coded.texts])[labels.coded.codes]


def _better_order(scores: Floats, truth: Codes) -> Codes | None:
    """For each column the class that it follows, if some class follows another's column far better than its own."""
    usable = np.isfinite(scores).all(axis=1) & (truth >= 0)
    scores, truth, width = scores[usable], truth[usable], scores.shape[1]
    if not len(truth):
        return None
    order, sizes = np.argsort(truth, kind="stable"), np.bincount(truth, minlength=width)
    standard = (scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-12)
    lift, present = np.zeros((width, width)), np.flatnonzero(sizes)
    sums = np.add.reduceat(standard[order], (np.cumsum(sizes) - sizes)[present])
    lift[present] = sums / np.sqrt(sizes[present, None])

    def follows_another(place: int, column: int) -> bool:
        own, rival = (Skill.of_scores(scores[:, index], truth == place) for index in (place, column))
        return own.is_poor and rival.is_far_above(own, width * (width - 1) // 2)

    best, worst_first = lift.argmax(axis=1).tolist(), np.argsort(lift.diagonal() - lift.max(axis=1)).tolist()
    suspects = [place for place in worst_first[:MOST_SUSPECTS] if best[place] != place]
    if not any(follows_another(place, best[place]) for place in suspects):
        return None
    columns = optimize.linear_sum_assignment(lift + 1e-9 * np.eye(width), maximize=True)[1]
    return np.argsort(columns) if any(follows_another(place, columns[place]) for place in suspects) else None
