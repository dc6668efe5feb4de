"""Controls for `Collection.view`: the scoring settings and the choices that a link holds."""

from collections.abc import Iterable, Mapping

import streamlit as st

from sentiart_core.analysis.corpus import ALL_BOOKS, SCALE_DEPENDENT_MEASURES, Corpus, CorpusArcs
from sentiart_core.figures import CorpusView, get_default_grouping
from sentiart_core.parsing import File, SharedRoles
from sentiart_core.scoring import (
    BUILT_IN_LABELS,
    DISCOURSES,
    FILTERS,
    INDICES,
    SCORERS,
    Lexicon,
    Settings,
    decode_settings_query,
    read_labels,
)
from sentiart_core.spaces import list_offered_entries
from sentiart_ui.components.escaping import display_warnings, escape_markdown
from sentiart_ui.components.progress import is_shared
from sentiart_ui.components.table_uploader import render_table_uploader
from sentiart_ui.components.widgets import render_bound_widget
from sentiart_ui.session.library import make_labels_unique
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.corpus.collection import Collection

AUTO = "auto"
_SETTING_DEFAULTS = {"space": AUTO} | {
    name: getattr(Settings, name) for name in ("labels", "scorer", "filter", "index", "discourse")
}
_DEFAULTS = _SETTING_DEFAULTS | {"group": "", "standardize": "yes", "order": "group", "book": ""}
_ORDER_TITLES = {
    "group": "Group, then year",
    "year": "Year",
    "author": "Author",
    "title": "Title",
    "level": "Level, highest first",
    "variability": "Variability, highest first",
    "ending": "Ending, highest first",
    "similarity": "Nearness to one book",
}
_GROUPING_TITLES = {
    ALL_BOOKS: "Nothing: all books",
    "year": "year (a trend)",
    "happy_ending": "happy ending, as labelled",
    "verdict": "happy ending, as judged by the model",
}


def set_view_value(collection: Collection, name: str, value: str) -> None:
    """Set one value of the view. A default is not stored."""
    view = collection.view | {name: value}
    collection.view = {key: item for key, item in view.items() if item != _DEFAULTS.get(key)}


def apply_linked_view(collection: Collection) -> None:
    """Replace the view by that of the session's link, if it has one."""
    if (value := st.session_state.pop("corpus-value", None)) in BUILT_IN_LABELS:  # release 0.1
        set_view_value(collection, "labels", value)
    if any(f"corpus-{name}" in st.session_state for name in _DEFAULTS):
        for name, default in _DEFAULTS.items():
            set_view_value(collection, name, st.session_state.get(f"corpus-{name}") or default)


def publish_view(collection: Collection) -> None:
    """Put the view where the page frame reads a link's values. The labels are always included."""
    for name in _DEFAULTS:
        st.session_state[f"corpus-{name}"] = collection.view.get(name, "")
    st.session_state["corpus-labels"] = collection.view.get("labels", Settings.labels)


def render_view_selectbox(
    collection: Collection,
    name: str,
    label: str,
    titles: Mapping[str, str],
    value: str,
    help: str | None = None,
) -> None:
    labels = make_labels_unique(titles)
    render_bound_widget(
        st.selectbox,
        label,
        f"corpus-{name}-{hash(tuple(labels.items()))}",
        value if value in labels else next(iter(labels)),
        lambda selected: set_view_value(collection, name, selected),
        options=list(labels),
        format_func=labels.get,
        help=help,
    )


def _list_scorers() -> list[str]:
    """On a shared server, the encoder would block the other visitors' collections for hours."""
    return ["words", "context", *["encoder"] * (not is_shared())]


def _list_spaces(collection: Collection) -> list[str]:
    return [entry.name for entry in list_offered_entries(collection.language or None)]


def resolve_settings(session: SessionState, collection: Collection) -> Settings:
    """Return the settings in the view. Warn about those that are not available."""
    query = {name: value for name, value in collection.view.items() if name in _SETTING_DEFAULTS}
    if query.get("scorer") not in _list_scorers():
        query.pop("scorer", None)
    if "space" in query and query["space"] not in _list_spaces(collection):
        del query["space"]
    if isinstance(session.custom_lists.get(query.get("labels", "")), Lexicon):
        query["lexicon"] = query.pop("labels")
    if collection.language:
        query["language"] = collection.language
    settings, error_messages = decode_settings_query(query, session.custom_lists)
    display_warnings(*error_messages)
    return settings


