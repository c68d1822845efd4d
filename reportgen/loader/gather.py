"""Reading every input into layouts, and setting aside the files of a folder that hold something else."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from reportgen import limits
from reportgen.errors import InputError
from reportgen.evaluation import Note, Reading, Source
from reportgen.formatting import listed
from reportgen.loader.discover import Input, existing, with_distinct_names
from reportgen.loader.formats import read_table, sha256, split_name
from reportgen.loader.formats.files import File
from reportgen.loader.layout import Layout, find_layouts
from reportgen.loader.matrix import as_counts
from reportgen.loader.names import parse
from reportgen.loader.table import NotResults, Table
from reportgen.loader.truth_file import TruthFile
from reportgen.options import Options

OWN_OUTPUT = ("report.html", "report.pdf", "report.json", "report.md")
PROSE = (".txt", ".json", ".dat", ".npy", ".npz")  # these hold logs, settings and weights as often as results


@dataclass(frozen=True)
class Gathered:
    input: Input
    layouts: list[Layout]
    source: Source
    notes: list[Note]
    is_matrix: bool


def gather(inputs: list[Input], options: Options, notes: list[Note]) -> tuple[list[Gathered], list[Source]]:
    with ThreadPoolExecutor(1) as hasher:  # hashing runs beside parsing
        truth_file, truth_sources, truth_path = None, [], None
        if options.truth_file:
            file = existing(options.truth_file)
            truth_file, truth_path = (TruthFile(_checked(read_table(file, options)), options), file.path.resolve())
            truth_sources = [Source(file.name, sha256(file.path), len(truth_file.table), [])]
        found: list[Gathered] = []
        skipped: dict[str, InputError | None] = {}
        for item in inputs:
            content = item.content
            if item.in_folder and isinstance(content, File):
                if content.path.resolve() == truth_path:
                    continue
                if content.path.name in OWN_OUTPUT or not (split_name(content.path)[1] or content.path.is_dir()):
                    skipped[content.name] = None
                    continue
            try:
                found.append(_read(item, truth_file, options, hasher))
            except InputError as error:
                if not (item.in_folder and _may_skip(content, error)):
                    raise
                skipped[content.name] = error
            if (models := sum(len(layout.outputs) for g in found for layout in g.layouts)) > limits.MODELS:
                raise InputError(
                    f"There are {models} models or more; the limit is {limits.MODELS}.", "Report them in groups."
                )
    if not all(item.is_matrix for item in found):  # beside rows, a matrix in a folder is a summary of them
        skipped |= {item.source.name: None for item in found if item.is_matrix and item.input.in_folder}
        found = [item for item in found if item.source.name not in skipped]
    if not found:
        raise next(filter(None, skipped.values()), None) or InputError(
            f"No result file found among {listed(skipped)}.", "reportgen reads CSV, Parquet, JSON, workbooks and more."
        )
    notes += _skip_notes(skipped)
    named = with_distinct_names([item.input for item in found])
    found = [replace(g, input=i, source=_renamed(g.source, i)) for g, i in zip(found, named, strict=True)]
    notes += [note for item in found for note in item.notes]
    if truth_sources:
        truth = [reading for reading in found[0].layouts[0].readings if reading.role == "truth"]
        truth_sources = [Source(s.name, s.sha256, s.rows, truth) for s in truth_sources]
    return found, [*(item.source for item in found), *truth_sources]


def _read(item: Input, truth_file: TruthFile | None, options: Options, hasher: ThreadPoolExecutor) -> Gathered:
    digest: Future[str] | None = None
    if isinstance(item.content, File):
        digest = (
            hasher.submit(sha256, item.content.path)
            if item.content.path.exists() and not item.content.path.is_fifo()
            else None
        )
        table = read_table(item.content, options)
    else:
        table = item.content
    matrix = as_counts(_checked(table), options)
    notes: list[Note] = []
    layouts = list(find_layouts(matrix or table, truth_file, options, notes))
    if remarks := (matrix or table).remarks:
        notes.insert(0, Note(f"{table.name}: {'; '.join(remarks)}.", "info"))
    readings = _merged([r for layout in layouts for r in layout.readings if not (truth_file and r.role == "truth")])
    source = Source(table.name, digest.result() if digest else None, len(table), [] if matrix else readings)
    return Gathered(item, layouts, source, notes, matrix is not None)


def _checked(table: Table) -> Table:
    if not len(table):
        kind = InputError if any(parse(column.name).role for column in table) else NotResults
        raise kind(f"{table.name} has no rows of data.", "Check that the run which writes it has finished.")
    table.check_names()
    return table


def _may_skip(content: File | Table, error: InputError) -> bool:
    """A damaged result file stops the run: skipping it would drop a model from the comparison."""
    if isinstance(error, NotResults):
        return True
    return isinstance(content, File) and split_name(content.path)[1] in PROSE and " is empty" in str(error)


def _skip_notes(skipped: dict[str, InputError | None]) -> Iterator[Note]:
    if skipped:
        yield Note(
            f"Skipped, as no results were found in {'it' if len(skipped) == 1 else 'them'}: "
            f"{listed(skipped, most=12)}.",
            "info",
        )


def _merged(readings: list[Reading]) -> list[Reading]:
    roles: dict[str, dict[str, None]] = {}
    for reading in readings:
        roles.setdefault(reading.role, {}).update(dict.fromkeys(reading.columns))
    return [Reading(role, list(columns)) for role, columns in roles.items()]


def _renamed(source: Source, item: Input) -> Source:
    return Source(item.content.name, source.sha256, source.rows, source.readings)
