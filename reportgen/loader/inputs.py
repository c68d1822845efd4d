"""From what the user gave (files, folders, frames, arrays) to named inputs."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock
from typing import Any

from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted
from reportgen.loader.plan import Format
from reportgen.loader.read import read
from reportgen.loader.read.files import FORMATS, File, split_name
from reportgen.loader.read.frames import is_frame, parts_of_frame
from reportgen.loader.read.parts import Parts
from reportgen.loader.tables.table import Table
from reportgen.options import named_path
from reportgen.settings import FILE_NAME
from reportgen.signatures import is_signed

# How Spark, Hugging Face, Arrow, BigQuery and Dask name the parts of a table; and how DuckDB and Polars number theirs.
PART = re.compile(r"part[-._]?\d.*|.*-\d+-of-\d+.*|[0-9a-f]{32}-\d+.*|.*-\d{12}\..*|\d+\.part.*")
NUMBERED_PART = re.compile(r"data_[0-9a-f-]+|[0-9a-f]{8}")


@dataclass(frozen=True, eq=False)
class Input:
    model: str
    content: File | Parts
    argument: str = ""  # what stood on the command line, without folders above it
    in_folder: str = ""  # its path there. Such a file may turn out to be something other than results.
    named: bool = False
    is_arrays: bool = False  # then the caller has said what each column is
    _known: dict[object, Any] = field(default_factory=dict)  # so that advice can be tried without reading again

    @property
    def file(self) -> File | None:
        return self.content if isinstance(self.content, File) else None

    @property
    def name(self) -> str:
        return self.content.name if isinstance(self.content, File) else self.content.head.name

    @property
    def key(self) -> str:
        """What a plan calls it."""
        return self.in_folder or self.name

    @property
    def ending(self) -> str:
        try:
            return self.file.ending if self.file else ""
        except InputError:  # an archive of several files
            return ".zip"

    @property
    def may_hold_results(self) -> bool:
        return not self.in_folder or self.ending in FORMATS

    def is_same_file(self, other: Input | None) -> bool:
        return bool(self.file and other and other.file and self.file.path.samefile(other.file.path))

    def parts(self, format: Format) -> Parts:
        if not isinstance(self.content, File):
            return self.content
        key = tuple(getattr(format, name) for name in Format.__struct_fields__ if name != "why")
        if key not in self._known:
            self._known[key] = read(self.content, format)
        return self._known[key]

    def sha256(self) -> str | None:
        with self._known.setdefault("lock", Lock()):
            if "sha256" not in self._known:
                self._known["sha256"] = self.file and self.file.sha256()
        return self._known["sha256"]


def discover(source: Any) -> list[Input]:
    if isinstance(source, Mapping):
        inputs = [found for name, item in source.items() for found in _inputs(item, str(name))]
    else:
        items = source if isinstance(source, list | tuple) else [source]
        inputs = [found for item in items for found in _inputs(*_split_argument(item))]
    if not inputs:
        raise InputError("There is nothing to read.", "Give a result file, or a folder that holds some.")
    return inputs


def existing(path: str | os.PathLike[str]) -> File:
    found = Path(path).expanduser()
    if not os.path.exists(found):  # noqa: PTH110 - unlike Path.exists, it never raises
        beside = [other.name for other in found.parent.iterdir()] if os.access(found.parent, os.R_OK | os.X_OK) else []
        raise InputError(f"There is no file or folder {found}.{did_you_mean(found.name, beside)}")
    return File(found, _text(Path(os.path.abspath(found)).name))  # noqa: PTH100 - links keep their names


def _split_argument(item: Any) -> tuple[Any, str | None]:
    name, path = named_path(item) if isinstance(item, str) else ("", item)
    return path, name or None


def _inputs(item: Any, name: str | None) -> Iterator[Input]:
    if isinstance(item, Table):
        yield Input(name or "model", Parts.of(item), named=True, is_arrays=True)
    elif is_frame(item):
        yield Input(name or "model", parts_of_frame(name or "the DataFrame", item), named=bool(name))
    elif isinstance(item, str | os.PathLike):
        file = existing(item)
        argument = f"{name}={file.name}" if name else file.name
        if not file.path.is_dir() or _is_one_table(file.path):
            yield Input(name or split_name(Path(file.name))[0], file, argument, named=bool(name))
            return
        for path in (own for own in _walk(file.path) if own.name != FILE_NAME and not _is_a_report(own)):
            inside = _text(path.relative_to(file.path).as_posix())
            yield Input(name or _text(split_name(path)[0]), File(path, f"{file.name}/{inside}"), argument, inside)
    else:
        raise InputError(
            f"Cannot read results from a {type(item).__name__}.",
            "Give a path, a DataFrame, a list or dict of those, or arrays as y_true=, y_pred= and y_score=.",
        )


def _walk(folder: Path) -> Iterator[Path]:
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$", "__")))
    except OSError as error:
        raise InputError(f"Cannot open the folder {folder}: {error.strerror}.") from None
    for entry in entries:
        if entry.is_file() or (entry.is_dir() and _is_one_table(entry)):
            yield entry
        elif entry.is_dir() and not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):
            yield from _walk(entry)


def _is_a_report(path: Path) -> bool:
    return path.stem == "report" and (path.suffix == ".md" or is_signed(path))


def _is_one_table(folder: Path) -> bool:
    """A folder of parts in one format, directly or in key=value folders."""
    is_marked, endings = bool(split_name(folder)[1]) or (folder / "_SUCCESS").exists(), set()
    for path in folder.rglob("*"):
        *folders, name = path.relative_to(folder).parts
        if name.startswith((".", "_")) or path.is_dir():
            continue
        stem, ending = split_name(path)
        is_part = is_marked or PART.fullmatch(name) or NUMBERED_PART.fullmatch(stem) or (folders and stem.isdecimal())
        if not (is_part and ending in FORMATS and all("=" in part for part in folders)):
            return False
        endings.add(ending)
    return len(endings) == 1


def with_distinct_names(inputs: list[Input]) -> list[Input]:
    """Where stems collide a model takes its folder's name, and more of its path if need be."""
    choices = [_names_for(found) for found in inputs]
    names = [found.model for found in inputs]
    for attempt in range(1, max(map(len, choices))):
        times = Counter(names)
        names = [
            options[min(attempt, len(options) - 1)] if times[name] > 1 else name
            for name, options in zip(names, choices, strict=True)
        ]
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(
            f"Two inputs would both be called {quoted(twice[0])}.",
            "Give each its own name: NAME=FILE, or a dict in Python.",
        )
    return [_renamed(found, name) for found, name in zip(inputs, names, strict=True)]


def _names_for(found: Input) -> list[str]:
    if found.named or not isinstance(found.content, File):
        return [found.model]
    path = Path(os.path.abspath(found.content.path))  # noqa: PTH100
    stem, folders = split_name(path)[0], [parent.name for parent in path.parents[:3] if parent.name] or [""]
    names = [folders[0], f"{folders[0]}/{stem}", *folders[1:], path.name, "/".join([*folders[::-1], path.name])]
    return [found.model, *map(_text, names)]


def _renamed(found: Input, name: str) -> Input:
    if name == found.model or found.in_folder or not isinstance(found.content, File):
        return replace(found, model=name)
    shown = f"{name}/{found.content.name}" if found.content.name not in name else name
    return replace(found, model=name, content=File(found.content.path, shown), argument=shown)


def _text(name: str) -> str:
    """A file name need not be valid Unicode; a report must be."""
    return os.fsencode(name).decode(errors="replace")
