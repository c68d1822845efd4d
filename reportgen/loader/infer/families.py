"""One model's score columns: a lone one, a column of vectors, or one per class, such as prob_cat and prob_dog."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from reportgen.loader.infer.names import Template, around, parse, word_spans
from reportgen.loader.plan import Misfit, Model
from reportgen.loader.tables.cells import items_in
from reportgen.loader.tables.column import Column, side_by_side
from reportgen.loader.tables.numerals import sums_to_one
from reportgen.loader.tables.spelling import folded, identity, places, squashed

ALIASES = frozendict(pos="1", positive="1", neg="0", negative="0")
BINARY_PAIRS = (("0", "1"), ("no", "yes"), ("negative", "positive"))  # each can stand for any other
MOST_EDGES = 60  # places in a name at which a class may start or end


@dataclass(frozen=True)
class Family:
    columns: list[Column]
    classes: tuple[str, ...] = ()  # of each score, where something says it
    model: str = ""
    listing: Column | None = None  # where each row lists its classes

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def width(self) -> int:
        """How many scores a row has."""
        return sum(column.width for column in self.columns)

    @property
    def is_lone(self) -> bool:
        return self.width == 1 and not self.classes

    def scoring(self, model: Model) -> Model:
        return model.having(scores=self.names, scores_of=self.classes, scores_order=self.listing and self.listing.name)


def add_up(columns: Sequence[Column]) -> bool:
    values = side_by_side([column.head.numbers for column in columns]) if len(columns) > 1 else None
    return values is not None and bool(np.isfinite(values).all(axis=1).any()) and sums_to_one(values)


def with_stated_classes(
    family: Family, labels: Collection[str], listing: Column | None, declared: tuple[str, ...]
) -> Family:
    """With the classes that a column lists beside vectors; or with --classes, in place of no names or of numbers."""
    listed = tuple(items_in(listing.text_at(0))) if listing and family.columns[0].is_wide else ()
    # A list that shares no label with the truth gives the names of classes that are coded by position.
    if len(listed) == family.width and (not labels or not set(map(folded, labels)).isdisjoint(map(folded, listed))):
        return replace(family, classes=listed, listing=listing)
    columns, named = family.columns, list(map(folded, family.classes))
    is_numbered = set(named) == set(places(family.width)) != set(map(folded, declared))
    if not declared or family.width == 1 or (named and not is_numbered):
        return family
    if family.width != len(declared):
        raise Misfit(
            f"--classes names {len(declared):,}, but there are {family.width:,} scores a row in “{columns[0].name}”.",
            "Name the class of each score, in their order.",
        )
    return Family([columns[named.index(place)] for place in places(len(named))] or columns, declared, family.model)


def class_families(columns: Sequence[Column], labels: set[str], target: str, asked_for: bool) -> list[Family]:
    """`labels` are the true and predicted ones as written. Columns that --score names need no role word."""
    matcher = _Matcher(labels, target)
    groups: dict[Template, dict[Column, str]] = defaultdict(dict)
    for column in columns:
        if not (match := matcher.match(column.name, asked_for)) or column.is_wide:
            continue
        if column.head.numbers is not None or (column.looks_like_numbers and column.head.has_fractions()):
            groups[match[0]][column] = match[1]
    taken = {column for group in groups.values() for column in group}
    free = [column for column in columns if column not in taken]
    families = [_family(template, group, free, matcher) for template, group in groups.items()]
    found = [family for family in families if family]
    used = {column for family in found for column in family.columns}
    return found + list(_nameless([c for c in columns if c not in used], target, asked_for))


class _Matcher:
    def __init__(self, labels: set[str], target: str) -> None:
        self.target = target
        self.classes = {folded(label) for label in labels}
        self.exact = {identity(label): label for label in labels}
        self.spelled = {label.casefold() for label in labels}
        loose = defaultdict(list)
        for label in sorted(labels):
            loose[squashed(label)].append(label)
        # R and others rewrite punctuation in names, which can make two classes look alike.
        self.loose = {key: same[0] for key, same in loose.items() if key and len({*map(folded, same)}) == 1}
        if self.classes <= {"0", "1"}:
            self.loose |= ALIASES
        self.synonyms: dict[str, str] = {}
        for own in (pair for pair in BINARY_PAIRS if self.classes == set(pair)):
            self.synonyms = {word: label for pair in BINARY_PAIRS for word, label in zip(pair, own, strict=True)}

    def match(self, name: str, asked_for: bool) -> tuple[Template, str] | None:
        """The longest part of the name that is a class, exactly or else loosely."""
        parts = _parts_of(name)
        for exactly in (True, False):
            for start, end in parts:
                text = name[start:end]
                if text != text.strip() or not (exactly or (text[0].isalnum() and text[-1].isalnum())):
                    continue
                label = self.exact.get(identity(text)) if exactly else self.loose.get(squashed(text))
                template = name[:start], name[end:]
                if label is not None and self._fits(text, template, asked_for):
                    return template, label
        return self._match_synonym(name)

    def _match_synonym(self, name: str) -> tuple[Template, str] | None:
        """As prob_no beside 0 and 1. It must be the whole affix: prob_no_smote is a model."""
        if not self.synonyms:
            return None
        parsed = parse(name, self.target)
        if parsed.role != "score" or (label := self.synonyms.get(parsed.affix.casefold())) is None:
            return None
        before, _, after = name.rpartition(parsed.affix)
        return (before, after), label

    def _fits(self, text: str, template: Template, asked_for: bool) -> bool:
        if re.search(r"\d\.?$", template[0]) or re.match(r"\.\d", template[1]):
            return False  # part of a number, as in pred_0.5
        if text.isdigit() and re.search(r"(?i)(?<![a-z])top[_ -]?$", template[0]):
            return False  # a rank, as in top1_prob
        if re.match(r"\.\d|-0(\.0*)?$", text):
            return False  # in prob.0 and prob-0 the mark is a separator
        if text.casefold() == "true" and "true" not in self.spelled and squashed(template[1]):
            return False  # true_prob is the probability of the true class
        name = parse(" ".join(template), self.target)
        return asked_for or name.role in ("score", "prediction") or self.model(template) == ""

    def model(self, template: Template) -> str:
        affix = parse(" ".join(template), self.target).affix
        if squashed(affix) in ("x", "v"):  # R puts these before a name that is a number
            return ""
        return re.sub(r"(?i)^p\b[\W_]*|^p_|[\W_]p$", "", affix)  # a lone p is for "probability"


def _parts_of(name: str) -> list[tuple[int, int]]:
    """The start and end of every stretch that cuts no word, longest first."""
    inside = {position for start, end in word_spans(name) for position in range(start + 1, end)}
    edges = [position for position in range(len(name) + 1) if position not in inside][:MOST_EDGES]
    return sorted(combinations(edges, 2), key=lambda part: part[0] - part[1])


def _siblings(template: Template, free: list[Column]) -> dict[Column, str]:
    """The columns of scores that fit the template, each with what stands in place of a class."""
    before, after = template
    is_bare = not squashed(before + after)
    return {
        column: column.name.removeprefix(before).removesuffix(after)
        for column in free
        if column.name.startswith(before) and column.name.endswith(after) and len(column.name) > len(before + after)
        if column.head.in_unit_range and not (is_bare and parse(column.name).role)
    }


def _family(template: Template, group: dict[Column, str], free: list[Column], matcher: _Matcher) -> Family | None:
    """Add the siblings, whose classes have no rows, and tell classes from numbered models."""
    role, model = parse(" ".join(template), matcher.target).role, matcher.model(template)
    members, siblings = list(group), _siblings(template, free)
    holds_labels = not any(column.has_fractions() for column in members)
    if holds_labels and role == "truth":
        return None  # the truth again, one-hot
    if siblings and (role == "score" or not holds_labels) and not add_up(members) and add_up([*members, *siblings]):
        columns, covered = [*members, *siblings], {folded(label) for label in group.values()}
        if covered < matcher.classes and len(columns) == len(matcher.classes):
            # Numbered from 1 against classes from 0, or the like: they go by position.
            return Family(sorted(columns, key=lambda column: (len(column.name), column.name)), (), model)
        return Family(columns, (*group.values(), *siblings.values()), model)
    if add_up(members):
        return Family(members, tuple(group.values()), model)
    numbered_models = any(label.isdigit() for label in siblings.values()) and len(matcher.classes) == 2
    if numbered_models or (holds_labels and role != "score"):
        return None
    if role is None and len(members) < len(matcher.classes) and not all(c.in_unit_range for c in members):
        return None  # a feature that happens to be named like a class
    return Family(members, tuple(group.values()), model)


def _nameless(columns: Sequence[Column], target: str, asked_for: bool) -> Iterator[Family]:
    """Columns that sum to 1 under names that are no classes, as prob_cat and prob_dog beside 0 and 1."""
    groups: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        name = parse(column.name, target)
        if name.affix and (name.role == "score" or (name.role == "prediction" and column.head.has_fractions())):
            groups["".join(around(name.affix, column.name))].append(column)
        elif name.role is None and (asked_for or column.looks_like_probabilities):
            groups[""].append(column)
    for template, members in groups.items():
        may_be_features = not template and not asked_for and len(members) < len(columns)
        if not may_be_features and add_up(members):
            yield Family(members)
