"""Rules for ready confusion matrices: a square of counts, or TP, FN, FP and TN."""

import re
from typing import NamedTuple

import numpy as np

from reportgen.formatting import quoted_list
from reportgen.loader.execute.reshape import ACTUAL, COUNT, MODEL, PREDICTED, counts_of, square_of
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.names import is_named, names_a_class_list, parse, with_role, word_spans
from reportgen.loader.infer.sides import MARGINS, Spellings, bare_labels, role_of_side
from reportgen.loader.plan import Labels, Matrix, Model
from reportgen.loader.questions import Advice, Question
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import folded, squashed
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN
from reportgen.predictions import Floats

OUTCOMES = ("tp truepositive", "fn falsenegative", "fp falsepositive", "tn truenegative")
SIDES = frozendict({"truth": "actual", "prediction": "predicted"})
# A class's errors and recall are counted among its true rows, and its precision among its predictions.
ROWS_BESIDE = frozendict(error="actual", recall="actual", sensitivity="actual", precision="predicted")
_STATISTIC = re.compile(
    r"(class|perclass)?(?P<kind>error|recall|sensitivity|precision|accuracy|rate|f1)(s|rate|score)?"
)


class Square(NamedTuple):
    matrix: Matrix
    spellings: Spellings
    stated: str | None  # what its labels say that the rows are


def _may_be_a_matrix(draft: Draft) -> bool:
    own = draft.options
    return not (draft.layout.matrix or own.truth or own.pred or own.score or own.truth_file or own.multilabel)


def _as_counts(draft: Draft, why: str, matrix: Matrix) -> Draft:
    model = Model(prediction=Labels(columns=(PREDICTED,)))
    return draft.having(why, matrix=matrix, truth=Labels(columns=(ACTUAL,)), count=COUNT, models=(model,))


def four_counts(draft: Draft) -> Draft | Question | None:
    """They stand side by side with a row for each model, or under each other with a column for each."""
    table, first = draft.table, draft.table.columns[0]
    across = _outcomes_among(list(table.names))
    down = _outcomes_among(first.texts()) if not across and len(table) <= 30 and len(table.columns) > 1 else ()
    others = table.without(*across)
    are_flags = with_role(others, "truth") and with_role(others, "prediction")  # rows, with one for each outcome
    if not _may_be_a_matrix(draft) or not (across or down) or are_flags:
        return None
    counts = counts_of([table[name] for name in across]) if across and len(table) > 2 else None
    if counts is not None and (counts[-1] == counts[:-1].sum(axis=0)).all():
        return Question(f"{table.name}: the last row is the sum of the others.", "Remove it, or call it Total.")
    matrix = Matrix(outcomes=across or down, labels=first.name if down else None)
    draft = _as_counts(draft, "it names the four outcomes", matrix).saying("read as counts of TP, FP, FN and TN")
    if draft.options.model_column or (len(table) if across else len(table.columns) - 1) == 1:
        return draft
    naming = (
        [c.name for c in others if is_named(c.name, "model")] + [c.name for c in others if c.is_unique]
        if across
        else [MODEL]
    )
    if naming and not parse(naming[0]).role and not is_named(naming[0], "fold"):
        return draft.having("it tells the sets of counts apart", model_column=naming[0])
    are_folds = bool(naming) and is_named(naming[0], "fold")
    return Question(
        f"{table.name} has several rows of TP, FP, FN and TN, and no column that names each row’s model.",
        "Name one with --model-column. Counts per class do not make one confusion matrix.",
        advice=[Advice("model_column", NO_COLUMN, "to add up the folds of one model")] * are_folds,
    )


def _outcomes_among(names: list[str]) -> tuple[str, ...]:
    found = [[name for name in names if squashed(name).removesuffix("s") in own.split()] for own in OUTCOMES]
    return tuple(own[0] for own in found) if all(len(own) == 1 for own in found) else ()


