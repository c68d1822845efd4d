"""reportgen.toml: options kept beside the results, or named by --config."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, did_you_mean
from reportgen.options import FIELDS, NO_COLUMN, PATHS, Options, flag, is_repeatable, named_path, parse_options

FILE_NAME = "reportgen.toml"
COMMAND_KEYS = ("output", "format")  # these belong to writing a report, so the Python API has no use for them
# Results may come from someone else, as in a pull request. Their settings must not run code, write, connect or publish.
TRUSTED_KEYS = ("templates", "output", "scheduler", "show")
# Nor may they decide which rows and models count, where the one who runs the command brings the rules or the truth.
WEIGHING_KEYS = ("weight", "count", "prevalence")
SELECTING_KEYS = (*WEIGHING_KEYS, "split", "missing", "common_rows", "sheet", "quoting", "plan", "candidate")
DEPENDENCE_KEYS = ("id", "group", "repeat", "model_column")  # as "none", these let a row count several times


def with_settings(given: Mapping[str, Any], folders: Iterable[Path]) -> dict[str, Any]:
    """The given options over those of the settings file, which is --config or else the one in these folders."""
    given = {name: value for name, value in given.items() if value is not None}
    if "config" in given:
        return read_settings(Path(given["config"])) | given
    return found_settings(folders, given) | given


def found_settings(folders: Iterable[Path], given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that lie in these folders, apart from those that are given. Nobody has vouched for them."""
    files = list(dict.fromkeys(path.absolute() for folder in folders if (path := folder / FILE_NAME).is_file()))
    if not files:
        return {}
    first, *others = map(read_settings, files)
    if any(settings != first for settings in others):
        raise InputError(f"The inputs have different settings: {files[0]} and {files[-1]}.", "Choose with --config.")
    settings = {key: value for key, value in first.items() if key not in given}
    for key, value in settings.items():
        if objection := _objection(key, value, files[0].parent, given):
            raise InputError(
                f"{files[0]}: a settings file found beside results {objection}.",
                f"If you trust it, name it with --config; or give {flag(key)} on the command line.",
            )
    return settings | {"config": str(files[0])}


def _objection(key: str, value: Any, folder: Path, given: Mapping[str, Any]) -> str | None:
    if value is False or value == []:
        return None
    if key in TRUSTED_KEYS:
        return f"cannot set {key!r}"
    for path in (Path(path_in(own)) for own in (value if isinstance(value, list) else [value]) if key in PATHS):
        if not all(_is_visible_in(folder, own) for own in (path, *(path.rglob("*") if path.is_dir() else ()))):
            return f"cannot point {key!r} at a hidden file, or outside its own folder"
        if key == "notes" and {path.suffix.lower(), path.resolve().suffix.lower()} != {".md"}:
            return "can publish only a .md file as notes"
    judge = next((flag(name) for name in ("require", "truth_file") if given.get(name) not in (None, [], ())), None)
    is_lax = key == "confidence" and float(value) < Options.confidence
    if judge and (key in SELECTING_KEYS or is_lax or (key in DEPENDENCE_KEYS and value == NO_COLUMN)):
        return f"cannot set {key!r} when you give {judge}, since that could change which model passes"
    return None


def _is_visible_in(folder: Path, path: Path) -> bool:
    real, root = Path(os.path.realpath(path)), folder.resolve()
    is_checksum = path.suffix == real.suffix == ".crc"  # Spark hides these among its parts
    return real.is_relative_to(root) and (is_checksum or not any(p[0] == "." for p in real.relative_to(root).parts))


def folders_of(source: Any) -> list[Path]:
    """Where a settings file for this source would be."""
    items = source.values() if isinstance(source, Mapping) else source if isinstance(source, list | tuple) else [source]
    paths = [path_in(os.fspath(item)) for item in items if isinstance(item, str | os.PathLike)]
    return [Path(path) if Path(path).is_dir() else Path(path).parent for path in paths if os.path.exists(path)]  # noqa: PTH110


def path_in(argument: str) -> str:
    """The argument itself, or the FILE of NAME=FILE."""
    return named_path(argument)[1]


def without_command_keys(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in COMMAND_KEYS}


def read_settings(path: Path) -> dict[str, Any]:
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML in UTF-8: {error}.", 'Write one option a line: truth = "label"'
        ) from None
    settings = {key.lstrip("-").replace("-", "_"): value for key, value in written.items()}
    known = [*(name for name in FIELDS if name != "config"), *COMMAND_KEYS]
    for key, value in settings.items():
        if key not in known:
            raise InputError(f"{path}: there is no setting {key!r}.{did_you_mean(key, known)}")
        if key in (*PATHS, "output"):
            is_several = isinstance(value, list) and key in FIELDS and is_repeatable(key)
            settings[key] = [_beside(path, key, own) for own in value] if is_several else _beside(path, key, value)
    try:
        parse_options(without_command_keys(settings))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return settings


def _beside(file: Path, key: str, value: Any) -> str:
    """A path in a settings file is relative to that file."""
    if not isinstance(value, str) or "\0" in value:
        raise InputError(f"{file}: {key} must be a path, in quotes.")
    name, equals, path = value.rpartition("=") if key == "validation" else ("", "", value)
    is_whole = (file.parent / value).exists() if equals else True
    return str(file.parent / value) if is_whole else f"{name}={file.parent / path}"
