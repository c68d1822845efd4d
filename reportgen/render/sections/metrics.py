from dataclasses import dataclass
from typing import Any

from reportgen.evaluation import ClassResult, Model
from reportgen.formatting import count, p_value, quoted
from reportgen.render.page import BASELINE, MOST_DRAWN, Look, Page, Shown
from reportgen.render.tables import VERDICTS, Grid, Row, baseline_row, model_row, split
from reportgen.render.wording.verdict import cost_range

FEW_CLASSES, LEADER_CLASSES = 30, 1000  # rows of a per-class table: for any model, and for the leader
FAMILIES = {"overall": "Overall", "class": "", "ranking": "Ranking", "probability": "Probabilities"}


@dataclass(frozen=True)
class SideBySide:
    """Metrics down, models across."""

    looks: list[Look]
    groups: dict[str, list[Row]]


def view(page: Page) -> dict[str, Any]:
    definitions = page.report.definitions
    present = [key for key in definitions if any(key in model.metrics for model in page.models)]

    def is_main(key: str) -> bool:
        return not definitions[key].average_of or (not page.is_binary and key.endswith("_macro"))

    of_class = f"For {quoted(page.report.positive)}" if page.report.positive else "Mean of the classes"
    main: dict[str, list[str]] = {}
    averages: dict[str, list[str]] = {}
    for key in present:
        if is_main(key):
            main.setdefault(FAMILIES[definitions[key].family] or of_class, []).append(key)
        else:
            averages.setdefault(f"{key.rpartition('_')[2].capitalize()} averages", []).append(key)
    chunks = [page.featured_first[start : start + MOST_DRAWN] for start in range(0, len(page.models), MOST_DRAWN)]
    return {
        "main": [_side_by_side(page, models, main) for models in chunks],
        "averages": [_side_by_side(page, models, averages) for models in chunks] if averages else [],
        "undefined": _reasons(page, present),
        "by_class": [split(page, table) for table in _by_class(page)] if page.is_binary else [],
        "by_model": [] if page.is_binary else _by_model(page),
        "tests": split(page, _tests(page)),
        "ranks": _ranks(page),
    }


def _side_by_side(page: Page, models: list[Model], groups: dict[str, list[str]]) -> SideBySide:
    def row(key: str) -> Row:
        cells = [page.show(key, model.metrics.get(key)) for model in models]
        return Row(
            page.heading(key), [*cells, page.show(key, page.report.baseline.metrics.get(key), False)], remark=key
        )

    looks = [*map(page.look, models), BASELINE]
    return SideBySide(looks, {title: [row(key) for key in keys] for title, keys in groups.items()})


def _reasons(page: Page, keys: list[str]) -> dict[str, list[str]]:
    """Why values are undefined: the titles of the metrics, by reason."""
    reasons: dict[str, dict[str, None]] = {}
    for metrics in (*(model.metrics for model in page.models), page.report.baseline.metrics):
        for key in keys:
            if key in metrics and (reason := metrics[key].reason):
                reasons.setdefault(reason, {})[page.report.definitions[key].title] = None
    return {reason: list(titles) for reason, titles in reasons.items()}


def _class_keys(page: Page, results: list[ClassResult]) -> list[str]:
    return [key for key in page.report.definitions if key != "error_rate" and any(key in r.metrics for r in results)]


def _by_class(page: Page) -> list[Grid]:
    """Two classes: a table for each, with the models as rows."""
    grids = []
    for index, label in enumerate(page.report.classes):
        if keys := _class_keys(page, [model.per_class[index] for model in page.models]):
            rows = [model_row(page, model, model.per_class[index].metrics, keys) for model in page.models]
            rows.append(baseline_row(page, page.report.baseline.per_class[index].metrics, keys))
            corner = f"{quoted(label)}, {count(page.report.class_counts[index])} rows"
            grids.append(Grid(corner, [page.heading(key) for key in keys], rows))
    return grids


def _by_model(page: Page) -> list[tuple[Look, Grid]]:
    """More classes: a table for each model. Of many classes, the weakest come first."""
    many = len(page.report.classes) > FEW_CLASSES
    tables: list[tuple[Look, Grid]] = []
    for model in page.featured:
        results = model.per_class
        keys = _class_keys(page, results[:1])
        sized = list(zip(results, page.report.class_counts, strict=True))
        if many:
            merit = "f1" if "f1" in keys else keys[0]
            sized.sort(key=lambda entry: 2 if (value := entry[0].metrics[merit].value) is None else value)
        rows = [
            Row(result.label, [Shown(count(size)), *(page.show(k, result.metrics[k]) for k in keys)])
            for result, size in sized[: FEW_CLASSES if tables else LEADER_CLASSES]
        ]
        tables.append((page.look(model), Grid("Class", ["Rows", *map(page.heading, keys)], rows)))
    return tables


def _ranks(page: Page) -> Grid:
    """A line for each model that is not featured: all that the PDF says of them."""
    key, rows = page.report.metric, []
    for model in page.others:
        shown, verdict = page.show(key, model.metrics.get(key)), model.vs_baseline.verdict
        cells = [Shown(shown.value), Shown(shown.interval)]
        rows.append(Row(model.name, cells, None, VERDICTS[verdict], verdict))
    return Grid("Model", [page.heading(key), f"{page.level} interval"], rows)


def _tests(page: Page) -> Grid:
    rows = []
    for model in page.models:
        test = model.vs_baseline
        cells = [Shown(p_value(test.p_value)), Shown("–" if test.nir_p_value is None else p_value(test.nir_p_value))]
        if page.is_binary:
            ratios = test.break_even_cost_ratios
            cells.append(Shown(cost_range(*ratios).replace("number of", "number") if ratios else "–"))
        rows.append(Row(model.name, cells, page.look(model), VERDICTS[test.verdict], test.verdict))
    headings = ["Paired test", "Accuracy against the no-information rate"]
    return Grid("Model", headings + ["Pays off when a miss costs this many false alarms"] * page.is_binary, rows)
