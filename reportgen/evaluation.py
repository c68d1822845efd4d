"""A finished evaluation as plain, frozen data. Written as JSON, it is report.json."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct, field

FORMAT_VERSION = 2

ROUNDING = 1e-6  # by which a sum of weights may miss its bound
Share = Annotated[float, Meta(ge=-ROUNDING, le=1 + ROUNDING)]
Count = Annotated[float, Meta(ge=-ROUNDING)]  # weights and repeats make it fractional
Natural = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]

Verdict = Literal["better", "worse", "inconclusive"]
Diagnosis = Literal[
    "no_sign_of_trouble",
    "borderline",
    "too_few_rows",
    "wrongly_certain",
    "over_confident",
    "under_confident",
    "over_estimates",
    "under_estimates",
    "uneven",
    "reversed",
]
FindingKind = Literal[
    "failed_requirement",
    "worse_than_rest",
    "loses_in_slice",
    "loses_on_label",
    "far_off",
    "miscalibrated",
    "pays_off",
    "cheaper",
    "cheaper_at_best_cut",
    "flattered_by_selection",
]
Scope = Literal["fitted models", "methods"]  # what a claim is about. That on methods allows for training again.
Importance = Literal["major", "moderate", "minor"]
Average = Literal["macro", "micro", "weighted"]
Goal = Literal["best", "youden", "recall", "precision"]


class Record(Struct, frozen=True, omit_defaults=True):
    """A field that holds its default is left out of the JSON. A new field needs one, so that old files open."""


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class Estimate(Record, frozen=True):
    """A value with its interval, or null with the reason."""

    value: float | None
    low: float | None
    high: float | None
    reason: str | None = None
    rough: bool = False  # the interval holds the true value less often than it should

    @classmethod
    def undefined(cls, reason: str) -> Estimate:
        return cls(None, None, None, reason)

    @classmethod
    def around(cls, value: float, low: float, high: float) -> Estimate:
        """The interval is widened to hold the value."""
        return cls(float(value), float(min(low, value)), float(max(high, value)))

    @property
    def defined(self) -> Interval | None:
        if self.value is None or self.low is None or self.high is None:
            return None
        return Interval(self.value, self.low, self.high)

    @property
    def negated(self) -> Estimate:
        return Estimate(-own.value, -own.high, -own.low) if (own := self.defined) else self

    def is_above(self, level: float) -> bool:
        return self.low is not None and self.low > level

    def is_below(self, level: float) -> bool:
        return self.high is not None and self.high < level


Metrics = dict[str, Estimate]


class Definition(Record, frozen=True):
    """What a metric is. The glossary and every table heading are drawn from these."""

    title: str
    family: Literal["overall", "class", "ranking", "probability"]
    unit: Literal["share", "number"]
    higher_is_better: bool | None
    average_of: str | None = None
    synonyms: str = ""
    formula: str = ""
    worked: str = ""  # the formula with the leader's own counts
    with_blanks: str = ""  # takes the formula's place, where the leader has blank predictions
    meaning: str = ""
    use: str = ""
    average: Average | None = None
    minor: bool = False  # seldom needed, so folded away
    by_rows_right: bool = False  # it tells only how many rows are right


class Note(Record, frozen=True):
    """An assumption made or a thing left out. A warning affects trust, and stands near the top."""

    text: str
    level: Literal["info", "warning"]


class Reading(Record, frozen=True):
    role: str
    columns: list[str]


class Source(Record, frozen=True):
    """An input and how it was read. The name is never an absolute path."""

    name: str
    sha256: str | None
    rows: Natural
    readings: list[Reading]


class TestSet(Record, frozen=True):
    """Runs with one fingerprint were tested on the same rows, as far as `basis` can show."""

    fingerprint: str
    basis: Literal["ids and labels", "class counts"]


class Design(Record, frozen=True):
    """How the rows differ from independent, equal ones. The texts are column names."""

    weight: str | None = None
    group: str | None = None
    repeats: Count | None = None  # predictions per row
    clusters: Natural | None = field(default=None, name="units")  # groups, or rows that were repeated
    effective_rows: Count | None = None  # Kish's number of clusters
    test_prevalence: Share | None = None  # where the classes are reweighted to the prevalence in use


class Confusion(Record, frozen=True):
    """The cells that are not empty, by class index. One past the last class is a blank prediction."""

    actual: list[Natural]
    predicted: list[Natural]
    count: list[Count]


class Curve(Record, frozen=True):
    x: list[float]
    y: list[float]


class Curves(Record, frozen=True):
    roc: Curve
    precision_recall: Curve


class ClassResult(Record, frozen=True):
    """One class against the rest."""

    label: str
    metrics: Metrics
    curves: Curves | None = None
    cells: tuple[Count, Count, Count, Count] | None = None  # multilabel: TP, FN, FP, TN
    verdict: Verdict | None = None  # multilabel: against the label's own baseline, with Holm's correction


class VsBaseline(Record, frozen=True):
    """The test of the lead metric against the best constant rule."""

    verdict: Verdict
    p_value: Share
    nir_p_value: Share | None
    break_even_cost_ratios: tuple[float, float | None] | None  # a null upper end is unbounded
    rival: str | None  # the class of the constant rule that decided the verdict; null for class shares
    rows_to_settle: Natural | None
    above_chance: list[str] = []  # where the verdict is no win: which of balanced accuracy and ROC AUC are
    scope: Scope | None = None
    p_for_methods: Share | None = None  # with folds or repeats


class Cut(Record, frozen=True):
    """What happens when scores at or above the threshold are called positive."""

    threshold: float
    tp: Count
    fn: Count
    fp: Count
    tn: Count
    metrics: dict[str, float | None]


class Suggestion(Record, frozen=True):
    goal: Goal
    metric: str
    target: Share | None
    threshold: float | None  # null where no cut reaches the target
    metrics: Metrics


class ScoreBins(Record, frozen=True):
    """The share of each true class's rows whose score falls between two edges."""

    edges: list[float]
    positives: list[Share]
    negatives: list[Share]


