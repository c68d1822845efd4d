"""Noticing that an input changed while it was in use. A run reads a file several times, and must see one file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reportgen.errors import InputError

type Version = list[tuple[Path, int, int, int, int]]


class Watch:
    def __init__(self) -> None:
        self._versions: dict[Path, Version] = {}

    def add(self, path: Path) -> None:
        """Call this before the file, or the folder of parts, is first read."""
        self._versions.setdefault(path, _version(path))

    def discard(self, path: Path) -> None:
        self._versions.pop(path, None)

    def check(self) -> None:
        for path, version in self._versions.items():
            if _version(path) != version:
                raise InputError(f"{path} changed while it was being read.", "Run again once it is complete.") from None


@contextmanager
def watching() -> Iterator[Watch]:
    """A change is reported in place of the result, and of any error that it may have caused."""
    watch = Watch()
    try:
        yield watch
    except Exception:
        watch.check()
        raise
    watch.check()


def _version(path: Path) -> Version:
    try:
        files = {file: file.stat() for file in (sorted(path.rglob("*")) if path.is_dir() else [path]) if file.is_file()}
    except OSError:
        return []
    return [(file, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in files.items()]
