"""Synchronize the URL query parameters with the whole view: book, settings, choices and tab."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any
from urllib.parse import quote

from sentiart_core.analysis.arc import Stretch
from sentiart_core.errors import SentiArtError
from sentiart_core.nlp import tokenize_book
from sentiart_core.parsing import Selection
from sentiart_core.scoring import Settings, decode_settings_query, encode_settings_query
from sentiart_core.workspace import (
    CHOICE_KEYS,
    Analysis,
    parse_choices,
    parse_selection,
    serialize_choices,
)
from sentiart_ui.session.state import SessionState

_SETTING_NAMES = {field.name for field in fields(Settings)}
_BOOK_INDEPENDENT_NAMES = {"labels", "filter", "index", "window"}
_COMMA_SEPARATED_KEYS = ("also", "scorers")
_COMPLETE_LINK_MARKER = "window"
"""Always written. Without it, a link leaves the saved span and choices as they are."""
_MAX_VALUE_LENGTH = 4000
_OMITTED = "*"
"""Replaces a value that is too long for a URL, and stands for the saved one."""


def _encode_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=asdict)


def _get_base_analysis(session: SessionState) -> Analysis:
    """Return the analysis whose span and choices a link does not repeat."""
    return session.shelf_book.analysis if session.shelf_book else Analysis(())


def _list_linked_keys(session: SessionState) -> list[str]:
    """The options of uploaded ratings do not apply to a recipient's copy of a catalog book."""
    entry = session.shelf_book
    has_other_ratings = entry and entry.analysis.ratings != session.analysis.ratings
    return [key for key in CHOICE_KEYS if not (key == "ratings" and has_other_ratings)]


def _encode_analysis(session: SessionState) -> dict[str, str]:
    analysis, base = session.analysis, _get_base_analysis(session)
    query = encode_settings_query(analysis.settings)
    query[_COMPLETE_LINK_MARKER] = str(analysis.settings.window)
    if analysis.selection != base.selection:
        defaults = asdict(Selection())
        span = {k: v for k, v in asdict(analysis.selection).items() if v != defaults[k]}
        query["span"] = _encode_json(span)
    choices, base_choices = serialize_choices(analysis), serialize_choices(base)
    for key in _list_linked_keys(session):
        if (value := choices.get(key)) != base_choices.get(key):
            is_list = key in _COMMA_SEPARATED_KEYS
            query[key] = ",".join(value or ()) if is_list else _encode_json(value)
    return query


def build_query(session: SessionState) -> dict[str, str]:
    """Return the query parameters for the open book. They hold no text, notes or ratings."""
    query = {"book": session.source, **_encode_analysis(session)}
    if session.segment is not None:
        query["passage"] = str(session.segment + 1)
    if session.stretch:
        query["words"] = f"{session.stretch.first + 1}-{session.stretch.last}"
    return {
        name: value if len(quote(value, errors="replace")) <= _MAX_VALUE_LENGTH else _OMITTED
        for name, value in query.items()
    }


def _decode_choices(session: SessionState, query: Mapping[str, str]) -> dict[str, Any]:
    base = _get_base_analysis(session) if _COMPLETE_LINK_MARKER in query else session.analysis
    stored, base_choices = serialize_choices(session.analysis), serialize_choices(base)
    for key in _list_linked_keys(session):
        if key not in query:
            stored[key] = base_choices.get(key)
        elif key in _COMMA_SEPARATED_KEYS:
            stored[key] = list(filter(None, query[key].split(",")))
        else:
            try:
                stored[key] = json.loads(query[key])
            except ValueError, RecursionError:
                stored[key] = query[key]  # reported as invalid below
    choices = parse_choices(json.loads(_encode_json(stored)))
    session.error_messages += (
        f"This link's “{key}” is invalid and was ignored." for key in choices.pop("invalid_keys")
    )
    return {name: getattr(Analysis(()), name) for name in CHOICE_KEYS.values()} | choices


def _preview_link(session: SessionState, query: Mapping[str, str]) -> None:
    if omitted_names := [name for name, value in query.items() if value == _OMITTED]:
        saved_query = _encode_analysis(session)
        query = {name: value for name, value in query.items() if name not in omitted_names}
        query |= {name: saved_query[name] for name in omitted_names if name in saved_query}
        if not saved_query.keys() >= set(omitted_names):
            session.error_messages.append(
                "Some corrections were too long for this link, so results can differ from its "
                "sender's; ask for the saved analysis."
            )
    analysis = replace(session.analysis, **_decode_choices(session, query))
    if query.keys() & _SETTING_NAMES:
        settings, errors = decode_settings_query(query, session.custom_lists)
        analysis = replace(analysis, settings=settings)
        session.error_messages += errors
    session.preview_analysis(analysis)
    try:
        if "span" in query:
            analysis = replace(analysis, selection=parse_selection(json.loads(query["span"])))
        elif _COMPLETE_LINK_MARKER in query:
            analysis = replace(analysis, selection=_get_base_analysis(session).selection)
        session.preview_analysis(analysis)
    except ValueError, RecursionError, SentiArtError:
        session.error_messages.append("This link's “span” is invalid; set it on the Text page.")


def apply_query(session: SessionState, query: Mapping[str, str], prefer_saved: bool) -> None:
    """Open the view in `query` without saving it.

    With `prefer_saved`, the saved analysis takes precedence, since it can be newer than the URL.
    """
    source = query.get("book", session.source)
    if source not in session.library.list_books():
        session.error_messages.append(
            "The book in this link is neither in your workspace nor on this server's shelf, so "
            "another is shown; choose or upload one in the sidebar."
        )
        query = {name: query[name] for name in query.keys() & _BOOK_INDEPENDENT_NAMES}
        if query == {_COMPLETE_LINK_MARKER: str(Settings.window)} or session.entry.saved_value:
            return
    elif source != session.source:
        session.open_book(source)
    if not (prefer_saved and session.entry.saved_value):
        _preview_link(session, query)
    if (segment := query.get("passage", ""))[:8].isdecimal():
        session.segment = max(int(segment[:8]) - 1, 0)
    if range_match := re.fullmatch(r"(\d{1,8})-(\d{1,8})", query.get("words", "")):
        first, last = map(int, range_match.groups())
        if 1 <= first <= last <= len(tokenize_book(session.book)):
            session.stretch = Stretch(first - 1, last)
