"""The rule for which column holds the true labels."""

import re
from collections.abc import Callable
from itertools import combinations

import numpy as np

from reportgen.formatting import quoted, quoted_list
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.forms import class_list_in, form_of_truth
from reportgen.loader.infer.indicators import truth_per_label
from reportgen.loader.infer.names import PROBABILITY, Role, is_named, may_be_a_feature, parse, with_role
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import is_plain, squashed
from reportgen.loader.tables.table import Table

_TARGET_WORD = re.compile(r"(?i)^(target|label|y)[_ .]|[_ .](target|label)$")


def truth(draft: Draft) -> Draft | Question | None:
    if draft.layout.truth:
        return None
    options, results = draft.options, draft.unused(draft.rows.table)
    results = results.without(listing.name) if (listing := class_list_in(results)) else results
    table = draft.unused_truths(draft.rows.truths) if draft.truth_table else results
    if options.truth:
        return _with_truth(draft, draft.rows.truths.find(options.truth, "--truth"), "")
    outputs = [c for c in table if parse(c.name).role == "prediction" or c.name in options.pred]
    predictions = [column for column in outputs if not column.has_fractions()]
    named = with_role(table, "truth")
    evidence: dict[str, Callable[[], list[Column]]] = {  # from the strongest to the weakest
        "no other column of the truth file can be it": lambda: _left_in(table, results) if draft.truth_table else [],
        "by its name": lambda: [c for c in named if not parse(c.name).affix and not parse(c.name).rank],
        "the predictions are named after it": lambda: _named_by_outputs(table, "prediction"),
        "by a word in its name": lambda: _named_with_affix(table, named),
        "by its name, which is a weak one": lambda: [c for c in named if parse(c.name).rank],
        "the score is named after it": lambda: [
            c for c in _named_by_outputs(table, "score") if _TARGET_WORD.search(c.name)
        ],
        "it holds the predicted classes": lambda: _holding_predicted_classes(table, predictions),
    }
    for why, find in evidence.items():
        if found := find():
            chosen = _among_weak(table, found, predictions) if "weak" in why else _only(table, found, predictions)
            return chosen if isinstance(chosen, Question) else _with_truth(draft, chosen, why)
    return _no_truth(draft, table, results)


def _with_truth(draft: Draft, column: Column, why: str) -> Draft | Question:
    if not draft.truth_table and column in map(draft.rows.get, (*draft.options.pred, *draft.options.score)):
        return Question(f"{quoted(column.name)} cannot be both the true labels and a model’s output.", "See --truth.")
    return form_of_truth(draft, column, why)


def _left_in(truths: Table, results: Table) -> list[Column]:
    """The only column left, or the only one that the results have too."""
    rest = [column for column in truths if not column.is_unnamed and not is_named(column.name, "id")]
    if len(rest) > 1 and not with_role(truths, "truth") and sum(not column.is_unnamed for column in results) == 1:
        rest = [column for column in rest if results.get(column.name)]
    return rest if len(rest) == 1 else []


def _no_truth(draft: Draft, table: Table, results: Table) -> Question:
    if len(columns := truth_per_label(results, table if draft.truth_table else None).values()) > 1:
        names = quoted_list((column.name for column in columns), most=4)
        return Question(
            f"{table.name}: no one column holds the true labels, and {names} hold 0 and 1.",
            "To evaluate one, name it with --truth.",
            advice=[Advice("multilabel", True, "if each is a label")],
        )
    has_outputs = with_role(results, "prediction", "score") or draft.options.pred or draft.options.score
    return Question(
        f"{table.name}: no column is named as the true labels.",
        table.listing,
        f"Add --truth COLUMN{'' if draft.truth_table else ', or --truth-file FILE if they are in another file'}.",
        "If its lines hold several cells, name what parts them with --delimiter." if len(table.columns) == 1 else "",
        "" if has_outputs or draft.truth_table else "Name the outputs too, with --pred COLUMN or --score COLUMN.",
        topic="truth" if any(_is_output(c) or c.name in draft.options.pred for c in results) else "content",
    )


def _is_output(column: Column) -> bool:
    """Settings and logs of training have such names too, as in predict_batch_size and mean_test_score."""
    name = parse(column.name)
    if name.role not in ("prediction", "score") or len(column) < 2:
        return False
    if name.role == "prediction" and not name.rank and not name.affix:
        return True
    if name.role == "prediction" and not column.head.has_fractions():
        return 1 < column.head.distinct <= len(column.head) / 2
    is_firm = name.role == "prediction" or name.rank == PROBABILITY or not name.affix
    return is_firm and len(column) > 50 and (column.is_wide or column.head.in_unit_range)


