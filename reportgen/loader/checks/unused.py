"""Nothing unused says otherwise: a column with no role may show that the rows are not what they are taken for."""

import math
import re

import numpy as np

from reportgen.formatting import count, quoted
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.join import BY_ORDER
from reportgen.loader.infer.keys import as_models_or_runs
from reportgen.loader.infer.names import ends_in_id, is_named
from reportgen.loader.infer.pairing import is_sorted_by_outputs, reordered_column
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables import numerals
from reportgen.loader.tables.column import Column, combinations
from reportgen.loader.tables.ids import counts_lines, list_the_same
from reportgen.loader.tables.spelling import squashed
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN

FEW_GROUPS = 10
FEW_TIMES = 4  # that a combination may come, once a column that told its lines apart is dropped
MOST_TRIED = 10  # columns, as counts
LIKELY_PAIRS = 0.75  # pairs of lines that would be alike by chance, were each line one row


def counts(draft: Draft) -> Question | None:
    """Whole numbers beside combinations of labels that each occur once are counts."""
    layout, table = draft.layout, draft.rows.table
    if layout.count or draft.options.count or draft.truth_table or table.is_sample:
        return None
    outputs = [table[name] for role in ("prediction", "score") for name in layout.roles().get(role, ())]
    keys = [column for column in table if column.name in layout.columns() - {layout.id} and column not in outputs]
    free = [column for column in draft.unused(table) if not column.is_unnamed and not column.is_wide]
    if layout.id and not counts_lines(table[layout.id], table):  # groupby().count() leaves counts under any name
        ids = table[layout.id]
        free = [] if free or draft.options.id or ids.is_unnamed or not ids.is_unique or _rises(ids) else [ids]
    if any(map(_is_continuous, outputs)):
        return None
    for column in sorted(free, key=lambda column: not is_named(column.name, "amount"))[:MOST_TRIED]:
        categories = [own for own in free if own is not column and own.head.distinct <= len(table) / 2]
        beside = [[], [own for own in categories if own.head.numbers is None], categories]
        is_diagonal = len(free) == 1 and combinations(*keys) == len(table) < FEW_GROUPS  # one row a class is no test
        is_called = is_diagonal or is_named(column.name, "amount")
        if not _may_count(column, table):
            if _are_shares(column) and _occur_once(keys, outputs, is_called):
                return Question(
                    f"{table.name}: {quoted(column.name)} seems to hold the share of each combination of labels.",
                    "Intervals and tests need the counts.",
                    advice=[Advice("count", NO_COLUMN, "if it is a feature")],
                )
        elif (is_called and len(free) == 1 and len(table) <= FEW_TIMES * combinations(*keys, *outputs)) or any(
            _occur_once(keys + own, outputs, is_called) for own in beside
        ):
            return Question(
                f"{table.name}: few combinations of labels recur, if any, "
                f"so {quoted(column.name)} may count the rows that each line stands for.",
                advice=[Advice("count", column.name, "if it does"), Advice("count", NO_COLUMN, "if it is a feature")],
            )
    return None


def _rises(ids: Column) -> bool:
    return ids.numbers is None or bool((np.diff(ids.numbers) > 0).all())


def _are_shares(column: Column) -> bool:
    values = column.numbers
    return values is not None and bool(values.min() >= 0 and np.isclose(values.sum(), (1, 100), rtol=0.01).any())


def _is_continuous(output: Column) -> bool:
    """Such scores set rows apart by themselves. In a table of counts a score comes with several true labels."""
    head = output.head
    return output.is_wide or (head.distinct > 0.75 * int(head.is_among(head.labels).sum()) and output.has_fractions())


def _may_count(column: Column, table: Table) -> bool:
    values = numerals.numbers(column.head.cells, whole=True)
    values = np.zeros(1) if values is None else np.nan_to_num(values)
    if not ((values >= 0) & (values % 1 == 0)).all() or values.max() <= 1:
        return False
    is_id = ends_in_id(column.name) and len(table.columns) > 3
    return is_named(column.name, "amount") or not (counts_lines(column, table) or is_id)


def _occur_once(keys: list[Column], outputs: list[Column], is_called: bool) -> bool:
    """Because of the outputs, and not by design or for want of rows."""
    lines, columns = len(outputs[0]), [*keys, *outputs]
    if combinations(*(column.head for column in columns)) < len(outputs[0].head) or combinations(*columns) < lines:
        return False
    cells = math.prod(column.distinct for column in columns)
    return is_called or (lines * (lines - 1) / 2 >= LIKELY_PAIRS * cells and combinations(*keys) < lines)


