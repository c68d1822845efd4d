"""From files, frames and arrays to predictions. All knowledge of files ends here.

    files --read--> Table --infer--> Plan --execute--> Predictions
                             \\--check--/

`inputs` finds what was given, `planning` takes it through the rules of `infer` and the `checks`, and `pinned` stands in
for all that where a plan is given. `tables` holds the types that they work on.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

from msgspec import structs

from reportgen.errors import InputError
from reportgen.evaluation import Note, Reading, Source
from reportgen.formatting import listed, quoted_list
from reportgen.loader import pinned
from reportgen.loader.costs import costs_in, costs_input
from reportgen.loader.execute import Planned, execute
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.naming import in_order
from reportgen.loader.execute.rows import Request
from reportgen.loader.inputs import Input, discover, existing, with_distinct_names
from reportgen.loader.notes import merged
from reportgen.loader.plan import Layout, Misfit, Plan
from reportgen.loader.planning import Planner
from reportgen.loader.questions import Question, settled
from reportgen.loader.tables.table import UNNAMED
from reportgen.loader.validation import options_for_validation, validation_split
from reportgen.options import InMemory, Options
from reportgen.passes import Runner
from reportgen.predictions import Predictions
from reportgen.watch import Watch


class Loaded(NamedTuple):
    plan: Plan
    predictions: Predictions
    inputs: dict[Input, Layout]  # those that were read


def load(source: Any, options: Options, runner: Runner, watch: Watch, for_a_report: bool = True) -> Loaded:
    """Reads the source by the plan that the options give, or else by one that is inferred."""
    if options.candidate and not options.require:
        raise InputError("--candidate names the model that --require applies to, and no rule is given.")
    if options.validation and not options.threshold:
        raise InputError("--validation gives rows to choose thresholds on: add a rule, such as --threshold best.")
    inputs, held_out = discover(source), [*discover(_content(own)) for own in options.validation]
    truth = Input("", existing(options.truth_file)) if options.truth_file else None
    costs = costs_input(_content(options.costs)) if options.costs else None
    inputs = [own for own in inputs if not (own.in_folder and any(map(own.is_same_file, (costs, *held_out))))]
    named = [own for own in (truth, costs, *held_out) if own]
    files = {own: own.file.path for own in (*inputs, *named) if own.file and own.may_hold_results}
    for path in files.values():
        watch.add(path)
    loader = Loader(inputs, truth, _request(options) if for_a_report else Request(), runner)
    with ThreadPoolExecutor(1) as hasher:  # hashing runs beside parsing, for the files that are sure to be read
        for own in (own for own in files if not own.in_folder):
            hasher.submit(own.sha256)
        loaded = loader.load(options)
    for path in set(files.values()) - {own.file.path for own in (*loaded.inputs, *named) if own.file}:
        watch.discard(path)
    arguments = (*dict.fromkeys(own.argument for own in loaded.inputs if own.argument), *options.arguments())
    predictions = replace(loaded.predictions, arguments=arguments)
    if costs and for_a_report:
        table = Planner([], None, options, runner).table(costs)
        matrix = costs_in(table, Classes(in_order(loaded.plan, loader.request.order, False)), predictions.classes)
        read = Source(costs.name, costs.sha256(), len(table), [Reading("costs", list(table.names)[1:])])
        predictions = replace(predictions, costs=matrix, sources=(*predictions.sources, read))
    if options.chooses_thresholds and for_a_report:
        predictions = loader.with_validation(loaded._replace(predictions=predictions), held_out, options)
    return loaded._replace(predictions=predictions)


def _content(given: str | InMemory) -> Any:
    return given.content if isinstance(given, InMemory) else given


def _request(options: Options) -> Request:
    return Request(
        slices=options.slice,
        shown=options.show,
        has_rules=bool(options.require),
        candidate=options.candidate,
        sets_thresholds=bool(options.threshold),
        needs_keys=options.chooses_thresholds,
        order=options.ordered or options.classes,
        is_scale=bool(options.ordered),
        class_names=frozendict(options.class_names),
    )


class Loader(NamedTuple):
    inputs: list[Input]
    truth: Input | None
    request: Request
    runner: Runner

    def load(self, options: Options) -> Loaded:
        return self.as_pinned(options) if options.plan else settled(self.as_inferred, options)

    def with_validation(self, loaded: Loaded, held_out: list[Input], options: Options) -> Predictions:
        """Those inputs' rows; or without any, those that a split column of the results marks."""
        request = replace(self.request, slices=(), shown=(), has_rules=False)
        test, plan = loaded.predictions, loaded.plan
        is_apart = any(not any(map(own.is_same_file, loaded.inputs)) for own in held_out)
        splits = (
            {}
            if is_apart
            else {own: validation_split(own, layout, self.runner) for own, layout in loaded.inputs.items()}
        )
        if splits and all(splits.values()):
            layouts = {own: layout.having(keep=splits[own]) for own, layout in loaded.inputs.items()}
            return replace(test, validation=self._replace(request=request)._executed(plan, layouts, []).predictions)
        if held_out:
            own = options_for_validation(options, plan.classes, plan.positive)
            try:
                found = Loader(held_out, None, request, self.runner).load(own).predictions
            except InputError as error:
                problem = str(error).partition("\n")[0] if options.truth_file else str(error)
                advice = "Validation rows hold their own true labels; --truth-file is for the test rows."
                raise InputError(f"--validation: {problem}", advice * bool(options.truth_file)) from None
            if found.classes != test.classes:
                problem = f"--validation has the classes {quoted_list(found.classes)}, unlike the test rows."
                raise InputError(problem, "Write the labels alike in both.")
            sources = [structs.replace(own, name=f"{own.name} (validation)") for own in found.sources]
            return replace(test, validation=found, sources=(*test.sources, *sources))
        return test

    def as_inferred(self, options: Options, said: Options) -> Loaded | Question:
        task = Planner(self.inputs, self.truth, said, self.runner).task(options)
        if isinstance(task, Question):
            return task
        return self._executed(task.plan, {draft.input: draft.layout for draft in task.drafts}, task.notes)

    def as_pinned(self, options: Options) -> Loaded:
        plan = pinned.plan_in(options.plan or "")
        pinned.check_options(plan, options)
        try:
            kept = pinned.to_read(plan, self.inputs, self.truth)
            skipped = [own.name for own in self.inputs if own not in kept and not own.is_same_file(self.truth)]
            notes = [Note(f"Skipped, by the plan or for their endings: {listed(skipped, most=12)}.", "info")]
            notes = notes if skipped else []
            inputs = with_distinct_names(kept)
            return self._executed(plan, dict(zip(inputs, pinned.layouts_for(plan, inputs), strict=True)), notes)
        except Misfit as error:
            if not error.field or error.field.startswith("--"):
                raise
            problem, *details = str(error).splitlines()
            raise InputError(
                problem,
                *(line for line in details if "--" not in line),  # beside a plan, options are no remedy
                f"This does not fit `{error.field.replace('_', '-')}` in the plan.",
                "Correct the file, edit the plan, or write it again with `reportgen plan`.",
            ) from None

    def _executed(self, plan: Plan, layouts: dict[Input, Layout], notes: Sequence[Note]) -> Loaded:
        planned = [Planned(own.model, own.parts(layout), layout) for own, layout in layouts.items()]
        truths = self.truth.parts(plan.truth_file) if self.truth and plan.truth_file else None
        predictions, lines = execute(plan, planned, truths, self.request, self.runner)
        readings = {own: _readings(layout, plan) for own, layout in layouts.items()}
        if self.truth:
            truth = [own for own in next(iter(readings.values())) if own.role == "truth"]
            readings = {own: [r for r in found if r.role != "truth"] for own, found in readings.items()}
            readings[self.truth] = truth
        sources = (
            Source(own.name, own.sha256(), rows, found)
            for (own, found), rows in zip(readings.items(), lines, strict=True)
        )
        notes = tuple(merged([*notes, *predictions.notes]))
        return Loaded(plan, replace(predictions, sources=tuple(sources), notes=notes), layouts)


def _readings(layout: Layout, plan: Plan) -> list[Reading]:
    roles = layout.roles() | {role: [name] for role in ("group", "weight") if (name := getattr(plan, role))}
    return [] if layout.matrix else [Reading(role, names) for role, names in roles.items() if names != [UNNAMED]]