def _only(table: Table, found: list[Column], predictions: list[Column]) -> Column | Question:
    if len(found) == 1:
        return found[0]
    found = [column for column in found if column.is_wide or not column.has_fractions()] or found
    if predicted := {*column.labels for column in predictions}:
        best = max(column.share_among(predicted) for column in found)
        found = [column for column in found if column.share_among(predicted) >= best / 2]
    if all(says_the_same(column, found[0]) for column in found[1:]):
        numbered = [column for column in found if all(map(is_plain, column.labels))]
        # Vectors of scores follow the numbers of the classes, which need not be the order of their names.
        return numbered[0] if numbered and any(column.is_wide for column in table) else found[0]
    return Question(
        f"{table.name}: {quoted_list(column.name for column in found)} could each be the true labels.",
        table.listing,
        advice=[
            *(Advice("truth", column.name) for column in found[:3]),
            Advice("multilabel", True, "if each is a label"),
        ],
    )


def says_the_same(one: Column, other: Column) -> bool:
    """In the same labels, or as the names and the numbers of the same classes."""
    return bool(one.agrees_with(other).all()) or (
        not one.labels & other.labels and np.array_equal(one.coded.codes, other.coded.codes)
    )


def _named_with_affix(table: Table, named: list[Column]) -> list[Column]:
    """A name such as gold_member may be a feature's, so it outranks `label` only if a score shares its affix."""
    affixed = [column for column in named if parse(column.name).affix and not column.has_fractions()]
    if backed := [column for column in _named_by_outputs(table, "score") if column in affixed]:
        return backed
    affixed = [column for column in affixed if not may_be_a_feature(column)]
    rivals = [c for c in named if parse(c.name).rank and squashed(c.name) != "correct" and not c.has_fractions()]
    return affixed and affixed + rivals


def _named_by_outputs(table: Table, role: Role) -> list[Column]:
    """As "species (predicted)" names "species"."""
    stems = {squashed(parse(column.name).affix) for column in with_role(table, role)} - {""}
    return [
        column
        for column in table
        if parse(column.name).role in (None, "truth")
        and stems & set(map(squashed, (column.name, parse(column.name).affix, _TARGET_WORD.sub("", column.name))))
        and not column.has_fractions()
    ]


def _among_weak(table: Table, named: list[Column], predictions: list[Column]) -> Column | Question:
    def in_doubt(why: str) -> Question:
        return Question(f"{table.name}: {why}", table.listing, "Name the true labels with --truth COLUMN.")

    weak = [column for column in named if squashed(column.name) != "correct" or not _is_flag(table, column)]
    if not weak:
        return in_doubt(f"{quoted(named[0].name)} only says whether two other columns agree.")
    first, scores = weak[0], with_role(table, "score")
    if len(weak) == 1 and squashed(first.name) == "correct" and predictions and first.labels <= {"0", "1"}:
        return in_doubt(f"{quoted(first.name)} may be the true labels, or say whether each prediction is right.")
    if len(weak) == 1 and (rival := _better_fit(table, first, predictions)):
        if says_the_same(rival, first) and squashed(first.name) in squashed(rival.name):  # as label_encoded
            return rival
        return in_doubt(f"{quoted(first.name)} lacks predicted classes that {quoted(rival.name)} has.")
    if not predictions and len(scores) == 1 and may_be_confidence(scores[0], first):
        return in_doubt(
            f"{quoted(first.name)} may be the prediction, as {quoted(scores[0].name)} looks like the confidence in it."
        )
    return _only(table, weak, predictions)


def _better_fit(table: Table, weak: Column, predictions: list[Column]) -> Column | None:
    """A column of just the predicted classes, where the weakly named one has others and lacks a common one."""
    if len(predictions) != 1:
        return None
    predicted = predictions[0].head
    if not weak.head.labels - predicted.labels or predicted.share_among(weak.labels) > 0.8:
        return None
    return next((c for c in table if parse(c.name).role is None and c.head.labels == predicted.labels), None)


def may_be_confidence(score: Column, labels: Column) -> bool:
    """Whether a lone score could be the probability of these labels, were they predictions."""
    return (
        score.numbers is not None
        and score.in_unit_range
        and (len(labels.labels) > 2 or not (score.numbers < 0.5).any())
    )


def _is_flag(table: Table, column: Column) -> bool:
    if not column.labels <= {"0", "1", "yes", "no"}:
        return False
    said = column.head.is_among({"1", "yes"})
    others = [other.head for other in table if other is not column][:30]
    return any((a.agrees_with(b) == said).all() for a, b in combinations(others, 2))


def _holding_predicted_classes(table: Table, predictions: list[Column]) -> list[Column]:
    """Only words count: a 0/1 or yes/no feature would fit just as well."""
    strongest = min((parse(column.name).rank for column in predictions), default=0)
    predictions = [column for column in predictions if parse(column.name).rank == strongest]
    predicted = {*column.labels for column in predictions}
    if not predicted or any(map(is_plain, predicted)):
        return []
    others = [column for column in table if column not in predictions and column.head.labels & predicted]
    return [column for column in others if column.share_among(predicted) >= 0.5 or predicted <= column.labels]
