"""Labels that say which side they are on, as in "actual: cat", "cat (pred)" or LABEL_1."""

import re
from collections.abc import Collection
from itertools import takewhile

from reportgen.loader.infer.names import Role, parse
from reportgen.loader.tables.spelling import folded, squashed

MARGINS = ("all", "total", "totals", "sum", "grandtotal")
_ROLE = r"(?P<role>true|truth|actual|observed|predicted|prediction|pred)"
_ROLE_FIRST = re.compile(rf"(?i){_ROLE}[\W_]*?[ _:=]+(?P<label>.+)")
_ROLE_LAST = re.compile(rf"(?i)(?P<label>.+?)[ _(\[]+{_ROLE}[.)\]]*")
_NUMBERED = re.compile(r"(?i)[\W_]*(?:label|class)[_ ]*(\d+)")

type Spellings = dict[str, str]  # each label as written, and bare


def role_of_side(labels: Collection[str]) -> tuple[Role | None, Spellings]:
    """The role that every one of the labels carries."""
    for pattern in (_ROLE_FIRST, _ROLE_LAST):
        matches = {label: pattern.fullmatch(label) for label in labels if squashed(label) not in MARGINS}
        roles = {parse(match["role"]).role if match else None for match in matches.values()}
        if len(roles) == 1 and None not in roles:
            return roles.pop(), {label: match["label"] for label, match in matches.items() if match}
    return None, {}


def bare_labels(one: Collection[str], other: Collection[str]) -> Spellings:
    """Without role words; or, in any language, without a word of each side's own around the same classes."""
    if by_role := role_of_side(one)[1] | role_of_side(other)[1]:
        return by_role
    first, second = map(_without_shared_words, (one, other))
    are_alike = len(first) > 1 and set(map(folded, first.values())) == set(map(folded, second.values()))
    return first | second if are_alike and first.keys().isdisjoint(second) else {}


def _without_shared_words(labels: Collection[str]) -> Spellings:
    own = [label for label in labels if squashed(label) not in MARGINS]
    before, after = _shared_words(own), _shared_words([label[::-1] for label in own])[::-1]
    bare = {label: label.removeprefix(before).removesuffix(after) for label in own}
    return bare if (before or after) and all(bare.values()) else {}


def _shared_words(texts: list[str]) -> str:
    """The whole words that all of them start with."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return re.sub(r"[^\W_]*$", "", "".join(letters[0] for letters in shared))


def bare_numbers(predicted: Collection[str], true: set[str]) -> Spellings:
    """LABEL_1 is 1, where the truth has the same numbers, or counts from 0 as such models do."""
    numbers = {label: match[1] for label in predicted if (match := _NUMBERED.fullmatch(label))}
    fits = all(map(str.isdecimal, true)) and ("0" in true or set(numbers.values()) == true)
    return numbers if fits and len(numbers) == len(predicted) else {}
