"""Audit table with editable author, year and label columns."""

import pandas as pd
import streamlit as st

from sentiart_core.analysis.corpus import (
    AUTHOR_COLUMN,
    LABEL_COLUMN,
    YEAR_COLUMN,
    Corpus,
    parse_ending_label,
    parse_year,
)
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import MISSING_VALUE_MARKERS
from sentiart_ui.components.charts import render_table_downloads
from sentiart_ui.components.escaping import escape_markdown
from sentiart_ui.views.corpus.collection import Collection
from sentiart_ui.views.corpus.metadata import render_metadata_roles

_TYPED_COLUMN = "typed_cells"
_EDITABLE_TITLES = {AUTHOR_COLUMN: "author", YEAR_COLUMN: "year", LABEL_COLUMN: "label"}
_column_config = st.column_config
AUDIT_COLUMNS = {
    "file": _column_config.TextColumn("File", width=200, pinned=True),
    "title": None,
    AUTHOR_COLUMN: _column_config.TextColumn("Author", width=140),
    YEAR_COLUMN: _column_config.TextColumn("Year", width=70),
    "period": None,
    LABEL_COLUMN: _column_config.TextColumn(
        "Label", width=75, help="Happy ending? Type yes or no, 1 or 0."
    ),
    _TYPED_COLUMN: _column_config.TextColumn(
        "Typed here",
        width=120,
        help="The cells of this row that you typed. They override the metadata.",
    ),
    "happy_probability": _column_config.ProgressColumn(
        "Happy (model)", width=120, format="%.2f", min_value=0, max_value=1
    ),
    "verdict": _column_config.TextColumn("Verdict", width=80),
    "language": _column_config.TextColumn("Language", width=80),
    "words": _column_config.NumberColumn("Words", format="localized"),
    "coverage": _column_config.NumberColumn("Coverage", format="%.2f"),
    "closing_words": _column_config.TextColumn(
        "Closing words", width="large", help="Double-click to read."
    ),
    "warnings": _column_config.TextColumn("Warnings", width="large"),
    "wrong_with_set_6": _column_config.NumberColumn("Wrong, set 6", format="percent"),
    "right_over_all_splits": _column_config.NumberColumn("Right, all splits", format="%.2f"),
}


def format_editable_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Convert the year and label columns to editable strings, with labels as yes or no."""
    labels = table[LABEL_COLUMN].astype("string").replace({"1": "yes", "0": "no"})
    return table.assign(
        **{
            LABEL_COLUMN: labels.fillna(""),
            YEAR_COLUMN: table[YEAR_COLUMN].astype("string").fillna(""),
        }
    )


def _parse_cell(column: str, text: str) -> object:
    if (
        column == YEAR_COLUMN
        and parse_year(text) is None
        and text.lower() not in MISSING_VALUE_MARKERS
    ):
        raise SentiArtError(f"“{text[:40]}” is not a valid Year; enter a number such as 1848.")
    return (
        parse_ending_label(text)
        if column == LABEL_COLUMN
        else parse_year(text)
        if column == YEAR_COLUMN
        else text
    )


def _apply_edits(collection: Collection, files: list[str], key: str) -> None:
    """Save the valid cells. An invalid one keeps its text, since a reset would drop the focus."""
    for row, cells in st.session_state[key]["edited_rows"].items():
        for column, cell in cells.items():
            name, text = files[int(row)], str(cell or "").strip()
            try:
                value = _parse_cell(column, text)
            except SentiArtError as error:
                collection.rejected_edits[name, column] = text, str(error)
            else:
                collection.rejected_edits.pop((name, column), None)
                collection.edits.setdefault(name, {})[column] = value


def _build_editor_table(collection: Collection, corpus: Corpus) -> pd.DataFrame:
    table = format_editable_columns(corpus.table)
    typed_cells = [
        ", ".join(_EDITABLE_TITLES[column] for column in collection.edits.get(name, ()))
        for name in table.file
    ]
    table.insert(list(table.columns).index(LABEL_COLUMN) + 1, _TYPED_COLUMN, typed_cells)
    for (name, column), (text, _) in collection.rejected_edits.items():
        status = f"⚠ invalid {_EDITABLE_TITLES[column]}"
        table.loc[table.file == name, [column, _TYPED_COLUMN]] = text, status
    return table


def _render_editor_message(collection: Collection) -> None:
    """The height is fixed, so that an error does not move the table while the user types."""
    with st.container(height=56, border=False):
        if not collection.rejected_edits:
            st.caption(
                "Check the closing words: they should be the story's own. Authors, years and "
                "labels can be typed or pasted here. The download can be loaded as metadata."
            )
        for (name, _), (_, message) in reversed(collection.rejected_edits.items()):
            st.error(escape_markdown(f"Not used for {name}: {message}"))


def render_audit_tab(collection: Collection, corpus: Corpus) -> None:
    _render_editor_message(collection)
    table = _build_editor_table(collection, corpus)
    flagged = table[table.warnings != ""]
    with st.container():  # always rendered, so later elements keep their indices
        label = f"Only the {len(flagged)} with a warning"
        if len(flagged) and st.toggle(label, key="corpus-flagged"):
            table = flagged[["file", "warnings", *flagged.columns.drop(["file", "warnings"])]]
    files = table.file.tolist()
    key = f"corpus-audit-{hash((*files, id(collection), collection.editor_generation))}"
    st.data_editor(
        table,
        key=key,
        height=520 if len(table) > 14 else "content",
        hide_index=True,
        placeholder="",
        column_config=AUDIT_COLUMNS,
        disabled=[name for name in table.columns if name not in _EDITABLE_TITLES],
        on_change=_apply_edits,
        args=(collection, files, key),
    )
    render_table_downloads(
        lambda: collection.to_corpus(corpus.records).table, "audit", "corpus-audit"
    )
    render_metadata_roles(collection)
