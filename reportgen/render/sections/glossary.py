"""What each metric in the report means."""

from typing import NamedTuple

from reportgen.evaluation import Definition
from reportgen.render.page import Page

TITLE, PLACE = "Glossary", 100


class View(NamedTuple):
    entries: dict[str, Definition]
    has_averages: bool
    is_worked: bool
    has_blanks: bool


def view(page: Page) -> View:
    definitions = page.report.definitions
    return View(
        entries={key: definition for key, definition in definitions.items() if not definition.average_of},
        has_averages=any(definition.average_of for definition in definitions.values()),
        has_blanks=any(definition.with_blanks for definition in definitions.values()),
        is_worked=any(definition.worked for definition in definitions.values()),
    )
