"""Finding runs, and naming them safely."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from reportgen.errors import InputError

RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)")  # names that Windows refuses


@dataclass(frozen=True)
class Run:
    name: str
    slug: str  # its folder in the site
    path: Path

    @property
    def stored(self) -> Path | None:
        """Its report.json, also where `reportgen build` put it by default."""
        return next(
            filter(Path.is_file, [self.path, self.path / "report.json", self.path / "report/report.json"]), None
        )

    @property
    def files(self) -> list[Path]:
        return [self.stored] if self.stored else list(files_under(self.path))

    @property
    def date(self) -> datetime | None:
        """Of a run that is evaluated: the date in its name, or else that of its newest file."""
        if match := re.search(r"(20\d\d)-?(0[1-9]|1[0-2])-?([0-3]\d)", self.name):
            with suppress(ValueError):
                return datetime(int(match[1]), int(match[2]), int(match[3]), tzinfo=UTC)
        times = [file.stat().st_mtime for file in self.files]
        return datetime.fromtimestamp(max(times), UTC) if times else None


def find_runs(folders: Iterable[Path], site: Path) -> list[Run]:
    paths: dict[Path, None] = {}
    for folder in folders:
        if not folder.exists():
            raise InputError(f"There is no folder {folder}.")
        if folder.resolve().is_relative_to(site.resolve()):
            raise InputError(f"The runs in {folder} lie inside the site.", "Choose another folder with -o.")
        inside = [] if folder.is_file() else sorted(filter(Path.is_dir, folder.iterdir()))
        inside = [path for path in inside if not _is_hidden(path) and not site.resolve().is_relative_to(path.resolve())]
        is_run = not inside or (folder / "report.json").is_file() or [path.name for path in inside] == ["report"]
        paths |= dict.fromkeys(Path(os.path.abspath(path)) for path in ([folder] if is_run else inside))  # noqa: PTH100
    names = _distinct_names(list(paths))
    return [Run(name, _slug(name), path) for name, path in zip(names, paths, strict=True)]


def _distinct_names(paths: list[Path]) -> list[str]:
    """A name takes on the folders above it until it is its own."""
    parts = [(path.parent if path.name == "report.json" else path).parts[1:] for path in paths]
    names = ["/".join(own[-1:]) for own in parts]
    for depth in range(2, max(map(len, parts)) + 1):
        times = Counter(names)
        names = ["/".join(own[-depth:]) if times[name] > 1 else name for name, own in zip(names, parts, strict=True)]
    if len(set(names)) < len(names):
        raise InputError(f"The run {Counter(names).most_common(1)[0][0].rpartition('/')[2]} is given twice.")
    return [os.fsencode(name).decode(errors="backslashreplace") for name in names]


def _slug(name: str) -> str:
    """Safe in a URL and on any file system. A name that had to change gets a hash, so no two slugs are one."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = "-".join(re.findall(r"[a-z0-9][a-z0-9_]*", plain))[:60]
    if plain == name and not RESERVED.fullmatch(name):
        return name
    return f"{plain or 'run'}--{hashlib.sha256(name.encode()).hexdigest()[:10]}"


def files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, followlinks=False):
        folders[:] = sorted(name for name in folders if not _is_hidden(Path(name)))
        linked = (path for name in folders if (path := Path(parent, name)).is_symlink())
        yield from (path for name in sorted(files) if (path := Path(parent, name)).is_file() and not _is_hidden(path))
        yield from (file for path in linked for file in sorted(path.rglob("*")) if file.is_file())


def _is_hidden(path: Path) -> bool:
    return path.name.startswith((".", "__"))
