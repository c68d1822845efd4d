"""Which column holds the true labels."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from reportgen.errors import InputError
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.errors import NotResults, NoTruth
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.names import PROBABILITY, Role, parse, squashed
from reportgen.loader.tables.spelling import is_plain
from reportgen.loader.tables.table import Table
from reportgen.options import Options

NOT_A_SUBJECT = ("is", "has", "positive", "negative")


def find_truth(table: Table, options: Options) -> Column:
    if options.truth:
        return table.find(options.truth, "--truth")
    named = table.with_role("truth")
    outputs = [c for c in table if parse(c.name).role == "prediction" or c.name in options.pred]
    predictions = [column for column in outputs if not column.has_fractions()]
    # From the strongest evidence to the weakest.
    rules: tuple[Callable[[], list[Column]], ...] = (
        lambda: [c for c in named if not parse(c.name).affix and not parse(c.name).weakness],
        lambda: _named_by_outputs(table, "prediction"),
        lambda: _named_with_affix(table, named),
        lambda: _weakly_named(table, [c for c in named if parse(c.name).weakness], predictions),
        lambda: _holding_predicted_classes(table, predictions),
    )
    for rule in rules:
        if found := rule():
            return _only(table, found, predictions)
    raise _no_truth(table, options)


def _no_truth(table: Table, options: Options) -> InputError:
    kind = NoTruth if any(_is_output(column) or column.name in options.pred for column in table) else NotResults
    return kind(
        f"{table.name}: no column is named as the true labels.",
        table.listing,
        "Add --truth COLUMN."
        if options.truth_file
        else "Add --truth COLUMN, or --truth-file FILE if they are in another file.",
    )


def _is_output(column: Column) -> bool:
    """Settings and logs of training have such names too, as in predict_batch_size and mean_test_score."""
    name = parse(column.name)
    if name.role not in ("prediction", "score") or len(column) < 2:
        return False
    if name.role == "prediction" and not name.weakness and not name.affix:
        return True
    if name.role == "prediction" and not column.head.has_fractions():
        return 1 < column.head.distinct <= len(column.head) / 2
    is_firm = name.role == "prediction" or name.weakness == PROBABILITY or not name.affix
    return is_firm and len(column) > 50 and (column.is_wide or column.head.in_unit_range)


def _only(table: Table, found: list[Column], predictions: list[Column]) -> Column:
    found = [column for column in found if column.is_wide or not column.has_fractions()] or found
    if len(found) > 1 and predictions:
        predicted = set().union(*(column.labels for column in predictions))
        best = max(column.share_among(predicted) for column in found)
        found = [column for column in found if column.share_among(predicted) >= best / 2]
    if all(_says_the_same(column, found[0]) for column in found[1:]):
        numbered = [column for column in found if all(map(is_plain, column.labels))]
        # Vectors of scores follow the numbers of the classes, which need not be the order of their names.
        return numbered[0] if numbered and any(column.is_wide for column in table) else found[0]
    raise InputError(
        f"{table.name}: {quoted_list(column.name for column in found)} could each be the true labels.",
        table.listing,
        f"Choose with --truth, such as --truth {found[0].name!r}, or add --multilabel if each is a label.",
    )


def _says_the_same(one: Column, other: Column) -> bool:
    """In the same labels, or as the names and the numbers of the same classes."""
    if one.agrees_with(other).all():
        return True
    return not one.labels & other.labels and np.array_equal(one.coded.codes, other.coded.codes)


def _named_with_affix(table: Table, named: list[Column]) -> list[Column]:
    """A name such as gold_member may be a feature's, so it outranks `label` only if a score shares its affix."""
    affixed = [column for column in named if parse(column.name).affix and not column.has_fractions()]
    if not affixed:
        return []
    if backed := [column for column in _named_by_outputs(table, "score") if column in affixed]:
        return backed
    affixed = [column for column in affixed if not _may_be_a_feature(column)]
    rivals = [c for c in named if parse(c.name).weakness and squashed(c.name) != "correct" and not c.has_fractions()]
    return affixed and affixed + rivals


