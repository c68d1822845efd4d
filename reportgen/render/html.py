"""The Jinja templates, with a user's own searched first."""

import base64
import hashlib
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
lazy from markdown_it import MarkdownIt

from reportgen import formatting
from reportgen.errors import InputError
from reportgen.render.wording import code
from reportgen.signatures import signed_html

FILTERS = ("count", "counted", "exact", "listed", "mid_sentence", "p_value", "percent", "quoted", "quoted_list")
# Inside the package once installed, and beside it in a checkout.
OWN_TEMPLATES = next(filter(Path.is_dir, (folder / "templates" for folder in Path(__file__).parents[1:3])))
LOGOS = frozendict({"logo.svg": "image/svg+xml", "logo.png": "image/png", "logo.jpg": "image/jpeg"})


@dataclass(frozen=True)
class Templates:
    folder: Path | None  # the user's

    def fill(self, name: str, printed: bool, **context: Any) -> str:
        """`printed` is true for the PDF."""
        if self.folder is None:
            return _fill(_own_environment(), name, printed, logo="", **context)
        if not self.folder.is_dir():
            raise InputError(f"--templates: there is no folder {self.folder}.")
        try:
            return _fill(_environment(self.folder), name, printed, logo=_logo(self.folder), **context)
        except RecursionError:
            raise InputError("--templates: a template extends itself.", 'Extend "reportgen/NAME" instead.') from None
        except Exception as error:  # a user's template can raise anything
            where = f"{error.name}, line {error.lineno}: " if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise InputError(f"--templates: {where}{type(error).__name__}: {error}") from None


def compile_templates() -> None:
    """Those of a report."""
    sections = (f"sections/{path.name}" for path in OWN_TEMPLATES.glob("sections/*.html"))
    for name in ("base.html", "parts.html", "report.html", *sections):
        _own_environment().get_template(name)


def _fill(environment: jinja2.Environment, name: str, printed: bool, **context: Any) -> str:
    html = environment.get_template(name).render(printed=printed, **context)
    return signed_html(formatting.printable(_without_dead_links(html)))


def _without_dead_links(html: str) -> str:
    """A link into a section that is left out becomes its text."""
    places = set(re.findall(r' id="([^"]*)"', html))
    return re.sub(r'<a href="#([^"]+)">(.*?)</a>', lambda link: link[0 if link[1] in places else 2], html)


@cache
def _own_environment() -> jinja2.Environment:
    return _environment(None)


def _environment(folder: Path | None) -> jinja2.Environment:
    own = jinja2.FileSystemLoader(OWN_TEMPLATES)
    theirs = [jinja2.FileSystemLoader(folder, "utf-8-sig")] if folder else []
    loader = jinja2.ChoiceLoader([*theirs, jinja2.PrefixLoader({"reportgen": own}), own])
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )

    def asset(name: str) -> Markup:
        return Markup(loader.get_source(environment, name)[0])

    environment.filters |= {name: getattr(formatting, name) for name in FILTERS}
    environment.filters |= {"breakable": _breakable, "csp_hash": _csp_hash, "flags": _flags, "markdown": _markdown}
    environment.globals["asset"] = asset
    return environment


def _logo(folder: Path) -> str:
    for name, kind in LOGOS.items():
        if (folder / name).is_file():
            return f"data:{kind};base64,{base64.b64encode((folder / name).read_bytes()).decode()}"
    return ""


@jinja2.pass_context
def _breakable(context: jinja2.runtime.Context, name: str) -> str:
    """A long name such as a_b_c wraps after its punctuation. WeasyPrint breaks words too early at a <wbr>."""
    pieces = re.split(r"(?<=[_/=])(?=[^\W_])", name) if re.search(r"\S{20}", name) else [name]
    return "\u200b".join(pieces) if context["printed"] else Markup("<wbr>").join(pieces)


def _flags(text: str) -> Markup:
    """Options such as --slice, set as code and kept on one line."""
    pieces = re.split(r"(?<!\S)(--[a-z][a-z-]{0,20})\b", text)
    return Markup().join(code(piece) if index % 2 else piece for index, piece in enumerate(pieces))


def _csp_hash(script: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"


def _markdown(text: str) -> Markup:
    """Raw HTML stays text, and an image becomes a link, since a report fetches nothing."""
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
    tokens = parser.parse(text)
    for token in tokens:
        if token.type.startswith("heading"):  # below the report's own headings
            token.tag = "h3" if token.tag in ("h1", "h2") else "h4"
        for child in token.children or ():  # the time to lay out one word in the PDF grows with its square
            child.content = re.sub(r"\S{200}", "\\g<0>\u200b", child.content)
    return Markup(parser.renderer.render(tokens, parser.options, {}))
