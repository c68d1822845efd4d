"""The command line's grammar. The options of `build`, `plan` and `site` come from the fields of `Options`."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from reportgen.errors import InputError, did_you_mean
from reportgen.options import FIELDS, flag, is_repeatable
from reportgen.output import FORMATS, USUAL_FORMATS
from reportgen.version import VERSION

ABOUT = "Test classifiers against the null-error baseline, and write an HTML, PDF and JSON report."
EXAMPLES = """\
examples:
  reportgen build results.csv
  reportgen build runs/ --title "Churn models" -o review
  reportgen build old=a.csv new=b.csv --candidate new --require "beats old"
  reportgen build scored.parquet --truth churned --score p_churn --slice region
  reportgen plan results.csv > plan.toml && reportgen build next.csv --plan plan.toml
  reportgen render review/report.json --format pdf
  reportgen site history/ -o public

exit status: 0 done, 1 a requirement failed, 2 bad input or usage, 3 a fault in reportgen"""


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=28)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=_Formatter, allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}.", f"See `{self.prog} --help`.")


def parse_arguments(argv: Sequence[str] | None) -> dict[str, Any]:
    """By name; None where an option is not given."""
    known, rest = parser().parse_known_args(argv)
    arguments = vars(known)
    if unknown := [word.partition("=")[0] for word in rest if word.startswith("-") or "inputs" not in arguments]:
        raise InputError(
            f"`{known.command}` takes no {unknown[0]}.{did_you_mean(unknown[0], map(flag, arguments))}",
            f"See `reportgen {known.command} --help`.",
        )
    if rest:  # inputs may stand after options too
        arguments["inputs"] += rest
    return arguments


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="reportgen", description=ABOUT, epilog=EXAMPLES)
    top.add_argument("--version", action="version", version=f"reportgen {VERSION}")
    commands = top.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)

    def command(name: str, takes: str, help: str, **settings: str) -> argparse.ArgumentParser:
        usage, description = f"%(prog)s {takes} [options]", f"{help[0].upper()}{help[1:]}."
        return commands.add_parser(name, help=help, usage=usage, description=description, **settings)  # type: ignore[arg-type]

    build = command("build", "INPUT...", "report on classifiers' result files", epilog=EXAMPLES)
    build.add_argument("inputs", nargs="+", metavar="INPUT", help="a result file, a folder of them, or NAME=FILE")
    _add_output(_add_options(build), "report")

    plan = command("plan", "INPUT...", "print how the inputs would be read, as TOML for --plan")
    plan.add_argument("inputs", nargs="+", metavar="INPUT", help="as for build, whose options it takes too")
    _add_output(_add_options(plan), "none; the plan is printed")

    render = command("render", "REPORT.json", "draw a stored report again")
    render.add_argument("report", metavar="REPORT.json", help="a report.json, or the folder that holds one")
    render.add_argument("--templates", metavar="DIR", help=FIELDS["templates"].metadata["help"])
    _add_output(render, "the stored report's")

    site = command("site", "RUNS...", "build a static site with the history of many runs")
    site.add_argument("inputs", nargs="+", metavar="RUNS", help="a folder whose folders are runs")
    _add_output(_add_options(site), "site")
    return top


def _add_options(command: argparse.ArgumentParser) -> Any:
    """Returns the group of output options."""
    groups: dict[str, Any] = {}
    for name, field in FIELDS.items():
        title, help = field.metadata["group"], field.metadata["help"].replace("%", "%%")
        if title not in groups:
            groups[title] = command.add_argument_group(title.lower())
        if field.type is bool:
            groups[title].add_argument(flag(name), action="store_true", default=None, help=help)
            continue
        help += f" (default: {field.default:g})" if field.default else ""
        action = "append" if is_repeatable(name) else "store"
        groups[title].add_argument(flag(name), action=action, metavar=field.metadata["metavar"], help=help)
    return groups["Output"]


def _add_output(group: Any, folder: str) -> None:
    group.add_argument("-o", "--output", metavar="DIR", help=f"the folder to write to (default: {folder})")
    group.add_argument(
        "--format", metavar="LIST", help=f"some of {','.join(FORMATS)} (default: {','.join(USUAL_FORMATS)})"
    )
    group.add_argument("-q", "--quiet", action="store_true", help="print only warnings and errors")
