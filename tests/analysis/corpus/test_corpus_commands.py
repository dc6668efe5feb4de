import io
import shutil
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from sentiart_core.analysis.corpus import batch_processing as surveying
from sentiart_core.analysis.corpus.batch_processing import survey
from sentiart_core.analysis.corpus.corpus_table import build_corpus
from sentiart_core.analysis.corpus.records import CorpusJob, DirectoryStore
from sentiart_core.analysis.corpus.sources import list_books
from sentiart_core.analysis.corpus.study import labelled_study
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing.files import File
from sentiart_core.scoring.settings import Settings
from sentiart_ui.views.corpus import collection as corpus_collection

pytestmark = pytest.mark.spaces


def make_zip_file(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return File("books.zip", buffer.getvalue())


@pytest.fixture(scope="module")
def records(novels_directory):
    return survey(list_books([novels_directory]), jobs=1)


def are_records_equal(actual, expected):
    pairs = list(zip(actual, expected, strict=True))
    return all(
        a.file == b.file
        and np.allclose(a.segments, b.segments, atol=1e-5)
        and np.allclose(a.arc.scores, b.arc.scores, atol=1e-5)
        and a.arc.level == pytest.approx(b.arc.level, abs=1e-5)
        for a, b in pairs
    )


def test_entry_names_keep_directories_only_on_collision():
    names = ["a/x.txt", "b/x.txt", "a/y.txt", "__MACOSX/._y.txt", ".DS_Store", "a/Thumbs.db"]
    archive = make_zip_file(dict.fromkeys(names, "text"))
    assert [entry.name for entry in list_books([archive])] == ["a/x.txt", "y.txt", "b/x.txt"]
    with pytest.raises(SentiArtError, match="at most 2 books"):
        list_books([archive], most=2)


def test_ending_outputs_one_row_per_readable_book(cli, novel_factory, tmp_path):
    members = {
        "all/a.txt": novel_factory(0, True),
        "all/b.txt": novel_factory(1, False),
        "all/c.epub": "no",
    }
    (tmp_path / "books.zip").write_bytes(make_zip_file(members).data)
    status, stdout, stderr = cli("ending", tmp_path / "books.zip", tmp_path / "missing.txt")
    table = pd.read_csv(io.StringIO(stdout))
    assert (status, table.file.tolist()) == (0, ["a.txt", "b.txt"])
    assert table.happy_probability[0] > 0.65 and table.happy_probability[1] < 0.35
    assert all(word in stderr for word in ("c.epub", "missing.txt", "macro F1"))


def test_ending_fails_with_one_line_error_for_single_invalid_book(cli, tmp_path):
    (tmp_path / "empty.txt").touch()
    status, stdout, stderr = cli("ending", tmp_path / "empty.txt")
    assert (status, stdout, stderr.count("\n"), "is empty" in stderr) == (1, "", 1, True)


def test_corpus_writes_the_whole_study(cli, novels_directory, tmp_path):
    labels = novels_directory.parent / "labels.csv"
    options = "--format", "svg", "--jobs", 1, "--group", "Genre"
    status, stdout, stderr = cli(
        "corpus", novels_directory, "--metadata", labels, "-o", tmp_path, *options
    )
    table = pd.read_csv(io.StringIO(stdout))
    assert status == 0 and table.f1[:6].min() > 0.9
    assert table.f1[6:8].tolist() == pytest.approx([1 / 3, 0.5], abs=0.01)
    assert "The period from 1871 has too few books" in stderr
    curve = pd.read_csv(tmp_path / "figure1.csv").set_index("final_segments").f1
    assert curve[4] == table.f1[2] and curve[1] == table.f1[0] and curve[74] < 0.9
    assert set(pd.read_csv(tmp_path / "figure2.csv").period) == {"up to 1830"}
    shares = pd.read_csv(tmp_path / "shares.csv")[["group", "books", "model_share"]]
    assert shares.to_numpy().tolist() == [["Gothic", 16, 0.5], ["sea", 8, 0.5]]
    assert {p.stem for p in tmp_path.glob("*.svg")} == {
        "figure1",
        "figure2",
        "shares",
        "mean_arcs",
        "heatmap",
        "level",
        "variability",
        "ending",
    }


def test_corpus_reports_missing_labels_and_counts_only_usable_books(
    cli, novels_directory, tmp_path
):
    books = tmp_path / "books"
    books.mkdir()
    for name, source in {"a": 1, "b": 2, "c": 3, "copy": 3}.items():
        shutil.copy(novels_directory / f"novel{source:02}.txt", books / f"{name}.txt")
    (books / "readme.txt").write_text("These are the novels that we read in the summer term.")
    (books / "bad.pdf").write_text("not a PDF")
    (books / "years.csv").write_text("file,year\na,1800\nb,1801\nc,1802\n")
    status, stdout, stderr = cli("corpus", books, "-o", books / "out", "--format", "svg")
    assert (status, "No book has a label" in stderr) == (0, True)
    assert stdout.splitlines()[1].startswith("up to 1830,3,0.6666")
    audit = pd.read_csv(books / "out" / "audit.csv").set_index("file").warnings
    assert "copy of “c.txt”" in audit["copy.txt"] and "not really" in audit["bad.pdf"]
    assert len(audit) == 6
    status, _, stderr = cli(
        "corpus", books, "-o", books / "out", "--metadata", books / "out/audit.csv"
    )
    assert (status, "would be lost" in stderr) == (1, True)


def test_mislabeled_book_is_listed_as_misclassified(records):
    facts = {r.file: {"happy_ending": i % 2 == 1 and i != 5} for i, r in enumerate(records)}
    study = labelled_study(build_corpus(records, facts))
    assert study.find_misclassified().file[:1].tolist() == ["novel05.txt"]
    assert "without an author: 24" in study.notes[0]
    with pytest.raises(SentiArtError, match="Too few books"):
        labelled_study(build_corpus(records[:8], facts))


def test_interrupted_run_resumes(novels_directory, records, tmp_path, monkeypatch):
    entries, store, processed_names = (
        list_books([novels_directory])[:5],
        DirectoryStore(tmp_path),
        [],
    )

    def interrupt_halfway(message, share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        survey(entries, store=store, progress=interrupt_halfway)
    (tmp_path / f"{CorpusJob().compute_cache_key(entries[0].open())}.json").write_text(
        '{"format": 1, "fi'
    )
    original_build_record = surveying.build_record
    monkeypatch.setattr(
        surveying,
        "build_record",
        lambda *a: processed_names.append(a[0]) or original_build_record(*a),
    )
    assert are_records_equal(survey(entries, store=store), records[:5])
    assert processed_names == ["novel00.txt", "novel03.txt", "novel04.txt"]


def test_cache_key_depends_on_content_and_settings():
    jobs = CorpusJob(), CorpusJob(Settings(exclude=("sea",)))
    assert (
        len({job.compute_cache_key(File("a.txt", text)) for job in jobs for text in (b"a", b"b")})
        == 4
    )


def test_parallel_results_match_serial(novels_directory, records):
    assert are_records_equal(survey(list_books([novels_directory]), jobs=2), records)


def test_cluster_results_match_serial(novels_directory, records):
    import distributed

    scheduler_options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    cluster_options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": scheduler_options,
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **cluster_options) as cluster:
        actual = survey(list_books([novels_directory])[:6], cluster=cluster.scheduler_address)
        with cluster.get_client() as client:
            executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert are_records_equal(actual, records[:6]) and sum(executed.values()) >= 6


def test_a_cluster_without_the_extra_names_the_install_command(cli, novels_directory, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, stderr = cli("ending", novels_directory, "--cluster", "unused")
    assert (status, 'pip install ".[cluster]"' in stderr) == (1, True)


def test_shared_server_rejects_upload_over_limit_and_keeps_existing_books(monkeypatch):
    monkeypatch.setattr(corpus_collection, "is_shared", lambda: True)
    collection = corpus_collection.Collection()
    collection.add_sources([File("first.txt", b"text")])
    with pytest.raises(SentiArtError, match="at most 500 books"):
        collection.add_sources([make_zip_file({f"{i}.txt": "text" for i in range(500)})])
    assert [entry.name for entry in collection.entries] == list(collection.sources) == ["first.txt"]


def test_implausible_year_is_questioned_by_name_and_not_used(records):
    years = {"novel00.txt": 184, "novel01.txt": 1840, "novel02.txt": 8140}
    corpus = build_corpus(records, {name: {"year": year} for name, year in years.items()})
    assert "novel00.txt (184), novel02.txt (8140)" in corpus.notes[0]
    assert corpus.table.warnings[0].startswith("Is the year 184 right?")
    assert corpus.table.period[:3].notna().tolist() == [False, True, False]
    ancient = build_corpus(records, {name: {"year": 170} for name in years})
    assert ancient.table.year[:3].tolist() == [170] * 3
