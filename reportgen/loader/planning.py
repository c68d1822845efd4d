"""Inferring a plan: each input goes through the rules and the checks, and then all of them together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from reportgen import limits
from reportgen.errors import InputError
from reportgen.evaluation import Note
from reportgen.formatting import quoted
from reportgen.loader.checks import TABLE_CHECKS, TASK_CHECKS
from reportgen.loader.execute import needs_all_rows, obstacle_to_streaming
from reportgen.loader.folders import Folder
from reportgen.loader.infer.drafts import Draft, FileDraft, Task
from reportgen.loader.infer.keys import columns_for
from reportgen.loader.infer.names import ends_in_id, has_a_use, is_known, names_a_class_list, with_role
from reportgen.loader.infer.rules import FILE_RULES, TABLE_RULES, TASK_RULES
from reportgen.loader.infer.splits import may_mark_splits
from reportgen.loader.inputs import Input, with_distinct_names
from reportgen.loader.plan import VERSION, Layout, Misfit, Model, Plan, unexplained
from reportgen.loader.questions import Question, applied
from reportgen.loader.read.delimited import rows_of
from reportgen.loader.read.files import NoTable
from reportgen.loader.read.parts import Columns, Parts
from reportgen.loader.read.sample import sample
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import Table
from reportgen.options import ALL_ROWS, NO_COLUMN, Options, flag
from reportgen.passes import Runner

SHORT_CELLS, SHORT_BYTES = 50_000, limits.MIB // 4  # up to either, the columns that are not in use cost little
LONGEST_ID = 200  # bytes; a column of longer cells is text


@dataclass(frozen=True)
class Planner:
    inputs: Sequence[Input]
    truth: Input | None
    said: Options
    runner: Runner

    def task(self, options: Options) -> Task | Question:
        """The finished plan is the task's, and its drafts are those of the inputs that it reads."""
        plan = Plan(version=VERSION, missing=options.missing, answers=options.answers, common_rows=options.common_rows)
        plan = plan.having(group=options.group_column, weight=options.weight_column)
        truth_file = self._opened(self.truth, options, plan) if self.truth else None
        if isinstance(truth_file, Question):
            return Question(*truth_file.lines, advice=truth_file.advice)
        # A folder or *.npy brings the truth file along. Unless it has outputs too, it would be a perfect model.
        has_outputs = truth_file and with_role(truth_file.table, "prediction", "score")
        inputs = [own for own in self.inputs if has_outputs or not own.is_same_file(self.truth)] or self.inputs
        folder, models = Folder(inputs, options), 0
        if self.runner.is_cluster and (len(folder.candidates) > 1 or truth_file):
            raise needs_all_rows(
                "--truth-file" if truth_file else "several inputs (put the models side by side in one)"
            )
        for source in folder.candidates:
            outcome = self._draft(source, options, plan, truth_file, may_stream=len(folder.candidates) == 1)
            if question := folder.add(source, outcome):
                return question
            if (models := models + len(outcome.models if isinstance(outcome, Draft) else ())) > limits.MODELS:
                return Question(f"There are more than {limits.MODELS} models, the limit.", "Report them in groups.")
        if isinstance(drafts := folder.results(), Question):
            return drafts
        inputs = with_distinct_names([draft.input for draft in drafts])
        drafts = [replace(draft, input=source) for draft, source in zip(drafts, inputs, strict=True)]
        task = Task(
            drafts=tuple(drafts),
            plan=plan.having("they hold no results to evaluate", skip=folder.skipped_names()),
            options=options,
            said=self.said,
            runner=self.runner,
        )
        return applied(
            (_shared, _options_apply, *TASK_RULES, *TASK_CHECKS, _gathered),
            task.noting(*folder.notes(), *(note for own in drafts for note in own.notes)),
        )

    def table(self, source: Input) -> Table:
        """All of a small input that holds no results, and to which no option applies."""
        if isinstance(draft := self._opened(source, Options(), Plan(version=VERSION)), Question):
            raise InputError(*draft.lines)
        return source.parts(draft.layout).held(None, self.runner)

    def _opened(self, source: Input, options: Options, plan: Plan) -> Draft | Question:
        """A draft of its format, with its first rows."""
        layout, notes = Layout(), tuple[Note, ...]()
        try:
            if source.file:
                member = max(source.file.members, key=lambda own: own.size)
                with member.reading():
                    found = applied(
                        FILE_RULES,
                        FileDraft(file=member, layout=layout, options=options, is_part=member is not source.file),
                    )
                if isinstance(found, Question):
                    return found
                layout, notes = found.layout, found.notes
            head = source.parts(layout).head
        except NoTable as error:
            return Question(*str(error).splitlines(), topic="format")
        except Misfit as error:
            if error.field != "delimiter" or options.truth or options.truth_file or _has_known_header(source, layout):
                raise
            return Question(*str(error).splitlines(), topic="format")  # ragged lines, as in a log
        if not len(head):
            return Question(
                f"{head.name} has no rows of data.",
                "Check that the run which writes it has finished.",
                topic=None if with_role(head, "truth", "prediction", "score") else "content",
            )
        head.check_names()
        return Draft(input=source, table=head, layout=layout, plan=plan, options=options, notes=notes)

    def _draft(
        self, source: Input, options: Options, plan: Plan, truth_file: Draft | None, may_stream: bool
    ) -> Draft | Question:
        if isinstance(draft := self._opened(source, options, plan), Question):
            return draft
        parts = source.parts(draft.layout)
        columns = _wanted(draft, parts, is_joined=bool(truth_file) or not may_stream)
        if truth_file:
            truths = truth_file.input.parts(truth_file.layout)
            table = truths.held(_wanted(truth_file, truths, is_joined=True), self.runner)
            draft = replace(
                draft.sharing(truth_file=truth_file.layout), truth_input=truth_file.input, truth_table=table
            )
        rules = (*TABLE_RULES, *TABLE_CHECKS)
        if may_stream and not truth_file and parts.held_if_short(columns, self.runner) is None:
            sampled = replace(draft, table=sample(parts, columns, self.runner))
            if not (obstacle := _hidden_in_samples(sampled)):
                found = applied(rules, sampled)
                if isinstance(found, Question) or not (obstacle := obstacle_to_streaming(found.plan, [found.layout])):
                    return found
            if self.runner.is_cluster:
                raise needs_all_rows(obstacle)
        return applied(rules, replace(draft, table=parts.held(columns, self.runner)))


