"""The files of a folder that are set aside. None may be a model: a gate would pass without it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import listed
from reportgen.loader.errors import NotResults
from reportgen.loader.formats import split_name
from reportgen.loader.formats.files import File
from reportgen.loader.tables.names import parse

IF_NO_MODEL = "If it is no model’s results, move it out of the folder, or give the result files one by one."
_NAMES_PREDICTIONS = re.compile(r"(?i)^(preds|predictions)|pred(s|ictions?)?$")
_NAMES_A_SUMMARY = re.compile(r"(?i)conf|matri|crosstab|metric|summary|(?<![a-z])cm(?![a-z])")


@dataclass
class Skipped:
    files: list[tuple[File, InputError | None]] = field(default_factory=list)  # each with why it cannot be read

    def add(self, file: File, error: InputError | None = None) -> None:
        self.files.append((file, error))

    def nothing_left(self) -> InputError:
        names = listed(file.name for file, _ in self.files)
        nothing = InputError(f"No result file found among {names}.", "docs/input.md lists the formats.")
        return next((error for _, error in self.files if isinstance(error, NotResults)), nothing)

    def check(self, read: Sequence[Path]) -> None:
        for file, error in self.files:
            if error and _is_named_as_a_model(file.path, read):
                raise InputError(str(error), IF_NO_MODEL)

    def notes(self) -> list[Note]:
        names = listed((file.name for file, _ in self.files), most=12)
        return [Note(f"Skipped, as they hold no results to evaluate: {names}.", "info")] if self.files else []


def _is_named_as_a_model(path: Path, read: Sequence[Path]) -> bool:
    """As another run's results are, or as predictions; but not as a copy of a file beside it that was read."""
    stem = split_name(path)[0]
    beside = [split_name(other)[0] for other in read if other.parent == path.parent]
    if not beside and any(stem == split_name(o)[0] and len(o.parts) == len(path.parts) for o in read):
        return True
    model = parse(stem).affix
    is_copy = any(not model or model == parse(other).affix for other in beside)
    return bool(_NAMES_PREDICTIONS.search(stem)) and not is_copy


def check_summary(matrix: File, read: Sequence[Path]) -> None:
    """A matrix sums up rows if it says so and lies with them. Any other may be a model that has no rows."""
    lies_with_rows = any(matrix.path.is_relative_to(o.parent) or o.is_relative_to(matrix.path.parent) for o in read)
    if not (lies_with_rows and _NAMES_A_SUMMARY.search(matrix.name)):
        raise InputError(
            f"{matrix.name} is a confusion matrix among files of rows, so --require would pass over it.",
            "Give the files to judge one by one.",
        )
