"""Notes that may be made of many inputs at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from reportgen.evaluation import Note
from reportgen.formatting import count


class SharedNote(Note, frozen=True):
    claim: str  # its text without its subject


def note_on(subject: str, claim: str, level: Literal["info", "warning"] = "info") -> Note:
    """A note whose claim can hold for other subjects too."""
    return SharedNote(f"{subject} {claim}.", level, claim)


def merged(notes: Iterable[Note]) -> Iterator[Note]:
    """In order, with each claim made once."""
    alike: dict[str, list[Note]] = defaultdict(list)
    for note in dict.fromkeys(notes):
        alike[note.claim if isinstance(note, SharedNote) else note.text].append(note)
    for first, *rest in alike.values():
        if len(rest) > 1 and first.level == "info":
            yield Note(f"{first.text} The same holds for {count(len(rest))} more models.", first.level)
        else:
            yield from (Note(note.text, note.level) for note in (first, *rest))
