"""Every guess that the loader makes, in order. docs/input.md has the same list in words.

A rule looks at a draft, and returns it with a field filled, or a question, or nothing.
"""

from reportgen.loader.infer import (
    classes,
    containers,
    formats,
    forms,
    indicators,
    join,
    keys,
    labels,
    matrices,
    models,
    multilabel,
    pairing,
    scores,
    splits,
    truth,
)
from reportgen.loader.infer.drafts import Draft, FileDraft, Task
from reportgen.loader.questions import Rule

FILE_RULES: tuple[Rule[FileDraft], ...] = (
    formats.format_by_ending,
    formats.encoding,
    formats.unread_format,
    formats.format_by_content,
    formats.delimiter,
    formats.sheet,
    formats.header,
    containers.runs,
    containers.stacked_scores,
    containers.array_length,
)
TABLE_RULES: tuple[Rule[Draft], ...] = (
    join.lone_header,
    matrices.four_counts,
    matrices.square_matrix,
    forms.mappings,
    splits.split,
    keys.model_column,
    join.join,
    keys.fold,
    indicators.truth_in_columns,
    truth.truth,
    multilabel.models_in_columns,
    multilabel.models_in_cells,
    labels.true_labels,
    keys.row_id,
    keys.repeat,
    forms.spellings,
    models.models,
    labels.predicted_labels,
    keys.repeated_ids,
    keys.count,
    keys.index,
)
TASK_RULES: tuple[Rule[Task], ...] = (classes.classes, classes.positive, scores.score_meaning, pairing.pairing)
