"""Rules for the classes of a task: one list for all models, and which of them is positive."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from reportgen import limits
from reportgen.errors import did_you_mean
from reportgen.evaluation import Note
from reportgen.formatting import count, counted, quoted, quoted_list
from reportgen.loader.execute import class_sizes
from reportgen.loader.execute.classes import digest
from reportgen.loader.infer.drafts import Task
from reportgen.loader.infer.unseen import Unseen, unseen_in
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.cells import labels_of
from reportgen.loader.tables.spelling import (
    MISSING,
    OPPOSITES,
    folded,
    identity,
    is_plain,
    natural_order,
    places,
    spelling,
)


def classes(task: Task) -> Task | Question:
    options, first = task.options, task.drafts[0]
    true = present({*labels_of(draft.truth_in(draft.rows)) for draft in task.drafts}, options.missing)
    if not true:
        return Question(f"{quoted(first.truth_in(first.rows).name)} holds no labels: every cell is empty or missing.")
    if len(set(map(identity, options.classes))) < len(options.classes):
        return Question("--classes names a class twice.", "Name each once, in the order of the scores.")
    if options.classes and set(map(folded, options.classes)).isdisjoint(map(folded, true)):
        return Question(
            f"--classes names none of the true labels in {first.name}: {quoted_list(sorted(true), most=5)}.",
            "Write the classes as the true labels are written.",
        )
    declared = [*_declared(task), *options.classes, *options.ordered]
    if isinstance(unseen := unseen_in(task, true, declared), Question):
        return unseen
    seen = set(map(folded, (*true, *unseen.predicted)))
    nameless = [(part.table, model.scores) for _, part, model in task.models if model.scores and not model.scores_of]
    for width in {table[scores[0]].width * len(scores) for table, scores in nameless}:
        declared += places(width) if seen < set(places(width)) else ()  # a nameless vector's classes are its places
    names, notes = _distinct(true, unseen.predicted, declared)
    if len(names) == 1 and not (names := [*names, *_opposite(names[0])])[1:]:
        return Question(
            f"Every true and predicted label is {quoted(names[0])}, so there is nothing to tell apart.",
            "Evaluate on rows of at least two classes.",
        )
    if len(names) > limits.CLASSES:
        return Question(f"There are {count(len(names))} classes; the limit is {count(limits.CLASSES)}.")
    return _with_classes(task.noting(*notes[:10]), sorted(names, key=natural_order), true, unseen)


def _declared(task: Task) -> Iterable[str]:
    """The classes that have a score, or in a multilabel task a column or a place, though perhaps no rows."""
    for draft, _, model in task.models:
        yield from () if model.scores_of == "prediction" else model.scores_of
        for labels in (draft.layout.truth, model.prediction) if task.plan.multilabel else ():
            yield from labels.classes if labels else ()


def present(texts: Iterable[str], missing: Collection[str]) -> list[str]:
    """The true labels as they are shown. Among words, NA and the like are classes."""
    absent = {"", *map(folded, missing)}
    labels = {identity(text): spelling(text) for text in sorted(texts, reverse=True) if folded(text) not in absent}
    words = [label for label in labels.values() if label.casefold() not in MISSING]
    return words if all(map(is_plain, words)) else list(labels.values())


def _distinct(true: list[str], predicted: list[str], declared: list[str]) -> tuple[list[str], list[Note]]:
    """Labels that differ only in case are one class, unless each is both true and predicted."""
    true_ones, predicted_ones = ({identity(label): spelling(label) for label in own} for own in (true, predicted))
    shown, alike, names = predicted_ones | true_ones, defaultdict(list), []
    notes = [
        Note(f"{quoted(label)} is read as a class. If it marks no label, add {Advice('missing', label)}.", "warning")
        for label in true
        if label.casefold() in MISSING and label != "-"
    ]
    for label in sorted(shown, key=lambda label: (label not in true_ones, label)):
        alike[folded(label)].append(label)
    for same in alike.values():
        are_apart = all(label in true_ones and label in predicted_ones for label in same)
        names += [shown[label] for label in (same if are_apart else same[:1])]
        if len(same) > 1 and are_apart:
            notes.append(
                Note(f"{quoted_list(same)} are each both true and predicted, so they are separate classes.", "warning")
            )
        elif len(same) > 1 and same[0] in true_ones:  # other labels may be private
            notes.append(Note(f"{quoted_list(shown[label] for label in same)} are read as one class.", "info"))
    unseen = {folded(own): spelling(own) for own in declared[::-1] if folded(own) not in alike}
    return [*names, *unseen.values()], notes


def _opposite(label: str) -> list[str]:
    pairs = OPPOSITES | {"true": "false"}
    if (found := ({**pairs, **{b: a for a, b in pairs.items()}, "-1": "1"}).get(label.casefold())) is None:
        return []
    return [found.upper() if label.isupper() else found.capitalize() if label.istitle() else found]


def _with_classes(task: Task, names: list[str], true: list[str], unseen: Unseen) -> Task:
    """A class that may be free text goes under a number."""
    private = (name for name in names if folded(name) in unseen.private)
    hidden = {name: f"(other {number})" for number, name in enumerate(private, 1)}
    for size, fate in ((unseen.no_class, "no prediction"), (len(hidden), "a class, under a number")):
        text = f"Not shown, as never true and possibly free text: {counted(size, 'predicted label')}."
        advice = "To name the models’ classes, add --classes."
        task = task.noting(Note(f"{text} Each counts as {fate}. {advice}", "warning")) if size else task
    never_true = set(map(folded, unseen.predicted)) - set(map(folded, true))
    extra = [hidden.get(name, name) for name in names if folded(name) in never_true]
    if extra and len(true) == 2 and not task.plan.multilabel:  # that is seldom meant
        text = f"The truth has two classes, but predictions include {quoted_list(extra, most=4)}"
        advice = "To count such a prediction as none, name it with --missing."
        task = task.noting(Note(f"{text}, so the task is multiclass. {advice}", "warning"))
    shown = {folded(name): hidden.get(name, name) for name in names}
    spellings = {text: shown[folded(bare)] for text, bare in task.plan.spellings.items() if folded(bare) in shown}
    spellings |= {digest(name): own for name, own in hidden.items()}
    classes = tuple(hidden.get(name, name) for name in names)
    task = task.having("the labels that occur, or have a score", classes=classes, spellings=frozendict(spellings))
    if unseen.no_class and not task.plan.answers:
        return task.having("some predictions are no class, and count as wrong", answers="exact")
    return task


def conventional_positive(names: Sequence[str]) -> str | None:
    """1 (beside 0 or -1), true, yes or positive."""
    positives = [name for name in names if folded(name) in OPPOSITES]
    if len(names) != 2 or len(positives) != 1:
        return None
    other = folded(names[names[0] == positives[0]])
    is_numbering = folded(positives[0]) == "1" and is_plain(other) and other not in ("0", "-1")  # as 1 and 2
    return None if is_numbering else positives[0]


def positive(task: Task) -> Task | Question | None:
    names, asked = task.plan.classes, task.options.positive
    if task.plan.multilabel:
        return None if asked is None else Question("--positive needs a binary task, and this one is multilabel.")
    if len(names) > 2:
        if asked is None and (not task.options.threshold or task.options.costs):
            return None
        never_true = [name for name, size in zip(names, _sizes(task), strict=True) if not size]
        option = "--threshold" if asked is None else "--positive"
        return Question(
            f"{option} needs two classes, and there are {count(len(names))}: {quoted_list(names)}.",
            "With --costs, --threshold best predicts the cheapest class for each row." * (asked is None),
            advice=[Advice("missing", name, "to count it as no prediction") for name in never_true[:1]],
        )
    if asked is not None:
        if (code := task.classes.find(asked)) is None:
            return Question(
                f"--positive: there is no class {quoted(asked)}.{did_you_mean(asked, names)}",
                f"The classes are {quoted_list(names)}.",
            )
        return task.having(positive=names[code])
    name, why = conventional_positive(names), "by convention"
    if name is None:
        sizes = _sizes(task)
        name = names[int(sizes[1] <= sizes[0])]
        why = "as it is the rarer one" if sizes[0] != sizes[1] else "as it sorts last and neither is rarer"
    return task.having(why, positive=name).noting(
        Note(f"The positive class is {quoted(name)}, {why}; --positive changes it.", "info")
    )


def _sizes(task: Task) -> list[float]:
    first = task.drafts[0]
    parts = first.input.parts(first.layout) if first.table.is_sample else None
    return class_sizes(task.results, task.classes, parts, task.runner)[:-1].tolist()
