"""From a plan and its inputs to predictions. Nothing here guesses: what contradicts the plan raises `Misfit`."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen import limits
from reportgen.errors import InputError
from reportgen.evaluation import Design, Note
from reportgen.formatting import counted, quoted
from reportgen.loader.execute.batches import Held, Streamed
from reportgen.loader.execute.census import Census
from reportgen.loader.execute.classes import Classes, LabelSets
from reportgen.loader.execute.naming import in_order, score_of, shown_names
from reportgen.loader.execute.pairing import Results, paired
from reportgen.loader.execute.rows import Decoder, Request, clusters_of, numbered
from reportgen.loader.execute.scores import check_scale
from reportgen.loader.execute.selection import rows_kept, select
from reportgen.loader.execute.strata import Distribution, Divider, strata_of
from reportgen.loader.plan import Layout, Misfit, Model, Plan
from reportgen.loader.read.parts import Parts
from reportgen.loader.tables.column import Column
from reportgen.loader.tables.table import UNNAMED, Table
from reportgen.passes import Runner
from reportgen.predictions import Batch, Batches, Floats, Predictions


@dataclass(frozen=True)
class Planned:
    """An input, with the layout that the plan has for it."""

    model: str
    parts: Parts
    layout: Layout


def execute(
    plan: Plan, inputs: Sequence[Planned], truths: Parts | None, request: Request, runner: Runner
) -> tuple[Predictions, list[int]]:
    """The predictions, and how many lines each input has, the truth file last."""
    if len(plan.classes) < 2:
        raise Misfit("A task has at least two classes.", field="classes")
    plan = in_order(plan, request.order, request.is_scale)
    shared = {UNNAMED, *request.slices, *request.shown, *filter(None, (plan.group, plan.weight))}
    columns = [None if own.layout.matrix else _among(own.parts, own.layout.columns() | shared) for own in inputs]
    obstacle = obstacle_to_streaming(plan, [own.layout for own in inputs])
    if obstacle is None and inputs[0].parts.held_if_short(columns[0], runner) is None:
        if streamed := _streamed(plan, inputs[0], columns[0] or (), request, runner):
            return streamed
        obstacle = "repeated ids"
    if obstacle and runner.is_cluster and (len(inputs) > 1 or truths or inputs[0].parts.expected):
        raise needs_all_rows(obstacle)
    tables = [own.parts.held(names, runner) for own, names in zip(inputs, columns, strict=True)]
    named = shared.union(
        *(own.layout.columns() | {own.layout.truth_id or ""} for own in inputs), (plan.truth_file or Layout()).columns()
    )
    truth_table = truths.held(_among(truths, named), runner) if truths else None
    return _held(plan, inputs, tables, truth_table, request), [len(table) for table in (*tables, truth_table) if table]


def obstacle_to_streaming(plan: Plan, layouts: Sequence[Layout]) -> str | None:
    """What needs all the rows at once."""
    obstacles = {
        "--truth-file": plan.truth_file,
        "several inputs (put the models side by side in one)": len(layouts) > 1,
        "--group": plan.group,
        "multilabel results": plan.multilabel,
        "a model column": layouts[0].model_column,
        "repeats": layouts[0].repeat,
        "counts": layouts[0].count,
    }
    return next((name for name, is_there in obstacles.items() if is_there), None)


def needs_all_rows(obstacle: str) -> InputError:
    return InputError(
        f"--scheduler cannot handle {obstacle}: that needs all the rows in one place.", "Run without --scheduler."
    )


def _among(parts: Parts, names: set[str]) -> set[str]:
    """The names as the input spells them."""
    return {column.name for name in names if (column := parts.head.get(name)) and column.name in parts.head.names}


def _held(
    plan: Plan, inputs: Sequence[Planned], tables: list[Table], truths: Table | None, request: Request
) -> Predictions:
    everyone, names, notes = [], [], []
    for source, table in zip(inputs, tables, strict=True):
        rows = select(table, source.layout, plan, truths)
        if not len(rows) and rows.other_splits:
            raise Misfit(f"{table.name} has no row of the split {quoted(source.layout.keep or '')}.", field="keep")
        if not len(table):
            raise Misfit(f"{table.name} has no rows of data.", field="skip")
        notes += [*_remarks(table), *rows.notes, *_split_notes(table.name, source.layout, rows.other_splits)]
        for part in rows.by_model(source.layout.model_column):
            everyone.append(Results(part, source.layout, plan))
            names.append(_names(source.model, len(inputs), everyone[-1]))
    if truths and plan.truth_file and (kept := rows_kept(truths, plan.truth_file)) is not None:
        notes += _split_notes(truths.name, plan.truth_file, int((~kept).sum()))
    if not everyone or not all(len(own.rows) for own in everyone):
        raise _no_rows(next((own.rows.title for own in everyone if not len(own.rows)), tables[0].name))
    notes += _model_notes(everyone, request)
    for own in everyone:
        for model in (model for model in own.rows.models(own.layout) if model.scores):
            check_scale(own.rows.table, model, plan.multilabel)
    classes = LabelSets(plan, _label_columns(everyone, request)) if plan.multilabel else Classes(plan)
    judged = [
        own
        for own, models in zip(everyone, names, strict=True)
        if request.has_rules and request.candidate in (None, *models)
    ]
    everyone, pairing_notes = paired(everyone, classes, judged)
    is_paired = len(everyone) == 1 or plan.pair_by != "nothing"
    everyone = _sharing_columns(everyone, request) if is_paired else everyone

    first = everyone[0]
    census = Census.of(first, classes, request.strata(first), max(first.rows.table.last_line, 1), is_part=False)
    for key, column in (item for own in everyone[1:] for item in request.strata(own).items()):
        if key[0] != "slice" or not is_paired:  # one model's folds say nothing of another's
            found, known = Distribution.of(column), census.strata.get(key)
            census = replace(census, strata=census.strata | {key: found if known is None else known + found})
    outputs = [*own.rows.models(own.layout) for own in everyone]
    models = list(zip((*own for own in names), outputs, strict=True))

    def batches(decoder: Decoder) -> Batches:
        return Held([rows for own in everyone for rows in decoder.decode(own)])

    return _predictions(first, classes, census, request, batches, models, [*notes, *pairing_notes], is_paired)


def _streamed(
    plan: Plan, source: Planned, columns: Collection[str], request: Request, runner: Runner
) -> tuple[Predictions, list[int]] | None:
    """None if ids turn out to repeat."""
    layout, parts, classes = source.layout, source.parts, Classes(plan)
    census = _streamed_census(parts, layout, classes, request, runner)
    if census.extremes.has_repeats:
        return None
    head = Results(select(parts.head, layout, plan, None), layout, plan)
    notes = [
        *_remarks(parts.head),
        *_split_notes(parts.head.name, layout, census.other_splits),
        *_model_notes([head], request),
    ]

    def batches(decoder: Decoder) -> Batches:
        return Streamed(parts, columns, census.lines, partial(_decoded, decoder, layout), runner)

    models = list(zip(_names(source.model, 1, head), head.rows.models(layout), strict=True))
    predictions = _predictions(head, classes, census, request, batches, models, notes)
    return predictions, [sum(census.lines)]


def class_sizes(everyone: Sequence[Results], classes: Classes, stream: Parts | None, runner: Runner) -> Floats:
    """The weight of each true class. `stream` is the input, if the results are only a sample of it."""
    if stream:
        return _streamed_census(stream, everyone[0].layout, classes, Request(), runner).weights
    first, *_ = everyone if not classes.plan.weight else [own for own in everyone if own.rows.get(classes.plan.weight)]
    return Census.of(
        Results(first.rows, first.layout.having(id=None, index=False), first.plan), classes, {}, 1, is_part=False
    ).weights


def _streamed_census(parts: Parts, layout: Layout, classes: Classes, request: Request, runner: Runner) -> Census:
    layout = layout.having(models=(), unfold=frozendict())
    columns = _among(parts, {UNNAMED, *layout.columns(), *request.slices, classes.plan.weight or ""})
    return runner.total(partial(_census, layout, classes, request), parts.each(columns), parts.expected)


def _census(layout: Layout, classes: Classes, request: Request, part: Table) -> Census:
    results = Results(select(part, layout, classes.plan, None), layout, classes.plan)
    return Census.of(results, classes, request.strata(results), len(part), is_part=True)


def _decoded(decoder: Decoder, layout: Layout, part: Table) -> Batch:
    plan = decoder.classes.plan
    layout = layout if decoder.request.needs_keys else layout.having(id=None)
    return decoder.decode(Results(select(part, layout, plan, None), layout, plan))


def _predictions(
    first: Results,
    classes: Classes,
    census: Census,
    request: Request,
    batches: Callable[[Decoder], Batches],
    models: list[tuple[str, Model]],
    notes: list[Note],
    is_paired: bool = True,
) -> Predictions:
    plan, rows = classes.plan, float(census.rows[:-1].sum())
    if not rows:
        raise _no_rows(first.rows.table.name)
    if census.rows[-1]:
        notes = [*notes, Note(f"Left out: {counted(census.rows[-1], 'row')} with no true label.", "warning")]
    if len(models) > limits.MODELS:
        raise InputError(f"There are more than {limits.MODELS} models, the limit.", "Report them in groups.")
    if twice := [name for name, times in Counter(name for name, _ in models).items() if times > 1]:
        raise InputError(f"Two models would both be called {quoted(twice[0])}.", "Rename a file or a column.")
    design = _design(first, classes, rows)
    scale = rows / (design.repeats or 1) / census.weights[:-1].sum() if plan.weight or design.repeats else None
    lines_a_row = None if first.layout.count else design.repeats or 1
    dividers = {key: Divider.of(key[0], found, lines_a_row) for key, found in census.strata.items()}
    positive, names = _positive(classes), shown_names(classes, request.class_names)
    return Predictions(
        classes=names,
        positive=positive,
        models=tuple(name for name, _ in models),
        scores=tuple(score_of(model, classes, names, positive) for _, model in models),
        class_shares=census.weights[:-1] / census.weights[:-1].sum(),
        batches=batches(Decoder(classes, positive, request, scale, dividers)),
        paired=is_paired,
        label_sets=classes.sets,
        strata=strata_of(dividers),
        design=None if design == Design() else design,
        test_set=census.test_set(classes),
        notes=tuple(notes),
    )


def _positive(classes: Classes) -> int | None:
    plan = classes.plan
    positive = None if plan.positive is None else classes.find(plan.positive)
    if (positive is None) == (len(classes) == 2 and not plan.multilabel):
        raise Misfit("A binary task has a positive class among its two, and no other task has one.", field="positive")
    return positive


def _design(results: Results, classes: Classes, rows: float) -> Design:
    """How the labelled rows depend on each other."""
    weight, group = (
        results.rows.find(name, field).name if (name := getattr(results.plan, field)) else None
        for field in ("weight", "group")
    )
    if (clusters := clusters_of(results)) is None:
        return Design(weight=weight)
    labelled = classes.encode(results.truth, results.rows.truths) < classes.blank
    cases = numbered(results.ids, results.rows.table)[labelled] if results.ids and results.turn else None
    repeats = None if cases is None else rows / len(np.unique(cases))
    return Design(weight=weight, group=group, repeats=repeats, clusters=len(np.unique(clusters[labelled])))


def _names(outer: str, inputs: int, results: Results) -> list[str]:
    inner = (
        [part for part in (results.rows.value, model.name) if part] for model in results.rows.models(results.layout)
    )
    return [": ".join([outer] * (inputs > 1 or not own) + own) for own in inner]


def _model_notes(everyone: Sequence[Results], request: Request) -> list[Note]:
    models = [(own, model) for own in everyone for model in own.rows.models(own.layout)]
    if request.shown and all(own.layout.count for own in everyone):
        raise InputError("--show lists single rows, and a table of counts has none.")
    if any(model.prediction == own.layout.truth and not own.plan.truth_file for own, model in models):
        raise Misfit("The true labels cannot be a model’s predictions too.", field="prediction")
    if not all(model.prediction or model.scores for _, model in models):
        raise Misfit("A model needs a prediction or scores.", field="models")
    return [note for own, model in models for note in request.notes_on(own.rows.table.name, model, own.plan)]


def _remarks(table: Table) -> list[Note]:
    return [Note(f"{table.name}: {'; '.join(table.remarks)}.", "info")] if table.remarks else []


def _split_notes(name: str, layout: Layout, left_out: int) -> list[Note]:
    """A flag may be a feature's, so it gets a warning."""
    text = f"{name}: only the rows where {quoted(layout.split or '')} is {quoted(layout.keep or '')} are used"
    is_flag = (layout.keep or "").casefold() in ("0", "1", "yes", "no", "true", "false")
    note = Note(
        f"{text}, leaving out {counted(left_out, 'row')}; --split changes it.", "warning" if is_flag else "info"
    )
    return [note] if layout.split else []


