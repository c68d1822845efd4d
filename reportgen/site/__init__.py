"""Many runs as a static site. Its links are relative, so it works from disk and under any path."""

import hashlib
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import filelock

from reportgen.errors import InputError, OutputWarning
from reportgen.formatting import listed
from reportgen.options import Options, flag, parse_options
from reportgen.output import remove_drafts, write_files
from reportgen.processes import Attempt, workers
from reportgen.render.html import OWN_TEMPLATES
from reportgen.render.pdf import has_pango
from reportgen.report import Progress, silently, source_date
from reportgen.settings import with_settings, without_command_keys
from reportgen.site.index import index_page
from reportgen.site.pages import RunPages
from reportgen.site.runs import Run, content_hash, files_under, find_runs
from reportgen.site.summary import Summary

MOST_PROCESSES = 8
LOCK = ".reportgen.lock"
GENERATOR = b'<meta name="generator" content="reportgen">'


@dataclass(frozen=True)
class Outcome:
    index: Path
    built: int
    unchanged: int
    broken: list[str]  # a message for each

    def raise_if_broken(self) -> None:
        if self.broken:
            raise InputError(*self.broken)


class Site:
    def __init__(self, folder: Path, formats: list[str] | None, options: Mapping[str, Any]) -> None:
        """--title names the site. The other options apply to each run that is evaluated."""
        self.folder, self.formats = folder, formats and sorted({"html", *formats})
        self.given = without_command_keys(with_settings(options, []))
        self.options = parse_options(self.given)
        self.given.pop("title", None)

    def build(self, folders: Sequence[Path], progress: Progress = silently, processes: int = 1) -> Outcome:
        runs = find_runs(folders, self.folder)
        self._warn_of_stored(runs)
        with self._locked(), ExitStack() as stack:
            summaries: dict[Run, Summary] = {}
            jobs: dict[Run, Callable[[], Summary]] = {}
            broken: dict[Run, Exception] = {}
            for run in runs:
                try:
                    options, pages = self._options_for(run), RunPages(self.folder / "runs" / run.slug)
                    if summary := pages.current(key := self._key(run, options)):
                        summaries[run] = summary
                    else:
                        jobs[run] = partial(pages.make, run, options, self.formats, key)
                except (InputError, OSError) as error:
                    broken[run] = error
            unchanged, processes = len(summaries), min(processes, len(jobs), MOST_PROCESSES)
            pool = stack.enter_context(workers(processes if processes > 1 else 0))
            each: Any = pool.map if pool else map
            for done, (run, attempt) in enumerate(zip(jobs, each(Attempt.at, jobs.values()), strict=True), 1):
                progress("Building the runs", done / len(jobs))
                try:
                    summaries[run] = attempt.replay()
                except InputError as error:
                    broken[run] = error
            self._write_index(summaries, [run.name for run in broken])
            self._remove_others(runs)
        messages = [f"The run {run.name} was not built: {error}" for run, error in broken.items()]
        return Outcome(self.folder / "index.html", len(summaries) - unchanged, unchanged, messages)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """A second build waits. The system frees the lock if this one is killed."""
        index = self.folder / "index.html"
        if index.is_file() and GENERATOR not in index.read_bytes():
            raise InputError(f"{index} was not written by reportgen.", "Choose another folder with -o.")
        write_files(self.folder, {})
        try:
            with filelock.FileLock(self.folder / LOCK):
                yield
        except OSError as error:
            raise InputError(f"Cannot write to the folder {self.folder}: {error.strerror}.") from None

    def _warn_of_stored(self, runs: Sequence[Run]) -> None:
        stored, unused = [run.name for run in runs if run.stored], self.given.keys() - {"templates", "config"}
        if stored and unused:
            options = listed(map(flag, sorted(unused)))
            text = f"Stored reports are shown as they are, so {options} cannot change {listed(stored)}."
            warnings.warn(text, OutputWarning, stacklevel=4)

    def _options_for(self, run: Run) -> Options:
        """The command line wins over a run's own settings, and those over the ones beside the runs."""
        if run.stored:
            return Options(templates=self.options.templates)
        shared, own = (with_settings({}, [folder]) for folder in (run.path.parent, run.path))
        settings = {"title": run.name} | shared | own | self.given
        return parse_options(without_command_keys(settings))

    def _key(self, run: Run, options: Options) -> str:
        """Everything that a run's pages depend on, by content."""
        named = [Path(path) for path in (options.truth_file, options.notes) if path]
        others = [content_hash(files_under(path) if path.is_dir() else [path], path.parent) for path in named]
        placeless = replace(options, truth_file=None, notes=None, templates=None, config=None)
        parts = (
            self._tools,
            self.formats,
            source_date(),
            run.name,
            placeless,
            others,
            content_hash(run.files, run.path),
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @cached_property
    def _tools(self) -> tuple[object, ...]:
        """reportgen's own code and templates, the user's templates, and whether a PDF can be made."""
        folders = [Path(__file__).parents[1], OWN_TEMPLATES]
        folders += [Path(self.options.templates)] if self.options.templates else []
        return *(content_hash(files_under(folder), folder) for folder in folders), self.formats or has_pango()

    def _write_index(self, summaries: Mapping[Run, Summary], broken: list[str]) -> None:
        links = {f"runs/{run.slug}/report.html": summary for run, summary in summaries.items()}
        templates = Path(self.options.templates) if self.options.templates else None
        write_files(
            self.folder, {"index.html": index_page(links, broken, self.options.title or "Model reports", templates)}
        )
        remove_drafts(self.folder)

    def _remove_others(self, runs: Sequence[Run]) -> None:
        slugs = {run.slug for run in runs}
        for pages in map(RunPages, (self.folder / "runs").glob("*")):
            if pages.is_ours and pages.folder.name not in slugs:
                pages.remove()
