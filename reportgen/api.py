"""The Python API."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.options import ROW_OPTIONS, Options, parse_options
from reportgen.output import parse_formats
from reportgen.pipeline import evaluation_of, plan_of
from reportgen.report import Report, StrPath
from reportgen.settings import folders_of, with_settings, without_command_keys
from reportgen.store import stored_at
lazy from reportgen.loader.arrays import arrays_as_source
lazy from reportgen.loader.plan import Plan
lazy from reportgen.site import Site


def evaluate(
    source: Any = None, *, y_true: Any = None, y_pred: Any = None, y_score: Any = None, **options: Any
) -> Report:
    """Evaluate classifiers against the null-error baseline.

    `source` is a path, a DataFrame, a list of those, or {model name: either}. Or give arrays: `y_true`
    with `y_pred`, `y_score` or both, each one array or {model name: array}. The options are the command
    line's, with underscores: `evaluate("results.csv", positive="spam", cost_fn=5)`. Beside arrays,
    `slice`, `group`, `weight`, `fold`, `repeat`, `id` and `show` are arrays too.
    """
    source, settings = _prepared(source, y_true, y_pred, y_score, options)
    return Report(evaluation_of(source, settings), settings.templates)


def plan(source: Any = None, *, y_true: Any = None, y_pred: Any = None, y_score: Any = None, **options: Any) -> Plan:
    """Work out how results are read, from the arguments of `evaluate`.

    `str()` of the plan is its TOML. `evaluate(source, plan=...)` takes the plan, that text or its path, and then
    infers nothing.
    """
    return plan_of(*_prepared(source, y_true, y_pred, y_score, options))


def _prepared(source: Any, y_true: Any, y_pred: Any, y_score: Any, options: dict[str, Any]) -> tuple[Any, Options]:
    if isinstance(held_out := options.get("validation"), Mapping) and "y_true" in held_out:
        tables, _ = arrays_as_source(held_out["y_true"], held_out.get("y_pred"), held_out.get("y_score"), held_out)
        options = options | {"validation": tables}
    if source is None:
        source, options = arrays_as_source(y_true, y_pred, y_score, options)
    elif any(array is not None for array in (y_true, y_pred, y_score)):
        raise InputError("Give a source or arrays, not both.", "To name columns, use truth=, pred= and score=.")
    elif misplaced := [name for name in ROW_OPTIONS if _is_array(options.get(name))]:
        raise InputError(f"Beside a source, {misplaced[0]}= names one of its columns.", "Arrays go with y_true=.")
    parse_options(options)  # `output` and `format` are no options here, and must not be dropped in silence
    return source, parse_options(without_command_keys(with_settings(options, folders_of(source))))


def _is_array(value: Any) -> bool:
    return isinstance(value, Mapping) or bool(getattr(value, "shape", ()))


def load(path: StrPath, *, templates: StrPath | None = None) -> Report:
    """Open a stored report.json, or the folder that holds one."""
    return Report.open(stored_at(Path(path)), templates)


def build_site(
    runs: StrPath | Iterable[StrPath],
    output: StrPath = "site",
    formats: str | Iterable[str] | None = None,
    **options: Any,
) -> Path:
    """Build a static site from folders of runs, and return the path of its index.

    The options apply to every run that is evaluated. If a run is broken the others are built, and then
    `InputError` names it.
    """
    folders = [runs] if isinstance(runs, str) or not isinstance(runs, Iterable) else runs
    outcome = Site(Path(output), parse_formats(formats), options).build([Path(folder) for folder in folders])
    outcome.raise_if_broken()
    return outcome.index
