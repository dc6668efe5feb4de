"""Widgets whose values are stored in SessionState and persist across pages."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from sentiart_core.parsing import File
from sentiart_ui.server.streamlit_internals import release_uploaded_file
from sentiart_ui.session.state import get_session

PERSIST_IN_SESSION: Any = {"persist_state": "session"}
"""Widget options for a value that persists across tabs and pages but is not in the analysis."""
_MAX_NUMBER = 2**53 - 1
"""Streamlit rejects numbers that JavaScript cannot represent exactly."""


def render_bound_widget(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    apply_value: Callable[[Any], object],
    **options: Any,
) -> None:
    """Render `widget` with `value`, and call `apply_value` with each new value."""

    def handle_change() -> None:
        with get_session().capture_errors():
            apply_value(st.session_state[key])

    # Set on every run: after a page change the frontend discards even an unchanged value,
    # and would display the widget's first option and send it back as the user's selection.
    st.session_state[key] = value
    widget(label, key=key, on_change=handle_change, **options)


def _is_valid_value(value: Any, default: Any, options: Mapping[str, Any]) -> bool:
    """Whether a widget accepts `value`, which a link or an earlier state of the book supplied."""
    if type(value) is not type(default):
        return False
    if "options" in options:
        items = value if isinstance(value, tuple) else (value,)
        is_within_limit = len(items) <= options.get("max_selections", len(items))
        return is_within_limit and all(item in options["options"] for item in items)
    if isinstance(value, str):
        return True
    return options.get("min_value", -_MAX_NUMBER) <= value <= options.get("max_value", _MAX_NUMBER)


def render_saved_widget[T: (bool, int, float, str, tuple[int, ...])](
    widget: Callable[..., Any], label: str, key: str, default: T, **options: Any
) -> T:
    """Render `widget` and return its value, which is saved with the open book and is in its link.

    `key` is stored in files, so it must not depend on `hash`.
    """
    session = get_session()
    value: Any = session.analysis.widget_values.get(key, default)
    value = value if _is_valid_value(value, default, options) else default

    def save_value(new_value: Any) -> None:
        values = session.analysis.widget_values | {key: type(default)(new_value)}
        if values[key] == default:
            del values[key]
        session.update_analysis(widget_values=values)

    shown_value = list(value) if isinstance(value, tuple) else value
    render_bound_widget(
        widget, label, f"{key}-{session.source}", shown_value, save_value, **options
    )
    return value


def register_callback(key: str, callback: Callable[[], None]) -> Callable[[], None]:
    """Store `callback` under `key` and return a proxy for it, for widgets that change often.

    Streamlit retains the callback of every version of a widget until the session ends. A chart's
    callback references its arc, so each settings change would leak one arc.
    """
    st.session_state[f"{key}-callback"] = callback
    return lambda: st.session_state[f"{key}-callback"]()


def _get_natural_sort_key(name: str) -> list[tuple[str, int]]:
    return [(text.lower(), int(n or 0)) for text, n in re.findall(r"(\D*)(\d{0,9})", name)]


def render_uploader(
    label: str,
    key: str,
    on_upload: Callable[[list[File]], object],
    multiple: bool = True,
    **options: Any,
) -> None:
    """Render a file uploader that passes its files, sorted by name, to `on_upload`, then resets.

    If `on_upload` raises SentiArtError, the page displays the error and the open book is unchanged.
    """
    generation = st.session_state.setdefault(f"{key}-turn", 0)

    def handle_upload() -> None:
        if st.session_state[f"{key}-turn"] != generation:
            return  # an interrupted run can report the same upload twice
        widget_value = st.session_state[f"{key}-{generation}"]
        uploads = widget_value if multiple else [widget_value] * (widget_value is not None)
        if not uploads:
            return
        st.session_state[f"{key}-turn"] += 1
        with get_session().capture_errors(), st.spinner("Reading the upload", show_time=True):
            ordered = sorted(uploads, key=lambda upload: _get_natural_sort_key(upload.name))
            on_upload([File(upload.name, upload.getvalue()) for upload in ordered])
        for upload in uploads:
            release_uploaded_file(upload.file_id)

    render_widget: Any = st.file_uploader
    render_widget(
        label,
        key=f"{key}-{generation}",
        on_change=handle_upload,
        accept_multiple_files=multiple,
        **options,
    )
