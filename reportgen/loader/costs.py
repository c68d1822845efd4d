"""A matrix of costs, with the actual classes down its first column and the predicted ones along its header."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.formatting import quoted_list
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.reshape import counts_of
from reportgen.loader.infer.names import parse
from reportgen.loader.infer.sides import role_of_side
from reportgen.loader.inputs import Input, existing
from reportgen.loader.read.frames import table_of_arrays
from reportgen.loader.read.parts import Parts
from reportgen.loader.tables.table import Table
from reportgen.predictions import Floats

LAYOUT = "Name the actual classes down the first column, and the predicted ones along the header."


def costs_input(given: Any) -> Input:
    """A path; a frame whose index has the actual classes; or {actual: {predicted: cost}}."""
    if isinstance(given, str):
        return Input("", existing(given))
    given = given.to_dict("index") if hasattr(given, "iloc") and given.ndim == 2 else given
    if not (isinstance(given, Mapping) and all(isinstance(row, Mapping) for row in given.values())):
        raise InputError(
            "costs= needs the names of the classes.",
            "Give a path, a pandas frame with the actual classes as its index, or {actual: {predicted: cost}}.",
        )
    across = dict.fromkeys(key for row in given.values() for key in row)
    columns = {str(key): [row.get(key) for row in given.values()] for key in across}
    return Input("", Parts.of(table_of_arrays("the costs", {"actual": list(map(str, given))} | columns)))


def costs_in(table: Table, classes: Classes, shown: Sequence[str]) -> Floats:
    """[actual, predicted], in the order of the classes. Other classes in the table are left out."""
    labels, *columns = table.columns
    down, across = labels.texts(), [column.name for column in columns]
    if "prediction" in (role_of_side(down)[0], _first_role(labels.name)):
        raise InputError(f"--costs: {table.name} has the predicted classes in its rows.", LAYOUT)
    rows = _places(down, classes, shown, f"{table.name} has no row")
    used = [columns[place] for place in _places(across, classes, shown, f"{table.name} has no column")]
    costs = counts_of([column.take(np.array(rows)) for column in used], whole=False)
    if costs is None or not (np.abs(costs) <= 1e12).all():
        raise InputError(
            f"--costs: {table.name} needs a number in each cell.", "Leave out any currency, and write 0 for no cost."
        )
    if (costs.diagonal() > costs.min(axis=1)).any() or not np.ptp(costs, axis=1).any():
        raise InputError(
            f"--costs: in {table.name}, a mistake costs less than the right answer, or none costs more.",
            f"Write a gain as a negative cost. {LAYOUT}",
        )
    return costs


def _first_role(corner: str) -> str | None:
    """As in "predicted \\ actual", where the first word names the rows."""
    return parse(corner.replace("\\", "/").partition("/")[0].strip()).role


def _places(labels: list[str], classes: Classes, shown: Sequence[str], lacks: str) -> list[int]:
    bare = role_of_side(labels)[1]
    named = {name: code for code, name in enumerate(shown)}
    found = ((label, classes.find(bare.get(label, label))) for label in labels)
    codes = [named.get(label) if code is None else code for label, code in found]
    if lacking := [name for code, name in enumerate(classes.names) if code not in codes]:
        raise InputError(f"--costs: {lacks} for {quoted_list(lacking)}.", LAYOUT)
    if twice := [name for code, name in enumerate(classes.names) if codes.count(code) > 1]:
        raise InputError(f"--costs names {quoted_list(twice)} twice on one side.")
    return [codes.index(code) for code in range(len(classes))]
