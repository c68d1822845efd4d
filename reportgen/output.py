"""A report's files: which formats there are, and writing them so that they appear whole or not at all."""

import os
import shutil
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError, OutputWarning, did_you_mean
from reportgen.signatures import is_signed

FORMATS = ("html", "pdf", "json", "md")
USUAL_FORMATS = FORMATS[:3]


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


def formats_in(folder: Path) -> list[str]:
    """The formats of the report that is in the folder now."""
    return [name for name in FORMATS if is_signed(folder / f"report.{name}")]


def check_replaceable(folder: Path, names: Iterable[str]) -> None:
    for path in (folder / name for name in names):
        is_empty = path.is_file(follow_symlinks=False) and not path.stat().st_size
        if os.path.lexists(path) and not is_empty and not is_signed(path):
            raise InputError(
                f"{path} was not written by reportgen, and would be overwritten.",
                "Move or delete it, or choose another folder with -o.",
            )


def save_report(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Afterwards the folder holds this report alone: a format that could not be made again is removed."""
    check_replaceable(folder, files)
    stale = [f"report.{name}" for name in formats_in(folder) if f"report.{name}" not in files]
    written = write_files(folder, files)
    for name in stale:
        (folder / name).unlink(missing_ok=True)
        warnings.warn(f"{folder / name} was from an earlier run, and is removed.", OutputWarning, stacklevel=3)
    return written


def write_files(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Nothing is replaced until everything is written, so a failure leaves earlier output intact."""
    drafts = {folder / name: folder / f".{name}.{os.urandom(4).hex()}.reportgen-draft" for name in files}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for (target, draft), content in zip(drafts.items(), files.values(), strict=True):
            _write_draft(draft, content, target)
        for target, draft in drafts.items():
            draft.replace(target)
    except OSError as error:
        reason = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(
            f"Cannot write to the folder {folder}: {reason}.",
            "Earlier output is intact. Choose another folder with -o.",
        ) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
    return list(drafts)


def _write_draft(draft: Path, content: bytes, target: Path) -> None:
    """The draft gets the permissions of the file that it replaces, and is private until then."""
    draft.touch(0o600 if target.exists() else 0o666, exist_ok=False)
    draft.write_bytes(content)
    if target.exists():
        with suppress(OSError, AttributeError):  # a group that the user is not in, or a system without groups
            os.chown(draft, -1, target.stat().st_gid)
        shutil.copymode(target, draft)


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left. Only safe while no other is writing here."""
    for draft in folder.glob(".*.reportgen-draft"):
        draft.unlink(missing_ok=True)
