"""Reading every input into layouts, and setting aside the files of a folder that hold something else."""

import re
import shlex
from collections import defaultdict
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from msgspec import structs

from reportgen import limits
from reportgen.errors import InputError
from reportgen.evaluation import Note, Reading, Source
from reportgen.loader.bulk.preview import UNFORESEEN
from reportgen.loader.bulk.reading import needs_all_rows, read_parts
from reportgen.loader.bulk.stream import Stream
from reportgen.loader.discover import Input, existing, with_distinct_names
from reportgen.loader.errors import NotResults, NoTruth, UnclearMatrix
from reportgen.loader.formats import PICKLES, open_table, pickle_refusal, sha256, split_name
from reportgen.loader.formats.files import File
from reportgen.loader.formats.parts import Parts
from reportgen.loader.matrices import as_counts
from reportgen.loader.roles.layout import Layout, find_layouts
from reportgen.loader.roles.truth_file import TruthFile
from reportgen.loader.skipped import IF_NO_MODEL, Skipped, check_summary
from reportgen.loader.tables.names import names_training_data, parse
from reportgen.loader.tables.table import Table, joined
from reportgen.options import Options
from reportgen.passes import Runner
from reportgen.watch import Watch

OWN_FILES = ("report.html", "report.pdf", "report.json", "report.md", "reportgen.toml")
_NAMES_LABELS = re.compile(r"(?i)label|target|^y[_-]?(val|dev)")


@dataclass(frozen=True)
class Gathered:
    input: Input
    layouts: list[Layout]
    source: Source
    notes: list[Note]
    is_matrix: bool
    stream: Stream | None


@dataclass
class Gatherer:
    options: Options
    runner: Runner
    watch: Watch
    notes: list[Note]
    truth_file: TruthFile | None = None
    skipped: Skipped = field(default_factory=Skipped)

    def gather(self, inputs: list[Input]) -> tuple[list[Gathered], list[Source]]:
        """The inputs that hold results, and every file that was used."""
        truth = existing(self.options.truth_file) if self.options.truth_file else None
        if truth:
            self.watch.add(truth.path)
            self.truth_file = TruthFile(_checked(_whole(open_table(truth, self.options))), self.options)
            # A folder or *.npy brings the truth file along. Unless it has outputs too, it would be a perfect model.
            if not self.truth_file.table.with_role("prediction", "score"):
                inputs = [item for item in inputs if not (item.file and item.file.path.samefile(truth.path))] or inputs
        inputs = [item for item in inputs if not item.file_in_folder or self._may_hold_results(item.file_in_folder)]
        if self.runner.is_cluster and (len(inputs) > 1 or truth):
            raise needs_all_rows("--truth-file" if truth else "several inputs (put the models side by side in one)")
        try:
            found = self._without_summaries(self._without_training(self._read_all(inputs)))
        except (NotResults, NoTruth) as error:
            raise (error if truth else _with_truth_hint(error, inputs)) from None
        for file, _ in self.skipped.files:
            self.watch.discard(file.path)
        self.skipped.check(_paths(found))
        self.notes += self.skipped.notes()
        found = list(map(_renamed, found, with_distinct_names([item.input for item in found]), strict=True))
        self.notes += [note for item in found for note in item.notes]
        sources = [item.source for item in found]
        if truth and self.truth_file:
            readings = [reading for reading in found[0].layouts[0].readings if reading.role == "truth"]
            sources.append(Source(truth.name, sha256(truth.path), len(self.truth_file.table), readings))
        return found, sources

    def _may_hold_results(self, file: File) -> bool:
        ending = split_name(file.path)[1]
        if file.path.name in OWN_FILES:
            return False
        if ending in PICKLES or not (ending or file.path.is_dir()):
            self.skipped.add(file, pickle_refusal(file) if ending else None)
            return False
        return True

    def _read_all(self, inputs: list[Input]) -> list[Gathered]:
        found: list[Gathered] = []
        with ThreadPoolExecutor(1) as hasher:  # hashing runs beside parsing
            for item in inputs:
                try:
                    found.append(self._read(item, hasher, may_stream=len(inputs) == 1))
                except NoTruth as error:
                    raise NoTruth(str(error), IF_NO_MODEL if item.in_folder and len(inputs) > 1 else "") from None
                except NotResults as error:  # any other error stops the run: skipping the file would drop a model
                    if not item.file_in_folder:
                        raise
                    self.skipped.add(item.file_in_folder, error)
                if sum(len(layout.outputs) for g in found for layout in g.layouts) > limits.MODELS:
                    raise InputError(
                        f"There are more than {limits.MODELS} models, the limit.", "Report them in groups."
                    )
        if not found:
            raise self.skipped.nothing_left()
        return found

    def _without_training(self, found: list[Gathered]) -> list[Gathered]:
        """Beside other results in a folder, train.csv is no model."""
        files = [item.input.file_in_folder for item in found]
        training = [file for file in files if file and names_training_data(split_name(file.path)[0])]
        if len(training) == len(found):
            return found
        for file in training:
            self.skipped.add(file)
        return [item for item, file in zip(found, files, strict=True) if file not in training]

    def _without_summaries(self, found: list[Gathered]) -> list[Gathered]:
        """Beside rows, a matrix in a folder is a summary of them."""
        unclear = [(file, error) for file, error in self.skipped.files if isinstance(error, UnclearMatrix)]
        if all(item.is_matrix for item in found):
            if unclear:
                raise unclear[0][1]
            return found
        kept = [item for item in found if not (item.is_matrix and item.input.in_folder)]
        matrices = [file for item in found if item.is_matrix and (file := item.input.file_in_folder)]
        for file in matrices:
            self.skipped.add(file)
        for file in [*matrices, *(file for file, _ in unclear)] if self.options.require else ():
            check_summary(file, _paths(kept))
        return kept

    def _read(self, item: Input, hasher: Executor, may_stream: bool) -> Gathered:
        content, digest, stream = item.content, None, None
        if isinstance(content, File):
            self.watch.add(content.path)
            digest = hasher.submit(sha256, content.path)
            content = open_table(content, self.options)
        if isinstance(content, Parts):
            content, stream = read_parts(content, self.options, self.runner, may_stream)
        elif self.runner.is_cluster:
            self.notes.append(Note(f"{content.name} is read in one piece, so the cluster is not needed.", "info"))
        matrix = None if stream else as_counts(_checked(content), self.options)
        table, notes = matrix or content, list[Note]()
        layouts = list(find_layouts(table, self.truth_file, self.options, notes))
        if stream and not stream.fits(layouts):
            if self.runner.is_cluster:
                raise needs_all_rows(UNFORESEEN)
            return self._read(item, hasher, may_stream=False)
        if table.remarks:
            notes.insert(0, Note(f"{table.name}: {'; '.join(table.remarks)}.", "info"))
        rows = sum(stream.survey.lengths) if stream else len(content)
        readings = [] if matrix else _merged_readings(layouts)
        if self.truth_file:
            readings = [reading for reading in readings if reading.role != "truth"]
        source = Source(table.name, digest.result() if digest else None, rows, readings)
        return Gathered(item, layouts, source, notes, matrix is not None, stream)


