"""reportgen.toml: options kept beside the results, or named by --config."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, did_you_mean
from reportgen.options import FIELDS, PATHS, parse_options

FILE_NAME = "reportgen.toml"
COMMAND_KEYS = ("output", "format")  # these belong to writing a report, so the Python API has no use for them
# Results may come from someone else, as in a pull request. Their settings must not run code, write or connect.
TRUSTED_KEYS = ("templates", "output", "scheduler")


def with_settings(given: Mapping[str, Any], folders: Iterable[Path]) -> dict[str, Any]:
    """The given options over those of the settings file, which is --config or else the one in these folders."""
    given = {name: value for name, value in given.items() if value is not None}
    if "config" in given:
        return read_settings(Path(given["config"]), trusted=True) | given
    files = list(dict.fromkeys(path.absolute() for folder in folders if (path := folder / FILE_NAME).is_file()))
    found = [read_settings(path, trusted=False) for path in files]
    if any(settings != found[0] for settings in found):
        raise InputError(f"The inputs have different settings: {files[0]} and {files[-1]}.", "Choose with --config.")
    return {**found[0], "config": str(files[0]), **given} if found else given


def folders_of(source: Any) -> list[Path]:
    """Where a settings file for this source would be."""
    items = source.values() if isinstance(source, Mapping) else source if isinstance(source, list | tuple) else [source]
    paths = [path_in(os.fspath(item)) for item in items if isinstance(item, str | os.PathLike)]
    return [Path(path) if Path(path).is_dir() else Path(path).parent for path in paths if os.path.exists(path)]  # noqa: PTH110


def path_in(argument: str) -> str:
    """The argument itself, or the FILE of NAME=FILE."""
    return argument if os.path.exists(argument) else argument.partition("=")[2]  # noqa: PTH110 - never raises


def without_command_keys(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in COMMAND_KEYS}


def read_settings(path: Path, trusted: bool) -> dict[str, Any]:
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
        if key in TRUSTED_KEYS and not trusted:
            raise InputError(
                f"{path}: a settings file found beside results cannot set {key!r}.",
                f"If you trust it, name it with --config; or give --{key} on the command line.",
            )
        if key in (*PATHS, "output"):
            settings[key] = _beside(path, key, value, trusted)
    try:
        parse_options(without_command_keys(settings))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return settings


def _beside(file: Path, key: str, value: Any, trusted: bool) -> str:
    """A path in a settings file is relative to that file."""
    if not isinstance(value, str) or "\0" in value:
        raise InputError(f"{file}: {key} must be a path, in quotes.")
    target = file.parent / value
    inside = (target, *(target.rglob("*") if not trusted and target.is_dir() else ()))
    if not trusted and not all(Path(os.path.realpath(path)).is_relative_to(file.parent.resolve()) for path in inside):
        raise InputError(
            f"{file}: {key} points outside the file’s own folder.", "If you trust it, name it with --config."
        )
    return str(target)
