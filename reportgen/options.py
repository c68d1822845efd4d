"""The one options type. The command line and the Python API are both derived from its fields."""

import dataclasses
import math
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_origin

import msgspec

from reportgen.errors import InputError, did_you_mean

PATHS = ("truth_file", "plan", "notes", "templates", "config")
ROW_OPTIONS = ("id", "slice", "fold", "repeat", "group", "weight", "show")  # in Python these can be arrays
NO_COLUMN = "none"  # as a column option: do not look for such a column
ALL_ROWS = "all"  # as --split


def option(group: str, metavar: str, help: str, default: Any = None) -> Any:
    return dataclasses.field(default=default, metadata={"group": group, "metavar": metavar, "help": help})


@dataclass(frozen=True, kw_only=True)
class Options:
    truth: str | None = option("Columns", "COLUMN", "the true labels")
    pred: tuple[str, ...] = option("Columns", "COLUMN", "predicted labels; repeat for several models", ())
    score: tuple[str, ...] = option(
        "Columns", "COLUMN", "scores or probabilities; repeat for several models or classes", ()
    )
    score_of: str | None = option(
        "Columns", "LABEL", "whose score a lone column is; 'prediction' for the confidence in the predicted class"
    )
    id: str | None = option("Columns", "COLUMN", f"pairs rows across files; '{NO_COLUMN}' pairs by position")
    model_column: str | None = option(
        "Columns", "COLUMN", f"names each row's model; '{NO_COLUMN}' if all rows are one model's"
    )
    count: str | None = option("Columns", "COLUMN", f"how many rows each line stands for; '{NO_COLUMN}' if one")

    plan: str | None = option("Reading", "FILE", "read the inputs by this plan, and infer nothing")
    delimiter: str | None = option("Reading", "C", "the character between cells; or 'tab' or 'space'")
    encoding: str | None = option("Reading", "NAME", "the encoding of text, such as cp1252")
    quoting: Literal["none", "multiline"] | None = option(
        "Reading", "none|multiline", "quotes are ordinary characters; or a quoted cell may hold what looks like rows"
    )
    answers: Literal["exact", "named"] | None = option(
        "Reading", "named|exact", "whether a sentence that names one class predicts it"
    )

    truth_file: str | None = option("Layout", "FILE", "take the true labels from this file")
    matrix_rows: Literal["actual", "predicted"] | None = option(
        "Layout", "actual|predicted", "what the rows of a ready confusion matrix are"
    )
    classes: tuple[str, ...] = option("Layout", "A,B,C", "the models' classes, in the order of nameless scores", ())
    logits: bool = option("Layout", "", "the scores are logits: apply a sigmoid or softmax", False)
    common_rows: bool = option("Layout", "", "compare models on the ids that all of them have", False)
    multilabel: bool = option("Layout", "", "a row has several labels: delimited, or a column for each", False)
    missing: tuple[str, ...] = option("Layout", "TEXT", "a label that means 'missing'; repeatable", ())
    split: str | None = option("Layout", "VALUE", f"the rows to keep by a column such as split; '{ALL_ROWS}' keeps all")
    sheet: str | None = option("Layout", "NAME", "the sheet of a workbook")

    slice: tuple[str, ...] = option("Structure", "COLUMN", "report on each of its values; repeatable", ())
    fold: str | None = option("Structure", "COLUMN", f"the cross-validation fold; '{NO_COLUMN}' for no folds")
    repeat: str | None = option("Structure", "COLUMN", "the seed or repeat, where rows are predicted again")
    group: str | None = option(
        "Structure", "COLUMN", f"rows that are not independent, such as one patient's; '{NO_COLUMN}' if all are"
    )
    weight: str | None = option("Structure", "COLUMN", f"sample weights; '{NO_COLUMN}' if rows weigh the same")

    positive: str | None = option("Analysis", "LABEL", "the positive class of a binary task")
    threshold: float | None = option("Analysis", "T", "predict the positive class where score >= T")
    metric: str | None = option("Analysis", "KEY", "the metric behind the ranking and the verdict")
    beta: float = option("Analysis", "B", "F-beta weighs recall B times as much as precision", 2.0)
    cost_fn: float | None = option("Analysis", "X", "the cost of a miss (false negative)")
    cost_fp: float | None = option("Analysis", "X", "the cost of a false alarm (false positive)")
    confidence: float = option("Analysis", "LEVEL", "the level of the intervals and tests", 0.95)

    require: tuple[str, ...] = option(
        "Review", "RULE", "'beats-baseline', 'recall >= 0.9', 'beats MODEL' or 'within 0.01 of MODEL'; repeatable", ()
    )
    candidate: str | None = option("Review", "MODEL", "the model that must meet the rules; otherwise all must")

    title: str | None = option("Output", "TEXT", "the report's title")
    notes: str | None = option("Output", "FILE.md", "your own context, in Markdown, shown under the verdict")
    show: tuple[str, ...] = option("Output", "COLUMN", "publish its cells beside the listed mistakes; repeatable", ())
    templates: str | None = option("Output", "DIR", "templates, styles or a logo that override reportgen's")
    config: str | None = option("Output", "FILE", "a settings file, in place of reportgen.toml beside the results")

    scheduler: str | None = option("Scale", "local|ADDRESS", "tally on a Dask cluster")

    def __post_init__(self) -> None:
        if not 0.5 <= self.confidence < 1:
            raise InputError("--confidence must be at least 0.5 and below 1, such as 0.95.")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise InputError("--threshold must be a finite number.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n\0'):
            raise InputError("--delimiter takes one character, or 'tab' or 'space'.")
        for name in ("beta", "cost_fn", "cost_fp"):
            value = getattr(self, name)
            if value is not None and not 1e-12 <= value <= 1e12:
                raise InputError(f"{flag(name)} must be a positive number, between 1e-12 and 1e12.")

    @property
    def alpha(self) -> float:
        return 1 - self.confidence

    @property
    def separator(self) -> str | None:
        return {"tab": "\t", "\\t": "\t", "space": " "}.get(self.delimiter or "", self.delimiter)

    @property
    def columns(self) -> list[str]:
        """Every column that an option names."""
        given = (getattr(self, name) for name, field in FIELDS.items() if field.metadata["metavar"] == "COLUMN")
        return [*(value if isinstance(value, tuple) else [value]) for value in given if value]

    @property
    def group_column(self) -> str | None:
        return None if self.group == NO_COLUMN else self.group

    @property
    def weight_column(self) -> str | None:
        return None if self.weight == NO_COLUMN else self.weight

    @property
    def costs(self) -> tuple[float, float] | None:
        """The costs of a miss and of a false alarm. Where only one is given, the other is 1."""
        if self.cost_fn is None and self.cost_fp is None:
            return None
        return self.cost_fn or 1.0, self.cost_fp or 1.0

    def arguments(self) -> Iterator[str]:
        """The options that shape the figures, as they would be typed. A path keeps its last part only."""
        for name, field in FIELDS.items():
            value = getattr(self, name)
            if value == field.default or name in ("templates", "config", "scheduler"):
                continue
            value = value if name not in PATHS else "plan.toml" if "\n" in value else Path(value).name
            if name == "classes" and not any("," in label for label in value):
                value = ",".join(value)
            for item in value if isinstance(value, tuple) else [value]:
                yield flag(name)
                if item is not True:
                    yield str(item).removesuffix(".0") if isinstance(item, float) else item


FIELDS = frozendict({field.name: field for field in dataclasses.fields(Options)})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def is_repeatable(name: str) -> bool:
    return get_origin(FIELDS[name].type) is tuple


def parse_options(given: Mapping[str, Any]) -> Options:
    """Validate options from any interface. None stands for 'not given'."""
    return Options(**{name: _parse(name, value) for name, value in given.items() if value is not None})


def _parse(name: str, value: Any) -> Any:
    if name not in FIELDS:
        raise InputError(f"There is no option {name!r}.{did_you_mean(name, FIELDS)}")
    kind = FIELDS[name].type
    if is_repeatable(name):
        is_several = isinstance(value, Collection) and not isinstance(value, str)
        items = tuple(map(str, value if is_several else [value]))
        # A class with a comma in its name is given by repeating the option.
        return tuple(map(str.strip, items[0].split(","))) if name == "classes" and len(items) == 1 else items
    if kind == str | None:
        return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    is_number = kind in (float, float | None)
    try:
        return float(str(value)) if is_number else msgspec.convert(value, kind)
    except ValueError:
        expected = "a number" if is_number else FIELDS[name].metadata["metavar"] or "true or false"
        raise InputError(f"{flag(name)} takes {expected}, not {value!r}.") from None
