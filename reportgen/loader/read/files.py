"""A file's bytes and text."""

import bz2
import codecs
import csv
import gzip
import hashlib
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from reportgen import limits
from reportgen.errors import InputError
from reportgen.loader.plan import FormatName, Misfit
from reportgen.loader.tables.column import Remembering

BLOCK_BYTES = 8 * limits.MIB
DAMAGE = (csv.Error, OSError, EOFError, ValueError, RuntimeError, pa.ArrowException)
DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError)
FORMATS: frozendict[str, FormatName] = frozendict(
    {
        **dict.fromkeys([".csv", ".tsv", ".tab", ".psv", ".txt", ".dat"], "text"),
        **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
        **dict.fromkeys([".parquet", ".pq"], "parquet"),
        **dict.fromkeys([".feather", ".arrow", ".ipc"], "feather"),
        **dict.fromkeys([".npy", ".npz"], "numpy"),
        **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook"),
        ".arff": "arff",
        ".orc": "orc",
    }
)
PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth")


class NoTable(InputError):
    """A file that holds something other than a table."""


def _only_member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    members = [member for member in archive.infolist() if not member.is_dir() and "__MACOSX" not in member.filename]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise NoTable(f"{name} must hold one file, without a password.", "Unpack it, and give the folder.")
    return members[0]


COMPRESSIONS: frozendict[str, Callable[[Path], Any]] = frozendict(
    {
        ".gz": gzip.open,
        ".bz2": bz2.open,
        ".xz": lzma.open,
        ".zst": lambda path: pa.input_stream(path, compression="zstd"),
        ".zip": lambda path: (archive := zipfile.ZipFile(path)).open(_only_member(archive, path.name)),
    }
)


def split_name(path: Path) -> tuple[str, str]:
    """The stem and the ending that tells the format: "a.csv.gz" gives "a" and ".csv"."""
    name = Path(path.stem if path.suffix.lower() in COMPRESSIONS else path.name)
    ending = ".csv" if re.fullmatch(r"\d+\.part", name.name) else name.suffix.lower()  # as Dask names its parts
    return (name.stem, ending) if ending in FORMATS or ending in PICKLES else (name.name, "")


