"""The commands."""

import gc
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
lazy import traceback

from msgspec.structs import replace

from reportgen.arguments import parse_arguments
from reportgen.errors import InputError, OutputWarning
from reportgen.formatting import counted, printable, quoted, shortened
from reportgen.options import parse_options
from reportgen.output import USUAL_FORMATS, check_replaceable, formats_in, parse_formats, save_report
from reportgen.pipeline import evaluation_of, plan_of
from reportgen.processes import Attempt, collect_less, workers
from reportgen.progress import Progress, on_stderr
from reportgen.report import Report, prepare_to_draw
from reportgen.settings import folders_of, with_settings, without_command_keys
from reportgen.store import stored_at
lazy from reportgen.site import Site

TRACEBACK = "REPORTGEN_TRACEBACK"


class Done(NamedTuple):
    summary: str
    status: int = 0
    complaints: Sequence[str] = ()
    output: str = ""  # printed even under --quiet, and as UTF-8 whatever the console


def run() -> NoReturn:
    """The program. It has the process to itself, unlike a caller of `main`."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and slow ours down
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # so that NumPy can reuse what Arrow frees
    collect_less()
    status = main(cores=os.cpu_count() or 1)
    gc.freeze()  # nothing needs collecting on the way out
    sys.exit(status)


def main(argv: Sequence[str] | None = None, cores: int = 1) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a console that lacks a character must not stop a run
    try:
        return _run_command(parse_arguments(argv), cores)
    except InputError as error:
        _tell(f"reportgen: {error}")
        return 2
    except KeyboardInterrupt:
        _tell("reportgen: interrupted. Earlier output is intact.")
        return 130
    except SystemExit:
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        if os.environ.get(TRACEBACK):
            traceback.print_exc()
        fault = shortened(" ".join(f"{type(error).__name__}: {error}".split()), 200)
        _tell(f"reportgen: internal error ({fault}). Set {TRACEBACK}=1 for the traceback.")
        return 3


def _run_command(arguments: dict[str, Any], cores: int) -> int:
    command, quiet = COMMANDS[arguments.pop("command")], arguments.pop("quiet")
    with warnings.catch_warnings(record=True) as caught, on_stderr(quiet) as progress:
        warnings.simplefilter("always", OutputWarning)
        done = command(arguments, progress, cores)
    with suppress(BrokenPipeError):
        if done.output:
            sys.stdout.buffer.write(done.output.encode())
        elif not quiet:
            print(printable(done.summary))
        sys.stdout.flush()
    for line in dict.fromkeys([*(str(w.message) for w in caught if w.category is OutputWarning), *done.complaints]):
        _tell(f"reportgen: {line}")
    return done.status


def _build(arguments: dict[str, Any], progress: Progress, cores: int) -> Done:
    inputs = arguments.pop("inputs")
    settings = with_settings(arguments, folders_of(inputs))
    folder, formats = Path(settings.pop("output", "report")), parse_formats(settings.pop("format", None))
    options = parse_options(settings)
    check_replaceable(folder, (f"report.{name}" for name in formats or USUAL_FORMATS))  # before any long work
    with _drawing(formats, formats_in(folder), progress, cores) as draw:
        report = Report(evaluation_of(inputs, options, progress), options.templates)
        summary = _summary(report, save_report(folder, draw(report)))
    failures = [f"{quoted(f.model)} fails {f.rule!r}: {f.reason}." for f in report.failures]
    return Done(summary, int(bool(failures)), failures)


def _plan(arguments: dict[str, Any], progress: Progress, cores: int) -> Done:
    inputs = arguments.pop("inputs")
    options = parse_options(without_command_keys(with_settings(arguments, folders_of(inputs))))
    return Done("", output=str(plan_of(inputs, options, progress)))


def _render(arguments: dict[str, Any], progress: Progress, cores: int) -> Done:
    stored = stored_at(Path(arguments["report"]))
    report = Report.open(stored, arguments["templates"])
    progress("Drawing the report", None)
    return Done(_summary(report, report.save(arguments["output"] or stored.parent, arguments["format"])))


def _site(arguments: dict[str, Any], progress: Progress, cores: int) -> Done:
    runs = [Path(folder) for folder in arguments.pop("inputs")]
    settings = with_settings(arguments, [])
    folder, formats = Path(settings.pop("output", "site")), parse_formats(settings.pop("format", None))
    outcome = Site(folder, formats, settings).build(runs, progress, processes=cores)
    summary = f"{counted(outcome.built, 'run')} built, {outcome.unchanged} unchanged. Open {outcome.index}"
    return Done(summary, 2 if outcome.broken else 0, outcome.broken)


COMMANDS = frozendict({"build": _build, "plan": _plan, "render": _render, "site": _site})


def _summary(report: Report, written: list[Path]) -> str:
    """Without the failures, which go to standard error."""
    met = [rule for rule in report.evaluation.requirements if rule.passed]
    return f"{Report(replace(report.evaluation, requirements=met))}\n\nWrote {', '.join(map(str, written))}"


@contextmanager
def _drawing(
    formats: list[str] | None, also: list[str], progress: Progress, cores: int
) -> Iterator[Callable[[Report], dict[str, bytes]]]:
    """With a spare core, another process loads the drawing libraries while this one reads and computes."""
    wanted = [*(formats or USUAL_FORMATS), *also]
    with workers(int(cores > 1 and ("html" in wanted or "pdf" in wanted))) as helper:
        if helper:
            helper.submit(prepare_to_draw, wanted)

        def draw(report: Report) -> dict[str, bytes]:
            progress("Drawing the report", None)
            job = partial(report.files, formats, also)
            return helper.submit(Attempt.at, job).result().replay() if helper else job()

        yield draw


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr)
