"""Every metric with its interval. The usual ones come first, and the rest are folded away."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from reportgen.evaluation import Estimate, Metrics, Model
from reportgen.formatting import count, mid_sentence, p_value, quoted
from reportgen.render.axis import Axis
from reportgen.render.looks import BASELINE, Look
from reportgen.render.page import MOST_DRAWN, Page
from reportgen.render.sections.calibration import KEYS as CALIBRATION_KEYS
from reportgen.render.tables import VERDICTS, Grid, ModelGrid, Row
from reportgen.render.values import Shown
from reportgen.render.wording.usefulness import cost_range

TITLE, PLACE = "All metrics", 40
PER_CLASS = ("recall", "precision", "f1", "roc_auc", "average_precision")
GROUP_ORDER = ("Overall", "For", "Macro", "Weighted", "Micro", "Of")  # by their first words
FEW_CLASSES, MOST_CLASSES = 30, 1000  # rows of a per-class table: for any model, and for the first


@dataclass(frozen=True)
class SideBySide:
    """Metrics down, models across. A row comes with the key of its glossary entry."""

    looks: list[Look]
    groups: dict[str, list[tuple[str, Row]]]


class View(NamedTuple):
    main: list[SideBySide]  # a table for every few models
    rest: list[SideBySide]
    undefined: dict[str, list[str]]
    also_undefined: dict[str, list[str]]
    as_accuracy: list[str]
    per_class: list[ModelGrid]
    has_many_classes: bool
    tests: Grid
    ranks: Grid


def view(page: Page) -> View:
    definitions = page.report.definitions
    keys = [key for key in definitions if key not in CALIBRATION_KEYS and any(key in m.metrics for m in page.models)]
    main = [key for key in keys if _is_main(page, key)]
    as_accuracy = [key for key in keys if key not in main and _is_accuracy(page, key)]
    rest = [key for key in keys if key not in (*main, *as_accuracy)]
    chunks = [page.featured_first[start : start + MOST_DRAWN] for start in range(0, len(page.models), MOST_DRAWN)]
    return View(
        main=[_side_by_side(page, models, main) for models in chunks],
        rest=[_side_by_side(page, models, rest, with_negative=page.is_binary) for models in chunks] if rest else [],
        undefined=_reasons(page, main),
        also_undefined=_reasons(page, rest),
        as_accuracy=[mid_sentence(definitions[key].title) for key in as_accuracy],
        per_class=[] if page.is_binary else _per_class(page),
        has_many_classes=len(page.report.classes) > FEW_CLASSES,
        tests=_tests(page),
        ranks=_ranks(page),
    )


def _is_main(page: Page, key: str) -> bool:
    definition = page.report.definitions[key]
    if definition.average and (page.is_binary or definition.average != "macro"):
        return key == page.report.metric
    is_asked_for = (definition.average_of or key) == "fbeta" and "--beta" in page.report.arguments
    return key == page.report.metric or is_asked_for or not definition.minor


def _is_accuracy(page: Page, key: str) -> bool:
    """With one label a row, several averages are accuracy by another name."""
    is_average = page.report.definitions[key].average in ("micro", "weighted")
    return is_average and all(_same(model.metrics, key, "accuracy") for model in page.models)


def _same(metrics: Metrics, one: str, other: str) -> bool:
    if one not in metrics or other not in metrics:
        return one not in metrics and other not in metrics
    a, b = metrics[one].defined, metrics[other].defined
    return bool(a and b and all(abs(x - y) < 1e-9 for x, y in zip(a, b, strict=True)))


def _group(page: Page, key: str) -> str:
    definition = page.report.definitions[key]
    if definition.average:
        return f"{definition.average.capitalize()} averages"
    if definition.family == "class":
        return f"For {quoted(page.report.positive or '')}"
    return "Overall" if definition.family == "overall" else "Of the scores"


def _side_by_side(page: Page, models: list[Model], keys: list[str], with_negative: bool = False) -> SideBySide:
    def row(key: str, metrics: list[Metrics], baseline: Metrics) -> tuple[str, Row]:
        cells = [*page.compared(key, metrics), page.bare(key, baseline.get(key))]
        return page.term(key), Row(page.heading(key), cells)

    groups: dict[str, list[tuple[str, Row]]] = defaultdict(list)
    for key in keys:
        groups[_group(page, key)].append(row(key, [model.metrics for model in models], page.report.baseline.metrics))
    if with_negative:
        index = page.report.classes.index(page.negative)
        negatives, baseline = [m.per_class[index].metrics for m in models], page.report.baseline.per_class[index]
        groups[f"For {quoted(page.negative)}"] = [row(key, negatives, baseline.metrics) for key in PER_CLASS[:3]]
    ordered = sorted(groups.items(), key=lambda group: GROUP_ORDER.index(group[0].split()[0]))
    return SideBySide([*map(page.look, models), BASELINE], dict(ordered))


def _reasons(page: Page, keys: Iterable[str]) -> dict[str, list[str]]:
    """Why values are undefined: the titles of the metrics, by reason."""
    reasons: dict[str, dict[str, None]] = {}
    for key in keys:
        for metrics in (*(model.metrics for model in page.models), page.report.baseline.metrics):
            if key in metrics and (reason := metrics[key].reason):
                reasons.setdefault(reason, {})[page.report.definitions[key].title] = None
    return {reason: list(titles) for reason, titles in reasons.items()}


def _per_class(page: Page) -> list[ModelGrid]:
    return [
        ModelGrid(page.look(model), _classes(page, model, FEW_CLASSES if index else MOST_CLASSES))
        for index, model in enumerate(page.focus_first[:MOST_DRAWN])
    ]


def _classes(page: Page, model: Model, most: int) -> Grid:
    """The first metric is drawn too. Of many classes, the weakest on it come first."""
    wanted = dict.fromkeys([page.term(page.report.metric), *PER_CLASS])
    keys = [key for key in wanted if key in model.per_class[0].metrics and key != "error_rate"]
    sized = list(zip(model.per_class, page.report.class_counts, strict=True))
    drawn = {result.label: result.metrics[keys[0]] for result in model.per_class}
    if len(sized) > FEW_CLASSES:  # by the favourable end, so that a class is not first merely for being small
        sized = sorted(sized, key=lambda entry: 2 if (high := drawn[entry[0].label].high) is None else high)[:most]
    definition = page.report.definitions[keys[0]]
    # The models share one axis wherever they list the same classes.
    on_axis = [r for m in page.featured for r in m.per_class] if len(drawn) <= FEW_CLASSES else []
    on_axis += [result for result, _ in sized]
    axis = Axis.over((result.metrics.get(keys[0]) for result in on_axis), definition.unit, definition.title)

    def shown(key: str, estimate: Estimate) -> Shown:
        return (page.show if key in (keys[0], "recall", "precision") else page.bare)(key, estimate)

    rows = [
        Row(
            result.label,
            [*(shown(key, result.metrics[key]) for key in keys), Shown(count(size))],
            span=axis.span(page.look(model), drawn[result.label]),
        )
        for result, size in sized
    ]
    return Grid(page.class_nouns[0].capitalize(), [*map(page.heading, keys), "Rows"], rows, axis=axis)


def _ranks(page: Page) -> Grid:
    """A line for each model that is not featured: all that the PDF says of them."""
    key, rows = page.report.metric, []
    for model, shown in zip(page.others, page.compared(key, [model.metrics for model in page.others]), strict=True):
        verdict = model.vs_baseline.verdict
        rows.append(Row(model.name, [Shown(shown.value), Shown(shown.interval)], None, VERDICTS[verdict], verdict))
    return Grid("Model", [page.heading(key), f"{page.level} interval"], rows, "Verdict")


def _tests(page: Page) -> Grid:
    headings, rows = ["Paired test"], []
    for model in page.models:
        test, look = model.vs_baseline, page.look(model)
        texts = [p_value(test.p_value)]
        if page.is_binary:
            ratios = test.break_even_cost_ratios
            texts.append(cost_range(*ratios).replace("number of", "number") if ratios else "–")
        rows.append(Row(look.name, list(map(Shown, texts)), look, VERDICTS[test.verdict], test.verdict))
    if page.is_binary:
        headings.append("Pays off when a miss costs this many false alarms")
    return Grid("Model", headings, rows, "Verdict").featuring(page)
