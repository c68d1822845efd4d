"""What inference says where it cannot go on: a question, with advice that has been tried."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.errors import InputError
from reportgen.options import ALL_ROWS, NO_COLUMN, Options, flag, is_repeatable

MOST_STEPS = 3  # questions in a row that advice may lead through

# In a folder these are told apart: a file that is no table, holds other things, holds only the true labels, lacks them,
# or is an unclear matrix.
type Topic = Literal["format", "content", "labels", "truth", "orientation"]
type Attempt[Result] = Callable[[Options, Options], Result | Question]  # with options, and those that the user said
type Rule[State] = Callable[[State], State | Question | None]


@dataclass(frozen=True)
class Advice:
    """An option that may answer a question."""

    option: str
    value: str | tuple[str, ...] | Literal[True]
    condition: str = ""
    is_final: bool = False  # it accepts what a check doubts. Other advice is tried as a mere assumption.

    def __str__(self) -> str:
        name, value = flag(self.option), self.value
        if isinstance(value, tuple):
            values = value if any("," in own for own in value) else [",".join(value)]
            typed = " ".join(f"{name}{'=' if own[0] == '-' else ' '}{shlex.quote(own)}" for own in values)
        elif value is True:
            typed = name
        elif value in (NO_COLUMN, ALL_ROWS) or self.option in ("matrix_rows", "answers"):
            typed = f"{name} {value}"
        else:
            typed = f"{name}={shlex.quote(value)}" if value.startswith("-") else f"{name} {_in_quotes(value)}"
        return f"{typed} {self.condition}".strip()

    def added_to(self, options: Options) -> Options:
        is_one_more = is_repeatable(self.option) and isinstance(self.value, str)
        value = (*getattr(options, self.option), self.value) if is_one_more else self.value
        return replace(options, **{self.option: value})  # type: ignore[arg-type]


def _in_quotes(value: str) -> str:
    """For a shell. A plain word gets quotes too, which sets it apart from the sentence."""
    return f"'{value}'" if shlex.quote(value) == value else shlex.quote(value)


class Question:
    """The first line says what is unclear or wrong."""

    def __init__(self, *lines: str, advice: Iterable[Advice] = (), topic: Topic | None = None) -> None:
        self.lines, self.advice, self.topic = tuple(filter(None, lines)), tuple(advice), topic

    def adding(self, line: str) -> Question:
        return Question(*self.lines, line, advice=self.advice)


def applied[State](rules: Iterable[Rule[State]], state: State) -> State | Question:
    """The state after every rule, or the first question."""
    for rule in rules:
        if isinstance(outcome := rule(state), Question):
            return outcome
        state = state if outcome is None else outcome
    return state


def settled[Result](attempt: Attempt[Result], said: Options) -> Result:
    """The result, or else an error that suggests only the options with which the attempt gets through."""
    if not isinstance(question := attempt(said, said), Question):
        return question
    obstacles = {own: _obstacle(attempt, said, [own]) for own in question.advice}
    if working := [str(advice) for advice, obstacle in obstacles.items() if obstacle is None]:
        raise InputError(*question.lines, f"Add {', or '.join(working)}.")
    failed = [f"With {replace(advice, condition='')} it stops too: {why}" for advice, why in obstacles.items()]
    raise InputError(*question.lines, *failed[:1])


def _obstacle(attempt: Attempt[object], said: Options, followed: list[Advice]) -> str | None:
    """What stops the attempt, unless that is a further question which has an answer."""
    options = said
    try:
        for advice in followed:
            options, said = advice.added_to(options), advice.added_to(said) if advice.is_final else said
        outcome = attempt(options, said)
    except InputError as error:
        return str(error).partition("\n")[0]
    if not isinstance(outcome, Question):
        return None
    if len(followed) == MOST_STEPS or any(own.is_final for own in outcome.advice):  # a check doubts this reading
        return outcome.lines[0]
    taken = {own.option for own in followed} - {"missing"}
    further = [own for own in outcome.advice if own.option not in taken]
    return outcome.lines[0] if all(_obstacle(attempt, said, [*followed, own]) for own in further) else None
