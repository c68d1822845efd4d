"""How a file shows that reportgen wrote it. No other file is ever replaced or removed."""

import re
import zlib
from pathlib import Path

HTML = '<meta name="generator" content="reportgen">'  # WeasyPrint copies this into the PDF, as its creator
MARKDOWN = "<!-- Written by reportgen -->"
HEAD, TAIL = 2**10, 2**24  # bytes within which a signature stands
_JSON = re.compile(rb'\s*\{\s*"format_version":\s*\d+,\s*"reportgen_version"')
_OBJECT_STREAM = re.compile(rb"/Type /ObjStm[^>]*>>\nstream\n")


def is_signed(path: Path) -> bool:
    """Whether the file exists and is one of reportgen's outputs."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as stream:
            head = stream.read(HEAD)
            if head.startswith(b"%PDF"):
                stream.seek(max(path.stat().st_size - TAIL, 0))
                return b"/Creator (reportgen)" in _pdf_objects(stream.read())
    except OSError, zlib.error:
        return False
    if path.suffix == ".html":
        return HTML.encode() in head
    return head.startswith(MARKDOWN.encode()) or bool(_JSON.match(head))


def signed_html(page: str) -> str:
    """The page with its signature, which a user's own template may lack."""
    if HTML.encode() in page[:HEAD].encode()[:HEAD]:
        return page
    doctype = re.match(r"(?i)\s{0,100}<!doctype[^>]{0,200}>", page)
    place = doctype.end() if doctype else 0
    return page[:place] + HTML + page[place:]


def _pdf_objects(pdf: bytes) -> bytes:
    """WeasyPrint packs a document's objects into one compressed stream."""
    found = _OBJECT_STREAM.search(pdf)
    return zlib.decompressobj().decompress(pdf[found.end() :], 8 * TAIL) if found else b""
