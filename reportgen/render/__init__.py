"""From an evaluation to HTML, PDF, Markdown and text. Nothing is drawn from anything else."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from reportgen.errors import MissingLibrary
from reportgen.evaluation import Evaluation
from reportgen.formatting import printable
from reportgen.render import markdown, terminal
from reportgen.render.page import Page
lazy from reportgen.render.figures import SQUARE, chart
lazy from reportgen.render.html import Templates, compile_templates
lazy from reportgen.render.pdf import load_weasyprint, to_pdf
lazy from reportgen.render.sections import Section, build_sections


class Document:
    def __init__(self, evaluation: Evaluation, templates: Path | None) -> None:
        self.page, self.templates = Page(evaluation), templates

    def text(self) -> str:
        return printable(terminal.summary(self.page))

    def markdown(self) -> bytes:
        return printable(markdown.summary(self.page)).encode()

    def html(self, downloads: Sequence[str] = (), home: str = "", embedded: bool = False) -> str:
        return self._fill(printed=False, downloads=downloads, home=home, embedded=embedded)

    def pdf(self) -> bytes:
        return to_pdf(self._fill(printed=True, downloads=(), home=""))

    @cached_property
    def _sections(self) -> list[Section]:
        """Built once, for both formats."""
        return build_sections(self.page)

    def _fill(self, printed: bool, **context: Any) -> str:
        context |= {"page": self.page, "report": self.page.report, "sections": self._sections}
        return Templates(self.templates).fill("report.html", printed, **context)


def warm_up(pdf: bool) -> None:
    """Load what drawing will need, ahead of the evaluation."""
    build_sections  # noqa: B018 - the first use imports it
    compile_templates()
    with chart("", SQUARE, ("0", "0")):
        pass
    if pdf:
        with suppress(MissingLibrary):
            load_weasyprint()
