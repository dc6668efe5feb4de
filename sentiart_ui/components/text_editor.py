"""Text fields that save without Enter: one alone, or one for each row of a list of scenes."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypedDict

import streamlit as st

from sentiart_ui.components.widgets import register_callback
from sentiart_ui.session.state import get_session

_FIELD_SCRIPT, _SCENE_LIST_SCRIPT, _STYLE = (
    Path(__file__).with_name(name).read_text("utf-8")
    for name in ("text_editor.js", "scene_list.js", "text_editor.css")
)
_EDITOR_SCRIPT = """export default function ({ data, parentElement, setStateValue }) {
  const field = parentElement.querySelector("textarea");
  bindField(field, data, createSender(field, setStateValue));
}"""


class SceneRow(TypedDict):
    """`target` identifies the scene in events, even if the list has changed meanwhile."""

    number: int
    target: str
    type: str
    location: str
    quotation: str
    evidence: str
    name: str


def _render_component(
    name: str,
    html: str,
    script: str,
    key: str,
    data: dict[str, Any],
    handle_event: Callable[[dict[str, Any]], object],
) -> None:
    """Render a component, and call `handle_event` once with each event that it sends."""

    def handle_new_events() -> None:
        for event in st.session_state[key].get("events") or ():
            if event["time"] > st.session_state.get(f"{key}-time", 0):
                st.session_state[f"{key}-time"] = event["time"]
                with get_session().capture_errors():
                    handle_event(event)

    render = st.components.v2.component(
        name, html=html, css=_STYLE, js=_FIELD_SCRIPT + script, isolate_styles=False
    )
    render(key=key, data=data, on_events_change=register_callback(key, handle_new_events))


def render_text_editor(
    label: str,
    key: str,
    text: str,
    target: str,
    save_text: Callable[[str, str], object],
    placeholder: str,
    row_count: int = 1,
) -> None:
    """Render `text`. `save_text` gets the `target` that was shown during typing, and the text."""
    data = {"label": label, "text": text, "target": target, "placeholder": placeholder}
    _render_component(
        "text_editor",
        '<textarea class="text-editor"></textarea>',
        _EDITOR_SCRIPT,
        key,
        data | {"rows": row_count},
        lambda edit: save_text(edit["target"], edit["text"].strip()),
    )


def render_scene_list(
    scenes: Sequence[SceneRow], key: str, handle_action: Callable[[str, str, str], object]
) -> None:
    """Render `scenes` as one element, which is much faster than a row of widgets for each.

    `handle_action` gets "open", "dismiss" or "rename", the scene's `target`, and any new name.
    """
    _render_component(
        "scene_list",
        '<div class="scenes"></div>',
        _SCENE_LIST_SCRIPT,
        key,
        {"scenes": scenes},
        lambda event: handle_action(
            event["action"], event["target"], event.get("text", "").strip()
        ),
    )
