"""A finished report, and the one place where the stages meet.

The stages are imported when they are needed: that keeps `import reportgen` and `--help` quick.
"""

import html
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from reportgen import limits
from reportgen.errors import InputError, MissingLibrary, OutputWarning, did_you_mean
from reportgen.evaluation import Evaluation, Note, Requirement
from reportgen.options import Options
from reportgen.output import write_files
from reportgen.store import read_evaluation, to_json

if TYPE_CHECKING:
    import pandas as pd

    from reportgen.render import Document

FORMATS = ("html", "pdf", "json", "md")
USUAL_FORMATS = FORMATS[:3]
StrPath = str | os.PathLike[str]
Progress = Callable[[str, float | None], None]  # is told the step, and the share of it that is done if known


def silently(step: str, done: float | None) -> None:
    pass


class Report:
    """A finished evaluation. Get one from `evaluate` or `load`."""

    def __init__(self, evaluation: Evaluation, templates: StrPath | None = None, stored: Path | None = None) -> None:
        self.evaluation = evaluation
        self._templates = None if templates is None else Path(templates)
        self._stored = stored

    @classmethod
    def build(
        cls, source: Any, options: Options, progress: Progress = silently, when: datetime | None = None
    ) -> "Report":
        created, author_notes = source_date() or when or datetime.now(UTC), _read_notes(options.notes)
        step = "Reading the results"
        progress(step, None)
        from reportgen.analysis import analyse
        from reportgen.loader import load_predictions
        from reportgen.passes import runner_for

        try:
            with runner_for(options.scheduler, lambda done: progress(step, done)) as runner:
                predictions = load_predictions(source, options, runner)
                if options.config:
                    note = Note(f"Options were also read from {Path(options.config).name}.", "info")
                    predictions = replace(predictions, notes=(note, *predictions.notes))
                progress(step := "Computing the metrics", None)
                return cls(analyse(predictions, options, created, author_notes), options.templates)
        except MemoryError:
            raise InputError("These results do not fit in memory.", "docs/speed.md says which inputs stream.") from None

    @classmethod
    def open(cls, path: Path, templates: StrPath | None = None) -> "Report":
        return cls(read_evaluation(path), templates, stored=path)

    @property
    def failures(self) -> list[Requirement]:
        """The requirements that were not met."""
        return [requirement for requirement in self.evaluation.requirements if not requirement.passed]

    def save(self, folder: StrPath = "report", formats: str | Iterable[str] | None = None) -> list[Path]:
        """Write report.html, report.pdf and report.json, or the given formats, and return their paths.

        Without Pango the PDF is skipped with an `OutputWarning`, unless `formats` names it.
        """
        return save_files(Path(folder), self.files(parse_formats(formats)), formats is None)

    def files(self, formats: Sequence[str] | None, home: str = "") -> dict[str, bytes]:
        """The content of each format by file name. `home` is a link back to a site's index."""
        wanted = [name for name in FORMATS if name in (formats or USUAL_FORMATS)]
        made = {"json": to_json(self.evaluation)} if "json" in wanted else {}
        if wanted != ["json"]:
            with self._document() as document:
                if "md" in wanted:
                    made["md"] = document.markdown()
                if "pdf" in wanted:
                    try:
                        made["pdf"] = document.pdf()
                    except MissingLibrary as error:
                        if formats:
                            raise
                        warnings.warn(f"No PDF was written. {error}", OutputWarning, stacklevel=3)
                if "html" in wanted:
                    made["html"] = document.html([name for name in ("pdf", "json") if name in made], home).encode()
        return {f"report.{name}": made[name] for name in wanted if name in made}

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        return msgspec.json.decode(to_json(self.evaluation), type=dict)

    def to_frame(self) -> "pd.DataFrame":
        """One row per model and metric: model, metric, value, low, high and the baseline's value."""
        import pandas as pd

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
    def _document(self) -> Iterator["Document"]:
        from reportgen.render import Document

        try:
            yield Document(self.evaluation, self._templates)
        except InputError:
            raise
        except Exception as error:
            if self._stored is None:
                raise
            # Every field has its type, but an edited file's fields need not agree with one another.
            raise InputError(f"{self._stored} is damaged: its parts do not fit together ({error!r}).") from None


def save_files(folder: Path, files: dict[str, bytes], expects_pdf: bool) -> list[Path]:
    if expects_pdf and "report.pdf" not in files and (folder / "report.pdf").exists():
        warnings.warn(f"The report.pdf in {folder} is from an earlier run.", OutputWarning, stacklevel=3)
    return write_files(folder, files)


def prepare_to_draw(formats: Sequence[str]) -> None:
    from reportgen.render import warm_up

    warm_up("pdf" in formats)


def parse_formats(formats: str | Iterable[str] | None) -> list[str] | None:
    if formats is None:
        return None
    given = formats if isinstance(formats, Iterable) and not isinstance(formats, str) else str(formats).split(",")
    names = [str(name).strip().lower() for name in given]
    for name in names or [""]:
        if name not in FORMATS:
            raise InputError(
                f"There is no format {name!r}.{did_you_mean(name, FORMATS)}", f"Choose from {', '.join(FORMATS)}."
            )
    return names


def source_date() -> datetime | None:
    """SOURCE_DATE_EPOCH fixes the time, which makes builds repeatable."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else None
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH must be a number of seconds since 1970, not {epoch!r}.") from None


def _read_notes(path: str | None) -> str:
    if path is None:
        return ""
    from reportgen.loader.discover import existing

    file = existing(path)
    with file.reading():
        file.check_size(file.size, limits.NOTES_BYTES)
        return file.text().decode()
