"""The labels along a confusion matrix: which are classes, and which side is the truth."""

import re

from reportgen.errors import InputError
from reportgen.loader.tables.names import Role, parse, squashed, word_spans
from reportgen.loader.tables.spelling import folded
from reportgen.predictions import Floats

MARGINS = ("all", "total", "totals", "sum", "grandtotal")


_ROLE = r"(?P<role>true|truth|actual|observed|predicted|prediction|pred)"
_ROLE_FIRST = re.compile(rf"(?i){_ROLE}[\W_]*?[ _:=]+(?P<label>.+)")
_ROLE_LAST = re.compile(rf"(?i)(?P<label>.+?)[ _(\[]+{_ROLE}[.)\]]*")


def side(names: list[str]) -> tuple[Role | None, list[str]]:
    """The role that every label of a side carries, as in "actual: cat" or "cat (pred)", and the labels without it."""
    for pattern in (_ROLE_FIRST, _ROLE_LAST):
        matches = {name: pattern.fullmatch(name) for name in names if squashed(name) not in MARGINS}
        roles = {parse(match["role"]).role if match else None for match in matches.values()}
        if len(roles) == 1 and None not in roles:
            return roles.pop(), [match["label"] if (match := matches.get(name)) else name for name in names]
    return None, names


def without_side_words(down: list[str], across: list[str]) -> tuple[list[str], list[str]]:
    """In any language, each side may put a word of its own before the same classes."""
    splits = [[name.partition(" ") for name in names] for names in (down, across)]
    words = [{word for word, _, _ in split} for split in splits]
    rows, columns = ([label for _, _, label in split] for split in splits)
    has_side_words = len(words[0]) == len(words[1]) == 1 and words[0] != words[1]
    return (rows, columns) if has_side_words and rows == columns and all(rows) else (down, across)


def corner_role(text: str) -> Role | None:
    """In "actual \\ predicted", the first word is the rows'."""
    roles = (parse(text[start:end]).role for start, end in word_spans(text) if end - start > 1)
    words = [role for role in roles if role in ("truth", "prediction")]
    if squashed(text) in ("label", "labels", "class"):
        return None
    return "prediction" if parse(text).role == "prediction" else next(iter(words), None)


def other_role(role: Role | None) -> Role | None:
    return None if role is None else "truth" if role == "prediction" else "prediction"


def without_margins(counts: Floats, down: list[str], across: list[str]) -> tuple[Floats, list[str], list[str]]:
    """A last row or column is a total if it adds up, and is named like one or is no class of the other side."""

    def may_be_total(own: list[str], other: list[str]) -> bool:
        return squashed(own[-1]) in ("", *MARGINS) or (len(own) > 2 and folded(own[-1]) not in map(folded, other))

    if may_be_total(down, across) and (counts[-1] == counts[:-1].sum(0)).all():
        counts, down = counts[:-1], down[:-1]
    if may_be_total(across, down) and (counts[:, -1] == counts[:, :-1].sum(1)).all():
        counts, across = counts[:, :-1], across[:-1]
    if wrong := [name for name in (down[-1], across[-1]) if squashed(name) in MARGINS[1:]]:
        raise InputError(f"The {wrong[0]!r} of the matrix is not the sum of its cells.", "Correct or remove it.")
    return counts, down, across
