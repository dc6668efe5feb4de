"""Scrolls the result of a click into view if it would appear outside the window."""

import streamlit as st

_ANCHOR_HTML = '<div tabindex="-1" style="outline: none"></div>'
_SCRIPT = """export default function ({ data, parentElement }) {
  const seen = (window.scrollRequests ??= {});
  if (seen[data.key] === data.request) return;
  seen[data.key] = data.request;
  const anchor = parentElement.querySelector("div");
  anchor.style.scrollMargin = `60px 0 ${Math.min(data.height, innerHeight - 120)}px`;
  // The result is rendered after this anchor, so wait until the page is tall enough.
  setTimeout(() => {
    // If the clicked control is gone, Tab continues from the result.
    const active = document.activeElement;
    const isFocusLost = active === document.body || !active.checkVisibility();
    if (isFocusLost) anchor.focus({ preventScroll: true });
    anchor.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }, 300);
}"""


def request_scroll(key: str) -> None:
    """In a callback, make the next `render_scroll_anchor` with `key` scroll."""
    st.session_state[f"{key}-scroll"] = st.session_state.get(f"{key}-scroll", 0) + 1


def render_scroll_anchor(key: str, height: int = 300) -> None:
    """After `request_scroll`, scroll as little as shows the `height` pixels below this point."""
    with st.container():
        if request := st.session_state.get(f"{key}-scroll"):
            render_component = st.components.v2.component(
                "scroll_anchor", html=_ANCHOR_HTML, js=_SCRIPT, isolate_styles=False
            )
            data = {"key": key, "request": request, "height": height}
            render_component(key=f"{key}-anchor", data=data)
