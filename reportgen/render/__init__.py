"""From an evaluation to HTML, PDF, Markdown and text. Nothing is drawn from anything else."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.errors import MissingLibrary
from reportgen.evaluation import Evaluation
from reportgen.formatting import printable
from reportgen.render import markdown, terminal
from reportgen.render.page import Page

if TYPE_CHECKING:
    from reportgen.render.sections import Section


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
        from reportgen.render.pdf import to_pdf

        return to_pdf(self._fill(printed=True, downloads=(), home=""))

    @cached_property
    def _sections(self) -> "list[Section]":
        """Built once, for both formats."""
        from reportgen.render.sections import build_sections

        return build_sections(self.page)

    def _fill(self, printed: bool, **context: Any) -> str:
        from reportgen.render.html import Templates

        context |= {"page": self.page, "report": self.page.report, "sections": self._sections}
        return Templates(self.templates).fill("report.html", printed, **context)


def warm_up(pdf: bool) -> None:
    """Load what drawing will need, ahead of the evaluation."""
    from reportgen.render.figures import SQUARE, chart
    from reportgen.render.html import compile_templates
    from reportgen.render.pdf import import_weasyprint

    import_module("reportgen.render.sections")
    compile_templates()
    with chart("", SQUARE, ("0", "0")):
        pass
    if pdf:
        with suppress(MissingLibrary):
            import_weasyprint()