def square_matrix(draft: Draft) -> Draft | Question | None:
    table, asked = draft.table, draft.options.matrix_rows
    if not _may_be_a_matrix(draft) or len(table) > 2 * sum(column.width for column in table) + 2:
        return None
    statistics, implied = _statistics(table)
    square = (
        _of_vectors(table) or _with_row_labels(table, statistics) or _without_row_labels(table, statistics, implied)
    )
    if square is None or (cells := square_of(table, square.matrix)) is None:
        return None
    counts, down, across = cells
    if not (np.isfinite(counts).all() and ((counts >= 0) & (counts % 1 == 0)).all()):
        return Question(
            f"{table.name} looks like a matrix, but its cells are not whole counts.",
            "Intervals and tests need the counts, not shares. For a matrix of scores, add --truth-file.",
            topic="content",
        )
    if wrong := [name for name in (down[-1], across[-1]) if squashed(name) in MARGINS[1:]]:
        return Question(f"The {wrong[0]!r} of the matrix is not the sum of its cells.", "Correct or remove it.")
    if square.stated and asked and square.stated != asked:
        return Question(f"--matrix-rows is {asked}, but {table.name} says that its rows are {square.stated}.")
    if not (rows := square.stated or asked or implied):
        return Question(
            f"{table.name} looks like a confusion matrix, but does not say which way it lies.",
            advice=[
                Advice("matrix_rows", "actual", "(as scikit-learn writes it)"),
                Advice("matrix_rows", "predicted", "(as caret does)"),
            ],
            topic="orientation",
        )
    why = "" if asked else f"{'its labels' if square.stated else 'the rates beside it'} say which way it lies"
    rates = [*statistics.skip_columns, *statistics.skip_rows]
    remark = (
        f"{quoted_list(rates)} left out; " * bool(rates)
        + f"read as a confusion matrix whose rows are the {rows} classes"
    )
    draft = _as_counts(draft, why, square.matrix.having(rows=rows)).saying(remark)
    return draft.sharing("each side of the matrix has its own word", spellings=frozendict(square.spellings))


def _of_vectors(table: Table) -> Square | None:
    """A vector in each row, as from a printed matrix or one in JSON, perhaps beside the list of labels."""
    vectors = [column for column in table if column.width == len(table) > 1 and not parse(column.name).role]
    if len(vectors) > 1:  # the same matrix as shares, too
        vectors = [column for column in vectors if column.vectors is not None and (column.vectors % 1 == 0).all()]
    if len(vectors) != 1 or with_role(table, "prediction"):
        return None
    words = (c for c in table if not c.is_wide and c.is_unique and (names_a_class_list(c.name) or c.numbers is None))
    labels = next(words, None)
    return Square(Matrix(cells=vectors[0].name, labels=labels and labels.name), {}, None)


def _with_row_labels(table: Table, matrix: Matrix) -> Square | None:
    first = table.columns[0]
    if (
        not table.has_header
        or not first.is_unique
        or (cells := square_of(table, matrix := matrix.having(labels=first.name))) is None
    ):
        return None
    counts, down, across = cells
    corner = _side_in(first.name)
    if len(down) > 1 and _side_in(down[0]) and not any(column.text_at(0).strip() for column in table.columns[1:]):
        corner, matrix = _side_in(down[0]), matrix.having(skip_rows=(down[0], *matrix.skip_rows))  # as pandas prints it
        counts, down = counts[1:], down[1:]
    spellings = bare_labels(down, across)
    rows, columns = ([folded(spellings.get(label, label)) for label in side] for side in (down, across))
    if len(set(rows)) < len(rows) or len(set(rows) & set(columns)) < min(2, len(columns)) or len(columns) < 1:
        return None
    if parse(first.name).role == "truth" and (counts % 1 > 0).any():
        return None  # a few rows of results, with a score per class
    if _ends_in_total(counts, rows, columns):
        counts, rows, matrix = counts[:-1], rows[:-1], matrix.having(skip_rows=(*matrix.skip_rows, down[-1]))
    if _ends_in_total(counts.T, columns, rows):
        matrix = matrix.having(skip_columns=(*matrix.skip_columns, across[-1]))
    return Square(matrix, spellings, SIDES.get(role_of_side(down)[0] or "") or _opposite(across) or corner)


