"""A plan as TOML, with the reason for each inferred field as a comment."""

import json
import re
import textwrap
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from reportgen.errors import InputError, did_you_mean
from reportgen.formatting import printable
from reportgen.loader.plan import VERSION, Labels, Layout, Matrix, Model, Plan, Record

WIDTH = 110
HEADING = "# How reportgen reads the results. Edit it as needed, and give it to `reportgen build` as --plan FILE."


def to_toml(plan: Plan) -> str:
    return "\n".join([HEADING, *_table(plan, "")]) + "\n"


def from_toml(text: str, name: str) -> Plan:
    """`name` is the file's, for messages."""
    try:
        content = tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The plan {name} is not valid TOML: {error}.", "`reportgen plan` writes one.") from None
    if content.get("version") != VERSION:
        raise InputError(
            f"The plan {name} has `version` {content.get('version', 'unset')}, and this reportgen reads {VERSION}.",
            "Upgrade reportgen, or write the plan again with `reportgen plan`.",
        )
    try:
        return msgspec.convert(_in_full(content), Plan)
    except msgspec.ValidationError as error:
        unknown = re.search(r"unknown field `(.*?)`", str(error))
        known = (key for kind in (Plan, Layout, Model, Labels, Matrix) for key in kind.__struct_encode_fields__)
        hint = did_you_mean(unknown[1], set(known) - {unknown[1]}) if unknown else ""
        advice = "docs/input.md lists the fields of each table, and their values."
        raise InputError(f"The plan {name} is not valid: {error}.{hint}", advice) from None


def _in_full(content: Any, key: str = "") -> Any:
    """A plain column of labels is written as its name."""
    if key in ("truth", "prediction") and isinstance(content, str):
        return {"columns": [content]}
    if isinstance(content, dict) and key not in ("spellings", "unfold"):
        return {name: _in_full(value, name) for name, value in content.items()}
    return [_in_full(item) for item in content] if isinstance(content, list) else content


def _fields(record: Record) -> Iterator[tuple[str, Any, str]]:
    """The key, value and reason of each field that says something. The files come first."""
    for field in sorted(msgspec.structs.fields(record), key=lambda field: field.name != "files"):
        value, why = getattr(record, field.name), record.why.get(field.name, "")
        if field.name != "why" and value is not None and (value != field.default or (why and value)):
            yield field.encode_name, value, why


def _table(record: Record, path: str) -> Iterator[str]:
    nested = []
    for key, value, why in _fields(record):
        if key in ("inputs", "models"):
            nested += [line for item in value for line in ("", f"[[{path}{key}]]", *_table(item, f"{path}{key}."))]
        elif key == "truth-file":
            nested += ["", f"[{key}]", *_table(value, "")]
        else:
            yield from _line(key, value, printable(" ".join(why.split())))
    yield from nested


def _line(key: str, value: Any, why: str) -> list[str]:
    line = f"{key} = {_value(value)}"
    if len(line) + len(why) + 4 <= WIDTH:
        return [f"{line}  # {why}" if why else line]
    comment = [f"# {part}" for part in textwrap.wrap(why, WIDTH - 2)]
    if len(line) <= WIDTH or (items := _items(value)) is None:
        return [*comment, line]
    opening, closing = "[]" if isinstance(value, tuple) else "{}"
    lines = [" "]
    for item in items:
        lines += [" "] * (len(lines[-1]) + len(item) + 2 > WIDTH and lines[-1] != " ")
        lines[-1] += f" {item},"
    return [*comment, f"{key} = {opening}", *lines, closing]


def _items(value: Any) -> list[str] | None:
    if isinstance(value, Labels) and value.form == "label":
        return None
    if isinstance(value, Record):
        return [f"{key} = {_value(own)}" for key, own, _ in _fields(value)]
    if isinstance(value, Mapping):
        return [f"{_value(key)} = {_value(own)}" for key, own in value.items()]
    return list(map(_value, value)) if isinstance(value, tuple) else None


def _value(value: Any) -> str:
    if (items := _items(value)) is not None:
        return f"[{', '.join(items)}]" if isinstance(value, tuple) else f"{{ {', '.join(items)} }}"
    text = json.dumps(value.columns[0] if isinstance(value, Labels) else value, ensure_ascii=False)
    return "".join(mark if mark.isprintable() else f"\\U{ord(mark):08x}" for mark in text)
