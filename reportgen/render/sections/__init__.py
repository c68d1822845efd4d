"""The report's sections. Each is a module here, and a template of the same name.

A module has a `TITLE`, a `PLACE` in the order, and a `view`, which turns the evaluation into the record that its
template shows, or returns None if there is nothing to show.
"""

import pkgutil
from dataclasses import dataclass
from importlib import import_module

from reportgen.render.page import Page

MODULES = frozendict(
    {module.name: import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)}
)


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    view: object


def build_sections(page: Page) -> list[Section]:
    ordered = sorted(MODULES.items(), key=lambda entry: entry[1].PLACE)
    return [Section(key, module.TITLE, view) for key, module in ordered if (view := module.view(page)) is not None]