def render_labels_control(
    session: SessionState, collection: Collection, settings: Settings
) -> None:
    titles = BUILT_IN_LABELS | {
        key: custom_list.name
        for key, custom_list in session.custom_lists.items()
        if settings.uses_setting("lexicon") or not isinstance(custom_list, Lexicon)
    }
    current = settings.lexicon or settings.labels
    help = "What the arcs measure. AAP, affective-aesthetic potential, is how pleasant words are."
    value = current if isinstance(current, str) else current.key
    render_view_selectbox(collection, "labels", "Label list", titles, value, help)


def render_scoring_controls(
    session: SessionState, collection: Collection, settings: Settings
) -> None:
    def load_labels(files: list[File], roles: Mapping[str, SharedRoles]) -> None:
        labels = read_labels(files[0], roles[files[0].name])
        session.custom_lists[labels.key] = labels
        set_view_value(collection, "labels", labels.key)

    spaces = {AUTO: "Each language's default"} | {name: name for name in _list_spaces(collection)}
    controls = {
        "space": ("Vector space", spaces),
        "filter": ("Word filter", FILTERS),
        "index": ("Index", INDICES),
        "scorer": ("Scorer", {key: SCORERS[key].title for key in _list_scorers()}),
        "discourse": ("Speech or narration", DISCOURSES),
    }
    for name, (label, titles) in controls.items():
        if name in ("scorer", "discourse") or settings.uses_setting(name):
            render_view_selectbox(collection, name, label, titles, getattr(settings, name) or AUTO)
    render_table_uploader(
        "Your own label list",
        "corpus-own-labels",
        load_labels,
        multiple=False,
        help="A table with the columns “positive” and “negative”. The Words page has an editor.",
    )


def _list_orders(arcs: CorpusArcs | None) -> list[str]:
    has_one_scale = arcs is None or arcs.has_one_scale
    return [name for name in _ORDER_TITLES if has_one_scale or name not in SCALE_DEPENDENT_MEASURES]


def resolve_view(collection: Collection, corpus: Corpus, arcs: CorpusArcs | None) -> CorpusView:
    """Return the choices in the view, with the default for each that `corpus` does not offer."""
    view, files = _DEFAULTS | collection.view, [] if arcs is None else arcs.books.file.tolist()
    column = view["group"] if view["group"] in corpus.groupings else get_default_grouping(corpus)
    return CorpusView(
        None if view["group"] == ALL_BOOKS else column,
        view["standardize"] == "yes",
        view["order"] if view["order"] in _list_orders(arcs) else "group",
        view["book"] if view["book"] in files else next(iter(files), None),
    )


def render_grouping_control(collection: Collection, corpus: Corpus, view: CorpusView) -> None:
    titles = {name: _GROUPING_TITLES.get(name, name) for name in (ALL_BOOKS, *corpus.groupings)}
    help = "Any column of the metadata. The sidebar sets where the periods end."
    render_view_selectbox(collection, "group", "Compare by", titles, view.column or ALL_BOOKS, help)


def render_order_control(collection: Collection, arcs: CorpusArcs, view: CorpusView) -> None:
    titles = {name: _ORDER_TITLES[name] for name in _list_orders(arcs)}
    render_view_selectbox(collection, "order", "Sort by", titles, view.order)


def render_standardize_control(collection: Collection, arcs: CorpusArcs, view: CorpusView) -> None:
    if arcs.has_one_scale:
        render_bound_widget(
            st.toggle,
            "Standardise each book",
            "corpus-standardize-toggle",
            view.standardize,
            lambda is_on: set_view_value(collection, "standardize", "yes" if is_on else "no"),
            help="On, each book is measured against itself, so only shapes differ. Off, higher "
            "books stay higher. The tests do not depend on this.",
        )


def render_caption(sentences: Iterable[str]) -> None:
    if text := " ".join(sentences):
        st.caption(escape_markdown(text))