class Thresholds(Record, frozen=True):
    cuts: list[Cut]
    in_use: float | None  # the cut that gives the reported predictions, if one does
    suggestions: list[Suggestion]
    scores: ScoreBins
    net_benefit: Curve | None
    gains: Curve | None = None  # the share of the positives that is found, by the share of the rows that is flagged
    targets_have_margins: bool = False  # otherwise a suggestion for a target just reaches it on these rows


class OperatingPoint(Record, frozen=True):
    """How a model's scores became its predictions. `threshold` is the cut to deploy, on the scale of `column`."""

    threshold: float | None  # null beyond two classes, unless it is one given cut for all labels
    rule: str
    chosen_on: Literal["given", "validation", "cross-fit"]
    column: str | None = None  # without one, the cut is of the positive class's probability
    score_of: str | None = None  # the class whose score that is
    flags: Literal["at_least", "at_most"] | None = None  # the side of the cut that is positive
    as_option: float | None = None  # the same cut as --threshold takes it
    by_label: list[float] = []  # multilabel, as --threshold takes them


class CalibrationBin(Record, frozen=True):
    start: Share
    end: Share
    n: Count
    predicted: Share
    observed: Estimate


class Calibration(Record, frozen=True):
    bins: list[CalibrationBin]
    diagnoses: list[Diagnosis]
    certain: Count = 0  # the rows with a probability of exactly 0 or 1
    certain_and_wrong: Count = 0
    observed_over_expected: Estimate | None = None  # of the forecast event, or of its absence if that is rarer
    of_absence: bool = False


class Slice(Record, frozen=True):
    """The p-values are one-sided, with Holm's correction over both tests of all the model's slices."""

    column: str
    value: str
    n: Natural
    null_error_rate: Share
    metrics: Metrics
    baseline: float | None  # the lead metric of the slice's own best constant rule
    p_worse_than_rest: Share
    p_worse_than_baseline: Share
    elsewhere: float | None = None  # the lead metric on the other rows


class Fold(Record, frozen=True):
    """A fold or a repeat."""

    name: str
    n: Natural
    metrics: Metrics


class Spread(Record, frozen=True):
    """Of one metric over folds or repeats. It describes them, and is no interval."""

    mean: float
    sd: Count
    lowest: float
    highest: float
    count: Natural = 0


class Mistake(Record, frozen=True):
    row: Positive  # among the rows of data in the model's input, from 1
    actual: str
    predicted: str | None  # null if blank
    score: float | None  # the probability of the wrong answer, or else the raw score
    shown: list[str] = []


