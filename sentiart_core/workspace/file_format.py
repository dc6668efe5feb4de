"""Serialization of an analysis, or of its settings alone, to a portable file.

An analysis file is a ZIP archive of analysis.json, the book's files and the ratings files. A
settings file is the same JSON with only the settings. All validation happens here, on load.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, fields
from typing import Annotated, Any

from sentiart_core import __version__
from sentiart_core.analysis.characters import deserialize_edits, serialize_edits
from sentiart_core.analysis.ratings import RatingsParseOptions
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import File, Selection, decode_text
from sentiart_core.scoring import RatingRun, Settings, decode_settings_json, encode_settings_json
from sentiart_core.workspace.analysis import Analysis
from sentiart_core.workspace.fingerprints import (
    Fingerprints,
    compute_fingerprints,
    load_format_1_fingerprints,
)
from sentiart_core.workspace.notes import Note
from sentiart_core.workspace.saved_archive import JsonBudget, SavedArchive, write_archive

ANALYSIS_FORMAT_VERSION = 3
"""Raise this in the first release that stores a new key: a reader ignores unknown choices.

Format 2 adds `fingerprints`, and new keys in `selection` and `choices`. Format 3 adds
`rating_runs`, and new keys in `choices`. Every older record is otherwise valid in the next format.
"""
ANALYSIS_SUFFIX = ".sentiart"
_MAX_VALIDATED_VALUES = 200_000
"""pydantic allocates an error for every invalid item, and aborts the process if memory runs out."""

# The stored key of each choice that format 1 does not store under its field name.
_STORED_KEYS = {
    "overlay_labels": "also",
    "overlay_scorers": "scorers",
    "compared_books": "compared",
    "ratings_options": "ratings",
    "ending_sections": "sections",
    "cast_edits": "cast",
    "plotted_characters": "characters",
    "neighbour_queries": "neighbours_of",
    "neighbour_count": "neighbours",
    "compared_spaces": "other_spaces",
}
_CHOICE_FIELDS = {_STORED_KEYS.get(f.name, f.name): f for f in fields(Analysis) if f.kw_only}
CHOICE_KEYS = {key: field.name for key, field in _CHOICE_FIELDS.items()}
"""The field of Analysis for each stored key of a choice."""
_CUSTOM_PARSERS: dict[str, Callable[[Any], Any]] = {
    "ratings": RatingsParseOptions.from_json,
    "cast": deserialize_edits,
}


def _validate_json(value: Any, expected_type: Any, **constraints: Any) -> Any:
    """Convert a JSON `value` to `expected_type` without coercion, or raise ValueError."""
    from pydantic import Field, TypeAdapter  # slow to import, and most commands never need it

    text = json.dumps(value)
    if sum(map(text.count, ",[{")) > _MAX_VALIDATED_VALUES:
        raise ValueError(f"value has more than {_MAX_VALIDATED_VALUES} items")
    adapter: TypeAdapter[Any] = TypeAdapter(Annotated[expected_type, Field(**constraints)])
    return adapter.validate_json(text, strict=True, extra="forbid")


def parse_choices(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Convert stored choices to keyword arguments of Analysis, validating each independently.

    Null values and unknown keys are ignored. Invalid choices are listed in `invalid_keys`.
    """
    arguments: dict[str, Any] = {"invalid_keys": ()}
    for key, field in _CHOICE_FIELDS.items():
        if (value := stored.get(key)) is None:
            continue
        try:
            if key in _CUSTOM_PARSERS:
                value = _CUSTOM_PARSERS[key](value)
            elif isinstance(value := _validate_json(value, field.type, **field.metadata), tuple):
                value = tuple(dict.fromkeys(value))
            arguments[field.name] = value
        except ValueError, SentiArtError:
            arguments["invalid_keys"] += (key,)
    return arguments


def serialize_choices(analysis: Analysis) -> dict[str, Any]:
    """Return the choices that differ from their defaults, by stored key."""
    defaults = Analysis(())
    return {
        key: serialize_edits(value) if key == "cast" else value
        for key, field in _CHOICE_FIELDS.items()
        if (value := getattr(analysis, field.name)) != getattr(defaults, field.name)
    }


