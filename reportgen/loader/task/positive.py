"""The positive class of a binary task."""

from reportgen.errors import InputError, did_you_mean
from reportgen.evaluation import Note
from reportgen.formatting import count, quoted, quoted_list
from reportgen.loader.task.classes import Classes
from reportgen.options import Options
from reportgen.predictions import Floats


def choose_positive(classes: Classes, sizes: Floats, options: Options, notes: list[Note]) -> int | None:
    if len(classes) > 2:
        _refuse_binary_options(classes, sizes, options)
        return None
    if options.positive is not None:
        return _asked_for(classes, options.positive)
    positive, why = classes.conventional_positive, "by convention"
    if positive is None:
        positive = int(sizes[1] <= sizes[0])
        why = "as it is the rarer one" if sizes[0] != sizes[1] else "as it sorts last and neither is rarer"
    name = quoted(classes.names[positive])
    notes.append(Note(f"The positive class is {name}, {why}; --positive changes it.", "info"))
    return positive


def _asked_for(classes: Classes, label: str) -> int:
    if (positive := classes.find(label)) is None:
        raise InputError(
            f"--positive: there is no class {quoted(label)}.{did_you_mean(label, classes.names)}",
            f"The classes are {quoted_list(classes.names)}.",
        )
    return positive


def _refuse_binary_options(classes: Classes, sizes: Floats, options: Options) -> None:
    strays = [name for name, size in zip(classes.names, sizes, strict=True) if not size]
    for option in ("positive", "threshold"):
        if getattr(options, option) is not None:
            raise InputError(
                f"--{option} needs two classes, and there are {count(len(classes))}: {quoted_list(classes.names)}.",
                f"To count {quoted(strays[0])} as no prediction, add --missing {strays[0]!r}." if strays else "",
            )
