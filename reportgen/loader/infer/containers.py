"""Rules for JSON and NumPy files, which may hold whole runs, or arrays of several lengths."""

from collections.abc import Mapping
from typing import Any

from reportgen import limits
from reportgen.formatting import count, quoted
from reportgen.loader.infer.drafts import FileDraft
from reportgen.loader.infer.names import Role, has_a_use, is_named, names_a_class_list, names_training_data, parse
from reportgen.loader.questions import Question
from reportgen.loader.read import json_text, numpy_files
from reportgen.loader.read.frames import depth

RUN_KINDS = ("model", "fold", "repeat", "variant")
SHORTEST_RUN = 10  # a shorter list is likelier to be the labels of one row


def runs(draft: FileDraft) -> FileDraft | None:
    """Each record may hold the rows of one model, fold or seed, rather than the labels of one row."""
    if draft.layout.format not in ("json", "jsonl") or (draft.layout.format == "jsonl" and not _has_few_lines(draft)):
        return None
    content = json_text.load(draft.file, draft.layout)
    is_long = isinstance(content, list) and len(content) > limits.MODELS
    if is_long or (isinstance(content, dict) and _lengths(content, "truth")):
        return None
    records = json_text.runs_in(content)
    records = [own for own in records if _lengths(own, "truth")] if isinstance(content, dict) else records
    if not 0 < len(records) <= limits.MODELS:
        return None
    keys = [key for key in records[0] if any(is_named(key, kind) for kind in RUN_KINDS)]
    if not keys or len({str([record.get(key) for key in keys]) for record in records}) < len(records):
        return None
    truths = [
        _lengths(own, "truth") if _lengths(json_text.arrays_in(own), "prediction", "score") else {} for own in records
    ]
    if any(max(own.values(), default=0) < max(len(records), SHORTEST_RUN) for own in truths):
        return None
    longest = max(truths[0], key=truths[0].__getitem__)
    return draft.having(f"each {quoted(keys[0])} has long lists of labels", runs=True, length_of=longest)


def _has_few_lines(draft: FileDraft) -> bool:
    if "[" not in draft.start or draft.file.size >= limits.UNPACKED_BYTES:
        return False
    return draft.file.start(draft.layout.encoding, limits.MODELS + 1).count("\n") <= limits.MODELS


def _lengths(arrays: Mapping[str, Any], *roles: Role) -> dict[str, int]:
    return {name: len(own) for name, own in arrays.items() if parse(name).role in roles and depth(own)}


def _arrays(draft: FileDraft) -> dict[str, Any]:
    if draft.layout.format == "numpy":
        content = numpy_files.load(draft.file)
        return content if isinstance(content, dict) else {"": content}
    content = (
        json_text.load(draft.file, draft.layout) if draft.layout.format == "json" and not draft.layout.runs else None
    )
    return json_text.arrays_in(content) if isinstance(content, dict) and not json_text.is_split(content) else {}


def stacked_scores(draft: FileDraft) -> FileDraft | None:
    """Beside one label a row, an array of three axes holds an ensemble's members instead."""
    depths = {name: depth(array) for name, array in _arrays(draft).items()}
    has_sets = draft.options.multilabel or any(parse(name).role == "truth" and own == 2 for name, own in depths.items())
    return (
        draft.having("scikit-learn gives multilabel scores so", stacked=True)
        if has_sets and 3 in depths.values()
        else None
    )


def array_length(draft: FileDraft) -> FileDraft | Question | None:
    """The test rows are as many as the outputs: a file may hold the training data too."""
    name, arrays = draft.file.name, _arrays(draft)
    for key in (key for key, own in arrays.items() if own is None and (has_a_use(key) or names_a_class_list(key))):
        return Question(
            f"{name}: {quoted(key)} holds pickled objects, which reportgen never opens.", numpy_files.UNPICKLED
        )
    sized = numpy_files.with_rows(arrays, draft.layout.stacked)
    if not sized or "" in arrays:
        return None
    tested = {key: own for key, own in sized.items() if not names_training_data(key)}
    asked = {key: len(own) for key, own in sized.items() if key in (*draft.options.pred, *draft.options.score)}
    outputs = asked or _lengths(tested, "prediction", "score")
    lengths = outputs or {key: len(own) for key, own in sized.items()}
    longest = max(lengths, key=lengths.__getitem__)
    rows, truths = lengths[longest], _lengths(tested, "truth")
    # A much shorter list, such as the class names, is no column; a slightly shorter one is a fault.
    odd = [key for key, size in outputs.items() if rows / 2 < size < rows]
    odd += [
        key
        for key in truths
        if outputs and rows not in truths.values() and not (names_a_class_list(key) and truths[key] <= rows / 2)
    ]
    if odd:
        sizes = f"{quoted(odd[0])} has {count(len(sized[odd[0]]))} rows, and {quoted(longest)} {count(rows)}"
        return Question(f"The columns of {name} differ in length: {sizes}.")
    return draft.having("arrays as long as this one are the columns", length_of=longest)
