import io
import os
import sys

import numpy as np
import pandas as pd
import pytest

import sentiart_core as sentiart
from sentiart_core import CorpusJob, File, LabelList, Settings, list_books, survey
from sentiart_core.analysis.corpus import batch_processing
from sentiart_core.analysis.corpus.records import DirectoryStore

pytestmark = pytest.mark.spaces
OWN_LABELS = LabelList("Sea", ("sea", "ship", "zzzqqq"), ("land", "house"))


@pytest.fixture
def file(english_book, german_book):
    return File("a.txt", f"{english_book.text}\n\n{german_book.text[:3000]}".encode())


@pytest.mark.parametrize(
    "settings",
    [
        Settings("en", labels="fear"),
        Settings("en", labels=OWN_LABELS, filter="content-lemmas", index="lens"),
        Settings("en", labels="joy", filter="all", index="weighted-lens", discourse="narration"),
    ],
)
def test_first_and_rescored_arcs_equal_that_of_the_single_book(
    settings, file, tmp_path, monkeypatch
):
    expected = sentiart.compute_arc(sentiart.read_book(file), settings.copy_with(segments=75)).score
    entries, store = list_books([file]), DirectoryStore(tmp_path)
    (first,) = survey(entries, CorpusJob(settings))
    survey(entries, CorpusJob(settings.copy_with(labels="aap", index="mean")), store)
    monkeypatch.setattr(batch_processing, "build_record", lambda *_: pytest.fail("read again"))
    (rescored,) = survey(entries, CorpusJob(settings), store)
    assert np.isnan(expected).any()  # the German passage
    for record in (first, rescored):
        np.testing.assert_allclose(record.arc.scores, expected, atol=1e-5)
        assert ("zzzqqq" in str(record.arc.label_notes)) == (settings.labels is OWN_LABELS)
    assert rescored.arc.variability == pytest.approx(first.arc.variability, abs=1e-5)
    np.testing.assert_array_equal(rescored.segments, first.segments)


def test_another_scorer_changes_the_arc_but_not_the_ending_features(file):
    settings = Settings("en", scorer="context", segments=75)
    (default,), (record,) = (
        survey(list_books([file]), CorpusJob(each)) for each in (Settings("en"), settings)
    )
    expected = sentiart.compute_arc(sentiart.read_book(file), settings).score
    np.testing.assert_allclose(record.arc.scores, expected, atol=1e-5)
    np.testing.assert_array_equal(record.segments, default.segments)


@pytest.mark.parametrize("index", ["mean", "lens"])
def test_level_and_variability_do_not_drift_with_length(index, english_book):
    files = [File(f"{n}.txt", "\n\n".join([english_book.text] * n).encode()) for n in (4, 40)]
    short, long = (r.arc for r in survey(list_books(files), CorpusJob(Settings(index=index))))
    assert long.scores.std() < short.scores.std() / 1.5
    assert long.variability == pytest.approx(short.variability, rel=0.15)
    assert long.level == pytest.approx(short.level, abs=0.02)


def test_the_command_writes_what_its_settings_measure(cli, novels_directory, tmp_path):
    metadata = pd.read_csv(novels_directory.parent / "labels.csv").drop(columns="happy_ending")
    metadata.to_csv(tmp_path / "books.csv", index=False)
    output_directory, settings = tmp_path / "out", ["--labels", "fear", "--index", "weighted"]
    options = ["--metadata", tmp_path / "books.csv", "--format", "svg", "--jobs", 1, *settings]
    options += ["--group", "genre", "--nearest", "novel01.txt", "--no-standardize"]
    status, _, stderr = cli("corpus", novels_directory, "-o", output_directory, *options)
    assert (status, "In 24 books by 8 authors" in stderr) == (0, True)
    arcs = pd.read_csv(output_directory / "arcs.csv", index_col="file")
    stdout = cli("arc", novels_directory / "novel05.txt", "--segments", 75, *settings)[1]
    expected = pd.read_csv(io.StringIO(stdout)).score
    assert arcs.loc["novel05.txt"].tolist() == pytest.approx(expected.tolist())
    tests = pd.read_csv(output_directory / "group_tests.csv")
    assert tests.measure.tolist() == ["level", "variability", "ending", "shape"]
    assert (tests.p_adjusted >= tests.p).all()
    for path in output_directory.glob("[!.]*"):
        assert ("Fear" in path.read_text("utf-8")) != (path.stem in ("audit", "shares")), path.name


def test_a_corpus_refuses_the_language_model(cli, novels_directory, tmp_path):
    status, _, stderr = cli("corpus", novels_directory, "-o", tmp_path, "--scorer", "llm")
    assert (status, stderr.count("\n"), "cannot use the scorer “llm”" in stderr) == (1, 1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems reject such file names")
def test_latin1_file_names_are_decoded(cli, novel_factory, tmp_path):
    directory = tmp_path / os.fsdecode(b"B\xfccher")
    directory.mkdir()
    (directory / os.fsdecode(b"M\xe4rchen.txt")).write_text(novel_factory(0, True), "utf-8")
    (directory / os.fsdecode(b"d\xe9faut.zip")).write_text("damaged")
    (directory / os.fsdecode(b"\xdcbersicht.csv")).write_text("file,year\nMärchen,1812", "utf-8")
    assert cli("corpus", directory, "-o", tmp_path / "out", "--format", "svg")[0] == 0
    audit = pd.read_csv(tmp_path / "out" / "audit.csv", index_col="file")
    assert (audit.title["Märchen.txt"], audit.year["Märchen.txt"]) == ("Märchen", 1812)
    assert "damaged" in audit.warnings["défaut.zip"]


def test_an_arc_of_several_files_marks_the_joins(cli, novel_factory, tmp_path):
    paths = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for seed, path in enumerate(paths):
        path.write_text(novel_factory(seed, True), "utf-8")
    word_count = sentiart.compute_arc(sentiart.read_book(paths[0])).bounds[-1]
    _, stdout, stderr = cli("arc", *paths)
    table = pd.read_csv(io.StringIO(stdout))
    is_second = table.start_word - 1 + table.words // 2 >= word_count
    assert table.volume.tolist() == [f"Volume {1 + flag}" for flag in is_second]
    assert f"Volume 2 begins at word {word_count + 1:,}" in stderr


def test_setting_the_language_keeps_one_scale(english_book, german_book):
    books = {"en.txt": english_book, "de.txt": german_book}
    entries = list_books([File(name, book.text.encode()) for name, book in books.items()])
    mixed, english = (
        sentiart.collect_arcs(sentiart.build_corpus(survey(entries, CorpusJob(Settings(code)))))
        for code in (None, "en")
    )
    assert "different scales" in mixed.notes[0] and mixed.measures.level.isna().all()
    assert english.measures.dropna(subset="level").file.tolist() == ["en.txt"]
