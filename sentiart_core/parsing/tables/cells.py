"""Parses table cells as numbers or missing values, and escapes spreadsheet formulas."""

import math
import re
from collections.abc import Collection

MISSING_VALUE_MARKERS = frozenset(
    "|na|n/a|n.a.|#n/a|#nv|#null!|nan|null|none|no answer|k.a.|keine angabe|?|.|-|--|–|—".split("|")
)
# The digits before the decimal separator are limited, so that a value and its square are finite.
_NUMBER = re.compile(r"[+-]?(?:\d{1,40}+(?:[.,]\d*+)?|[.,]\d++)(?:[eE][+-]?\d{1,2})?")
_GROUPED_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\1\d{3}){0,12}(?:(?!\1)[.,]\d+)?")
_AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_TYPOGRAPHIC_TO_ASCII = str.maketrans("−–\u00a0\u202f\u2009’", "--   '")
_MONTH = (
    r"(?:jan|januar|january|jän|feb|februar|february|mar|march|mär|märz|mrz|apr|april|may|mai|jun"
    r"|june|juni|jul|july|juli|aug|august|sep|sept|september|oct|october|okt|oktober|nov|november"
    r"|dec|dez|gen|mag|giu|lug|ago|set|ott|dic|ene|abr|janv|févr|mars|avr|juin|juil|août|déc|mrt"
    r"|mei)\.?"
)
_DATE = re.compile(
    rf"(?:\d\d?[. /-]+{_MONTH}(?:[. /-]+\d{{2,4}})?|{_MONTH}[ /-]\d{{1,4}}|\d\d?\.\d\d?\."
    r"|\d{1,4}([./-])\d\d?\1\d{1,4})(?:[ T]\d\d?:[\d:]+)?",
    re.IGNORECASE,
)
_FORMULA_PREFIX = re.compile(r"'*[=+\-@\t\r]")


def parse_cell_number(cell: str) -> float | None:
    """Returns a float, NaN for a missing value, or None for text.

    A single comma or period is parsed as the decimal separator.
    """
    ascii_text = cell if cell.isascii() else cell.translate(_TYPOGRAPHIC_TO_ASCII)
    if _NUMBER.fullmatch(ascii_text):
        return float(ascii_text.replace(",", "."))
    if grouped := _GROUPED_NUMBER.fullmatch(ascii_text):
        return float(ascii_text.replace(grouped[1], "").replace(",", "."))
    return math.nan if cell.lower() in MISSING_VALUE_MARKERS else None


def is_number(cell: str) -> bool:
    value = parse_cell_number(cell)
    return value is not None and not math.isnan(value)


def is_date(cell: str) -> bool:
    """Whether `cell` is a date, such as the “03. Mai” that a German spreadsheet makes of 3.5."""
    return _DATE.fullmatch(cell) is not None


def find_ambiguous_numbers(column: Collection[str], decimal_comma: bool) -> set[str]:
    """Returns cells such as 1,234 whose separator may be a decimal or a thousands separator."""
    candidates = {cell for cell in column if _AMBIGUOUS_NUMBER.fullmatch(cell)}
    if not candidates:
        return candidates
    unambiguous_text = "".join(
        cell for cell in column if cell not in candidates and _NUMBER.fullmatch(cell)
    )
    uses_decimal_comma = "," in unambiguous_text or (decimal_comma and "." not in unambiguous_text)
    return {
        cell
        for cell in candidates
        if ("," in cell) != uses_decimal_comma and cell[-4] not in unambiguous_text
    }


def escape_formula(text: str) -> str:
    """Prefixes an apostrophe to `text` if a spreadsheet would evaluate it as a formula."""
    return "'" + text if _FORMULA_PREFIX.match(text) and not _NUMBER.fullmatch(text) else text


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA_PREFIX.match(cell) else cell


def normalize_column_name(name: str) -> str:
    """Normalizes a header for comparison: "Happy ending" and "happy_ending" give the same key."""
    return re.sub(r"[\W_]+", "", name.casefold())
