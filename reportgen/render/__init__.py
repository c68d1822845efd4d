"""From an evaluation to HTML, PDF and text. Nothing is drawn from anything else."""

from collections.abc import Sequence

from reportgen.evaluation import Evaluation
from reportgen.render.html import fill
from reportgen.render.page import Page
from reportgen.render.pdf import to_pdf
from reportgen.render.sections import build_sections


class Document:
    """The sections are built once, and serve both formats."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.page = Page(evaluation)
        self.sections = build_sections(self.page)

    def html(self, downloads: Sequence[str] = ()) -> bytes:
        return self._fill(printed=False, downloads=downloads).encode()

    def pdf(self) -> bytes:
        return to_pdf(self._fill(printed=True, downloads=()))

    def _fill(self, printed: bool, downloads: Sequence[str]) -> str:
        context = {"page": self.page, "report": self.page.report, "sections": self.sections}
        return fill("report.html", printed=printed, downloads=downloads, **context)
