"""HTML to PDF, by WeasyPrint."""

import ctypes.util
import io
import logging
import re
import shutil
import sys
import warnings
from contextlib import redirect_stdout

lazy import weasyprint

from reportgen.errors import MissingLibrary, OutputWarning

PANGO_BY_PACKAGE_MANAGER = frozendict(
    {
        "apt-get": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
        "dnf": "sudo dnf install pango",
        "apk": "apk add pango font-dejavu",
        "pacman": "sudo pacman -S pango",
        "zypper": "sudo zypper install libpango-1_0-0",
    }
)
PANGO_BY_PLATFORM = frozendict({"darwin": "brew install pango", "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)"})


def to_pdf(html: str) -> bytes:
    load_weasyprint()
    missing, logger = _MissingGlyphs(), logging.getLogger("weasyprint")
    logger.addHandler(missing)
    try:
        offline = weasyprint.urls.URLFetcher(allowed_protocols={"data"})
        pdf: bytes = weasyprint.HTML(string=html, url_fetcher=offline).write_pdf()
    finally:
        logger.removeHandler(missing)
    if missing.characters:
        warnings.warn(_font_advice(sorted(missing.characters)), OutputWarning, stacklevel=2)
    return pdf


def has_pango() -> bool:
    """A cheap guess, without the import: enough to notice that it has been installed since."""
    return ctypes.util.find_library("pango-1.0") is not None


def pango_command() -> str:
    installed = (command for manager, command in PANGO_BY_PACKAGE_MANAGER.items() if shutil.which(manager))
    return PANGO_BY_PLATFORM.get(sys.platform) or next(installed, "conda install -c conda-forge pango")


def load_weasyprint() -> None:
    try:
        with redirect_stdout(io.StringIO()):  # it prints a long notice before it raises
            weasyprint.HTML  # noqa: B018 - the first use imports it
    except OSError:
        raise MissingLibrary(f"The PDF needs the Pango library: `{pango_command()}`.") from None


class _MissingGlyphs(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.characters: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if ".notdef glyph" in message:
            self.characters |= {chr(int(code, 16)) for code in re.findall(r"U\+([0-9A-F]+)", message)}


def _font_advice(characters: list[str]) -> str:
    def font_for(character: str) -> str:
        if "\u2e80" <= character <= "\ud7af" or "\uff00" <= character <= "\uffef":
            return "Noto Sans CJK (fonts-noto-cjk)"
        return (
            "Noto Color Emoji (fonts-noto-color-emoji)" if character >= "\U0001f000" else "Noto Sans (fonts-noto-core)"
        )

    fonts = " and ".join(sorted({font_for(character) for character in characters}))
    return f"The PDF shows boxes for {' '.join(characters[:8])}: no font has them. Install {fonts}."
