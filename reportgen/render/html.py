"""The Jinja environment."""

import base64
import hashlib
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from reportgen import formatting

FILTERS = ("count", "counted", "exact", "mid_sentence", "p_value", "percent", "quoted", "quoted_list")


def fill(template: str, printed: bool, **context: Any) -> str:
    """`printed` is true for the PDF."""
    return formatting.printable(_environment(printed).get_template(template).render(**context))


@cache
def _environment(printed: bool) -> jinja2.Environment:
    loader = jinja2.PackageLoader("reportgen.templates", "")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )

    def asset(name: str) -> Markup:
        return Markup(loader.get_source(environment, name)[0])

    environment.filters |= {name: getattr(formatting, name) for name in FILTERS}
    environment.filters["csp_hash"] = _csp_hash
    environment.globals |= {"asset": asset, "printed": printed}
    return environment


def _csp_hash(script: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"
