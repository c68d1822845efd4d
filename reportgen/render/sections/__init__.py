"""The report's sections. Each is a module here, and a template of the same name.

A module has a `TITLE`, a `PLACE` in the order, and a `view`, which turns the evaluation into the record that its
template shows, or returns None if there is nothing to show.
"""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted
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
    modules = ((key, MODULES[key]) for key in keys_of(page.report.sections))
    return [Section(key, module.TITLE, view) for key, module in modules if (view := module.view(page)) is not None]


def keys_of(asked: Sequence[str]) -> list[str]:
    """In the report's order: the verdict and those that are asked for, by key or by title; or else all."""
    keys = sorted(MODULES, key=lambda key: MODULES[key].PLACE)
    known = {name.casefold(): key for key in keys for name in (MODULES[key].TITLE, key)}
    if unknown := [name for name in asked if name.casefold() not in known]:
        raise InputError(
            f"--sections: there is no section {quoted(unknown[0])}.{did_you_mean(unknown[0], known)}",
            f"Choose from: {', '.join(keys)}.",
        )
    return [key for key in keys if not asked or key in (keys[0], *(known[name.casefold()] for name in asked))]
