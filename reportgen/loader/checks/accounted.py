"""Everything is accounted for: no row enters or leaves the figures without a reason. `folders` does so for files."""

import re
from collections.abc import Iterator

from reportgen.formatting import counted, quoted
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.spelling import folded, is_plain, means_missing, spelling

IGNORE_INDEX = "-100"  # PyTorch's and Hugging Face's
_PLACEHOLDER = re.compile(
    r"(?i)-1|-9|-?9{2,4}|255|[\W_]+"
    r"|[\W_]*(n/?a|nan|null|missing|unk|unknown|undefined|unassigned|blank|pending|tbd|todo|pad|ignored?"
    r"|(un|not[ _]?)(labell?ed|annotated|rated)|no[ _]?label|unbekannt|inconnue?|desconocid[oa])[\W_]*"
)


def placeholder_labels(draft: Draft) -> Question | None:
    """A true label that looks like one, and that no model predicts or scores, probably marks rows without a label."""
    if draft.plan.multilabel:
        return None
    truth = draft.truth_in(draft.rows)
    labels = {spelling(text) for text in truth.coded.texts} - {""}
    suspects = {label for label in labels if _PLACEHOLDER.fullmatch(label) or label == IGNORE_INDEX}
    real = {label for label in labels - suspects if not means_missing(label)}
    known = set(map(folded, _known_labels(draft, labels))) if suspects else set()
    for label in sorted(label for label in suspects if folded(label) not in known):
        is_left_out = means_missing(label) and all(map(is_plain, real))
        is_next = label.isdecimal() and any(own.isdecimal() and int(own) > int(label) / 2 for own in real)  # 99 of 100
        if label == IGNORE_INDEX or not (is_left_out or is_next or len(real) < 2):
            rows = counted(int(truth.is_among({folded(label)}).sum()), "row")
            classes = [Advice("classes", tuple(sorted(labels)), "if it is a class")] if len(labels) <= 12 else []
            return Question(
                f"{draft.name}: {quoted(truth.name)} holds {quoted(label)} in {rows}, "
                "which is never predicted and often marks rows without a label.",
                "" if classes else "If it is a class, name the classes with --classes.",
                advice=[Advice("missing", label, "to leave them out"), *classes],
            )
    return None


def _known_labels(draft: Draft, true: set[str]) -> Iterator[str]:
    """Those that the user names, or that a model predicts or scores."""
    yield from (*draft.options.missing, *draft.options.classes, draft.options.positive or "")
    for part, model in draft.models:
        if model.prediction:
            yield from draft.labels(part.table, model.prediction).coded.texts
        if model.scores_of:
            yield from () if model.scores_of == "prediction" else model.scores_of
        elif sum(part.table[name].width for name in model.scores) >= len(true):
            yield from true


def labels_written_once(draft: Draft) -> Question | None:
    """A pivot table writes a label once, above empty cells. Their rows would be left out, or taken as wrong."""
    roles = () if draft.plan.multilabel else ("truth", "prediction") if draft.layout.count else ("truth",)
    for name in (name for role in roles for name in draft.layout.roles().get(role, ())):
        column = draft.rows.truths[name] if name in draft.rows.truths.names else draft.rows.table[name]
        if "" in column.coded.texts and 1 < len(column.labels) == (~column.is_among({""})).sum() < len(column) - 1:
            return Question(
                f"{draft.name}: {quoted(name)} names each label once, and is empty on the other lines.",
                "Repeat the label on every line that it is meant for.",
            )
    return None
