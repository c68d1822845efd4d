"""How a report shows the classes, and what it calls each model's score."""

from collections.abc import Mapping, Sequence

from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import quoted, quoted_list
from reportgen.loader.execute.classes import Classes
from reportgen.loader.execute.scores import owners_of
from reportgen.loader.plan import Model, Plan
from reportgen.predictions import Score


def in_order(plan: Plan, order: Sequence[str], is_scale: bool) -> Plan:
    """With these classes first. A scale must have them all."""
    classes = Classes(plan)
    codes = [_code(label, "--ordered", classes) if is_scale else classes.find(label) for label in order]
    first = dict.fromkeys(plan.classes[code] for code in codes if code is not None)
    rest = [name for name in plan.classes if name not in first]
    if is_scale and (rest or len(first) < len(order) or plan.multilabel):
        problem = f"lacks {quoted_list(rest)}" if rest else "names a class twice"
        raise InputError(
            f"--ordered {'needs one class a row' if plan.multilabel else problem}.",
            "List each class once, from the lowest to the highest.",
        )
    return plan.having(classes=(*first, *rest))


def shown_names(classes: Classes, given: Mapping[str, str]) -> tuple[str, ...]:
    by_code = {_code(label, "--class-name", classes): name for label, name in given.items()}
    names = tuple(by_code.get(code, name) for code, name in enumerate(classes.names))
    if len(set(names)) < len(names):
        raise InputError("--class-name gives two classes one name.", "To merge classes, change the file.")
    return names


def _code(label: str, option: str, classes: Classes) -> int:
    if (code := classes.find(label)) is None:
        raise InputError(
            f"{option}: there is no class {quoted(label)}.{did_you_mean(label, classes.names)}",
            f"The classes are {quoted_list(classes.names)}.",
        )
    return code


def score_of(model: Model, classes: Classes, names: Sequence[str], positive: int | None) -> Score | None:
    if not model.scores or model.scale is None or (model.scores_of == "prediction" and positive is None):
        return None
    owners = [] if model.scores_of == "prediction" else owners_of(model, classes)
    if positive is None or not owners or (model.scale == "logit" and len(owners) > 1):
        return Score(model.scale, None if positive is None else names[positive])
    place = owners.index(positive) if positive in owners else 0
    column = model.scores[place if len(model.scores) > 1 else 0]
    return Score(model.scale, names[owners[place]], column, is_flipped=positive not in owners)
