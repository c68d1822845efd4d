"""The reading plan: everything about how the inputs become predictions, as plain, frozen data."""

from typing import Annotated, Literal, Self

from msgspec import Meta, Struct, structs

from reportgen.errors import InputError
lazy from reportgen.loader.plan_text import to_toml

VERSION = 1

Names = tuple[str, ...]
Scale = Literal["probability", "logit", "percent", "rank"]
Unfolding = Literal["classes", "best", "labels"]
FormatName = Literal["text", "printed", "json", "jsonl", "arff", "parquet", "feather", "orc", "numpy", "workbook"]
Line = Annotated[int, Meta(ge=0)]


class Misfit(InputError):
    """An input that contradicts a field of the plan."""

    def __init__(self, *lines: str, field: str = "") -> None:
        super().__init__(*lines)
        self.field = field


class Record(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, rename="kebab"):
    why: frozendict[str, str] = frozendict()  # the reason for each inferred field, printed as its comment

    def having(self, why: str = "", /, **fields: object) -> Self:
        """A copy with these fields. The reason stands beside the first."""
        reasons = {next(iter(fields)): why} if why and fields else {}
        return structs.replace(self, **{"why": self.why | reasons} | fields)


def unexplained[Value](value: Value) -> Value:
    """Without the reasons, so that readings can be compared."""
    if isinstance(value, Record):
        fields = {name: unexplained(getattr(value, name)) for name in value.__struct_fields__}
        return value.having(**fields | {"why": frozendict()})
    return tuple(map(unexplained, value)) if isinstance(value, tuple) else value  # type: ignore[return-value]


class Format(Record, frozen=True, kw_only=True):
    """How a file becomes a table. A DataFrame has no format."""

    format: FormatName | None = None
    encoding: str | None = None
    delimiter: Annotated[str, Meta(max_length=1)] | None = None  # empty where a line is one cell
    quoting: Literal["none", "multiline"] | None = None  # unless given, a quoted cell may not hold what looks like rows
    sheet: str | None = None
    header: Line | None = None  # its line, or 0 for none
    first_row: Line | None = None  # the first line of data, unless it follows the header
    row_names: bool = False  # the header has no name for the first column
    length_of: str | None = None  # among the arrays of a JSON object or an archive: one that has a value per row
    runs: bool = False  # each JSON record holds the arrays of a whole run
    stacked: bool = False  # arrays of the shape (labels, rows, 2) hold each label's chances of no and yes


class Labels(Record, frozen=True, kw_only=True):
    """Where true or predicted labels stand, and how they are written."""

    columns: Annotated[Names, Meta(min_length=1)]
    form: Literal["label", "list", "ranking", "indicators"] = "label"
    classes: Names = ()  # of each indicator
    separator: str | None = None  # in a list or a ranking; white space unless given


class Model(Record, frozen=True, kw_only=True):
    name: str = ""  # among those of its input
    where: str | None = None  # the value of the model column that it is for, unless it is for each
    prediction: Labels | None = None
    scores: Names = ()
    scores_of: Names | Literal["prediction"] = ()  # the class of each score; or it is the confidence in the prediction
    scores_order: str | None = None  # a column that lists, in each row, the classes of that row's scores
    scale: Scale | None = None


class Matrix(Record, frozen=True, kw_only=True):
    """A ready confusion matrix. It is read as a table with the columns actual, predicted and count."""

    rows: Literal["actual", "predicted"] | None = None
    labels: str | None = None  # the column that names the rows
    cells: str | None = None  # the column that holds a vector of counts for each row
    skip_rows: Names = ()
    skip_columns: Names = ()
    outcomes: Names = ()  # in place of a square: the columns, or the rows, of TP, FN, FP and TN


class Layout(Format, frozen=True, kw_only=True):
    """How one kind of input is read. The texts are names of columns, unless a comment says otherwise."""

    files: Names = ()  # those that it was made for
    matrix: Matrix | None = None
    unfold: frozendict[str, Unfolding] = frozendict()  # columns whose cells map classes to scores
    split: str | None = None
    keep: str | None = None  # the value of `split` whose rows are used
    model_column: str | None = None
    id: str | None = None
    truth_id: str | None = None  # the truth file's column that `id` is joined to; without it, rows join by position
    index: bool = False  # an unnamed index tells this test set from others
    fold: str | None = None
    repeat: str | None = None
    count: str | None = None
    truth: Labels | None = None  # in the truth file, if there is one
    models: tuple[Model, ...] = ()

    def roles(self) -> dict[str, list[str]]:
        """The columns that it names, by role."""
        labels = {"truth": [self.truth], "prediction": [model.prediction for model in self.models]}
        roles = {role: [name for own in specs if own for name in own.columns] for role, specs in labels.items()}
        roles["score"] = [name for model in self.models for name in model.scores]
        roles["classes"] = [model.scores_order for model in self.models if model.scores_order]
        others = {"id": self.id, "model": self.model_column, "count": self.count, "fold": self.fold}
        roles |= {
            role: [name] for role, name in (others | {"repeat": self.repeat, "split": self.split}).items() if name
        }
        return {role: list(dict.fromkeys(names)) for role, names in roles.items() if names}

    def columns(self) -> set[str]:
        return {*self.unfold, *(name for names in self.roles().values() for name in names)}


class Plan(Record, frozen=True, kw_only=True):
    """How result files are read. Get one from `reportgen.plan`; `str(plan)` is its TOML."""

    version: int
    multilabel: bool = False
    classes: Names = ()
    positive: str | None = None
    spellings: frozendict[str, str] = frozendict()  # other ways in which a class is written
    missing: Names = ()  # labels that mean 'no label', beside the usual ones
    answers: Literal["exact", "named"] | None = None  # unless given, a prediction that is no class stops the run
    group: str | None = None
    weight: str | None = None
    pair_by: Literal["id", "position", "nothing"] = "position"
    common_rows: bool = False
    skip: Names = ()  # files of a folder that hold no results
    truth_file: Layout | None = None  # its format and its split
    inputs: tuple[Layout, ...] = ()

    def __str__(self) -> str:
        return to_toml(self)
