"""Corpus page: the arcs and endings of a collection of books."""

import streamlit as st

from sentiart_ui.session.page_frame import open_page
from sentiart_ui.views.corpus.collection import (
    load_corpus,
    render_introduction,
)
from sentiart_ui.views.corpus.corpus_menu import render_collection_controls
from sentiart_ui.views.corpus.metadata import render_metadata_questions
from sentiart_ui.views.corpus.results import (
    render_corpus_overview,
    render_corpus_tabs,
    retain_open_tabs,
)

with open_page("Corpus", controls=(), show_book_controls=False) as session:
    retain_open_tabs()
    with st.sidebar:
        collection, job = render_collection_controls(session)
    render_metadata_questions(collection)
    if not collection.entries:
        render_introduction(collection)
    elif corpus := load_corpus(collection, job):
        render_corpus_overview(collection, corpus)
        render_corpus_tabs(collection, corpus)