def _paths(found: list[Gathered]) -> list[Path]:
    return [item.input.file.path for item in found if item.input.file]


def _with_truth_hint(error: InputError, inputs: list[Input]) -> InputError:
    """Where one of several files is named as the true labels, such as y_test.npy."""
    for file in (item.file for item in inputs if item.file and len(inputs) > 1):
        stem = split_name(file.path)[0]
        if parse(stem).role == "truth" or (parse(stem).role is None and _NAMES_LABELS.search(stem)):
            problem, *advice = str(error).splitlines()
            hint = f"If {file.name} holds the true labels, give it as --truth-file {shlex.quote(str(file.path))}."
            return InputError(problem, hint, *(advice if isinstance(error, NoTruth) else ()))
    return error


def _whole(content: Table | Parts) -> Table:
    return content if isinstance(content, Table) else joined([part() for part in content.each(None)])


def _merged_readings(layouts: list[Layout]) -> list[Reading]:
    roles: dict[str, dict[str, None]] = defaultdict(dict)
    for layout in layouts:
        for reading in layout.readings:
            roles[reading.role] |= dict.fromkeys(reading.columns)
    return [Reading(role, list(names)) for role, names in roles.items()]


def _checked(table: Table) -> Table:
    if not len(table):
        kind = InputError if any(parse(column.name).role for column in table) else NotResults
        raise kind(f"{table.name} has no rows of data.", "Check that the run which writes it has finished.")
    table.check_names()
    return table


def _renamed(item: Gathered, named: Input) -> Gathered:
    name = named.content.name if isinstance(named.content, File) else item.source.name
    return replace(item, input=named, source=structs.replace(item.source, name=name))
