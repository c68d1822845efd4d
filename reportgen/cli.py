"""The command line."""

import argparse
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from reportgen import api
from reportgen.errors import InputError, OutputWarning, did_you_mean
from reportgen.formatting import printable
from reportgen.options import FIELDS, flag, is_repeatable, parse_options
from reportgen.version import VERSION

EXAMPLES = """\
examples:
  reportgen build results.csv
  reportgen build runs/ --title "Churn models" -o review
  reportgen build old=a.csv new=b.csv --metric f1
  reportgen build scored.parquet --truth churned --score p_churn
  reportgen render review/report.json --format pdf

exit status: 0 done, 2 bad input or usage"""
PATIENCE = 2.0  # seconds before a log, unlike a terminal, is told of progress


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a console that lacks a character must not stop a run
    try:
        arguments = _parse(argv)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", OutputWarning)
            with _progress(arguments.quiet) as progress:
                report, written = arguments.run(arguments, progress)
    except InputError as error:
        _tell(f"reportgen: {error}")
        return 2
    except KeyboardInterrupt:
        _tell("reportgen: interrupted. Earlier output is intact.")
        return 130
    if not arguments.quiet:
        print(printable(f"{report}\n\nWrote {', '.join(map(str, written))}"))
    for warning in caught:
        _tell(f"reportgen: {warning.message}")
    return 0


def _build(arguments: argparse.Namespace, progress: api.Progress) -> tuple[api.Report, list[Path]]:
    formats = api.parse_formats(arguments.format) or None
    options = parse_options({name: getattr(arguments, name) for name in FIELDS})
    report = api.build(arguments.inputs, options, progress)
    return report, report.save(arguments.output, formats, progress=progress)


def _render(arguments: argparse.Namespace, progress: api.Progress) -> tuple[api.Report, list[Path]]:
    stored = api.stored_report(arguments.report)
    report = api.load(stored)
    return report, report.save(arguments.output or stored.parent, arguments.format, progress=progress)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=_Formatter, allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=28)


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    arguments, rest = parser().parse_known_args(argv)
    if unknown := [word.partition("=")[0] for word in rest if word.startswith("-") or arguments.command != "build"]:
        known = ["--format", "--output", "--quiet", *map(flag, FIELDS if arguments.command == "build" else ())]
        raise InputError(
            f"`{arguments.command}` takes no {unknown[0]}.{did_you_mean(unknown[0], known)}",
            f"See `reportgen {arguments.command} --help`.",
        )
    if rest:  # inputs may stand after options too
        arguments.inputs += rest
    return arguments


def parser() -> argparse.ArgumentParser:
    about = "Test classifiers against the null-error baseline, and write an HTML, PDF and JSON report."
    top = _Parser(prog="reportgen", description=about, epilog=EXAMPLES)
    top.add_argument("--version", action="version", version=f"reportgen {VERSION}")
    commands = top.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)

    usage = "reportgen build INPUT... [options]"
    build = commands.add_parser("build", help="report on result files", usage=usage, description=about, epilog=EXAMPLES)
    build.add_argument("inputs", nargs="+", metavar="INPUT", help="a result file, a folder of them, or NAME=FILE")
    groups = _add_options(build)
    _add_output(groups["Output"], "the folder to write to (default: report)", "report")
    build.set_defaults(run=_build)

    about = "draw a stored report again"
    render = commands.add_parser("render", help=about, description=f"{about.capitalize()}.")
    render.add_argument("report", metavar="REPORT.json", help="a report.json, or the folder that holds one")
    _add_output(render, "the folder to write to (default: the stored report's)", None)
    render.set_defaults(run=_render)
    return top


def _add_options(command: argparse.ArgumentParser) -> dict[str, Any]:
    groups: dict[str, Any] = {}
    for name, field in FIELDS.items():
        title, help = field.metadata["group"], field.metadata["help"]
        if title not in groups:
            groups[title] = command.add_argument_group(title.lower())
        if field.type is bool:
            groups[title].add_argument(flag(name), action="store_true", default=None, help=help)
            continue
        help += f" (default: {field.default:g})" if field.default else ""
        action = "append" if is_repeatable(name) else "store"
        groups[title].add_argument(flag(name), action=action, metavar=field.metadata["metavar"], help=help)
    return groups


def _add_output(group: Any, help: str, folder: str | None) -> None:
    group.add_argument("-o", "--output", metavar="DIR", default=folder, help=help)
    group.add_argument("--format", metavar="LIST", help=f"some of {','.join(api.FORMATS)} (default: all)")
    group.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")


@contextmanager
def _progress(quiet: bool) -> Iterator[api.Progress]:
    if not quiet and sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("Starting") as status:
            yield status.update
        return
    started = time.monotonic()

    def log(step: str) -> None:
        if not quiet and time.monotonic() - started > PATIENCE:
            _tell(f"{step}...")

    yield log


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr)
