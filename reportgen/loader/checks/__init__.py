"""General checks on every inferred plan. They catch kinds of file that no rule foresaw, and only ever ask."""

from reportgen.loader.checks import accounted, plausible, unused
from reportgen.loader.infer.drafts import Draft, Task
from reportgen.loader.questions import Rule

TABLE_CHECKS: tuple[Rule[Draft], ...] = (
    accounted.placeholder_labels,
    accounted.labels_written_once,
    unused.counts,
    unused.runs,
    unused.groups_and_weights,
    unused.row_order,
)
TASK_CHECKS: tuple[Rule[Task], ...] = (
    plausible.other_columns,
    plausible.other_row_order,
    plausible.other_class_order,
    plausible.other_coding,
)
