"""What each metric in the report means."""

from typing import Any

from reportgen.render.page import Page

TITLE, PLACE = "Glossary", 100


def view(page: Page) -> dict[str, Any]:
    definitions = page.report.definitions
    return {
        "entries": {key: definition for key, definition in definitions.items() if not definition.average_of},
        "has_averages": any(definition.average_of for definition in definitions.values()),
        "is_worked": any(definition.worked for definition in definitions.values()),
    }
