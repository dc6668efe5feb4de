import io
import zipfile

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from sentiart_core import CorpusJob, Settings, collect_arcs, survey
from sentiart_core.figures import corpus_report
from sentiart_core.parsing import AmbiguousTableError, File
from sentiart_ui.views.corpus.collection import Collection
from sentiart_ui.views.corpus.results import _build_report_zip
from sentiart_ui.views.corpus.view_controls import resolve_view


def render_questions():
    import streamlit as st

    from sentiart_ui.views.corpus.metadata import render_metadata_questions

    render_metadata_questions(st.session_state["collection"])


def test_ambiguous_metadata_is_not_used_until_it_has_roles():
    collection = Collection()
    collection.add_sources([File("a.txt", b"Rain."), File("m.csv", b"file,x\na,1850")])
    assert isinstance(collection.metadata_error, AmbiguousTableError)
    assert collection.metadata.by_file == {}
    collection.set_roles("m.csv", (("x", "year"),))
    assert (collection.metadata_error, collection.metadata.by_file["a.txt"]["year"]) == (None, 1850)
    assert collection.mappings[0].roles == ("file", "year")


def test_conflict_between_typed_cell_and_new_metadata_is_shown():
    collection = Collection(edits={"a.txt": {"happy_ending": False, "year": 1850}})
    collection.add_sources([File("a.txt", b"Rain.")])
    collection.upload_metadata([File("new.csv", b"file,year,label\na,1850,yes")])
    app = AppTest.from_function(render_questions, default_timeout=120)
    app.session_state["collection"] = collection
    assert app.run().dataframe[0].value.to_numpy().tolist() == [
        ["a.txt", "happy_ending", "no", "yes"]
    ]
    app.button[1].click().run()
    assert (len(app.dataframe), collection.edits) == (0, {"a.txt": {"year": 1850}})


@pytest.mark.spaces
def test_the_download_holds_the_view_on_screen(english_book, monkeypatch):
    monkeypatch.setattr(corpus_report, "export_figure", lambda *_: b"")
    collection = Collection(view={"standardize": "no", "order": "similarity", "book": "1.txt"})
    parts = english_book.text.split("\n\n")
    collection.add_sources(
        [File(f"{i}.txt", "\n\n".join(parts[i:] + parts[:i]).encode()) for i in range(3)]
    )
    corpus = collection.to_corpus(survey(collection.entries, CorpusJob(Settings(labels="fear"))))
    view = resolve_view(collection, corpus, collect_arcs(corpus))
    with zipfile.ZipFile(io.BytesIO(_build_report_zip(collection, corpus, view))) as archive:
        heatmap, means, nearest = (
            pd.read_csv(io.BytesIO(archive.read(f"{name}.csv")))
            for name in ("heatmap", "mean_arcs", "nearest")
        )
    assert heatmap.file.tolist() == ["1.txt", *nearest.file]
    assert (means.dimension[0], means.unit[0]) == ("Fear", "z-score")
    assert means["mean"][0] == pytest.approx(heatmap.Fear_1.mean())
