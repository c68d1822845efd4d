"""The one options type. The command line and the Python API are both derived from its fields."""

import dataclasses
import os
import re
import uuid
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_origin

import msgspec

from reportgen.errors import InputError, did_you_mean
from reportgen.threshold_rules import ThresholdRule, parse_threshold_rules

PATHS = ("truth_file", "plan", "validation", "costs", "notes", "templates", "config")
LISTS = ("classes", "ordered", "sections")  # given as A,B,C; or, for a name with a comma, by repeating the option
ROW_OPTIONS = ("id", "slice", "fold", "repeat", "group", "weight", "show")  # in Python these can be arrays
NO_COLUMN = "none"  # as a column option: do not look for such a column
ALL_ROWS = "all"  # as --split


def option(group: str, metavar: str, help: str, default: Any = None) -> Any:
    return dataclasses.field(default=default, metadata={"group": group, "metavar": metavar, "help": help})


@dataclass(frozen=True)
class InMemory:
    """What Python gives in place of a path. No two are equal, since the content may have changed."""

    content: Any = dataclasses.field(compare=False, repr=False)
    key: uuid.UUID = dataclasses.field(default_factory=uuid.uuid4)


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
    classes: tuple[str, ...] = option("Layout", "A,B,C", "the classes, in the order of nameless scores and shown", ())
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
    metric: str | None = option("Analysis", "KEY", "the metric behind the ranking and the verdict")
    beta: float = option("Analysis", "B", "F-beta weighs recall B times as much as precision", 2.0)
    confidence: float = option("Analysis", "LEVEL", "the level of the intervals and tests", 0.95)

    threshold: tuple[str, ...] = option(
        "Decision", "RULE", "a number, 'best', 'recall >= 0.9' or 'flag 5%'; MODEL=RULE for one model; repeatable", ()
    )
    validation: tuple[str | InMemory, ...] = option("Decision", "INPUT", "rows to choose thresholds on; repeatable", ())
    cost_fn: float | None = option("Decision", "X", "the cost of a miss (false negative)")
    cost_fp: float | None = option("Decision", "X", "the cost of a false alarm (false positive)")
    costs: str | InMemory | None = option("Decision", "FILE", "a matrix of costs, actual in rows")  # noqa: RUF009
    prevalence: float | None = option("Decision", "P", "the share of positives in use, if the test set has another")
    ordered: tuple[str, ...] = option("Decision", "A,B,C", "the classes are a scale, from the lowest", ())

    require: tuple[str, ...] = option(
        "Review", "RULE", "'beats-baseline', 'recall >= 0.9', 'beats MODEL' or 'within 0.01 of MODEL'; repeatable", ()
    )
    candidate: str | None = option("Review", "MODEL", "the model that must meet the rules; otherwise all must")

    title: str | None = option("Output", "TEXT", "the report's title")
    notes: str | None = option("Output", "FILE.md", "your own context, in Markdown, shown under the verdict")
    show: tuple[str, ...] = option("Output", "COLUMN", "publish its cells beside the listed mistakes; repeatable", ())
    class_name: tuple[str, ...] = option("Output", "LABEL=NAME", "show a class under this name; repeatable", ())
    sections: tuple[str, ...] = option("Output", "A,B", "show only these sections after the verdict", ())
    templates: str | None = option("Output", "DIR", "templates, styles or a logo that override reportgen's")
    config: str | None = option("Output", "FILE", "a settings file, in place of reportgen.toml beside the results")

    scheduler: str | None = option("Scale", "local|ADDRESS", "tally on a Dask cluster")

    def __post_init__(self) -> None:
        if not 0.5 <= self.confidence < 1:
            raise InputError("--confidence must be at least 0.5 and below 1, such as 0.95.")
        if self.costs and (self.cost_fn or self.cost_fp):
            raise InputError("Give either --costs, or --cost-fn and --cost-fp.")
        if self.prevalence is not None and not 1e-9 <= self.prevalence <= 1 - 1e-9:
            raise InputError("--prevalence is a share between 0 and 1, such as 0.01 or 1%.")
        if unfit := [text for text in self.class_name if not all(map(str.strip, text.partition("=")))]:
            raise InputError(f"--class-name takes LABEL=NAME, not {unfit[0]!r}.")
        parse_threshold_rules(self.threshold)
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
    def threshold_rules(self) -> dict[str | None, ThresholdRule]:
        return parse_threshold_rules(self.threshold)

    @property
    def chooses_thresholds(self) -> bool:
        return any(rule.kind != "given" for rule in self.threshold_rules.values())

    @property
    def class_names(self) -> dict[str, str]:
        texts = (re.split(r",(?=[^,=]+=)", text) if text.count("=") > 1 else [text] for text in self.class_name)
        pairs = (pair.partition("=") for own in texts for pair in own)
        return {label.strip(): name.strip() for label, _, name in pairs}

    def arguments(self) -> Iterator[str]:
        """The options that shape the figures, as they would be typed. A path keeps its last part only."""
        for name, field in FIELDS.items():
            value = getattr(self, name)
            if value == field.default or name in ("templates", "config", "scheduler"):
                continue
            if name in LISTS and not any("," in label for label in value):
                value = ",".join(value)
            for item in value if isinstance(value, tuple) else [value]:
                yield flag(name)
                if name in PATHS:
                    yield _last_part(name, item)
                elif item is not True:
                    yield str(item).removesuffix(".0") if isinstance(item, float) else item


def _last_part(name: str, given: str | InMemory) -> str:
    if isinstance(given, InMemory) or "\n" in given:
        return "plan.toml" if name == "plan" else f"{name}.csv"
    model, path = named_path(given)
    return f"{model}=" * bool(model) + Path(path).name


def named_path(argument: str) -> tuple[str, str]:
    """NAME=FILE in its two parts. A file that exists is taken whole, and has no name."""
    name, equals, path = argument.partition("=")
    is_named = equals and name and (os.sep not in name or os.path.exists(path))  # noqa: PTH110 - never raises
    return (name, path) if is_named and not os.path.exists(argument) else ("", argument)  # noqa: PTH110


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
    if name == "validation":
        return tuple(map(_path_or_content, value if isinstance(value, list | tuple) else [value]))
    if name == "costs":
        return _path_or_content(value)
    if is_repeatable(name):
        value = [f"{key}={own}" for key, own in value.items()] if isinstance(value, Mapping) else value
        is_several = (
            isinstance(value, Collection) and not isinstance(value, str) and getattr(value, "shape", None) != ()
        )
        items = tuple(map(str, value if is_several else [value]))
        return tuple(map(str.strip, items[0].split(","))) if name in LISTS and len(items) == 1 else items
    if kind == str | None:
        return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    is_number = kind in (float, float | None)
    try:
        if name == "prevalence" and str(value).endswith("%"):
            return float(value[:-1]) / 100
        return float(str(value)) if is_number else msgspec.convert(value, kind)
    except ValueError:
        expected = "a number" if is_number else FIELDS[name].metadata["metavar"] or "true or false"
        raise InputError(f"{flag(name)} takes {expected}, not {value!r}.") from None


def _path_or_content(given: Any) -> str | InMemory:
    return os.fspath(given) if isinstance(given, str | os.PathLike) else InMemory(given)
