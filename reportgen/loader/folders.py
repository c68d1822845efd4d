"""The files of a folder, each read or skipped for a reason. No model may be skipped: a gate would miss it."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from reportgen.evaluation import Note
from reportgen.formatting import listed
from reportgen.loader.infer.drafts import Draft
from reportgen.loader.infer.formats import pickle_refusal
from reportgen.loader.infer.names import names_a_class_list, names_training_data, parse
from reportgen.loader.inputs import Input
from reportgen.loader.questions import Question
from reportgen.loader.read.files import FORMATS, PICKLES, File, split_name
from reportgen.options import Options

IF_NO_MODEL = "If it is no model’s results, move it out of the folder, or give the result files one by one."
ANY_CONTENT = (".txt", ".dat", ".json", ".npy", ".npz", ".zip", *PICKLES)  # other endings promise a table
_NAMES_PREDICTIONS = re.compile(r"(?i)^(preds|predictions)|pred(s|ictions?)?$")
_NAMES_LABELS = re.compile(r"(?i)label|target|^y[_-]?(val|dev)")
_NAMES_A_SUMMARY = re.compile(r"(?i)conf|matri|crosstab|metric|summary|eval|report|stats|(?<![a-z])cm(?![a-z])")
_NAMES_DATA = re.compile(r"(?i)label|target|tru|gold|actual|answer|solution|key|test|val|dev|data|^(y|gt|ids?)\b")
_FAILURE = re.compile(  # a message at the start, or as a field
    r"""(?isx) \A\W{0,9} (\w*(error|exception)(["']?:|[ ]in\b|,\D*\n) | traceback[ ]\( | killed\b
                          | segmentation[ ]fault | fatal: | [45]\d\d:?[ ][a-z]+[ ][a-z])
    | \A.{0,200} ("(error|exception)":\s*("\w|\{) | (^|[\n,:])\s*"?(failed|error)"?(,[ ]?"?[a-z]+[ ]|\s*\}))"""
)
_NO_HEADER = re.compile(r"\A\s*(?!#)([^\s,;|]+ ){3}|\A[^\r\n]*\s*\Z")  # a sentence, or a single line


class Folder:
    """Also of inputs that were named one by one, none of which is ever skipped."""

    def __init__(self, inputs: Sequence[Input], options: Options) -> None:
        self.inputs, self.options = inputs, options
        self.candidates = [own for own in inputs if own.may_hold_results]
        self.drafts: list[Draft] = []
        self.skipped: dict[Input, Question | None] = {own: _refusal(own) for own in inputs if not own.may_hold_results}

    def add(self, source: Input, outcome: Draft | Question) -> Question | None:
        """The question, if it stops the run."""
        if isinstance(outcome, Draft):
            self.drafts.append(outcome)
        elif source.in_folder and outcome.topic in ("format", "content", "labels", "orientation"):
            self.skipped[source] = outcome
        else:
            may_be_no_model = source.in_folder and len(self.candidates) > 1 and outcome.topic
            return self._with_hint(outcome.adding(IF_NO_MODEL) if may_be_no_model else outcome, outcome)
        return None

    def results(self) -> list[Draft] | Question:
        questions = {source: own for source, own in self.skipped.items() if own}
        unclear = [source for source, own in questions.items() if own.topic == "orientation"]
        if unclear and all(draft.layout.matrix for draft in self.drafts):
            return questions[unclear[0]]
        if not self.drafts:
            first = next((own for source, own in questions.items() if source.ending not in PICKLES), None)
            nothing = Question(
                f"No result file found among {listed(own.name for own in self.skipped)}.",
                "docs/input.md lists the formats.",
            )
            return self._with_hint(first, first) if first else nothing
        # Beside other results train.csv is no model, and beside rows a matrix is their summary.
        self._skip([own for own in self.drafts if names_training_data(own.input.model)])
        matrices = [*self._skip([own for own in self.drafts if own.layout.matrix]), *unclear]
        read = [own.input.file.path for own in self.drafts if own.input.file]
        for source, question in questions.items():
            file = source.file
            if file and (_is_named_as_a_model(file.path, read) or _has_failed(file, question, read)):
                return question.adding(IF_NO_MODEL)
        return (self._passed_over(matrices, read) if self.options.require else None) or self.drafts

    def _passed_over(self, matrices: list[Input], read: list[Path]) -> Question | None:
        for name in (own.name for own in matrices if own.file and not _is_summary(own.file, read)):
            problem = f"{name} is a confusion matrix among files of rows, so --require would pass over it."
            return Question(problem, "Give the files to judge one by one.")
        for name in self._runs_without_results():
            problem = f"{name} looks like a run and holds no results, so --require would pass over it."
            return Question(problem, IF_NO_MODEL)
        return None

    def _skip(self, drafts: list[Draft]) -> list[Input]:
        """Those that lie in a folder, unless these are all there is."""
        sources = [own.input for own in drafts if own.input.in_folder and len(drafts) < len(self.drafts)]
        self.skipped |= dict.fromkeys(sources)
        self.drafts = [own for own in self.drafts if own.input not in sources]
        return sources

    def _runs_without_results(self) -> list[str]:
        """Folders beside those of the models, with a file that every one of those has too."""
        runs = {Path(own.input.name).parent for own in self.drafts if own.input.in_folder}
        others = {Path(own.name) for own in self.skipped}
        alike = (
            path.parent
            for path in sorted(others)
            if runs and all(run.parent == path.parent.parent and run / path.name in others for run in runs)
        )
        return [str(folder) for folder in dict.fromkeys(alike) if folder not in runs]

    def skipped_names(self) -> tuple[str, ...]:
        return tuple(own.key for own in self.inputs if own in self.skipped and own.may_hold_results)

    def notes(self) -> list[Note]:
        names = listed((own.name for own in self.inputs if own in self.skipped), most=12)
        skipped = [Note(f"Skipped, as they hold no results to evaluate: {names}.", "info")] * bool(names)
        return skipped + [
            Note(f"{name} looks like a run, and holds no results.", "warning") for name in self._runs_without_results()
        ]

    def _with_hint(self, question: Question, original: Question) -> Question:
        """Where one of several files is named as the true labels, such as y_test.npy."""
        if self.options.truth_file or not original.topic or len(self.candidates) < 2:
            return question
        for file in (own.file for own in self.candidates if own.file):
            stem = split_name(file.path)[0]
            if parse(stem).role == "truth" or (parse(stem).role is None and _NAMES_LABELS.search(stem)):
                hint = f"If {file.name} holds the true labels, give it as --truth-file {shlex.quote(str(file.path))}."
                return Question(question.lines[0], hint, *(question.lines[1:] if original.topic == "truth" else ()))
        return question


def _refusal(source: Input) -> Question | None:
    """A pickle may hold a model's results."""
    return pickle_refusal(source.name) if source.ending in PICKLES else None


def _is_named_as_a_model(path: Path, read: Sequence[Path]) -> bool:
    """As another run's results are, or as predictions; but not as a copy of a file beside it that was read."""
    stem = split_name(path)[0]
    beside = [split_name(other)[0] for other in read if other.parent == path.parent]
    if not beside and any(stem == split_name(other)[0] and len(other.parts) == len(path.parts) for other in read):
        return True
    model = parse(stem).affix
    is_copy = any(not model or model == parse(other).affix for other in beside)
    return bool(_NAMES_PREDICTIONS.search(stem)) and not is_copy


def _has_failed(file: File, question: Question, read: Sequence[Path]) -> bool:
    """Whether it stands where results should, and holds a message, a pointer, or anything else that is no table."""
    is_like_results = file.ending in {split_name(path)[1] for path in read} and not names_a_class_list(file.path.stem)
    is_for_tables = file.ending not in ANY_CONTENT
    if question.topic == "format":
        return is_for_tables or (is_like_results and FORMATS.get(file.ending) != "text")
    if question.topic == "labels":
        return is_like_results and not _NAMES_DATA.search(file.path.stem)
    if (format := FORMATS.get(file.ending)) != "json" and (format != "text" or not (is_like_results or is_for_tables)):
        return False
    start = file.members[0].start(None)[:10_000]
    return bool(_FAILURE.match(start) or (is_for_tables and format == "text" and _NO_HEADER.match(start)))


def _is_summary(matrix: File, read: Sequence[Path]) -> bool:
    """A matrix sums up rows if it says so and lies with them. Any other may be a model that has no rows."""
    lies_with_rows = any(
        matrix.path.is_relative_to(own.parent) or own.is_relative_to(matrix.path.parent) for own in read
    )
    return lies_with_rows and bool(_NAMES_A_SUMMARY.search(matrix.name))