def _serialize_record(analysis: Analysis, **extra_fields: Any) -> bytes:
    record = {
        "format": ANALYSIS_FORMAT_VERSION,
        "sentiart": __version__,
        "settings": encode_settings_json(analysis.settings),
        "fingerprints": analysis.saved_fingerprints or compute_fingerprints(analysis),
        **extra_fields,
    }
    text = json.dumps(record, ensure_ascii=False, indent=1, default=asdict)
    return text.encode("utf-8", "replace")


def serialize_settings(settings: Settings) -> bytes:
    return _serialize_record(Analysis((), settings=settings))


def encode_analysis(analysis: Analysis) -> dict[str, bytes]:
    """Return the members of an analysis file, which are also those of a workspace entry."""
    groups = {"book": analysis.files, "ratings": analysis.ratings}
    record = _serialize_record(
        analysis,
        selection=analysis.selection,
        notes=analysis.notes,
        rating_runs=analysis.rating_runs,
        choices=serialize_choices(analysis),
        **{group: [file.name for file in files] for group, files in groups.items()},
    )
    return {"analysis.json": record} | {
        f"{group}/{index}": file.data
        for group, files in groups.items()
        for index, file in enumerate(files)
    }


def serialize_analysis(analysis: Analysis) -> bytes:
    return write_archive(encode_analysis(analysis))


@contextmanager
def open_record(name: str, text: str | bytes) -> Iterator[dict[str, Any]]:
    """Yield the JSON record in `text`. A missing key or wrong type raises SentiArtError."""
    try:
        record = json.loads(text)
        json.dumps(record, ensure_ascii=False).encode()  # rejects unpaired surrogates
        if record["format"] > ANALYSIS_FORMAT_VERSION:
            raise SentiArtError(f"“{name}” was saved by a newer SentiArt; update this one.")
        yield record
    except ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError:
        raise SentiArtError(
            f"“{name}” is damaged or was not saved by SentiArt; save it again from the dashboard."
        ) from None


def parse_selection(stored: Any) -> Selection:
    return _validate_json(stored, Selection)


def parse_rating_run(stored: Any) -> RatingRun:
    return _validate_json(stored, RatingRun)


def _parse_fingerprints(record: Mapping[str, Any]) -> Fingerprints:
    if record["format"] == 1:
        return load_format_1_fingerprints()
    return {
        code: {key: str(value) for key, value in by_key.items()}
        for code, by_key in record["fingerprints"].items()
    }


def decode_analysis(file_name: str, read_member: Callable[[str], bytes]) -> Analysis:
    """Inverse of `encode_analysis`. `file_name` appears in error messages."""
    with open_record(file_name, read_member("analysis.json")) as record:
        book, ratings = (
            tuple(
                File(name, read_member(f"{group}/{index}"))
                for index, name in enumerate(_validate_json(record[group], list[str]))
            )
            for group in ("book", "ratings")
        )
        if not book:
            raise KeyError("book")
        selection = parse_selection(record["selection"])
        settings = decode_settings_json(record["settings"])
        notes = _validate_json(record["notes"], tuple[Note, ...])
        choices = parse_choices(record["choices"])
        choices["saved_fingerprints"] = _parse_fingerprints(record)
        choices["rating_runs"] = tuple(map(parse_rating_run, record.get("rating_runs", ())))
        return Analysis(book, selection, settings, notes, ratings, **choices)


def read_analysis(file: File) -> Analysis:
    """Read an analysis file, or the first book of a project."""
    return decode_analysis(file.name, SavedArchive(file).read_data)


def read_saved_file(file: File) -> Analysis:
    """Read an analysis file, or a settings file as an analysis with no `files`."""
    if file.suffix == ANALYSIS_SUFFIX:
        return read_analysis(file)
    budget = JsonBudget(file.name)
    budget.reserve(len(file.data))
    budget.reserve_values(file.data)
    with open_record(file.name, decode_text(file)) as record:
        settings = decode_settings_json(record["settings"])
        return Analysis((), settings=settings, saved_fingerprints=_parse_fingerprints(record))