def _without_row_labels(table: Table, matrix: Matrix, implied: str | None) -> Square | None:
    kept = table.without(*matrix.skip_columns)
    names, (role, spellings) = list(kept.names), role_of_side(kept.names)
    has_roles = not role and (
        with_role(kept, "truth", "score", "prediction") or any(is_named(own, "count") for own in names if len(own) > 1)
    )
    if len(names) < 2 or len(table) - len(names) not in (0, implied is not None) or has_roles:
        return None
    if len(names) == 3 and not role and all(column.labels <= {"0", "1", "2", "-1"} for column in kept.columns[:2]):
        return None  # three lines of a truth, a prediction and a count
    return Square(matrix.having(skip_rows=()), spellings, _opposite(names))


def _opposite(across: list[str]) -> str | None:
    """What the rows are, if the columns say what they are."""
    return {"truth": "predicted", "prediction": "actual"}.get(role_of_side(across)[0] or "")


def _side_in(corner: str) -> str | None:
    """In "actual \\ predicted", the first word is the rows'."""
    if squashed(corner) in ("label", "labels", "class"):
        return None
    roles = (parse(corner[start:end]).role for start, end in word_spans(corner) if end - start > 1)
    return "predicted" if parse(corner).role == "prediction" else next((SIDES[r] for r in roles if r in SIDES), None)


def _ends_in_total(counts: Floats, own: list[str], other: list[str]) -> bool:
    """The last row is one if it adds up, and is named like one or is no class of the other side."""
    may_be = squashed(own[-1]) in ("", "unnamed", "unnamed2", *MARGINS) or (len(own) > 2 and own[-1] not in other)
    return may_be and bool((counts[-1] == counts[:-1].sum(axis=0)).all())


def _statistics(table: Table) -> tuple[Matrix, str | None]:
    """The rates that tools print beside or below a matrix, and what its rows are if the columns leave one answer."""
    row_names = table.columns[0].texts()
    down, across = set(map(squashed, row_names)), set(map(squashed, table.names))
    beside = [column.name for column in table.columns[1:] if _kind(column.name) and squashed(column.name) not in down]
    beside = [name for name in beside if not _may_be_predictions(table[name], table.without(*beside))]
    # "error" can be a prediction, and a row has no rates to tell by.
    below = [name for name in row_names if _kind(name) not in (None, "error") and squashed(name) not in across]
    if len(table.columns) - len(beside) < 2 or len(table) - len(below) < 2:
        return Matrix(), None
    implied = {ROWS_BESIDE[kind] for name in beside if (kind := _kind(name)) in ROWS_BESIDE}
    return Matrix(skip_rows=tuple(below), skip_columns=tuple(beside)), implied.pop() if len(implied) == 1 else None


def _kind(name: str) -> str | None:
    return match["kind"] if (match := _STATISTIC.fullmatch(squashed(name))) else None


def _may_be_predictions(column: Column, rest: Table) -> bool:
    """A column "error" may count the rows on which a model failed, unless it restates the mistakes beside it."""
    errors = column.numbers
    if _kind(column.name) != "error" or errors is None or (errors % 1 > 0).any():
        return False
    if (cells := counts_of(rest.columns[1:] if len(rest.columns) > len(rest) else rest.columns)) is None:
        return True
    classes = min(cells.shape)
    sizes = cells.sum(axis=1)[:classes]
    mistakes, errors = sizes - cells.diagonal(), errors[:classes]
    return not ((errors == mistakes).all() or (errors * sizes == mistakes).all())
