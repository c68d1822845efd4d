"""Ids, however they are stored."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table
from reportgen.predictions import Codes


def id_text(column: Column) -> Any:
    """Ids as text, so that 7, 7.0 and "7" are one id."""
    cells = Column.of_codes("", *column.coded).cells if pa.types.is_nested(column.cells.type) else column.cells
    text = cells.cast(pa.string()).fill_null("")
    if pa.types.is_integer(cells.type):
        return text
    text = pc.utf8_trim_whitespace(text)
    return pc.replace_substring_regex(text, r"^(\d+)\.0+$", r"\1") if pc.any(pc.ends_with(text, ".0")).as_py() else text


def id_hashes(ids: Column) -> Any:
    """64 bits per id, from its text: a polynomial of the bytes, mixed."""
    text = id_text(ids)
    hashes = [np.zeros(0, np.uint64)]
    for start in range(0, len(text), 2**16):
        part = text.slice(start, 2**16).combine_chunks().cast(pa.large_string())
        ends = np.frombuffer(part.buffers()[1], np.int64)[part.offset : part.offset + len(part) + 1]
        data, lengths = np.frombuffer(part.buffers()[2] or b"", np.uint8), np.diff(ends)
        value = lengths.astype(np.uint64)
        for place in range(min(int(lengths.max()), 256)):  # the last bytes, where ids differ most
            byte = data.take(ends[1:] - 1 - place, mode="clip") * (lengths > place)
            value += np.uint64(pow(0x100000001B3, place + 1, 2**64)) * byte
        hashes.append(mixed(value))
    return np.concatenate(hashes)


def mixed(numbers: Any) -> Any:
    """SplitMix64's last step, after which neighbours have nothing in common."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        numbers = (numbers ^ (numbers >> np.uint64(shift))) * np.uint64(factor)
    return numbers


def places_of(ids: Any, among: Any) -> Codes:
    """Where each id stands among the others, or -1."""
    return pc.index_in(ids, among.combine_chunks()).fill_null(-1).to_numpy()


def counts_lines(column: Column, table: Table) -> bool:
    """Whether it numbers the input's lines from 0 or 1, as an index does that was made anew."""
    lines = table.line(np.arange(len(table)))
    return column.numbers is not None and any(np.array_equal(column.numbers, lines - shift) for shift in (0, 1))


def places_within(runs: Column) -> Codes:
    """Each row's place among the rows that have its value."""
    codes = runs.coded.codes
    order = np.argsort(codes, kind="stable")
    places = np.empty(len(codes), np.int64)
    places[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return places


def list_the_same(runs: Column, labels: Column) -> bool:
    """Whether the rows of each of several runs have the same labels in the same order."""
    sizes = np.bincount(runs.coded.codes)
    if len(sizes) < 2 or not sizes.min() == sizes.max() > 1:
        return False
    by_run = labels.coded.codes[np.argsort(runs.coded.codes, kind="stable")].reshape(len(sizes), -1)
    return bool((by_run == by_run[0]).all())
