"""The site's index: every run, and a history for each test set that runs share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reportgen.evaluation import Definition, Estimate
from reportgen.formatting import mid_sentence
from reportgen.render.figures import Figure, Frame, chart
from reportgen.render.html import Templates
from reportgen.render.page import BASELINE, Look, Shown, arrow, show
from reportgen.site.summary import COMMON_METRICS, Summary

MOST_RANKED = 15
TREND = Frame(4.3, 3.0, spare=0.36)
Entry = tuple[str, Summary]  # the link to a run's report, and its summary


def index_page(runs: Mapping[str, Summary], broken: Sequence[str], title: str, templates: Path | None) -> bytes:
    entries = sorted(runs.items(), key=lambda entry: (entry[1].created, entry[1].name))
    by_test_set: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_test_set[entry[1].test_set.fingerprint].append(entry)
    histories = {key: history for key, group in by_test_set.items() if len(group) > 1 and (history := _history(group))}
    rows = [(link, run, _lead(run)) for link, run in reversed(entries)]
    context = {"title": title, "rows": rows, "histories": histories, "test_sets": len(by_test_set), "broken": broken}
    return Templates(templates).fill("site.html", printed=False, **context).encode()


def _lead(run: Summary) -> tuple[str, Shown]:
    definition = run.definitions[run.metric]
    return mid_sentence(definition.title), show(definition, run.results[0].metrics.get(run.metric), interval=False)


def _history(entries: list[Entry]) -> dict[str, Any] | None:
    """Runs are ranked by a metric that means the same in all of them."""
    runs = [run for _, run in entries]
    meanings = {(r.metric, r.positive, r.definitions[r.metric].formula, r.definitions[r.metric].title) for r in runs}
    key = runs[0].metric
    if len(meanings) > 1:
        key = max(COMMON_METRICS, key=lambda key: sum(key in run.definitions for run in runs))
    found = [
        (link, run, result.model, estimate)
        for link, run in entries
        for result in run.results
        if (estimate := result.metrics.get(key)) and estimate.value is not None
    ]
    if len({link for link, *_ in found}) < 2:
        return None
    definition, reference = found[0][1].definitions[key], found[0][1].baselines[key]
    sign = -1 if definition.higher_is_better else 1
    ranked = sorted(found, key=lambda entry: sign * (entry[3].value or 0))
    best = {link: estimate for link, _, _, estimate in reversed(ranked)}
    points = [(run.created[:10], best[link]) for link, run in entries if link in best]
    baseline = show(definition, Estimate(reference, reference, reference), interval=False)
    return {
        "run": runs[-1],
        "runs": len(points),
        "heading": definition.title + arrow(definition),
        "ranked": [
            (link, run, model, show(definition, estimate)) for link, run, model, estimate in ranked[:MOST_RANKED]
        ],
        "left_out": len(ranked[MOST_RANKED:]),
        "baseline": baseline,
        "levels": sorted({f"{100 * run.confidence:g}%" for run in runs}),
        "trend": _trend(
            points, definition, reference, "null error rate" if key == "error_rate" else "baseline", runs[0]
        ),
    }


def _trend(
    points: list[tuple[str, Estimate]], definition: Definition, reference: float | None, name: str, run: Summary
) -> Figure:
    scale = 100 if definition.unit == "share" else 1
    values, lows, highs = ([scale * getattr(e, part) for _, e in points] for part in ("value", "low", "high"))
    ends = [*lows, *highs, *([] if reference is None else [scale * reference])]
    labels = ("Runs, oldest first", definition.title + ", %" * (scale > 1))
    span = (min(ends), max(ends) if max(ends) > min(ends) else min(ends) + 1)
    places, look = range(len(points)), Look.numbered("each run’s best model", 0)
    alt = f"{definition.title} of {len(points)} runs on the test set {run.test_set.fingerprint[:6]}"
    with chart(alt, TREND, labels, (-0.5, len(points) - 0.5), span, pad=0.04) as c:
        c.axes.vlines(places, lows, highs, color=look.colour, linewidth=min(1.5, 60 / len(points)), alpha=0.5)
        c.line(look, places, values, "", linewidth=0.8)
        c.points(look, places, values, size=max(3, 7 - len(points) / 10))
        if reference is not None:
            c.line(
                Look(name, BASELINE.slot, BASELINE.colour, BASELINE.glyph, ""),
                [-1, len(points)],
                [scale * reference] * 2,
                "",
            )
        ticks = sorted({0, len(points) // 2, len(points) - 1})
        c.axes.set_xticks(ticks, [points[tick][0] for tick in ticks])
    return c.figure
