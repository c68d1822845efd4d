"""One run's folder in the site. A stamp file marks the folder as reportgen's, and says what it was made from."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.output import FORMATS, check_replaceable, remove_drafts, write_files
from reportgen.pipeline import evaluation_of
from reportgen.report import Report
from reportgen.signatures import is_signed
from reportgen.site.runs import Run
from reportgen.site.summary import Summary

STAMP = ".reportgen"
OWN_FILES = tuple(f"report.{name}" for name in FORMATS)


class Stamp(msgspec.Struct, frozen=True):
    """It is empty while the folder is being written, so an interrupted build is found and repaired."""

    key: str = ""
    sizes: dict[str, int] = {}
    summary: Summary | None = None


@dataclass(frozen=True)
class RunPages:
    folder: Path

    @property
    def is_ours(self) -> bool:
        return not self.folder.is_symlink() and (self.folder / STAMP).is_file()

    def current(self, key: str) -> Summary | None:
        """The run's summary, if its pages were made from the same content and are all there."""
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            stamp = msgspec.json.decode((self.folder / STAMP).read_bytes(), type=Stamp)
            if stamp.key == key and all(
                (self.folder / name).stat().st_size == size for name, size in stamp.sizes.items()
            ):
                return stamp.summary
        return None

    def make(self, run: Run, options: Options, formats: list[str] | None, key: str) -> Summary:
        if not self.is_ours and (self.folder.is_symlink() or any((self.folder / name).exists() for name in OWN_FILES)):
            raise InputError(
                f"{self.folder} holds files that reportgen did not write.", "Move them, or rename the run."
            )
        if stored := run.stored:
            report = Report.open(stored, options.templates)
        else:
            report = Report(evaluation_of(run.path, options, when=run.date), options.templates)
        files = report.files(formats, home="../../index.html")
        summary = Summary.of(run.name, report.evaluation)
        check_replaceable(self.folder, files)
        write_files(self.folder, {STAMP: b"{}"})
        write_files(self.folder, files)
        self._remove(name for name in OWN_FILES if name not in files)
        stamp = Stamp(key, {name: len(content) for name, content in files.items()}, summary)
        write_files(self.folder, {STAMP: msgspec.json.encode(stamp)})
        return summary

    def remove(self) -> None:
        """Whatever else someone put there stays, and then so does the folder."""
        self._remove(OWN_FILES)
        (self.folder / STAMP).unlink()
        with suppress(OSError):
            self.folder.rmdir()

    def _remove(self, names: Iterable[str]) -> None:
        remove_drafts(self.folder)
        for path in filter(is_signed, (self.folder / name for name in names)):
            path.unlink()
