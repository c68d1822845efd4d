"""A file's bytes and text."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import chardet
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.table import NotResults

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
ENCODINGS += [f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)] + ["gb18030", "big5"]


def _only_member(path: Path) -> IO[bytes]:
    archive = zipfile.ZipFile(path)
    members = [member for member in archive.infolist() if not member.is_dir() and "__MACOSX" not in member.filename]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise NotResults(f"{path.name} must hold one file, without a password.", "Unpack it, and give the folder.")
    return archive.open(members[0])


COMPRESSIONS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
    ".zip": _only_member,
}


@dataclass(frozen=True)
class File:
    path: Path
    name: str  # as messages and notes call it

    def open(self) -> IO[bytes]:
        unpack = COMPRESSIONS.get(self.path.suffix.lower())
        return unpack(self.path) if unpack else self.path.open("rb")

    def bytes(self, limit: int) -> bytes:
        try:
            with self.open() as stream:
                plain = self.path.suffix.lower() not in COMPRESSIONS and self.path.is_file()
                size = self.path.stat().st_size if plain else limit
                self.check_size(size, limit)
                data = stream.read(size + 1)
        except (lzma.LZMAError, NotImplementedError) as error:
            raise self.damaged(error) from None
        self.check_size(len(data), limit)
        return data

    def utf8(self, limit: int) -> "pa.Buffer":
        """The file's text as UTF-8, whatever it was saved in."""
        data = self.bytes(limit)
        encoding = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=ENCODINGS)["encoding"]
        if encoding is None:
            raise NotResults(
                f"{self.name} is a binary file, not text.",
                "If it is Parquet, a workbook or compressed, give it the ending of that format.",
            )
        return pa.py_buffer(data if encoding in ("ascii", "utf-8") else data.decode(encoding).encode())

    def check_size(self, size: float, limit: int) -> None:
        if size > limit:
            raise InputError(
                f"{self.name} holds more than {limit // limits.MIB:,} MiB of data, the limit for its format.",
                "Save the results as Parquet or plain CSV.",
            )

    def damaged(self, error: BaseException) -> InputError:
        reason = str(error).replace(str(self.path), self.name).partition("\n")[0][:200].rstrip(". ")
        return InputError(
            f"{self.name} is damaged, cut short or not what its ending says: {reason or type(error).__name__}.",
            "Save or copy it again.",
        )
