"""The sentences that a report can say. Each is plain text in a terminal and marked up on a page."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from reportgen.formatting import listed


@dataclass(frozen=True)
class Text:
    plain: str
    html: Markup

    def __str__(self) -> str:
        return self.plain

    def __html__(self) -> Markup:
        return self.html


def say(template: str, *parts: object) -> Text:
    """Fill the {} of a fixed template. The parts stay text, whatever they hold."""
    return Text(template.format(*parts), escape(template).format(*parts))


def name(model: str) -> Text:
    return Text(model, Markup("<b>{}</b>").format(model))


def code(typed: str) -> Text:
    return Text(typed, Markup('<code class="flag">{}</code>').format(typed))


def names(models: Sequence[str]) -> Text:
    return say(listed(["{}"] * len(models)), *map(name, models))


def joined(*sentences: Text | None) -> Text:
    said = [sentence for sentence in sentences if sentence]
    return say(" ".join(["{}"] * len(said)), *said)
