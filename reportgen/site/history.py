"""The runs on one test set: a leaderboard of all their models, and a trend."""

from dataclasses import dataclass
from typing import Any

from reportgen.evaluation import Definition, Estimate, Interval
from reportgen.render.figures import Figure, Frame, chart
from reportgen.render.looks import BASELINE, Look
from reportgen.render.values import heading, show_together, texts
from reportgen.site.summary import COMMON_METRICS, Summary

MOST_RANKED = 15
TREND = Frame(4.3, 3.0, spare=0.36)
Entry = tuple[str, Summary]  # the link to a run's report, and its summary


@dataclass(frozen=True)
class Showing:
    """One model in one run."""

    link: str
    run: Summary
    model: str
    estimate: Interval


def history_of(entries: list[Entry]) -> dict[str, Any] | None:
    """`entries` are oldest first. A history takes two runs."""
    runs = [run for _, run in entries]
    key = _common_metric(runs)
    showings = [
        Showing(link, run, result.model, estimate)
        for link, run in entries
        for result in run.results
        if key in result.metrics and key not in result.partial and (estimate := result.metrics[key].defined)
    ]
    links = {showing.link for showing in showings}
    if len(links) < 2:
        return None
    definition, baseline = showings[0].run.definitions[key], showings[0].run.baselines[key]
    ranked = sorted(showings, key=lambda showing: showing.estimate.value, reverse=bool(definition.higher_is_better))
    # A run stands for its candidate, or else for its best model.
    chosen = {s.link: s for s in reversed(ranked) if s.run.candidate in (None, s.model)}
    top = ranked[:MOST_RANKED]
    return {
        "run": runs[-1],
        "runs": len(links),
        "heading": heading(definition),
        "ranked": list(zip(top, show_together(definition, [Estimate(*s.estimate) for s in top]), strict=True)),
        "left_out": len(ranked) - len(top),
        "partial": sum(key in result.partial for run in runs for result in run.results),
        "baseline": "undefined" if baseline is None else texts(definition, baseline)[0],
        "levels": sorted({f"{100 * run.confidence:g}%" for run in runs}),
        "trend": chosen and _trend([chosen[link] for link, _ in entries if link in chosen], definition, baseline),
    }


def _common_metric(runs: list[Summary]) -> str:
    """One that means the same in all the runs."""
    meanings = {(r.metric, r.positive, r.definitions[r.metric].formula, r.definitions[r.metric].title) for r in runs}
    if len(meanings) == 1:
        return runs[0].metric
    return max(COMMON_METRICS, key=lambda key: sum(key in run.definitions for run in runs))


def _trend(showings: list[Showing], definition: Definition, baseline: float | None) -> Figure:
    scale, size = 100 if definition.unit == "share" else 1, len(showings)
    values, lows, highs = zip(*([scale * part for part in showing.estimate] for showing in showings), strict=True)
    ends = [*lows, *highs, *([] if baseline is None else [scale * baseline])]
    span = (min(ends), max(ends) if max(ends) > min(ends) else min(ends) + 1)
    whose = "candidate, or else its best model" if any(s.run.candidate for s in showings) else "best model"
    look, places = Look.numbered(f"each run’s {whose}", 0), range(size)
    labels = ("Runs, oldest first", definition.title + ", %" * (scale > 1))
    alt = f"{definition.title} of {size} runs on the test set {showings[0].run.test_set.fingerprint[:6]}"
    with chart(alt, TREND, labels, (-0.5, size - 0.5), span, pad=0.04) as c:
        c.axes.vlines(places, lows, highs, color=look.colour, linewidth=min(1.5, 60 / size), alpha=0.5)
        c.line(look, places, values, "", linewidth=0.8)
        c.points(look, places, values, size=max(3, 7 - size / 10))
        if baseline is not None:
            c.line(BASELINE, [-1, size], [scale * baseline] * 2, "")
        ticks = sorted({0, size // 2, size - 1})
        c.axes.set_xticks(ticks, [showings[tick].run.created[:10] for tick in ticks])
    return c.figure