def _wanted(draft: Draft, parts: Parts, is_joined: bool) -> Columns:
    """The columns of a long input that a rule or a check may use, going by its first rows."""
    head, options, file = draft.table, draft.options, draft.input.file
    if not parts.expected or 0 < parts.rows * len(head.columns) <= SHORT_CELLS or (file and file.size <= SHORT_BYTES):
        return None
    is_joined |= bool(options.model_column or columns_for("model", head))
    wanted = {column.name for name in options.columns for column in head.named(name)}
    wanted |= {column.name for column in head if _may_have_a_role(column) or (is_joined and _may_be_ids(column))}
    if len(wanted) == len(head.columns):
        return None
    if isinstance(found := applied((*TABLE_RULES, *TABLE_CHECKS), draft), Draft):
        return wanted | found.layout.columns()
    few = (c for c in head if c.is_wide or c.head.distinct < 500 or c.looks_like_probabilities or len(head.columns) < 4)
    return wanted | {column.name for column in few}


def _may_have_a_role(column: Column) -> bool:
    name = column.name
    return (
        column.is_unnamed or has_a_use(name) or ends_in_id(name) or names_a_class_list(name) or may_mark_splits(column)
    )


def _may_be_ids(column: Column) -> bool:
    return column.head.is_unique and not column.head.has_fractions() and column.stored.nbytes < LONGEST_ID * len(column)


def _has_known_header(source: Input, layout: Layout) -> bool:
    lines = source.file.members[0].start(layout.encoding).splitlines() if source.file and layout.header else [""]
    return any(map(is_known, next(rows_of(lines[(layout.header or 1) - 1], layout), [])))


def _hidden_in_samples(draft: Draft) -> str | None:
    """Whether rows come again under several models or runs shows only in all of them."""
    options = draft.options
    kinds = {"model": options.model_column, "repeat": options.repeat, "variant": options.id}
    found = (column for kind, asked in kinds.items() if asked != NO_COLUMN for column in columns_for(kind, draft.table))
    return next((f"the column {quoted(column.name)}" for column in found if column.name not in options.slice), None)


def _shared(task: Task) -> Task | Question:
    """What each draft says about all inputs."""
    first, *_ = plans = [draft.plan for draft in task.drafts]
    if single := [
        draft.name for draft in task.drafts if not draft.plan.multilabel and any(own.multilabel for own in plans)
    ]:
        return Question(f"{single[0]} has one label a row, and another input has lists.", "Add --multilabel.")
    spellings = frozendict({**own.spellings for own in plans})
    why = frozendict({**own.why for own in (*plans, task.plan)})
    return task.having(multilabel=first.multilabel, truth_file=first.truth_file, spellings=spellings, why=why)


def _options_apply(task: Task) -> Question | None:
    """No option is ignored in silence."""
    options, layouts = task.options, [*(draft.layout for draft in task.drafts), task.plan.truth_file or Layout()]
    widths = [len(model.scores) for layout in layouts for model in layout.models]
    is_text = any(own.format == "text" for own in layouts)
    uses = {
        "matrix_rows": ("a ready confusion matrix", any(own.matrix for own in layouts)),
        "logits": ("scores, which --score names", any(widths)),
        "score_of": ("a lone column of scores", 1 in widths),
        "split": (f"a column such as split or subset that holds {options.split!r}", any(own.split for own in layouts)),
        "sheet": ("a workbook", any(own.sheet for own in layouts)),
        "encoding": ("text", any(own.encoding for own in layouts)),
        "delimiter": ("delimited text", is_text),
        "quoting": ("delimited text", is_text),
    }
    for kind in ("fold", "repeat"):
        if (name := getattr(options, kind)) not in (None, NO_COLUMN) and not any(getattr(own, kind) for own in layouts):
            task.drafts[0].rows.find(name, f"--{kind}")
    for kind in ("group", "weight"):
        if (name := getattr(task.plan, kind)) and not any(draft.rows.get(name) for draft in task.drafts):
            task.drafts[0].rows.find(name, f"--{kind}")
    for name, (need, is_met) in uses.items():
        if getattr(options, name) not in (None, False, ALL_ROWS) and not is_met:
            return Question(f"{flag(name)} needs {need}, and no input has that.")
    return None


def _gathered(task: Task) -> Task:
    """Into the plan, with what holds for several models or files said once."""
    drafts, layouts = tuple(draft.having(models=_said_once(draft)) for draft in task.drafts), []
    for _, run in groupby(drafts, lambda draft: unexplained(draft.layout)):
        first, *others = run
        layouts.append(first.layout.having(files=tuple(own.input.key for own in (first, *others))))
    return replace(task, drafts=drafts).having(inputs=tuple(layouts))


def _said_once(draft: Draft) -> tuple[Model, ...]:
    first, *others = (tuple(model.having(where=None) for model in part.models(draft.layout)) for part in draft.parts)
    return first if all(unexplained(own) == unexplained(first) for own in others) else draft.layout.models
