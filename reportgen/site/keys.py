"""Telling whether a run has changed, by the content of everything that its pages depend on."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from reportgen.options import Options, named_path
from reportgen.pipeline import source_date
from reportgen.render.html import OWN_TEMPLATES
from reportgen.render.pdf import has_pango
from reportgen.site.runs import Run, files_under


def tools_key(formats: list[str] | None, templates: str | None) -> str:
    """What all runs share: reportgen's code and templates, the user's templates, the formats and a fixed date."""
    folders = [Path(__file__).parents[1], OWN_TEMPLATES, *([Path(templates)] if templates else [])]
    hashes = [_content_hash(files_under(folder), folder) for folder in folders]
    return _key(hashes, formats or has_pango(), source_date())


def run_key(run: Run, options: Options, tools: str) -> str:
    given = (options.truth_file, options.notes, options.plan, options.costs, *options.validation)
    paths = [own for own in given if isinstance(own, str) and "\n" not in own]
    named = [(name, Path(path)) for name, path in map(named_path, paths)]
    hashes = [(name, _content_hash(files_under(own) if own.is_dir() else [own], own.parent)) for name, own in named]
    held = [own for own in given if own not in paths]  # from Python: a plan's text, or a frame
    placeless = replace(
        options, truth_file=None, notes=None, plan=None, costs=None, validation=(), templates=None, config=None
    )
    return _key(tools, run.name, placeless, held, hashes, _content_hash(run.files, run.path))


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _content_hash(files: Iterable[Path], root: Path) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(os.fsencode(os.path.relpath(file, root)) + file_hash(file))
    return digest.hexdigest()


def file_hash(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