def runs(draft: Draft) -> Question | None:
    """Without ids, a column under which the same true labels come again stands for models or repeats."""
    options, layout = draft.options, draft.layout
    if layout.id or layout.repeat or layout.count or options.id == NO_COLUMN:
        return None
    for part in draft.parts:
        truth = draft.truth_in(part)
        for column in draft.unused(part.table):
            is_called = is_named(column.name, "variant")
            if column.name in options.slice or column.is_wide or column.head.distinct > 100:
                continue
            in_order = (is_called or _comes_in_long_runs(column, truth)) and list_the_same(column, truth)
            if in_order or (is_called and _have_the_same_counts(column, truth)):
                return Question(
                    f"{part.title}: {quoted(column.name)} suggests that rows were predicted several times.",
                    advice=[
                        *as_models_or_runs(column),
                        Advice("id", NO_COLUMN, "if every row is a test case of its own"),
                    ],
                )
    return None


def _have_the_same_counts(column: Column, truth: Column) -> bool:
    """Of classes that differ in size; equal ones are a design."""
    counts = np.zeros((column.distinct, truth.distinct), int)
    np.add.at(counts, (column.coded.codes, truth.coded.codes), 1)
    return len(counts) > 1 and bool((counts == counts[0]).all() and np.ptp(counts) and counts[0].sum() >= 30)


def _comes_in_long_runs(column: Column, truth: Column) -> bool:
    """A design can repeat a short or sorted list of labels. A long one in no order is the same rows."""
    first = truth.head.coded.codes[column.head.coded.codes == 0]
    is_periodic = any(np.array_equal(first[step:], first[:-step]) for step in range(1, len(first) // 2 + 1))
    return not is_periodic and int(np.count_nonzero(np.diff(first))) >= max(10, 2 * truth.distinct)


def groups_and_weights(draft: Draft) -> Question | None:
    """Either reading gives other figures, and only the user knows which holds."""
    options, part = draft.options, draft.parts[0]
    if draft.layout.count:
        return None
    for table in [draft.unused(part.table), *([draft.unused_truths(part.truths)] if draft.truth_table else [])]:
        for column in table:
            name = f"{table.name}: {quoted(column.name)}"
            if _may_group(column, draft) and _groups_rows(column, rows := _test_rows(draft), table.is_sample):
                among = f"{count(rows)} rows of a sample" if table.is_sample else f"{count(rows)} rows"
                return Question(
                    f"{name} has {count(column.distinct)} values for {among}. "
                    "Rows that belong together are less evidence than as many separate ones.",
                    advice=[
                        Advice("group", column.name, "if they do"),
                        Advice("group", NO_COLUMN, "if every row stands alone"),
                    ],
                )
            if (
                is_named(column.name, "weight")
                and not options.weight
                and column.numbers is not None
                and column.distinct > 1
            ):
                return Question(
                    f"{name} may weigh the rows.",
                    advice=[
                        Advice("weight", column.name, "if it does"),
                        Advice("weight", NO_COLUMN, "if it served training only"),
                    ],
                )
    return None


def _test_rows(draft: Draft) -> int:
    part = draft.parts[0]
    if ids := part.table.get(draft.layout.id):
        return ids.distinct
    return len(part) // (repeats.distinct if (repeats := part.get(draft.layout.repeat)) else 1)


def _may_group(column: Column, draft: Draft) -> bool:
    """A subject that is sliced by is a topic; an id is an id all the same."""
    is_topic = squashed(column.name) in map(squashed, draft.options.slice) and not ends_in_id(column.name)
    return is_named(column.name, "person") and not draft.options.group and not is_topic


def _groups_rows(column: Column, rows: int, is_sample: bool) -> bool:
    """A few values may be categories, such as the arms of a trial or school subjects. A few people are numbered."""
    if not 2 <= column.distinct < rows * (1 if is_sample else 0.9):
        return False
    if column.distinct >= FEW_GROUPS or ends_in_id(column.name):
        return True
    return squashed(column.name) != "group" and column.distinct > 2 and bool(re.search(r"\d", "".join(column.labels)))


def row_order(draft: Draft) -> Question | None:
    """Results join a truth file by row order, or by line numbers, only if nothing shows that theirs is another."""
    layout = draft.layout
    if not draft.truth_table or draft.options.id:
        return None
    if layout.truth_id and not counts_lines(draft.table.find(layout.id or "", "id"), draft.table):
        return None
    advice = "Give both files a column of ids, or name one with --id."
    for part, model in draft.models:
        if name := reordered_column(draft.unused(part.table), draft.unused_truths(part.truths)):
            return Question(
                f"{part.title} and {part.truths.name} have the values of {quoted(name)} in different orders.",
                advice,
                advice=[BY_ORDER],
            )
        is_perfect = (
            model.prediction and draft.labels(part.table, model.prediction).agrees_with(draft.truth_in(part)).all()
        )
        if not is_perfect and not layout.truth_id and is_sorted_by_outputs(draft, part, model):
            return Question(
                f"{part.title} is sorted by its own outputs, so its rows may not be in {part.truths.name}’s order.",
                advice,
                advice=[BY_ORDER],
            )
    return None
