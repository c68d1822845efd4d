"""Figures, drawn by matplotlib as SVG.

A figure holds numbers and fixed words only. Names of models and classes stand in HTML around it, where
they wrap, stay text, and need no font at drawing time.
"""

import base64
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup
lazy import matplotlib
lazy import matplotlib.figure
lazy from matplotlib.axes import Axes

from reportgen.formatting import MINUS
from reportgen.render.axis import round_ticks
from reportgen.render.looks import COLOURS, GREY, Look

MUTED, RULE, PAPER, HEAT = GREY, "#c5ccd3", "#ffffff", "#3d6aa8"
VARIABLES = frozendict({MUTED: "muted", RULE: "rule", PAPER: "paper"} | {c: f"c{i}" for i, c in enumerate(COLOURS)})
FONTS = "Inter, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, 'DejaVu Sans', sans-serif"
STYLE: frozendict[Any, Any] = frozendict(
    {
        "svg.fonttype": "none",
        "font.size": 9,
        "text.color": MUTED,
        "axes.edgecolor": RULE,
        "axes.labelcolor": MUTED,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "xtick.color": RULE,
        "ytick.color": RULE,
        "xtick.labelcolor": MUTED,
        "ytick.labelcolor": MUTED,
        "lines.linewidth": 1.5,
        "lines.solid_capstyle": "round",
        "lines.markeredgewidth": 0.8,
    }
)
Range = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    """A figure's size and margins, in inches. Fixed margins cost half of what a fitted layout does."""

    width: float
    height: float
    left: float = 0.56
    bottom: float = 0.46
    spare: float = 0.14

    def position(self, share: float) -> float:
        """Where a share of the x axis falls, as a percentage of the figure's width."""
        return round(100 * (self.left + share * (self.width - self.left - self.spare)) / self.width, 2)


SQUARE, WIDE, SMALL = Frame(4.3, 3.7), Frame(4.3, 2.7), Frame(3.0, 2.9)
THUMBNAIL = Frame(1.2, 1.2, 0.05, 0.05, 0.05)


@dataclass
class Figure:
    alt: str
    svg: str = ""
    legend: list[tuple[Look, str]] = field(default_factory=list)

    @property
    def inline(self) -> Markup:
        """For the page, in the page's colours and font."""
        svg = re.sub("|".join(VARIABLES), lambda colour: f"var(--{VARIABLES[colour[0]]})", self.svg)
        return Markup(re.sub(r"<svg [^>]*(viewBox=\"[^\"]*\")[^>]*>", r'<svg \1 aria-hidden="true">', svg))

    @property
    def data_uri(self) -> str:
        """For the PDF, where the page's styles do not reach into a figure."""
        svg = self.svg.replace("<text ", f'<text font-family="{FONTS}" ')
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


class Chart:
    def __init__(self, axes: Axes, figure: Figure) -> None:
        self.axes, self.figure = axes, figure

    def line(self, look: Look, x: Sequence[float], y: Sequence[float], legend: str | None = None, **style: Any) -> None:
        """The baseline is grey and dashed. `legend` is what follows the name in the legend."""
        dashed: dict[str, Any] = {"linestyle": (0, (4, 2.5)), "linewidth": 1.1} if look.slot == "baseline" else {}
        marked: dict[str, Any] = (
            {"marker": look.marker, "markersize": 5, "markeredgecolor": PAPER} if "markevery" in style else {}
        )
        self.axes.plot(x, y, color=look.colour, **(dashed | marked | style))
        if legend is not None:
            self.figure.legend.append((look, legend))

    def points(self, look: Look, x: Sequence[float], y: Sequence[float], size: float = 8, rank: int = 0) -> None:
        """The best model's point lies on top."""
        style = {"marker": look.marker, "markersize": size, "markeredgecolor": PAPER, "linestyle": ""}
        self.axes.plot(x, y, color=look.colour, clip_on=False, zorder=3.9 - rank / 100, **style)  # type: ignore[arg-type]


@contextmanager
def chart(
    alt: str, frame: Frame, labels: tuple[str, str] | None, x: Range = (0, 1), y: Range = (0, 1), pad: float = 0.02
) -> Iterator[Chart]:
    """Draw inside the block; the SVG is in `.figure` afterwards. Without labels there are no ticks either."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()  # the user's own style must not change a report
        matplotlib.rcParams.update(STYLE | {"svg.hashsalt": alt})
        canvas = matplotlib.figure.Figure((frame.width, frame.height), frameon=False)
        inner = frame.width - frame.left - frame.spare, frame.height - frame.bottom - frame.spare
        axes = canvas.add_axes(
            (frame.left / frame.width, frame.bottom / frame.height, inner[0] / frame.width, inner[1] / frame.height)
        )
        axes.patch.set_visible(False)
        for axis, (start, end), label in zip((axes.xaxis, axes.yaxis), (x, y), labels or ("", ""), strict=True):
            ticks = round_ticks(start, end) if labels else []
            axis.set_ticks(ticks, [f"{round(tick, 12):g}".replace("-", MINUS) for tick in ticks])
            axis.set_label_text(label)
        axes.set_xlim(x[0] - pad * (x[1] - x[0]), x[1] + pad * (x[1] - x[0]))
        axes.set_ylim(y[0] - pad * (y[1] - y[0]), y[1] + pad * (y[1] - y[0]))
        drawing = Chart(axes, Figure(alt))
        yield drawing
        text = io.StringIO()
        canvas.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    drawing.figure.svg = _compact(text.getvalue())


def _compact(svg: str) -> str:
    """Drop what would clash between figures on one page (group ids, a global style), and idle digits."""
    svg = svg[svg.index("<svg") :]
    svg = re.sub(r'(?s)<defs>\s*<style.*?</defs>|<!--.*?-->|(?<=<g) id="[^"]*"|font-family:[^;"]*;? ?', "", svg)
    svg = re.sub(r"(\d\.\d\d)\d+(?=[ \"),])(?![^<]*</text>)", r"\1", svg)
    return re.sub(r">\s+<", "><", re.sub(r"\s+", " ", svg))
