"""The report's sections. Each is a module with a `view`, and a template of the same name.

A view turns the evaluation into what its template shows, or returns None if there is nothing to show.
"""

from dataclasses import dataclass
from typing import Any

from reportgen.render.page import Page
from reportgen.render.sections import (
    calibration,
    comparison,
    confusion,
    curves,
    failures,
    glossary,
    methods,
    metrics,
    threshold,
    verdict,
)

SECTIONS = {
    "Verdict": verdict,
    "Model against model": comparison,
    "Confusion matrices": confusion,
    "All metrics": metrics,
    "Curves": curves,
    "Threshold": threshold,
    "Calibration": calibration,
    "Where it fails": failures,
    "Data and methods": methods,
    "Glossary": glossary,
}


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    view: dict[str, Any]


def build_sections(page: Page) -> list[Section]:
    views = ((module.__name__.rpartition(".")[2], title, module.view(page)) for title, module in SECTIONS.items())
    return [Section(key, title, view) for key, title, view in views if view is not None]
