"""A file's bytes and text."""

import bz2
import codecs
import csv
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import chardet
import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.errors import NotResults

BLOCK_BYTES = 8 * limits.MIB
DAMAGE = (
    csv.Error,
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    pa.ArrowException,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
)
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

    @property
    def size(self) -> int:
        """Of the content: exact for a plain file, and a guess for a compressed one."""
        return self.path.stat().st_size * (4 if self.path.suffix.lower() in COMPRESSIONS else 1)

    def start(self) -> bytes:
        return next(self._utf8(), (b"", False))[0]

    def text(self) -> bytes:
        """All of it as UTF-8, for the formats that are parsed whole."""
        pieces, size = [], 0
        for piece, _ in self._utf8():
            self.check_size(size := size + len(piece), limits.UNPACKED_BYTES)
            pieces.append(piece)
        return b"".join(pieces)

    def blocks(self) -> Iterator[Block]:
        """UTF-8 in blocks of whole lines, cut outside quotes where there is such a place."""
        rest, offset, line = b"", 0, 1
        pieces = self._utf8()
        piece, on_disk = next(pieces, (b"", False))
        for following, following_on_disk in pieces:
            data = rest + piece if rest else piece
            end = _last_line_end(data)
            if len(data) - end > limits.LINE_BYTES:
                raise self.line_too_long()
            if end:
                yield Block(self.path if on_disk else None, offset, line, data[:end])
            rest, offset, line = data[end:], offset + end, line + data.count(b"\n", 0, end)
            piece, on_disk = following, following_on_disk
        yield Block(self.path if on_disk else None, offset, line, rest + piece, is_last=True)

    def _utf8(self) -> Iterator[tuple[bytes, bool]]:
        """Pieces of the text, and whether the file holds those very bytes. ASCII leaves the encoding open."""
        encoding: str | None = "ascii"
        decoder = None
        on_disk = self.path.suffix.lower() not in COMPRESSIONS and self.path.is_file()
        with self.open() as stream:
            while piece := stream.read(BLOCK_BYTES):
                if encoding == "ascii" and (not piece.isascii() or b"\0" in piece[:1000]):
                    encoding = chardet.detect(piece, max_bytes=len(piece), include_encodings=ENCODINGS)["encoding"]
                    if encoding is None:
                        raise NotResults(
                            f"{self.name} is a binary file, not text.",
                            "If it is Parquet, a workbook or compressed, give it the ending of that format.",
                        )
                    decoder = None if encoding in ("ascii", "utf-8") else codecs.getincrementaldecoder(encoding)()
                yield (decoder.decode(piece).encode(), False) if decoder else (piece, on_disk)

    def empty(self) -> InputError:
        """An empty log is nothing odd; an empty table is a run that failed."""
        kind = NotResults if self.path.suffix.lower() in (".txt", ".json", ".dat") else InputError
        return kind(f"{self.name} is empty.", "Check that the run which writes it has finished.")

    def line_too_long(self) -> InputError:
        return InputError(
            f"{self.name} has a line or cell longer than {limits.LINE_BYTES // limits.MIB} MiB, the limit.",
            "Look for a quote that is never closed, or leave long text out of the file.",
        )

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns what libraries raise about a bad file into a message."""
        try:
            yield
        except InputError, MemoryError, FileNotFoundError:
            raise
        except PermissionError:
            raise InputError(f"{self.name} cannot be opened: permission denied.") from None
        except DAMAGE as error:
            raise self.damaged(error) from None

    def check_size(self, size: float, limit: int) -> None:
        if size > limit:
            raise InputError(
                f"{self.name} holds more than {limit // limits.MIB:,} MiB of data, the limit for its format.",
                "Save the results as Parquet, CSV or JSON Lines, which have no such limit.",
            )

    def damaged(self, error: BaseException) -> InputError:
        reason = str(error).replace(str(self.path), self.name).partition("\n")[0][:200].rstrip(". ")
        return InputError(
            f"{self.name} is damaged, cut short or not what its ending says: {reason or type(error).__name__}.",
            "Save or copy it again.",
        )


@dataclass(frozen=True)
class Block:
    path: Path | None  # if the file holds these very bytes at `offset`
    offset: int
    line: int
    content: bytes | int  # the bytes, or how many to read
    is_last: bool = False

    def data(self) -> bytes:
        if isinstance(self.content, bytes) or self.path is None:
            return bytes(self.content)
        with self.path.open("rb") as stream:
            stream.seek(self.offset)
            return stream.read(self.content)

    def shortened(self, size: int = limits.MIB, lines: int = 60) -> Block:
        """Its first lines: at least this many bytes and lines, if it has them."""
        data = self.data()
        while size < len(data) and data.count(b"\n", 0, size) + data.count(b"\r", 0, size) < lines:
            size *= 4
        return self if size >= len(data) else replace(self, content=data[: _last_line_end(data[:size])], is_last=False)

    def by_reference(self) -> Block:
        """Light enough to hand to a thread or a worker, which reads the bytes itself."""
        return replace(self, path=self.path.absolute(), content=len(self.data())) if self.path else self


def _last_line_end(data: bytes) -> int:
    last = end = (data.rfind(b"\n") if b"\n" in data else data.rfind(b"\r")) + 1
    inside = b'"' in data and data.count(b'"', 0, end) % 2
    while inside and end and last - end < limits.LINE_BYTES // 2:
        before = data.rfind(b"\n", 0, end - 1) + 1
        inside, end = (inside + data.count(b'"', before, end)) % 2, before
    return last if inside or not end else end
