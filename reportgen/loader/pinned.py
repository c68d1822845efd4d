"""A plan that is given: which of its layouts each input has, and whether the options agree with it."""

from collections.abc import Iterable, Sequence

from reportgen import limits
from reportgen.errors import InputError
from reportgen.formatting import quoted_list
from reportgen.loader.inputs import Input, existing
from reportgen.loader.plan import Layout, Misfit, Plan
from reportgen.loader.plan_text import from_toml
from reportgen.loader.read.files import FORMATS
from reportgen.loader.tables.spelling import folded, squashed
from reportgen.options import ALL_ROWS, FIELDS, NO_COLUMN, Options, flag

SELF_DESCRIBING = ("parquet", "feather", "orc")


def plan_in(given: str) -> Plan:
    """From the path of a plan, or from its text."""
    if "\n" in given:
        return from_toml(given, "that was given")
    file = existing(given)
    with file.reading():
        return from_toml(file.text(None, 16 * limits.MIB), file.name)


def to_read(plan: Plan, inputs: Sequence[Input], truth: Input | None) -> list[Input]:
    listed = {*layout.files for layout in plan.inputs}
    kept = [own for own in inputs if own.may_hold_results and own.in_folder not in plan.skip]
    if not (kept := [own for own in kept if own.key in listed or not own.is_same_file(truth)]):
        raise Misfit("No result file is left to read.", field="skip")
    return kept


def layouts_for(plan: Plan, inputs: Sequence[Input]) -> list[Layout]:
    """One layout serves every input. Several go by the names of their files, and then in order."""
    by_name = {name: layout for layout in plan.inputs for name in layout.files}
    strangers = [own for own in inputs if own.key not in by_name]
    left = [layout for layout in plan.inputs for name in layout.files or [""] if all(own.key != name for own in inputs)]
    if len(plan.inputs) != 1 and strangers and len(strangers) != len(left):
        raise Misfit(f"The plan does not say how to read {quoted_list(own.name for own in strangers)}.", field="files")
    in_order = dict(zip(strangers, left, strict=False))
    found = [plan.inputs[0] if len(plan.inputs) == 1 else by_name.get(own.key) or in_order[own] for own in inputs]
    stored = [FORMATS.get(own.ending) for own in inputs]
    return [
        layout.having(format=kind) if kind in SELF_DESCRIBING else layout
        for layout, kind in zip(found, stored, strict=True)
    ]


def check_options(plan: Plan, options: Options) -> None:
    """An option about reading may only repeat what the plan says."""
    for name, values in _said_by(plan).items():
        given, known = getattr(options, "separator" if name == "delimiter" else name), {_plain(own) for own in values}
        if given in (None, FIELDS[name].default) or (given in (NO_COLUMN, ALL_ROWS) and known <= {_plain(None)}):
            continue
        asked = [_plain(own) for own in (given if isinstance(given, tuple) else [given])]
        if not known.issuperset(asked) or (name == "classes" and any(asked != order for order in _orders(plan))):
            raise InputError(f"{flag(name)} contradicts the plan.", "Leave the option out, or edit the plan.")
    if bool(options.truth_file) != bool(plan.truth_file):
        problem = (
            "--truth-file contradicts the plan, which has none."
            if options.truth_file
            else "The plan needs --truth-file."
        )
        raise InputError(problem)


def _plain(value: object) -> str:
    return squashed(folded(str(value))) or str(value) if value is not None else ""


def _orders(plan: Plan) -> Iterable[list[str]]:
    """Those of the vectors that name no classes."""
    models = (model for layout in plan.inputs for model in layout.models if not model.scores_order)
    return (
        list(map(_plain, m.scores_of))
        for m in models
        if len(m.scores) == 1 < len(m.scores_of) and m.scores_of != "prediction"
    )


def _said_by(plan: Plan) -> dict[str, Sequence[object]]:
    layouts = [*plan.inputs, *filter(None, [plan.truth_file])]
    models = [model for layout in layouts for model in layout.models]
    named = {role: [*layout.roles().get(role, ()) for layout in layouts] for role in ("truth", "prediction", "score")}
    outputs = [*named["prediction"], *named["score"]]
    outputs += [name.rpartition(".")[0] for name in outputs]  # a mapping's, before it was unfolded
    same = ("model_column", "count", "fold", "repeat", "sheet", "delimiter", "encoding", "quoting")
    return {
        **{name: [getattr(layout, name) for layout in layouts] for name in same},
        **{
            name: [getattr(plan, name)]
            for name in ("group", "weight", "positive", "answers", "multilabel", "common_rows")
        },
        "truth": named["truth"],
        "pred": outputs,
        "score": outputs,
        "id": [*(layout.id, layout.truth_id) for layout in layouts],
        "matrix_rows": [layout.matrix.rows for layout in layouts if layout.matrix],
        "classes": plan.classes,
        "missing": plan.missing,
        "split": ["test" if own.keep in ("0", "1", "yes", "no") else own.keep for own in layouts],
        "logits": [model.scale == "logit" for model in models],
        "score_of": [*([m.scores_of] if m.scores_of == "prediction" else m.scores_of) for m in models],
    }
