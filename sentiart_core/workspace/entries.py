"""The kinds of value in a workspace, and their conversion to and from named byte strings."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from sentiart_core.analysis.corpus import LABEL_COLUMN, PAPER_PERIODS, YEAR_COLUMN
from sentiart_core.parsing import File, RolePairs, Table
from sentiart_core.scoring import (
    LabelList,
    Lexicon,
    Settings,
    decode_settings_json,
    encode_settings_json,
)
from sentiart_core.workspace.analysis import Analysis
from sentiart_core.workspace.file_format import (
    ANALYSIS_FORMAT_VERSION,
    decode_analysis,
    encode_analysis,
    open_record,
)
from sentiart_core.workspace.store import Members

ENTRY_KINDS = BOOK, CORPUS, WORD_LIST, UPLOAD = "book", "corpus", "word_list", "upload"
UPLOAD_ID_PREFIX = "upload-"
_EDIT_TYPES: dict[str, type] = {YEAR_COLUMN: int, LABEL_COLUMN: bool}
_RECORD_NAME = "record.json"


@dataclass(frozen=True)
class Upload:
    """Input files that apply to every book, such as word norms, with their confirmed roles."""

    files: tuple[File, ...] = field(default=(), metadata={"atomic": True})
    roles: dict[str, RolePairs] = field(default_factory=dict)
    """By file name."""


@dataclass(frozen=True)
class CorpusInputs:
    """All that the user has supplied for one corpus. A new field with a default is saved too."""

    name: str = "Corpus"
    files: tuple[File, ...] = ()
    paths: tuple[str, ...] = ()
    """Files and directories on this computer, which are read in place."""
    tables: tuple[Table, ...] = ()
    """The uploaded metadata."""
    roles: dict[str, RolePairs] = field(default_factory=dict)
    """The confirmed column roles, by the content hash of a table."""
    edits: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Metadata typed in the audit table, by file name and column. It overrides `tables`."""
    conflicts: tuple[tuple[str, str], ...] = ()
    """The (file name, column) of each edit that differs from metadata loaded after it."""
    periods: tuple[int, ...] = field(default=PAPER_PERIODS, metadata={"atomic": True})
    language: str = ""
    view: dict[str, str] = field(default_factory=dict)
    """The scoring settings and the page's choices, by name, as a link holds them."""

    def __post_init__(self) -> None:
        for values in self.edits.values():
            for column, value in values.items():
                if not isinstance(value, _EDIT_TYPES.get(column, str) | None):
                    raise ValueError(f"edits has a {type(value).__name__} for {column}")
        for table in self.tables:
            if len(table.row_numbers) != len(table.rows) or {*map(len, table.rows)} - {
                len(table.header)
            }:
                raise ValueError(f"the table {table.name} is not rectangular")


type EntryValue = Analysis | CorpusInputs | LabelList | Lexicon | Upload

_KINDS = {
    Analysis: BOOK,
    CorpusInputs: CORPUS,
    LabelList: WORD_LIST,
    Lexicon: WORD_LIST,
    Upload: UPLOAD,
}


def get_kind(value: EntryValue) -> str:
    return _KINDS[type(value)]


def get_title(value: EntryValue, default: str) -> str:
    """Return the title that the user has given to `value`, or else `default`."""
    if isinstance(value, Analysis):
        return value.selection.title or default
    return default if isinstance(value, Upload) else value.name


@cache
def _get_adapter(kind: str) -> Any:
    from pydantic import TypeAdapter  # slow to import

    return TypeAdapter({CORPUS: CorpusInputs, UPLOAD: Upload}[kind])


def _enable_fail_fast(schema: Any) -> Any:
    """Copy a pydantic schema so that a collection allocates one error, not one for each item."""
    if isinstance(schema, list):
        return list(map(_enable_fail_fast, schema))
    if not isinstance(schema, dict):
        return schema
    options = {"fail_fast": True} if schema.get("type") in ("tuple", "dict") else {}
    return {key: _enable_fail_fast(value) for key, value in schema.items()} | options


def _validate_fields(kind: str, stored: Any) -> Any:
    from pydantic_core import SchemaValidator

    validator = SchemaValidator(_enable_fail_fast(_get_adapter(kind).core_schema))
    return validator.validate_json(json.dumps(stored))


def encode_entry(value: EntryValue) -> Members:
    if isinstance(value, Analysis):
        return encode_analysis(value)
    record: dict[str, Any] = {"format": ANALYSIS_FORMAT_VERSION}
    members = {}
    if isinstance(value, Lexicon):
        record["settings"] = encode_settings_json(Settings(lexicon=value))
    elif isinstance(value, LabelList):
        record["settings"] = encode_settings_json(Settings(labels=value))
    else:
        record["files"] = [file.name for file in value.files]
        record["fields"] = _get_adapter(get_kind(value)).dump_python(value, exclude={"files"})
        members = {f"files/{index}": file.data for index, file in enumerate(value.files)}
    text = json.dumps(record, ensure_ascii=False)
    return {_RECORD_NAME: text.encode("utf-8", "replace"), **members}


def decode_entry(kind: str, name: str, read_member: Callable[[str], bytes]) -> EntryValue:
    """Inverse of `encode_entry`. Invalid input raises a SentiArtError that mentions `name`."""
    if kind == BOOK:
        return decode_analysis(name, read_member)
    with open_record(name, read_member(_RECORD_NAME)) as record:
        if kind == WORD_LIST:
            settings = decode_settings_json(record["settings"])
            if isinstance(word_list := settings.lexicon or settings.labels, str):
                raise TypeError("labels must be a custom label list")
            return word_list
        value = _validate_fields(kind, record["fields"])
        files = tuple(
            File(str(file_name), read_member(f"files/{index}"))
            for index, file_name in enumerate(record["files"])
        )
        return replace(value, files=files)
