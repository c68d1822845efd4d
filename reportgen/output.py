"""A report's files: which formats there are, and writing them so that they appear whole or not at all."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError, OutputWarning, did_you_mean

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


def save_files(folder: Path, files: dict[str, bytes], expects_pdf: bool) -> list[Path]:
    if expects_pdf and "report.pdf" not in files and (folder / "report.pdf").exists():
        warnings.warn(f"The report.pdf in {folder} is from an earlier run.", OutputWarning, stacklevel=3)
    return write_files(folder, files)


def write_files(folder: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Nothing is replaced until everything is written, so a failure leaves earlier output intact."""
    drafts = {folder / name: folder / f".{name}.{os.urandom(4).hex()}.reportgen-draft" for name in files}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for (target, draft), content in zip(drafts.items(), files.values(), strict=True):
            if target.is_dir():
                raise InputError(f"Cannot write {target}: a folder has that name.", "Choose another folder with -o.")
            draft.write_bytes(content)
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


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left. Only safe while no other is writing here."""
    for draft in folder.glob(".*.reportgen-draft"):
        draft.unlink(missing_ok=True)
