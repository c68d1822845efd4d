"""A finished report, as the Python API hands it out."""

import html
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
lazy import pandas as pd

from reportgen.errors import InputError, MissingLibrary, OutputWarning
from reportgen.evaluation import Evaluation, Requirement
from reportgen.output import FORMATS, USUAL_FORMATS, formats_in, parse_formats, save_report
from reportgen.store import read_evaluation, to_json
lazy from reportgen.render import Document, warm_up

StrPath = str | os.PathLike[str]


class Report:
    """A finished evaluation. Get one from `evaluate` or `load`."""

    def __init__(self, evaluation: Evaluation, templates: StrPath | None = None, stored: Path | None = None) -> None:
        self.evaluation = evaluation
        self._templates = None if templates is None else Path(templates)
        self._stored = stored

    @classmethod
    def open(cls, path: Path, templates: StrPath | None = None) -> Report:
        return cls(read_evaluation(path), templates, stored=path)

    @property
    def failures(self) -> list[Requirement]:
        """The requirements that were not met."""
        return self.evaluation.failures

    def save(self, folder: StrPath = "report", formats: str | Iterable[str] | None = None) -> list[Path]:
        """Write report.html, report.pdf and report.json, or the given formats, and return their paths.

        Other formats of an earlier report in the folder are rewritten too, and a file that reportgen did not write is
        never replaced. Without Pango the PDF is skipped with an `OutputWarning`, unless `formats` names it.
        """
        return save_report(Path(folder), self.files(parse_formats(formats), formats_in(Path(folder))))

    def files(self, formats: Sequence[str] | None, also: Sequence[str] = (), home: str = "") -> dict[str, bytes]:
        """The content of each format by file name, and `also` of these if they can be made.

        `home` is a link back to a site's index.
        """
        wanted = [name for name in FORMATS if name in (*(formats or USUAL_FORMATS), *also)]
        made = {"json": to_json(self.evaluation)} if "json" in wanted else {}
        if wanted != ["json"]:
            with self._document() as document:
                if "md" in wanted:
                    made["md"] = document.markdown()
                if "pdf" in wanted:
                    try:
                        made["pdf"] = document.pdf()
                    except MissingLibrary as error:
                        if formats and "pdf" in formats:
                            raise
                        warnings.warn(f"No PDF was written. {error}", OutputWarning, stacklevel=3)
                if "html" in wanted:
                    made["html"] = document.html([name for name in ("pdf", "json") if name in made], home).encode()
        return {f"report.{name}": made[name] for name in wanted if name in made}

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        return msgspec.json.decode(to_json(self.evaluation), type=dict)

    def to_frame(self) -> pd.DataFrame:
        """One row per model and metric: model, metric, value, low, high and the baseline's value."""
        baseline = {key: estimate.value for key, estimate in self.evaluation.baseline.metrics.items()}
        rows = [
            (model.name, key, estimate.value, estimate.low, estimate.high, baseline.get(key))
            for model in self.evaluation.models
            for key, estimate in model.metrics.items()
        ]
        return pd.DataFrame(rows, columns=["model", "metric", "value", "low", "high", "baseline"])

    def __str__(self) -> str:
        """How the input was read, the verdict and the leaderboard."""
        with self._document() as document:
            return document.text()

    def __repr__(self) -> str:
        e = self.evaluation
        return f"<Report {e.title!r}: {e.task}, {e.n:,} rows, models {[model.name for model in e.models]}>"

    def _repr_html_(self) -> str:
        """In a frame, so that the report's styles stay out of the notebook."""
        with self._document() as document:
            page, title = html.escape(document.html(embedded=True)), html.escape(self.evaluation.title)
        size = "width:100%;height:46rem;border:0"
        return f'<iframe srcdoc="{page}" title="{title}" sandbox="allow-scripts" style="{size}"></iframe>'

    @contextmanager
    def _document(self) -> Iterator[Document]:
        try:
            yield Document(self.evaluation, self._templates)
        except InputError:
            raise
        except Exception as error:
            if self._stored is None:
                raise
            # Every field has its type, but an edited file's fields need not agree with one another.
            raise InputError(f"{self._stored} is damaged: its parts do not fit together ({error!r}).") from None


def prepare_to_draw(formats: Sequence[str]) -> None:
    warm_up("pdf" in formats)
