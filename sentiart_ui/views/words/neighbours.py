"""Neighbours tab: t-SNE map, violin plots and vocabulary sizes of the spaces."""

from functools import lru_cache, partial
from typing import Any

import streamlit as st

from sentiart_core.analysis.words import (
    MAX_MAP_QUERIES,
    MAX_SEARCHED_VECTORS,
    TSNE_CAVEAT,
    WordMap,
    build_neighbours_table,
    build_space_table,
    build_word_map,
    count_book_words,
    find_neighbours,
    load_query_presets,
)
from sentiart_core.figures import build_density_figure, build_word_map_figure
from sentiart_core.parsing import File, read_word_list
from sentiart_core.scoring import AnnotatedText
from sentiart_core.spaces import Space
from sentiart_core.workspace import MAX_NEIGHBOUR_COUNT, Upload
from sentiart_ui.components.charts import render_chart, render_table_downloads
from sentiart_ui.components.escaping import display_warnings, escape_markdown, render_html_table
from sentiart_ui.components.progress import open_progress_bar
from sentiart_ui.components.scrolling import render_scroll_anchor, request_scroll
from sentiart_ui.components.widgets import PERSIST_IN_SESSION, render_bound_widget, render_uploader
from sentiart_ui.session.page_frame import display_errors
from sentiart_ui.session.saved_uploads import render_upload_menu, save_upload
from sentiart_ui.session.state import SessionState
from sentiart_ui.views.words.common import (
    load_text_and_space,
    render_concordance,
    render_space_selector,
)


def _render_query_input(session: SessionState, annotated_text: AnnotatedText) -> str:
    preset_queries = load_query_presets(annotated_text.language)
    default_query = next(iter(preset_queries.values()), None) or ", ".join(
        count_book_words(annotated_text).words[:60][-3:]
    )
    text = ", ".join(session.analysis.neighbour_queries) or default_query
    render_bound_widget(
        st.text_input,
        "Words",
        "neighbours-of",
        text,
        lambda entered: session.update_analysis(neighbour_queries=(entered.strip(),)),
        max_chars=400,
        help=f"Up to {MAX_MAP_QUERIES} words, or sums such as king − man + woman. Press Enter.",
    )
    if preset_queries:
        render_bound_widget(
            st.pills,
            "Presets",
            "neighbours-preset",
            next((name for name, words in preset_queries.items() if words == text), None),
            lambda name: session.update_analysis(
                neighbour_queries=(preset_queries.get(name, text),)
            ),
            options=list(preset_queries),
            wrap=True,
            label_visibility="collapsed",
        )
    return text


def _render_count_input(session: SessionState) -> int:
    neighbour_count = session.analysis.neighbour_count
    render_bound_widget(
        st.number_input,
        "Neighbours of each",
        "neighbours-count",
        neighbour_count,
        lambda neighbour_count: session.update_analysis(neighbour_count=neighbour_count),
        min_value=1,
        max_value=MAX_NEIGHBOUR_COUNT,
        step=10,
    )
    return neighbour_count


def _render_book_only_checkbox(session: SessionState) -> bool:
    book_only = session.analysis.neighbours_in_book
    render_bound_widget(
        st.checkbox,
        "Only this book's words",
        "neighbours-in-book",
        book_only,
        lambda book_only: session.update_analysis(neighbours_in_book=book_only),
        help=f"Otherwise the space's {MAX_SEARCHED_VECTORS:,} commonest vectors are searched.",
    )
    return book_only


def _compute_map(
    text: str, space: Space, neighbour_count: int, annotated_text: AnnotatedText | None
) -> WordMap:
    return build_word_map(
        find_neighbours(
            text,
            space,
            neighbour_count,
            count_book_words(annotated_text).words if annotated_text else None,
        )
    )


_compute_preset_map = lru_cache(16)(_compute_map)
"""A preset's map contains no session data, so all sessions share this cache."""


