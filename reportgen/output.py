"""Writing files so that they appear whole or not at all."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError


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