class SharedMistakes(Record, frozen=True):
    """The rows that every model gets wrong, with the first of them as the first model has them."""

    count: Count
    examples: list[Mistake]


class Model(Record, frozen=True):
    name: str
    rank: Positive  # by the lead metric, from 1; equal values share a rank
    metrics: Metrics
    vs_baseline: VsBaseline
    per_class: list[ClassResult]
    slices: list[Slice]
    folds: list[Fold]
    confusion: Confusion | None = None
    curves: Curves | None = None  # for the positive class, or all classes pooled
    thresholds: Thresholds | None = None
    calibration: Calibration | None = None
    fold_spread: dict[str, Spread] = {}
    repeats: list[Fold] = []
    repeat_spread: dict[str, Spread] = {}
    mistakes: list[Mistake] = []
    unscored: Count = 0  # the rows that its score metrics leave out
    operating_point: OperatingPoint | None = None  # where --threshold set one
    referral: Curve | None = None  # the error on the other rows, by the share of the least sure that a person takes


class Rule(Record, frozen=True):
    """The constant rule that does best on the lead metric. Without a label it answers the class shares."""

    label: str | None
    value: float | None


class Baseline(Record, frozen=True):
    label: str
    null_error_rate: Share
    metrics: Metrics
    per_class: list[ClassResult]
    best_rule: Rule
    treat_all: Curve | None = None  # the net benefit of calling every row positive


class Comparison(Record, frozen=True):
    a: str
    b: str
    metric: str
    difference: Estimate  # a - b
    p_value: Share
    p_adjusted: Share
    only_a_right: Count | None = None
    only_b_right: Count | None = None
    verdict: Verdict | None = None  # on a, by `p_adjusted`
    p_for_methods: Share | None = None  # with folds or repeats; not adjusted


class Standing(Record, frozen=True):
    """Who leads on the lead metric, and who cannot be told apart from the leader."""

    leader: str
    established: bool
    level_with: list[str]  # the best model is the leader or among these, at the report's confidence
    rows_to_settle: Natural | None
    allowing_for_selection: Estimate | None = None  # the leader's lead metric, given that it was picked as the best
    scope: Scope | None = None


class Requirement(Record, frozen=True):
    rule: str
    model: str
    passed: bool
    reason: str


class Finding(Record, frozen=True):
    """Something that a reader should know of a model."""

    kind: FindingKind
    model: str
    importance: Importance
    subject: list[str] = []  # a slice's column and value; a label; a rule; a diagnosis; another model
    metric: str | None = None
    evidence: Estimate | None = None  # that metric, on the subject
    reference: float | None = None  # what it is held against
    p_value: Share | None = None


class Evaluation(Record, frozen=True):
    format_version: int
    reportgen_version: str
    created: str
    title: str
    task: Literal["binary", "multiclass", "multilabel"]
    n: Positive
    classes: Annotated[list[str], Meta(min_length=2)]
    class_counts: list[Count]
    positive: str | None
    metric: str  # the lead metric, behind the ranking and the verdict
    confidence: Annotated[float, Meta(ge=0.5, lt=1)]
    baseline: Baseline
    models: Annotated[list[Model], Meta(min_length=1)]
    standing: Standing | None  # null for one model, or rows that cannot be paired
    comparisons: list[Comparison]
    requirements: list[Requirement]
    notes: list[Note]
    test_set: TestSet
    sources: list[Source]
    arguments: list[str]  # the options that reproduce the report
    definitions: dict[str, Definition]
    design: Design | None = None
    shown_columns: list[str] = []
    shared_mistakes: SharedMistakes | None = None
    candidate: str | None = None
    author_notes: str = ""  # Markdown
    findings: list[Finding] = []
    cross_validated: bool = False  # then claims allow for the training data that the folds share
    costs: list[list[float]] | None = None  # [actual][predicted]
    sections: list[str] = []  # those to show, if not all

    def leaves_out(self, model: Model, key: str) -> float:
        """The rows that a model's metric does not cover."""
        definition = self.definitions[key]
        return model.unscored if definition.family in ("ranking", "probability") else 0

    @property
    def ranked(self) -> list[Model]:
        return sorted(self.models, key=lambda model: model.rank)

    @property
    def warnings(self) -> list[str]:
        return [note.text for note in self.notes if note.level == "warning"]

    @property
    def failures(self) -> list[Requirement]:
        return [requirement for requirement in self.requirements if not requirement.passed]
