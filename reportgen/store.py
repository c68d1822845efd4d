"""report.json: writing it, and reading it back."""

from pathlib import Path
from typing import Annotated, Any

import msgspec

from reportgen.errors import InputError
from reportgen.evaluation import FORMAT_VERSION, Evaluation, Source
from reportgen.invariants import invariants
from reportgen.migrations import MIGRATIONS


class _Header(msgspec.Struct):
    format_version: Annotated[int, msgspec.Meta(ge=1)]


class _Sources(msgspec.Struct):
    sources: list[Source]


def to_json(evaluation: Evaluation) -> bytes:
    return msgspec.json.encode(evaluation) + b"\n"


def read_evaluation(path: Path) -> Evaluation:
    report = _read(path, Evaluation)
    if key := next((key for key, holds in invariants(report) if not holds), None):
        raise InputError(f"{path} is damaged: the value at `$.{key}` is impossible, or contradicts the rest.")
    try:
        while report.format_version < FORMAT_VERSION:
            report = MIGRATIONS[report.format_version](report)
    except (LookupError, ValueError) as error:
        raise InputError(f"{path} is damaged: its parts do not fit together ({error!r}).") from None
    return report


def read_sources(path: Path) -> list[Source]:
    return _read(path, _Sources).sources


def _read[Part](path: Path, kind: type[Part]) -> Part:
    try:
        data = path.read_bytes()
        version = msgspec.json.decode(data, type=_Header).format_version
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this reportgen reads up to {FORMAT_VERSION}.",
                "Upgrade reportgen to open it.",
            )
        return msgspec.json.decode(data, type=kind)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Give the path of a report.json.") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not a report.json, or is damaged: {error}.",
            "To make a report from result files, use `reportgen build`.",
        ) from None


def stored_at(path: Path) -> Path:
    return path / "report.json" if path.is_dir() else path


def schema() -> dict[str, Any]:
    """docs/report.schema.json is this."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Evaluation)}
