"""Truncation and formatting of strings and lists for labels and messages."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

_CONTROL_CHARACTERS = re.compile("[\0-\t\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def replace_control_characters(text: str) -> str:
    """Replace by spaces all that XML forbids or a font cannot draw. Line feeds remain."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def truncate_text(text: str, max_length: int) -> str:
    """Truncate to `max_length` characters, ending in "…".

    The cut is at a word boundary if that retains more than half of `max_length`.
    """
    if len(text) <= max_length:
        return text
    whole_words = text[:max_length].rpartition(" ")[0]
    return (
        whole_words if len(whole_words) > max_length // 2 else text[: max_length - 1]
    ).rstrip() + "…"


def truncate_middle(name: str, max_length: int) -> str:
    """Truncate in the middle, preserving a distinguishing suffix such as a language name."""
    return name if len(name) <= max_length else truncate_text(name, max_length - 16) + name[-16:]


def format_quoted_list(names: Sequence[str], limit: int = 5) -> str:
    """Quote and join the first `limit` names, appending "and others" if there are more."""
    quoted = ", ".join(f"“{truncate_text(name, 60)}”" for name in names[:limit])
    return quoted + " and others" * (len(names) > limit)


def format_counts(counts: Mapping[str, int], limit: int | None = None) -> str:
    return ", ".join(f"{name} ({count})" for name, count in islice(counts.items(), limit))
