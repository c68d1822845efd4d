"""A short summary for a pull request comment or a CI job."""

import re

from reportgen import signatures
from reportgen.render.leaderboard import MOST_IN_SUMMARY, leaderboard
from reportgen.render.page import Page
from reportgen.render.wording.terms import terms
from reportgen.render.wording.verdict import verdict_of

MOST_LINES = 8
_ACTIVE = re.compile(r"[\\`*_{}\[\]<>|~&$#!]|^[-+=]")
_NUMBERED = re.compile(r"^(\d+)([.)] )")
_LINKED = re.compile(r"(?i)(?<=[@#])(?=\w)|(?<=:)(?=//|[\w+-]+:)|(?<=www)(?=\.)")


def summary(page: Page) -> str:
    report, conclusion, board = page.report, verdict_of(page), leaderboard(page, MOST_IN_SUMMARY)
    rules = sorted(report.requirements, key=lambda requirement: requirement.passed)
    checks = [
        f"- {'✅ Met:' if r.passed else '❌ **Failed:**'} {text(f'{r.model}, {r.rule}: {r.reason}')}" for r in rules
    ]
    warnings = [f"- ⚠️ {text(warning)}" for warning in report.warnings]
    rows = [["Model", "Verdict", *map(text, board.headings)], [":--", ":--", *["--:"] * len(board.headings)]]
    for row in board.rows:
        cells = [f"{cell.value} <sub>{cell.interval}</sub>" if cell.interval else cell.value for cell in row.cells]
        rows.append([text(row.label), text(row.remark), *cells])
    facts = [*page.facts, f"{page.level} intervals"]
    if len(report.models) > MOST_IN_SUMMARY:
        facts.append(f"the best {MOST_IN_SUMMARY} models are listed")
    blocks = [
        signatures.MARKDOWN,
        f"### {text(report.title)}",
        _first(checks),
        f"**{text(conclusion.headline)}** {text(conclusion.body[0])}",
        *map(text, (*conclusion.body[1:], *terms(page))),
        _first(warnings),
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        text(" · ".join(facts)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def text(words: object) -> str:
    """Stays text: no markup, and an invisible joiner keeps a host from making mentions, links or emoji of it."""
    escaped = _ACTIVE.sub(r"\\\g<0>", _LINKED.sub("\u2060", " ".join(str(words).split())))
    return _NUMBERED.sub(r"\1\\\2", escaped)


def _first(lines: list[str]) -> str:
    return "\n".join(lines[:MOST_LINES] + [f"- and {len(lines) - MOST_LINES} more"] * (len(lines) > MOST_LINES))
