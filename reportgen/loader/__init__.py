"""From files, frames and arrays to predictions. All knowledge of files ends here.

The stages, in order:

1. `discover` finds the inputs and names them. `in_memory` makes such inputs of arrays.
2. `formats` turns each into a table, whole or in parts. `matrices` rewrites a confusion matrix as rows with counts.
3. `roles` finds the truth, the models and the ids among one table's columns: its layout.
4. `task` settles what all layouts share: the classes, the test rows, and their slices, folds and weights.
5. `rows` decides what each model's scores mean, and turns any part of a table into arrays.

`gather` runs stages 2 and 3, and `skipped` checks the files that it sets aside. `assembly` runs 4 and 5. `tables` holds
the types that they all work on, and `bulk` takes a long input through them without holding it.
"""

from dataclasses import replace
from typing import Any

from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.assembly import assemble
from reportgen.loader.discover import discover
from reportgen.loader.formats import WORKBOOKS
from reportgen.loader.gather import Gathered, Gatherer
from reportgen.loader.notes import Selection, merged
from reportgen.options import ALL_ROWS, Options
from reportgen.passes import Runner
from reportgen.predictions import Predictions
from reportgen.watch import Watch


def load_predictions(source: Any, options: Options, runner: Runner, watch: Watch) -> Predictions:
    notes: list[Note] = []
    gathered, sources = Gatherer(options, runner, watch, notes).gather(discover(source))
    _check_options_apply(gathered, options, notes)
    layouts = [layout for item in gathered for layout in item.layouts]
    predictions = assemble(layouts, _model_names(gathered), gathered[0].stream, options, notes)
    inputs = dict.fromkeys(item.input.argument for item in gathered if item.input.argument)
    arguments = (*inputs, *options.arguments())
    return replace(predictions, sources=tuple(sources), notes=tuple(merged(notes)), arguments=arguments)


def _model_names(gathered: list[Gathered]) -> tuple[str, ...]:
    names = []
    for item in gathered:
        for layout in item.layouts:
            for output in layout.outputs:
                inner = [part for part in (layout.name, output.model) if part]
                outer = [item.input.model] if len(gathered) > 1 or not inner else []
                names.append(": ".join(outer + inner))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"Two models would both be called {quoted(twice)}.", "Rename a file or a column.")
    return tuple(names)


def _check_options_apply(gathered: list[Gathered], options: Options, notes: list[Note]) -> None:
    """No option is ignored in silence."""
    outputs = [output for item in gathered for layout in item.layouts for output in layout.outputs]
    if options.matrix_rows and not any(item.is_matrix for item in gathered):
        raise InputError("--matrix-rows is for a ready confusion matrix, and no input is one.")
    if options.logits and not any(output.scores for output in outputs):
        raise InputError("--logits needs scores, and no score column was found.", "Name it with --score.")
    if options.show and all(layout.counts for item in gathered for layout in item.layouts):
        raise InputError("--show lists single rows, and a table of counts has none.")
    if options.candidate and not options.require:
        raise InputError("--candidate names the model that --require applies to, and no rule is given.")
    if options.split not in (None, ALL_ROWS) and not any(isinstance(note, Selection) for note in notes):
        raise InputError(f"--split: no input has a column such as split or subset that holds {options.split!r}.")
    if options.sheet and not any(item.source.name.lower().endswith(WORKBOOKS) for item in gathered):
        raise InputError("--sheet is for a workbook, and no input is one.")
