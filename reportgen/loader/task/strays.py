"""Predictions that are never true. Some are classes that the test set lacks; others are free text, and private."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from reportgen.evaluation import Note
from reportgen.formatting import counted
from reportgen.loader.roles.layout import Layout
from reportgen.loader.roles.outputs import Output
from reportgen.loader.roles.sets import labels_of, members
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import MISSING, folded, is_plain
from reportgen.loader.task.classes import Classes, present
from reportgen.options import Options

MOST_BESIDE_TWO = 2  # words that can be further classes beside two true ones
MORE_WORDS, MORE_DIGITS = 2, 3  # by which a class may be longer than every true label


@dataclass(frozen=True)
class Style:
    """How labels are written."""

    words: int
    size: int  # in bytes, so that scripts without spaces have a measure too
    marks: frozenset[str]  # punctuation, and 0 for any digit
    is_plain: bool

    @classmethod
    def of(cls, labels: Collection[str]) -> Style:
        return cls(
            max(len(label.split()) for label in labels),
            max(len(label.encode()) for label in labels),
            frozenset(re.findall(r"[0!-,./:-@\[-^`{-~\n\u3000-\u303f]", re.sub(r"\d", "0", "".join(labels)))),
            all(map(is_plain, labels)),
        )

    def fits(self, label: str) -> bool:
        own = Style.of([label])
        if self.is_plain:
            return own.is_plain and own.size <= self.size + MORE_DIGITS and (own.marks <= self.marks or own.size < 3)
        return own.words <= self.words and own.size <= max(2 * self.size, 16) and own.marks <= self.marks

    def loosened(self) -> Style:
        """As far as a name can go without being a sentence or an address."""
        if self.is_plain:
            return self
        return Style(self.words + MORE_WORDS, max(self.size, 16), self.marks | set("0&+#/()"), False)


@dataclass(frozen=True)
class Strays:
    """Each is a set of folded labels."""

    answers: set[str]  # no classes: they count as no prediction
    phrases: set[str]  # may be classes or free text, so they count as classes and are not named

    @classmethod
    def of(cls, layouts: Sequence[Layout], declared: Sequence[str], options: Options) -> Strays:
        truths = labels_of(*(layout.truth for layout in layouts))
        outputs = [(layout.truth, output) for layout in layouts for output in layout.outputs if output.prediction]
        predicted = labels_of(*(column for layout in layouts for column in layout.predictions))
        true = set(map(folded, present(truths, truths, options)))
        known = true | set(map(folded, [*declared, options.positive or ""]))
        for truth, output in outputs:
            known |= _scored_labels(truth, output)
        others = set(map(folded, present(predicted, truths, options))) - known
        if options.classes or not others or not true:
            return cls(others, set())
        style = Style.of(true)
        unlike = {label for label in others if not style.fits(label)}
        if len(true) == 2 and layouts[0].labels is None:
            is_binary = any(_scores_two_classes(output, 2 + len(others)) for _, output in outputs)
            is_open = unlike or (len(others) > MOST_BESIDE_TWO and not style.is_plain)
            return cls(others if is_binary or is_open else set(), set())
        answers = {label for label in unlike if not style.loosened().fits(label)}
        are_many = len(others - answers) > max(len(true), MOST_BESIDE_TWO) and not style.is_plain
        return cls(answers, (others if are_many else unlike) - answers)

    def without_answers(self, prediction: Column) -> Column:
        """Its distinct cells. A list with a stray in it is no prediction either, and may be a sentence cut up."""
        if not self.answers:
            return prediction
        kept = [text for text in prediction.coded.texts if self.answers.isdisjoint(map(folded, members(text)))]
        return Column(prediction.name, pa.array(kept, pa.string()))

    def concealed_in(self, classes: Classes) -> Classes:
        names, notes = list(classes.names), list(classes.notes)
        hidden = [code for code, name in enumerate(names) if folded(name) in self.phrases]
        for number, code in enumerate(hidden, 1):
            names[code] = f"(other {number})"
        for size, fate in ((len(self.answers), "no prediction"), (len(hidden), "a class, under a number")):
            if size:
                text = (
                    f"Not shown, as never true and possibly free text: {counted(size, 'predicted label')}. "
                    f"Each counts as {fate}. To name the models’ classes, add --classes."
                )
                notes.append(Note(text, "warning"))
        return replace(classes, names=names, notes=notes)


def _scored_labels(truth: Column, output: Output) -> set[str]:
    """A model with a nameless score for every label that occurs predicts only classes."""
    if not output.scores or not output.prediction or output.scores.classes:
        return set()
    labels = set(map(folded, labels_of(truth, output.prediction))) - MISSING
    return labels if len(labels) <= output.scores.width else set()


def _scores_two_classes(output: Output, labels: int) -> bool:
    """Two scores a row, or one that is too low for the confidence in the likeliest of these labels."""
    if not output.scores or output.scores.width != 1:
        return bool(output.scores and output.scores.width == 2)
    numbers = output.scores.columns[0].numbers
    return numbers is not None and bool((numbers < 1 / labels).any())
