"""The Python API, and the one place where the stages meet.

The stages are imported when they are needed: that keeps `import reportgen` and `--help` quick.
"""

import os
import warnings
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from reportgen.errors import InputError, MissingLibrary, OutputWarning, did_you_mean
from reportgen.evaluation import Evaluation
from reportgen.options import Options, parse_options
from reportgen.output import write_files
from reportgen.store import read_evaluation, to_json

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("html", "pdf", "json")
StrPath = str | os.PathLike[str]
Progress = Callable[[str], None]  # is told each step as it starts


def _silently(step: str) -> None:
    pass


class Report:
    """A finished evaluation. Get one from `evaluate` or `load`."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation

    def save(
        self, folder: StrPath = "report", formats: str | Iterable[str] | None = None, *, progress: Progress = _silently
    ) -> list[Path]:
        """Write report.html, report.pdf and report.json, or the given formats, and return their paths.

        Without Pango the PDF is skipped with an `OutputWarning`, unless `formats` names it.
        """
        return self._write(Path(folder), parse_formats(formats) or FORMATS, formats is None, progress)

    def to_dict(self) -> dict[str, Any]:
        """The content of report.json."""
        return msgspec.json.decode(to_json(self._evaluation), type=dict)

    def to_frame(self) -> "pd.DataFrame":
        """One row per model and metric: model, metric, value, low, high and the baseline's value."""
        import pandas as pd

        baseline = {key: estimate.value for key, estimate in self._evaluation.baseline.metrics.items()}
        rows = [
            (model.name, key, estimate.value, estimate.low, estimate.high, baseline.get(key))
            for model in self._evaluation.models
            for key, estimate in model.metrics.items()
        ]
        return pd.DataFrame(rows, columns=["model", "metric", "value", "low", "high", "baseline"])

    def __str__(self) -> str:
        """How the input was read, the verdict and the leaderboard."""
        from reportgen.render.terminal import summary

        return summary(self._evaluation)

    def __repr__(self) -> str:
        e = self._evaluation
        return f"<Report {e.title!r}: {e.task}, {e.n:,} rows, models {[model.name for model in e.models]}>"

    def _write(self, folder: Path, formats: Iterable[str], pdf_is_optional: bool, progress: Progress) -> list[Path]:
        files: dict[str, bytes] = {}
        formats = [name for name in FORMATS if name in formats]
        if "json" in formats:
            files["json"] = to_json(self._evaluation)
        if formats != ["json"]:
            from reportgen.render import Document

            progress("Drawing the report")
            document = Document(self._evaluation)
            if "pdf" in formats:
                progress("Laying out the PDF")
                try:
                    files["pdf"] = document.pdf()
                except MissingLibrary as error:
                    if not pdf_is_optional:
                        raise
                    stale = " The report.pdf there is from an earlier run." if (folder / "report.pdf").exists() else ""
                    warnings.warn(f"No PDF was written. {error}{stale}", OutputWarning, stacklevel=3)
            if "html" in formats:
                files["html"] = document.html(downloads=[name for name in formats if name in files])
        return write_files(folder, {f"report.{name}": files[name] for name in formats if name in files})


def evaluate(
    source: Any = None, *, y_true: Any = None, y_pred: Any = None, y_score: Any = None, **options: Any
) -> Report:
    """Evaluate classifiers against the null-error baseline.

    `source` is a path, a DataFrame, a list of those, or {model name: either}. Or give arrays: `y_true`
    with `y_pred`, `y_score` or both, each one array or {model name: array}. The options are the command
    line's, with underscores: `evaluate("results.csv", positive="spam", cost_fn=5)`.
    """
    if source is None:
        from reportgen.loader import arrays_as_source

        source = arrays_as_source(y_true, y_pred, y_score)
    elif any(array is not None for array in (y_true, y_pred, y_score)):
        raise InputError("Give a source or arrays, not both.", "To name columns, use truth=, pred= and score=.")
    return build(source, parse_options(options))


def build(source: Any, options: Options, progress: Progress = _silently) -> Report:
    created = _now()
    try:
        progress("Reading the results")
        from reportgen.loader import load_predictions

        predictions = load_predictions(source, options)
        progress("Computing the metrics")
        from reportgen.analysis import analyse

        return Report(analyse(predictions, options, created))
    except MemoryError:
        raise InputError("These results do not fit in memory.", "Leave out columns that are not needed.") from None


def load(path: StrPath) -> Report:
    """Open a stored report.json, or the folder that holds one."""
    return Report(read_evaluation(stored_report(path)))


def stored_report(path: StrPath) -> Path:
    return Path(path) / "report.json" if Path(path).is_dir() else Path(path)


def parse_formats(formats: str | Iterable[str] | None) -> list[str]:
    if formats is None:
        return []
    names = [name.strip().lower() for name in (formats.split(",") if isinstance(formats, str) else formats)]
    for name in names or [""]:
        if name not in FORMATS:
            raise InputError(
                f"There is no format {name!r}.{did_you_mean(name, FORMATS)}", f"Choose from {', '.join(FORMATS)}."
            )
    return names


def _now() -> datetime:
    """SOURCE_DATE_EPOCH fixes the time, which makes builds repeatable."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH must be a number of seconds since 1970, not {epoch!r}.") from None
