"""Rules for joining results to a truth file: by ids, under whatever names, or else by row order."""

from dataclasses import replace
from itertools import product

from reportgen.formatting import quoted
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.keys import id_among
from reportgen.loader.infer.names import parse
from reportgen.loader.inputs import Input
from reportgen.loader.plan import Layout
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.ids import counts_lines, id_text, places_of
from reportgen.loader.tables.spelling import squashed
from reportgen.loader.tables.table import UNNAMED, Table
from reportgen.options import NO_COLUMN
from reportgen.passes import Runner

BY_ORDER = Advice("id", NO_COLUMN, "to join by row order", is_final=True)
MOST_SHARED = 0.9  # of a column's values, for it to list the other file's rows


def lone_header(draft: Draft) -> Draft | Question | None:
    """The first line of a file of words is a header if it is one too many, and occurs nowhere else."""
    truths, truth_file = draft.truth_table, draft.plan.truth_file
    if not (truths and truth_file and draft.truth_input):
        return None
    extra, why = len(draft.table) - len(truths), "the other file has a line less"
    own, others = _starts_oddly(draft.table, draft.layout), _starts_oddly(truths, truth_file)
    if extra == 1 and own:
        layout = draft.layout.having(why, header=1)
        return replace(draft, layout=layout, table=_read_again(draft.input, layout))
    if extra == -1 and others:
        layout = truth_file.having(why, header=1)
        return replace(draft.sharing(truth_file=layout), truth_table=_read_again(draft.truth_input, layout))
    if extra == 0 and own and others and truths.columns[0].distinct < len(truths) / 3:
        return Question(
            f"{truths.name}: the first line, {quoted(truths.columns[0].text_at(0))}, could be a header or a label.",
            "Start the truth file with the header y_true, and the predictions with y_pred.",
        )
    return None


def _starts_oddly(table: Table, layout: Layout) -> bool:
    is_open = layout.format in ("text", "workbook") and layout.header is None and layout.first_row is None
    return is_open and not (table.columns[0].coded.codes[1:] == 0).any()


def _read_again(source: Input, layout: Layout) -> Table:
    return source.parts(layout).held(None, Runner())


def join(draft: Draft) -> Draft | Question | None:
    if draft.truth_table is None or draft.options.id == NO_COLUMN:
        return None
    whole = draft.having(split=None).alone.by_model(draft.layout.model_column)[0].table
    results, truths = (own.without(*own.asides) for own in (whole, draft.truth_table))

    def by(ids: Column, true_ids: Column, why: str) -> Draft:
        return draft.having(why, id=ids.name, truth_id=true_ids.name)

    if asked := draft.options.id:
        own, other = results.get(asked), truths.get(asked)
        own = own or (other and next((c for c in keys_of(results) if list_the_same_rows(c, other)), None))
        other = other or (own and next((c for c in keys_of(truths) if list_the_same_rows(own, c)), None))
        return by(own or results.find(asked, "--id"), other or truths.find(asked, "--id"), "")
    own, other = (table.get(id_among([table.without(draft.options.group)])) for table in (results, truths))
    if own and other and squashed(own.name) == squashed(other.name):
        return by(own, other, "both files name it as an id")
    for key in keys_of(truths) if results.has_header and len(truths.columns) > 1 else ():
        is_label = draft.options.multilabel and key.labels <= {"0", "1"}
        if not key.is_unnamed and not is_label and (alike := results.get(key.name)):
            return by(alike, key, "both files have it, and it is unique")
    if own and other:
        return by(own, other, "each is named as an id")
    pairs = product(keys_of(results), keys_of(truths))
    for ids, true_ids in sorted(pairs, key=lambda pair: sum(map(counts_lines, pair, (results, truths), strict=True))):
        are_first = ids in (own, results.columns[0]) and true_ids in (other, truths.columns[0])
        if (found := _as_ids(ids, true_ids, results, truths, are_first)) is not False:
            return by(ids, true_ids, "both list the same distinct values") if found is True else found
    return None


def keys_of(table: Table) -> list[Column]:
    """The columns that could identify rows. An index that pandas keeps as a range is one."""
    columns = [c for c in table if len(table.columns) > 1 and not parse(c.name).role and not c.is_wide]
    keys = [column for column in columns if not column.head.has_fractions() and column.is_unique]
    return [*keys, index] if UNNAMED not in table.names and (index := table.get(UNNAMED)) else keys


def list_the_same_rows(ids: Column, others: Column) -> bool:
    return bool((places_of(id_text(ids.head), among=id_text(others)) >= 0).mean() >= MOST_SHARED)


def _as_ids(ids: Column, true_ids: Column, results: Table, truths: Table, are_first: bool) -> bool | Question:
    """Numbers that only count a file's lines may have been made anew, and then say nothing of the other's."""
    counting, true_counting = counts_lines(ids, results), counts_lines(true_ids, truths)
    are_indexes = ids.is_unnamed and true_ids.is_unnamed
    if not list_the_same_rows(ids, true_ids):
        return are_indexes and not counting and not true_counting
    if id_text(ids).equals(id_text(true_ids)):  # then row order does as well
        return are_first and not ((ids.is_unnamed and counting) or (true_ids.is_unnamed and true_counting))
    if len(ids) != len(true_ids) and (counting or true_counting):
        return are_indexes and not counting
    if not (counting or true_counting) or (are_indexes and not counting):
        return True
    if are_first and not (ids if counting else true_ids).is_unnamed:  # numbers under a name were not made anew
        return True
    if are_first and counting and not true_ids.is_unnamed:  # an index that was reset, beside the truth's own ids
        return False
    shuffled, table, other = (true_ids, truths, results) if counting else (ids, results, truths)
    where = "the unnamed index" if shuffled.is_unnamed else quoted(shuffled.name)
    return Question(
        f"{table.name}: {where} is shuffled, and {other.name} has the same numbers in order, sorted or made anew.",
        advice=[Advice("id", shuffled.name, "to join by them"), BY_ORDER],
    )