def _label_columns(everyone: Sequence[Results], request: Request) -> Iterator[Column]:
    for own in everyone:
        yield own.truth
        yield from filter(
            None, (request.predictions(own.rows.table, model, own.plan) for model in own.rows.models(own.layout))
        )


def _sharing_columns(everyone: list[Results], request: Request) -> list[Results]:
    """A column that divides, groups, weighs or describes rows serves all paired models, whichever input holds it."""
    plan = everyone[0].plan
    for name in dict.fromkeys(filter(None, (plan.weight, plan.group, *request.slices, *request.shown))):
        having = [column for own in everyone if (column := own.rows.get(name))]
        if name in (plan.weight, plan.group) and not all(_are_equal(column, having[0]) for column in having[1:]):
            raise InputError(f"The inputs disagree on {quoted(name)}.", "Models are compared on the same rows.")
        everyone = [
            own
            if own.rows.get(name) or not having
            else replace(own, rows=replace(own.rows, table=own.rows.table.adding(having[0])))
            for own in everyone
        ]
    return everyone


def _are_equal(one: Column, other: Column) -> bool:
    if one.numbers is not None and other.numbers is not None:
        return np.allclose(one.numbers, other.numbers, rtol=1e-6, atol=0, equal_nan=True)
    return bool(one.agrees_with(other).all())


def _no_rows(name: str) -> InputError:
    return InputError(f"{name} has no rows to evaluate: none has a true label and a count or weight above 0.")
