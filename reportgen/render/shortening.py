"""Very long names, made fit to show. They stay distinct, and report.json keeps them whole."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from reportgen.evaluation import Evaluation

LONGEST_LABEL, LONGEST_NAME = 80, 200  # characters of a class or a slice's value; of a model, a column or a title
LONG_WORD = re.compile(rf"(?<!\S)(\S{{{LONGEST_NAME}}})\S+")


def for_display(report: Evaluation) -> Evaluation:
    parts = [part for model in report.models for part in model.slices]
    labels = [*report.classes, *(part.value for part in parts)]
    labels += [fold.name for model in report.models for fold in (*model.folds, *model.repeats)]
    names = [report.title, *(model.name for model in report.models), *(part.column for part in parts)]
    names += [*report.shown_columns, *(name for s in report.sources for r in s.readings for name in r.columns)]
    short = dict(_short_forms(names, LONGEST_NAME)) | dict(_short_forms(labels, LONGEST_LABEL))
    if not short and not any(map(LONG_WORD.search, [*report.arguments, *(note.text for note in report.notes)])):
        return report
    longest_first = sorted(short, key=len, reverse=True)

    def shown(text: str) -> str:
        if text in short or len(text) <= LONGEST_LABEL:
            return short.get(text, text)
        for long in longest_first:  # as in a note, or in a set of labels
            text = text.replace(long, short[long])
        return LONG_WORD.sub(r"\1…", text)

    content = _with_texts(msgspec.to_builtins(report), shown) | {"author_notes": report.author_notes}
    return msgspec.convert(content, Evaluation)


def _short_forms(texts: Iterable[str], longest: int) -> Iterator[tuple[str, str]]:
    """Each long text keeps its start, and then its end or else the place where it differs from its like."""
    ordered, half = sorted(set(texts)), longest // 2 - 4
    taken = set(ordered)
    for index, text in enumerate(ordered):
        if len(text) <= longest:
            continue
        neighbours = [other for other in ordered[max(index - 1, 0) : index + 2] if other != text]
        shared = max((_first_difference(text, other) for other in neighbours), default=0)
        start = min(max(shared - half // 2, half), len(text) - half) if shared >= half else len(text) - half
        form = f"{text[:half]}…{text[start : start + half]}" + "…" * (start + half < len(text))
        form = f"{form} {index + 1}" if form in taken else form
        taken.add(form)
        yield text, form


def _first_difference(one: str, other: str) -> int:
    return next(
        (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )


def _with_texts(content: Any, change: Callable[[str], str]) -> Any:
    if isinstance(content, dict):
        return {key: _with_texts(value, change) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [_with_texts(item, change) for item in content]
    return change(content) if isinstance(content, str) else content
