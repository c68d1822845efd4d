"""Rules for how a file becomes a table: its format and encoding, and the delimiter and header of text."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

lazy import chardet

from reportgen.formatting import quoted, quoted_list
from reportgen.loader.infer.drafts import FileDraft
from reportgen.loader.infer.header import PREAMBLE, find_header, first_row_of_data
from reportgen.loader.infer.names import is_known, is_named
from reportgen.loader.plan import Format
from reportgen.loader.questions import Advice, Question
from reportgen.loader.read import printed, workbook
from reportgen.loader.read.delimited import SAMPLE_ROWS, rows_of
from reportgen.loader.read.files import FORMATS, PICKLES, File
from reportgen.loader.read.grid import Row, can_skip, filled
from reportgen.loader.tables.spelling import is_fraction, is_number
from reportgen.options import Options

DELIMITERS = "\t;|, "  # in a tie, the one least likely to occur inside a cell
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
)
EXPORT = "Save each row’s true and predicted label as CSV"
UNREAD = frozendict(  # how a text starts: what it is, and what to do
    {
        r"(?is)\s*<(!doctype html|html|\?xml)": ("a web page or XML", "If a download failed, fetch the results again."),
        r"(?s)(?!.*^inst#,).*^=== (Run information|Summary|Predictions on|Confusion Matrix)": (
            "Weka’s text output",
            f"{EXPORT}: in Weka, choose CSV under “Output predictions”.",
        ),
        r'(?s)\s*\{(?=.*"(Predict-Vector|Actual-Vector)": ?(null|\[)|"Matrix": ?\[\[)': (
            "a PyCM object",
            f"{EXPORT}, or the matrix with save_csv(..., header=True).",
        ),
        r"\s*precision\s+recall\s+f1-score\s+support": ("scikit-learn’s summary of a model", f"{EXPORT}."),
        r'\s*\{\s*"format_version": ?\d+,\s*"reportgen_version"': (
            "a stored report",
            "`reportgen render` draws it again.",
        ),
    }
)


def format_by_ending(draft: FileDraft) -> FileDraft | Question:
    file = draft.file
    if file.ending in PICKLES:
        return pickle_refusal(file.name)
    if file.path.is_file() and not file.size:
        raise file.empty()
    return draft.having(format=FORMATS.get(file.ending, "text"))


def pickle_refusal(name: str) -> Question:
    return Question(
        f"{name} is a pickle. Opening one can run code, so reportgen never does.",
        "Save the results as CSV or Parquet, or pass them to reportgen.evaluate in Python.",
        topic="format",
    )


def encoding(draft: FileDraft) -> FileDraft | Question | None:
    if draft.layout.format not in ("text", "json", "arff"):
        return None
    if draft.options.encoding:
        return draft.having(encoding=draft.options.encoding)
    if found := encoding_of(draft.file):
        return draft.having("detected" * (found != "utf-8"), encoding=found)
    return Question(
        f"{draft.file.name} is a binary file, not text.",
        "If it is Parquet, a workbook or compressed, give it the ending of that format. If it is text, see --encoding.",
        topic="format",
    )


def encoding_of(file: File) -> str | None:
    """None for a binary file. ASCII leaves it open, so the first piece that is anything else decides."""
    pieces = islice(file.pieces(), None if file.is_plain else 1)
    if not (telling := next((piece for piece in pieces if not piece.isascii() or b"\0" in piece[:1000]), None)):
        return "utf-8"
    found = chardet.detect(telling, max_bytes=len(telling), include_encodings=ENCODINGS)["encoding"]
    return "utf-8" if found in ("ascii", "utf-8-sig") else found


def unread_format(draft: FileDraft) -> Question | None:
    file = draft.file
    if file.path.is_file() and file.size < 500 and file.path.read_bytes().startswith(b"version https://git-lfs"):
        return Question(f"{file.name} is a Git LFS pointer, not the file itself.", "Fetch it with `git lfs pull`.")
    for start, (what, advice) in UNREAD.items() if draft.layout.encoding else ():
        if re.match(start, draft.start[:10_000], re.MULTILINE):
            return Question(f"{file.name} is {what}.", advice, topic="format" if "XML" in what else "content")
    return None


def format_by_content(draft: FileDraft) -> FileDraft | None:
    """JSON and JSON Lines are each often saved under the other's ending, or under none."""
    if draft.layout.format not in ("text", "json") or draft.options.delimiter:
        return None
    if re.match(r'\s*\{\s*"[^\r\n]*\}[ \t]*[\r\n]\s*\{', draft.start):
        return draft.having("each line is an object", format="jsonl")
    if draft.layout.format == "json":
        return draft.having(format="jsonl") if draft.is_part and draft.start.lstrip().startswith("{") else None
    found = printed.MATRIX.search(draft.start[:20_000])
    return (
        draft.having("numbers stand in nested brackets", format="printed")
        if found and found[1].count("[") > 1
        else None
    )