@dataclass(frozen=True)
class File(Remembering):
    path: Path
    name: str  # as messages and notes call it

    @cached_property
    def ending(self) -> str:
        """That of the content: a folder's parts and an archive's member have their own."""
        if self.path.is_dir():
            return self.members[0].ending
        if self.path.suffix.lower() != ".zip" or not zipfile.is_zipfile(self.path):
            return split_name(self.path)[1]
        with self.reading(), zipfile.ZipFile(self.path) as archive:
            return split_name(Path(_only_member(archive, self.name).filename))[1] or split_name(self.path)[1]

    @cached_property
    def members(self) -> list[File]:
        """Itself, or the parts in a folder. Spark leaves empty parts, and other files that start with _ or a dot."""
        if not self.path.is_dir():
            return [self]
        paths = sorted(path for path in self.path.rglob("*") if path.is_file() and path.name[0] not in "._")
        paths = [path for path in paths if path.stat().st_size] or paths
        return [File(path, f"{self.name}/{path.relative_to(self.path).as_posix()}") for path in paths]

    @property
    def size(self) -> int:
        """In bytes, on disk."""
        return sum(member.path.stat().st_size for member in self.members)

    @property
    def is_plain(self) -> bool:
        """Whether the content lies on disk as it is."""
        return self.path.suffix.lower() not in COMPRESSIONS and self.path.is_file()

    @cached_property
    def _piped(self) -> bytes:
        return self.path.read_bytes()

    def open(self) -> IO[bytes]:
        if unpack := COMPRESSIONS.get(self.path.suffix.lower()):
            return unpack(self.path)
        return self.path.open("rb") if self.path.is_file() else io.BytesIO(self._piped)

    def seekable(self) -> Any:
        """A path or a buffer, for a library that jumps about in the content."""
        return self.path if self.is_plain else io.BytesIO(self._whole(self.pieces(), limits.ARRAY_BYTES))

    def pieces(self, size: int | None = None) -> Iterator[bytes]:
        with self.open() as stream:
            while piece := stream.read(size or BLOCK_BYTES):
                yield piece

    def start(self, encoding: str | None, lines: int = 60) -> str:
        """The first lines: at least 64 KiB and this many, if there are as many and they are not too long."""
        data = bytearray()
        for piece in self._utf8(encoding, 2**16):
            data += piece
            lines -= piece.count(b"\n") + piece.count(b"\r")
            if len(data) > 2**16 and (lines < 0 or len(data) > 2 * limits.LINE_BYTES):
                return data[: line_end(bytes(data)) or None].decode("utf-8-sig", "replace")
        return data.decode("utf-8-sig", "replace")

    def text(self, encoding: str | None, limit: int = limits.UNPACKED_BYTES) -> str:
        """All of it, for the formats that are parsed whole."""
        return self._whole(self._utf8(encoding), limit).decode("utf-8-sig")

    def _whole(self, pieces: Iterator[bytes], limit: int) -> bytes:
        held, size = [], 0
        for piece in pieces:
            self.check_size(size := size + len(piece), limit)
            held.append(piece)
        return b"".join(held)

    def blocks(self, encoding: str | None) -> Iterator[Block]:
        """UTF-8 in blocks of whole lines, cut outside quotes where there is such a place."""
        path = self.path.absolute() if self.is_plain and _is_utf8(encoding) else None
        rest, offset, line = b"", 0, 1
        pieces = self._utf8(encoding)
        piece = next(pieces, b"")
        for following in pieces:
            data = rest + piece if rest else piece
            end = line_end(data)
            if len(data) - end > limits.LINE_BYTES:
                raise self.line_too_long()
            if end:
                yield Block(path, offset, line, data[:end])
            rest, offset, line, piece = data[end:], offset + end, line + data.count(b"\n", 0, end), following
        yield Block(path, offset, line, rest + piece, is_last=True)

    def _utf8(self, encoding: str | None, size: int | None = None) -> Iterator[bytes]:
        if _is_utf8(encoding):
            return self.pieces(size)
        return (text.encode() for text in codecs.iterdecode(self.pieces(size), encoding or ""))

    def sha256(self) -> str | None:
        """Of a file, or of a folder's files one after another. A pipe has none."""
        if not (self.path.is_file() or self.path.is_dir()):
            return None
        digest = hashlib.sha256()
        for part in filter(Path.is_file, sorted(self.path.rglob("*")) if self.path.is_dir() else [self.path]):
            with part.open("rb") as stream:
                hashlib.file_digest(stream, lambda: digest)
        return digest.hexdigest()

    def empty(self) -> InputError:
        return NoTable(f"{self.name} is empty.", "Check that the run which writes it has finished.")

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
        except (*DAMAGE, *DAMAGED_ARCHIVE) as error:
            if "field limit" in str(error):
                raise self.line_too_long() from None
            if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
                text = f"{self.name} is damaged, or not in the encoding that it was read in."
                raise Misfit(text, "Name the right one with --encoding, such as cp1252.", field="encoding") from None
            raise self.damaged(error) from None

    def check_size(self, size: float, limit: int) -> None:
        if size > limit:
            raise InputError(
                f"{self.name} holds more than {limit // limits.MIB:,} MiB of data, the limit for its format.",
                "Save the results as Parquet, CSV or JSON Lines, which have no such limit.",
            )

    def damaged(self, error: BaseException | str) -> InputError:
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
        if isinstance(data := self.content, int):
            assert self.path
            with self.path.open("rb") as stream:
                stream.seek(self.offset)
                data = stream.read(data)
        return data if self.offset else data.removeprefix(codecs.BOM_UTF8)

    def shortened(self, size: int = limits.MIB, lines: int = 60) -> Block:
        """Its first lines: at least this many bytes and lines, if it has them."""
        data = self.data()
        while size < len(data) and data.count(b"\n", 0, size) + data.count(b"\r", 0, size) < lines:
            size *= 4
        return self if size >= len(data) else replace(self, content=data[: line_end(data[:size])], is_last=False)

    def by_reference(self) -> Block:
        """Light enough to hand to a thread or a worker, which reads the bytes itself."""
        return replace(self, content=len(self.content)) if self.path and isinstance(self.content, bytes) else self


def _is_utf8(encoding: str | None) -> bool:
    try:
        "".encode(encoding or "utf-8")
    except LookupError, ValueError:
        raise Misfit(
            f"There is no encoding {encoding!r}.", "Give one such as utf-8 or cp1252.", field="encoding"
        ) from None
    return codecs.lookup(encoding or "utf-8").name == "utf-8"


def line_end(data: bytes) -> int:
    """Where the last whole line ends."""
    last = end = (data.rfind(b"\n") if b"\n" in data else data.rfind(b"\r")) + 1
    inside = b'"' in data and data.count(b'"', 0, end) % 2
    while inside and end and last - end < limits.LINE_BYTES // 2:
        before = data.rfind(b"\n", 0, end - 1) + 1
        inside, end = (inside + data.count(b'"', before, end)) % 2, before
    return last if inside or not end else end
