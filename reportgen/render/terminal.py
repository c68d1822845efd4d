"""The summary for a terminal: how the input was read, the verdict and a small leaderboard."""

import textwrap
from collections.abc import Iterator

from reportgen.evaluation import Source
from reportgen.formatting import counted, listed
from reportgen.render.leaderboard import MOST_IN_SUMMARY, leaderboard
from reportgen.render.page import Page
from reportgen.render.wording.terms import terms
from reportgen.render.wording.verdict import verdict_of

WIDTH = 110
MOST_SOURCES, MOST_NOTES = 6, 8


def summary(page: Page) -> str:
    report = page.report
    verdict = verdict_of(page)
    notes = sorted(report.notes, key=lambda note: note.level != "warning")
    reading = _first(map(_reading, report.sources), MOST_SOURCES)
    reading += _first((f"{'Warning' if n.level == 'warning' else 'Note'}: {n.text}" for n in notes), MOST_NOTES)
    rules = sorted(report.requirements, key=lambda rule: rule.passed)
    outcomes = (f"{'Met' if r.passed else 'Failed'} by {r.model}: {r.rule}; {r.reason}." for r in rules)
    blocks = [
        _wrapped(reading),
        _wrapped([str(verdict.headline), *map(str, (*verdict.body, *terms(page)))]),
        _table(page),
        _wrapped(_first(outcomes, MOST_NOTES)),
    ]
    return "\n\n".join(filter(None, blocks))


def _reading(source: Source) -> str:
    roles = "; ".join(f"{reading.role}: {listed(reading.columns, most=4)}" for reading in source.readings)
    return f"Read {source.name}, {counted(source.rows, 'row')}" + (f" ({roles})" if roles else "")


def _first(lines: Iterator[str], most: int) -> list[str]:
    every = list(lines)
    return every if len(every) <= most else [*every[: most - 1], f"... and {len(every) - most + 1} more in the report"]


def _wrapped(lines: list[str]) -> str:
    return "\n".join(textwrap.fill(line, WIDTH, subsequent_indent="  ", break_on_hyphens=False) for line in lines)


def _table(page: Page) -> str:
    board = leaderboard(page, MOST_IN_SUMMARY)
    lines = [["Model", "Verdict", *(heading.split("\xa0")[0] for heading in board.headings[:3])]]
    for row in board.rows:
        cells = [f"{cell.value} ({cell.interval})" if cell.interval else cell.value for cell in row.cells[:3]]
        lines.append([" ".join(row.label.split()), row.tone or row.remark, *cells])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines)