def delimiter(draft: FileDraft) -> FileDraft | None:
    if draft.layout.format != "text":
        return None
    draft = draft.having(quoting=draft.options.quoting)
    if draft.options.separator:
        return draft.having(delimiter=draft.options.separator)
    fits = {
        mark: _fit(mark, _sample(draft.start, draft.layout.having(delimiter=mark))[0], draft.options)
        for mark in DELIMITERS
    }
    best = max(fits, key=fits.__getitem__)
    if not fits[best].is_possible:
        return draft.having("a line is one cell", delimiter="")
    return draft.having("it splits the lines evenly", delimiter=best)


def _sample(text: str, format: Format) -> tuple[list[Row], list[int]]:
    """The first rows, and the line that each starts on, with one more for the next."""
    reader = rows_of(text, format)
    found = [(row, reader.line_num + 1) for row in islice(reader, SAMPLE_ROWS)]
    return [row for row, _ in found], [1, *(line for _, line in found)]


class Fit(NamedTuple):
    """How well a delimiter explains the rows. The fields decide in this order."""

    is_possible: bool
    has_known_header: bool = False
    evenness: float = 0
    splits_first_line: bool = False


def _fit(mark: str, sample: list[Row], options: Options) -> Fit:
    rows, asked = [row for row in sample if not can_skip(row)], {options.truth, *options.pred, *options.score}
    width, times = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    is_regular = width > 1 and times >= 0.6 * len(rows)
    headers = (row for row in sample[:PREAMBLE] if len(row) > 1 and (not is_regular or abs(len(row) - width) <= 1))
    ends = ([*row[:20], *row[20:][-20:]] for row in headers)
    named = max((sum(is_known(cell) or cell in asked for cell in row) for row in ends), default=0)
    if not is_regular:
        return Fit(named > 1 and mark != " ", named > 1)
    last = next(row for row in reversed(rows) if len(row) == width)
    if mark == " " and not (named or all(is_fraction(cell) or cell[:1].isdigit() for cell in last[1:])):
        return Fit(False)  # labels hold spaces too
    if mark == "," and width == 2 and len(rows[0]) == 1 and last[1].isdigit():
        return Fit(False)  # one column of decimal commas
    return Fit(True, named > 0, round(times / len(rows), 1), len(rows[0]) == width)


def sheet(draft: FileDraft) -> FileDraft | Question | None:
    if draft.layout.format != "workbook":
        return None
    sheets = workbook.load(draft.file, draft.options.sheet)
    if len(sheets) == 1:
        return draft.having(sheet=draft.options.sheet)
    headers = {name: rows[find_header(rows[:SAMPLE_ROWS], draft.options)[0]] for name, rows in sheets.items()}
    named = {name: sum(map(is_known, row)) for name, row in headers.items()}
    first, *others = fitting = [name for name in sheets if named[name] >= min(max(named.values()), 2)]
    if others:
        return Question(
            f"{draft.file.name} has several sheets that may hold results: {quoted_list(fitting, most=30)}.",
            advice=[Advice("sheet", name) for name in fitting[:4]],
        )
    return draft.having("no other has columns of results", sheet=first).saying(f"read from the sheet {quoted(first)}")


def header(draft: FileDraft) -> FileDraft | None:
    """Above a lone column of words it stays open, for `join.lone_header`."""
    if draft.layout.format == "text":
        rows, lines = _sample(draft.start, draft.layout)
    elif draft.layout.format == "workbook":
        (sheet_rows,) = workbook.load(draft.file, draft.layout.sheet).values()
        top = next((index for index, row in enumerate(sheet_rows) if filled(row)), 0)
        rows, lines = list(sheet_rows[top : top + SAMPLE_ROWS]), list(range(top + 1, top + SAMPLE_ROWS + 2))
    else:
        return None
    if not any(map(filled, rows)):
        raise draft.file.empty()
    start, has_header = find_header(rows, draft.options)
    first = first_row_of_data(rows, start, has_header)
    if has_header:
        draft = draft.having("titles or comments stand above it" * (start > 0), header=lines[start])
    elif start or len(rows[0]) > 1 or is_number(rows[0][0]) or is_fraction(rows[0][0]):
        draft = draft.having("the first line is like the others", header=0)
    if lines[first] != (draft.layout.header or 0) + 1:
        draft = draft.having("the lines above it hold no data", first_row=lines[first])
    if has_header and _has_row_names(rows[start], [row for row in rows[first:] if not can_skip(row)], draft):
        return draft.having("each row has one more cell than the header, as R writes it", row_names=True)
    return draft


def _has_row_names(header: Row, below: list[Row], draft: FileDraft) -> bool:
    if set(map(len, below)) != {len(header) + 1} or not any(row[-1].strip() for row in below):
        return False
    if len({row[0] for row in below}) < len(below) or is_named(header[0], "id"):
        return False
    if (mark := draft.layout.delimiter) == "\t" or (mark == " " and all(row[0].isdecimal() for row in below)):
        return True
    return bool(re.search(rf'(?m)^"{re.escape(below[0][0])}"', draft.start))  # no decimal comma, then