def _may_be_a_feature(column: Column) -> bool:
    """A yes-or-no column such as is_gold or true_positive, unlike actual_churn."""
    sounds_like_one = "gold" in squashed(column.name) or squashed(parse(column.name).affix) in NOT_A_SUBJECT
    return sounds_like_one and column.labels <= {"0", "1", "yes", "no"}


def _named_by_outputs(table: Table, role: Role) -> list[Column]:
    """As "species (predicted)" names "species"."""
    stems = {squashed(parse(c.name).affix) for c in table.with_role(role)} - {""}
    return [
        column
        for column in table
        if parse(column.name).role in (None, "truth")
        and stems & {squashed(column.name), squashed(parse(column.name).affix)}
        and not column.has_fractions()
    ]


def _weakly_named(table: Table, weak: list[Column], predictions: list[Column]) -> list[Column]:
    flags = [column for column in weak if squashed(column.name) == "correct" and _is_flag(table, column)]
    if weak and flags == weak:
        raise _in_doubt(table, f"{quoted(flags[0].name)} only says whether two other columns agree.")
    weak = [column for column in weak if column not in flags]
    if len(weak) == 1 and squashed(weak[0].name) == "correct" and predictions and weak[0].labels <= {"0", "1"}:
        raise _in_doubt(
            table, f"{quoted(weak[0].name)} may be the true labels, or say whether each prediction is right."
        )
    if len(weak) == 1 and (rival := _better_fit(table, weak[0], predictions)):
        if _says_the_same(rival, weak[0]) and _is_named_after(rival, weak[0]):
            return [rival]
        raise _in_doubt(table, f"{quoted(weak[0].name)} lacks predicted classes that {quoted(rival.name)} has.")
    scores = table.with_role("score")
    if weak and not predictions and len(scores) == 1 and is_confidence(scores[0], weak[0]):
        raise _in_doubt(
            table,
            f"{quoted(weak[0].name)} may be the prediction, as {quoted(scores[0].name)} "
            "looks like the confidence in it.",
        )
    return weak


def _is_named_after(column: Column, other: Column) -> bool:
    """As label_encoded is after label."""
    return squashed(other.name) in squashed(column.name)


def _in_doubt(table: Table, why: str) -> InputError:
    return InputError(f"{table.name}: {why}", table.listing, "Name the true labels with --truth COLUMN.")


def _better_fit(table: Table, weak: Column, predictions: list[Column]) -> Column | None:
    """A column of just the predicted classes, where the weakly named one has others and lacks a common one."""
    if len(predictions) != 1:
        return None
    predicted = predictions[0].head
    if not weak.head.labels - predicted.labels or predicted.share_among(weak.labels) > 0.8:
        return None
    others = (column for column in table if parse(column.name).role is None)
    return next((column for column in others if column.head.labels == predicted.labels), None)


def is_confidence(score: Column, labels: Column) -> bool:
    """Whether a lone score could be the probability of these labels, were they predictions."""
    if score.numbers is None or not score.in_unit_range:
        return False
    return len(labels.labels) > 2 or not (score.numbers < 0.5).any()


def _is_flag(table: Table, column: Column) -> bool:
    if not column.labels <= {"0", "1", "yes", "no"}:
        return False
    said = column.head.is_among({"1", "yes"})
    others = [other.head for other in table if other is not column and other.head.distinct <= 1000][:30]
    return any((a.agrees_with(b) == said).all() for a, b in combinations(others, 2))


def _holding_predicted_classes(table: Table, predictions: list[Column]) -> list[Column]:
    """Only words count: a 0/1 or yes/no feature would fit just as well."""
    strongest = min((parse(column.name).weakness for column in predictions), default=0)
    predictions = [column for column in predictions if parse(column.name).weakness == strongest]
    predicted = set().union(*(column.labels for column in predictions))
    if not predicted or any(map(is_plain, predicted)):
        return []
    others = [column for column in table if column not in predictions and column.head.labels & predicted]
    return [column for column in others if column.share_among(predicted) >= 0.5 or predicted <= column.labels]
