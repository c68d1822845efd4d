"""Many runs as a static site. Its links are relative, so it works from disk and under any path."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import filelock

from reportgen.errors import InputError, OutputWarning
from reportgen.formatting import listed
from reportgen.options import Options, flag, parse_options
from reportgen.output import check_replaceable, remove_drafts, write_files
from reportgen.processes import Attempt, workers
from reportgen.progress import Progress, silently
from reportgen.settings import found_settings, with_settings, without_command_keys
from reportgen.site.index import index_page
from reportgen.site.keys import run_key, tools_key
from reportgen.site.pages import RunPages
from reportgen.site.runs import Run, find_runs
from reportgen.site.stale import check_is_current
from reportgen.site.summary import Summary

MOST_PROCESSES = 8
LOCK = ".reportgen.lock"
Job = Callable[[], Summary]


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
        with self._locked():
            plans = {run: self._plan(run) for run in runs}
            jobs = {run: plan for run, plan in plans.items() if callable(plan)}
            results = plans | dict(zip(jobs, _results(list(jobs.values()), progress, processes), strict=True))
            summaries = {run: result for run, result in results.items() if isinstance(result, Summary)}
            broken = {run: result for run, result in results.items() if isinstance(result, Exception)}
            messages = [f"The run {run.name} was not built: {error}" for run, error in broken.items()]
            if summaries:
                self._write_index(summaries, [run.name for run in broken])
                self._remove_others(list(summaries))
        if fault := next((error for error in broken.values() if not isinstance(error, InputError | OSError)), None):
            raise fault
        if not summaries:
            raise InputError(f"No run could be built, so {self.folder} is left as it was.", *messages)
        built = len(summaries.keys() & jobs.keys())
        return Outcome(self.folder / "index.html", built, len(summaries) - built, messages)

    def _plan(self, run: Run) -> Summary | Job | Exception:
        """The summary of an unchanged run, the job that builds a changed one, or why neither can be had."""
        try:
            options, pages = self._options_for(run), RunPages(self.folder / "runs" / run.slug)
            check_is_current(run)
            key = run_key(run, options, self._tools)
        except (InputError, OSError) as error:
            return error
        return pages.current(key) or partial(pages.make, run, options, self.formats, key)

    @cached_property
    def _tools(self) -> str:
        return tools_key(self.formats, self.options.templates)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """A second build waits. The system frees the lock if this one is killed."""
        check_replaceable(self.folder, ["index.html"])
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
        shared, own = (found_settings([folder], self.given) for folder in (run.path.parent, run.path))
        settings = {"title": run.name} | shared | own | self.given
        return parse_options(without_command_keys(settings))

    def _write_index(self, summaries: Mapping[Run, Summary], broken: list[str]) -> None:
        links = {f"runs/{run.slug}/report.html": summary for run, summary in summaries.items()}
        templates = Path(self.options.templates) if self.options.templates else None
        page = index_page(links, broken, self.options.title or "Model reports", templates)
        write_files(self.folder, {"index.html": page})
        remove_drafts(self.folder)

    def _remove_others(self, runs: Sequence[Run]) -> None:
        """The pages of a run that is gone or broken would pass for current."""
        slugs = {run.slug for run in runs}
        for pages in map(RunPages, (self.folder / "runs").glob("*")):
            if pages.is_ours and pages.folder.name not in slugs:
                pages.remove()


def _results(jobs: Sequence[Job], progress: Progress, processes: int) -> Iterator[Summary | Exception]:
    """Whatever stops one run, the others are built and its own pages are withdrawn."""
    processes = min(processes, len(jobs), MOST_PROCESSES)
    with workers(processes if processes > 1 else 0) as pool:
        attempts = [pool.submit(Attempt.at, job).result if pool else partial(Attempt.at, job) for job in jobs]
        for done, attempt in enumerate(attempts, 1):
            try:
                yield attempt().replay()
            except BrokenExecutor:
                raise
            except Exception as error:
                yield error
            progress("Building the runs", done / len(jobs))