def _render_maps(
    session: SessionState, annotated_text: AnnotatedText, maps: list[WordMap], by_score: bool
) -> None:
    def handle_click(point: dict[str, Any]) -> None:
        st.session_state["neighbour"] = point.get("customdata")
        request_scroll("concordance")

    results = [item.neighbours for item in maps]
    score_labels = session.settings.labels if by_score else None
    display_warnings(*(message for result in results for message in result.notes))
    figure = session.cache.get_or_compute(
        ("map", *maps, score_labels), partial(build_word_map_figure, maps, score_labels)
    )
    render_chart(figure, "map", on_click=handle_click)
    st.caption(
        f"{TSNE_CAVEAT} Point at a dot for its word. To find a word in the book, click its dot or "
        "type it under “Word scores”."
    )
    word = st.session_state.get("neighbour", "")
    if any(word in item.words for item in maps):
        render_scroll_anchor("concordance")
        render_concordance(session, annotated_text, word)
    render_chart(build_density_figure(results), "density", partial(build_neighbours_table, results))
    expander = st.expander("The neighbours as lists", key="neighbour-lists", on_change="rerun")
    if expander.open:
        for result in results:
            expander.caption(escape_markdown(result.space.name))
            expander.dataframe(
                {
                    item.query: dict(
                        enumerate(
                            map("{} ({:.2f})".format, item.words, item.cosines, strict=True), 1
                        )
                    )
                    for item in result.found
                }
            )
        with expander:
            render_table_downloads(
                partial(build_neighbours_table, results), "neighbours", "neighbours"
            )


def _render_reference_controls() -> tuple[str, tuple[str, ...]]:
    """Return the name and words of the selected word list. The open book has no `words`."""

    def load_words(upload: Upload) -> None:
        file = upload.files[0]
        st.session_state["reference-words"] = file.name, tuple(read_word_list(file))

    def handle_upload(files: list[File]) -> None:
        load_words(upload := Upload(tuple(files)))
        save_upload("reference", upload)

    help = "One word a line, or a table with a word column."
    render_uploader(
        "Measure overlap with a word list", "reference", handle_upload, multiple=False, help=help
    )
    if render_upload_menu("reference", "Overlap with", "The open book", load_words):
        return st.session_state["reference-words"]
    return "the open book", ()


def _render_space_table(
    session: SessionState, annotated_text: AnnotatedText, spaces: list[Space]
) -> None:
    st.subheader("The spaces", anchor=False)
    table_container = st.container()
    name, words = _render_reference_controls()
    table = session.cache.get_or_compute(
        ("sizes", *spaces, words or annotated_text),
        lambda: build_space_table(spaces, words or count_book_words(annotated_text).words),
    )
    with table_container:
        render_html_table(table)
        st.caption(
            "Cleaning drops entries with digits or punctuation. Overlap counts the distinct words "
            f"of {escape_markdown(name)} that have a vector."
        )
        render_table_downloads(lambda: table, "spaces", "spaces")


def render_neighbours_tab(session: SessionState) -> None:
    annotated_text, space = load_text_and_space(session)
    query_column, count_column, spaces_column = st.columns([5, 2.2, 3])
    with query_column:
        text = _render_query_input(session, annotated_text)
    with count_column:
        neighbour_count = _render_count_input(session)
    with spaces_column:
        spaces = render_space_selector(session, space, annotated_text.language)
    with st.container(horizontal=True, gap="medium"):
        book_only = _render_book_only_checkbox(session)
        by_score = st.checkbox("Colour by score", key="map-by-score", **PERSIST_IN_SESSION)
    is_preset = not book_only and text in load_query_presets(annotated_text.language).values()
    compute_map, maps = _compute_preset_map if is_preset else _compute_map, []
    with open_progress_bar() as progress:
        for index, selected_space in enumerate(spaces):
            progress("Laying out the map", index / len(spaces))
            arguments = text, selected_space, neighbour_count, annotated_text if book_only else None
            with display_errors():
                maps.append(
                    session.cache.get_or_compute(
                        ("neighbours", *arguments), partial(compute_map, *arguments)
                    )
                )
    if maps:
        with display_errors():
            _render_maps(session, annotated_text, maps, by_score)
    _render_space_table(session, annotated_text, spaces)
