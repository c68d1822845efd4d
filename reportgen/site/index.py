"""The site's index: every run, and a history for each test set that runs share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from reportgen.formatting import mid_sentence
from reportgen.render.html import Templates
from reportgen.render.values import bare
from reportgen.site.history import Entry, history_of
from reportgen.site.summary import Result, Summary


def index_page(runs: Mapping[str, Summary], broken: Sequence[str], title: str, templates: Path | None) -> bytes:
    entries = sorted(runs.items(), key=lambda entry: (entry[1].created, entry[1].name))
    by_test_set: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_test_set[entry[1].test_set.fingerprint].append(entry)
    context = {
        "title": title,
        "rows": [(link, run, _lead(run, run.results[0]), _lead(run, run.focus)) for link, run in reversed(entries)],
        "histories": {key: history for key, group in by_test_set.items() if (history := history_of(group))},
        "test_sets": len(by_test_set),
        "has_requirements": any(run.requirements for run in runs.values()),
        "broken": broken,
    }
    return Templates(templates).fill("site.html", printed=False, **context).encode()


def _lead(run: Summary, result: Result) -> str:
    definition = run.definitions[run.metric]
    value = bare(definition, result.metrics.get(run.metric)).value
    return f"{mid_sentence(definition.title)} {value}" + " on some rows" * (run.metric in result.partial)
