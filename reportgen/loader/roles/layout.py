"""One table, understood: the role of each column in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from reportgen.evaluation import Note, Reading
from reportgen.formatting import quoted
from reportgen.loader.roles.counts import find_count
from reportgen.loader.roles.doubts import check_unused
from reportgen.loader.roles.keys import check_repeats, find_id, named_or_found
from reportgen.loader.roles.models import split_models
from reportgen.loader.roles.outputs import Results
from reportgen.loader.roles.results import find_results
from reportgen.loader.roles.splits import rows_to_keep
from reportgen.loader.roles.truth_file import TruthFile
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table
from reportgen.options import NO_COLUMN, Options


@dataclass(frozen=True)
class Layout(Results):
    """Rows that are side by side in one table, and so belong to the same test cases."""

    name: str  # the value of the model column, if there is one
    table: Table
    ids: Column | None
    index: Column | None  # unnamed row labels, of the table or its truth file
    is_repeated: bool  # whether an id is predicted several times
    counts: Column | None
    unanswered: int  # rows of the truth file that it lacks
    readings: list[Reading]

    @property
    def title(self) -> str:
        return f"{quoted(self.name)} in {self.table.name}" if self.name else self.table.name

    @property
    def is_as_written(self) -> bool:
        """Whether the table holds these very labels and scores. Only then can other parts of it be read by name."""
        return {self.truth, *self.predictions, *self.scores} <= set(self.table.columns)


def structure_names(options: Options) -> dict[str, str]:
    """The columns that divide, weigh or describe rows, each with the option that names it."""
    named = [(name, "--slice") for name in options.slice] + [(name, "--show") for name in options.show]
    named += [(getattr(options, option), f"--{option}") for option in ("fold", "repeat", "group", "weight")]
    return {name: option for name, option in named if name and name != NO_COLUMN}


def find_layouts(table: Table, truth_file: TruthFile | None, options: Options, notes: list[Note]) -> Iterator[Layout]:
    if not truth_file and (keep := rows_to_keep(table, options, notes)) is not None and not keep.all():
        table = table.take(np.flatnonzero(keep))
    for name, rows, model_column in split_models(table, options):
        if truth_file:
            rows, truths, ids, unanswered = truth_file.join(rows, notes)
            rows, truths = _borrow_structure(rows, truths, options)
        else:
            truths, ids, unanswered = None, find_id(rows, options), 0
        structure = {
            "fold": named_or_found(rows, options.fold, "fold"),
            "repeat": named_or_found(rows, options.repeat, "repeat"),
            "group": rows.get(options.group_column),
            "weight": rows.get(options.weight_column),
        }
        slices = [rows.get(column) for column in options.slice]
        found = find_results(rows.without_asides().without(ids, *structure.values()), truths, options, notes)
        ids, is_repeated = check_repeats(rows, ids, found.truth, options)
        if not (is_repeated or options.repeat):  # a seed on rows that occur once is a feature
            structure["repeat"] = None
        labels = [found.truth, *found.predictions, *structure.values(), *slices]
        counts = find_count(rows, list(filter(None, labels)), options)

        others = {"id": ids, "model": model_column, "count": counts, **structure}
        roles = {"truth": [found.truth], "prediction": found.predictions, "score": found.scores}
        roles |= {role: [column] for role, column in others.items() if column}
        if not counts:
            cases = ids.distinct if ids and is_repeated else len(rows)
            for own in filter(None, (rows, truths)):
                check_unused(own.without_asides().without(*chain(*roles.values())), cases, options)
        yield Layout(
            **vars(found),
            name=name,
            table=rows,
            ids=ids,
            index=None if counts or options.id == NO_COLUMN else rows.index or (truths.index if truths else None),
            is_repeated=is_repeated,
            counts=counts,
            unanswered=unanswered,
            readings=_readings(roles),
        )


def _borrow_structure(rows: Table, truths: Table, options: Options) -> tuple[Table, Table]:
    """The columns that options name move from the truth file to results that lack them."""
    lent = [column for name in structure_names(options) if not rows.get(name) and (column := truths.get(name))]
    return rows.adding(*lent), truths.without(*lent) if len(truths.columns) > len(lent) else truths


def _readings(roles: dict[str, list[Column]]) -> list[Reading]:
    names = {role: dict.fromkeys(column.name for column in columns if column.name) for role, columns in roles.items()}
    return [Reading(role, list(own)) for role, own in names.items() if own]
