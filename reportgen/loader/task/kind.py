"""Whether the task has one label a row or several, and which classes the layouts bring to it."""

from collections.abc import Iterator, Sequence

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted_list
from reportgen.loader.roles.family import places
from reportgen.loader.roles.layout import Layout
from reportgen.loader.roles.sets import labels_of
from reportgen.loader.tables.spelling import as_number, folded, identity
from reportgen.loader.task.classes import Classes, collect_classes
from reportgen.loader.task.label_sets import LabelSets
from reportgen.loader.task.strays import Strays
from reportgen.options import Options


def classes_of(layouts: Sequence[Layout], options: Options, notes: list[Note]) -> Classes:
    truths = [layout.truth for layout in layouts]
    families = [output.scores for layout in layouts for output in layout.outputs if output.scores]
    declared = [label for family in families for label in family.classes or ()]
    _check_declared(layouts[0], options)
    declared += options.classes
    declared += [label for layout in layouts for label in layout.labels or ()]
    strays = Strays.of(layouts, declared, options)
    predictions = [strays.without_answers(column) for layout in layouts for column in layout.predictions]
    if any(layout.labels is not None for layout in layouts):
        if options.positive is not None:
            raise InputError("--positive needs a binary task, and this one is multilabel.")
        if single := [layout.title for layout in layouts if layout.labels is None]:
            raise InputError(f"{single[0]} has one label a row, and another input has lists.", "Add --multilabel.")
        classes: Classes = LabelSets.of(truths, predictions, declared, options)
    else:
        seen = set().union(*(column.labels for column in (*truths, *predictions)))
        for family in (family for family in families if family.classes is None):
            declared += _unseen_classes(seen, family.width)
        classes = collect_classes(truths, predictions, declared, options)
        notes += _third_classes(classes, layouts)
    classes = strays.concealed_in(classes)
    notes += classes.notes
    return classes


def _check_declared(layout: Layout, options: Options) -> None:
    if not options.classes:
        return
    named = set(map(folded, options.classes))
    if len(set(map(identity, options.classes))) < len(options.classes):
        raise InputError("--classes names a class twice.", "Name each once, in the order of the scores.")
    if named.isdisjoint(map(folded, true := labels_of(layout.truth))):
        raise InputError(
            f"--classes names none of the true labels in {layout.title}: {quoted_list(sorted(true), most=5)}.",
            "Write the classes as the true labels are written.",
        )


def _third_classes(classes: Classes, layouts: Sequence[Layout]) -> Iterator[Note]:
    """One odd prediction turns a binary task into a multiclass one, which is seldom meant."""
    true = {classes.find(text) for layout in layouts for text in layout.truth.coded.texts} - {None}
    if len(true) != 2:
        return
    predicted = {
        classes.find(text) for layout in layouts for column in layout.predictions for text in column.coded.texts
    }
    if strays := [name for code, name in enumerate(classes.names) if code in predicted - true]:
        yield Note(
            f"The truth has two classes, but predictions include {quoted_list(strays, most=4)}, so the task is "
            "multiclass. To count such an answer as no prediction, name it with --missing.",
            "warning",
        )


def _unseen_classes(labels: set[str], width: int) -> list[str]:
    """The classes of a nameless vector that is wider than the labels seen, where those are its indices."""
    numbers = [as_number(identity(label)) for label in labels]
    if len(labels) >= width or not all(n is not None and n == int(n) and 0 <= n < width for n in numbers):
        return []
    return places(width)
