"""Evaluate the ending model, replicate Table 2 of Jannidis et al., and time `sentiart corpus`.

The NRC lexicon is exported from R's syuzhet with $RSCRIPT, or else with the Rscript on PATH.
"""

import subprocess
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks.support.common import (
    SENTIART_COMMAND,
    build_syuzhet_command,
    parse_data_directory,
    print_table,
)
from sentiart_core.analysis.corpus.batch_processing import survey
from sentiart_core.analysis.corpus.corpus_table import build_corpus
from sentiart_core.analysis.corpus.metadata import match_metadata, read_metadata_table
from sentiart_core.analysis.corpus.records import CorpusJob
from sentiart_core.analysis.corpus.sources import list_books
from sentiart_core.analysis.corpus.study import labelled_study
from sentiart_core.analysis.endings.sentiment_profile import read_emotion_lexicon
from sentiart_core.parsing.files import File
from sentiart_core.stats.cross_validation import plan_folds
from training.ending import (
    LANGUAGES,
    NovelDataset,
    compute_metrics,
    cross_validate_model,
    fit_with_best_c,
    predict_probabilities,
    read_novels,
)

_NRC_EXPORT_SCRIPT = (
    'write.table(syuzhet::get_sentiment_dictionary("nrc", "german")[, -1], '
    'sep = "\\t", quote = FALSE, row.names = FALSE)'
)


def _format_interval(f1: float, low: float, high: float) -> str:
    return f"{f1:.3f} ({low:.2f}–{high:.2f})"


def predict_untested_languages(novels: NovelDataset) -> np.ndarray:
    """Predict each language with the fallback variant, trained on the other languages."""
    contrast_novels, probabilities = novels.keep_contrast_features(), np.zeros(len(novels.y))
    folds = plan_folds(novels.table.author.to_numpy(str), 1).test[0]
    for language_code in LANGUAGES:
        in_language = novels.scaling_group == language_code
        variants = fit_with_best_c(contrast_novels, folds & ~in_language)
        probabilities[in_language] = predict_probabilities(contrast_novels, variants)[in_language]
    return probabilities[None]


def benchmark_model(data_directory: Path) -> None:
    novels, rows = read_novels(data_directory), []
    held_out, all_books = cross_validate_model(novels), np.ones(len(novels.y), bool)
    for name, probabilities, book_mask in (
        ("Pooled", held_out, all_books),
        ("High-confidence labels", held_out, (novels.table.confidence == "high").to_numpy()),
        ("As untested languages", predict_untested_languages(novels), all_books),
        *((code, held_out, novels.scaling_group == code) for code in LANGUAGES),
    ):
        metrics = compute_metrics(novels, probabilities, book_mask)
        scores = _format_interval(*metrics["f1"]), f"{metrics['brier']:.3f}"
        percentages = f"{metrics['clear']:.0%}", f"{metrics['right_when_clear']:.0%}"
        rows.append([name, metrics["books"], *scores, *percentages])
    header = ["Novels", "Books", "Macro F1 (95%)", "Brier", "Clear verdicts", "Right when clear"]
    print_table("The ending model, authors held out", header, rows)
    is_happy = np.broadcast_to(novels.y, held_out.shape)
    bin_masks = [np.minimum(held_out * 5, 4).astype(int) == index for index in range(5)]
    rows = [[f"{held_out[mask].mean():.2f}", f"{is_happy[mask].mean():.2f}"] for mask in bin_masks]
    print_table("Calibration", ["Mean probability", "Share of happy endings"], rows)


def replicate_table_2(data_directory: Path) -> None:
    nrc = subprocess.check_output(
        [build_syuzhet_command("", data_directory)[0], "-e", _NRC_EXPORT_SCRIPT]
    )
    configurations = {
        "German, NRC": ("de", read_emotion_lexicon([File("NRC.txt", nrc)])),
        "German, label lists": ("de", None),
        "English, label lists": ("en", None),
    }
    columns = []
    for language_code, lexicon in configurations.values():
        entries = list_books([data_directory / "endings" / f"novels_{language_code}.zip"])
        labels = read_metadata_table(
            File.open(data_directory / "endings" / f"labels_{language_code}.csv")
        )
        metadata = match_metadata([labels], entries).by_file
        records = survey(
            [entry for entry in entries if entry.name in metadata], CorpusJob(lexicon=lexicon)
        )
        table = labelled_study(build_corpus(records, metadata)).table
        columns.append(list(map(_format_interval, table.f1, table.low, table.high, strict=True)))
    published_f1 = table.paper_f1.map("{:.2f}".format).replace("nan", "")
    rows = zip(table.features, published_f1, *columns, strict=False)
    print_table(
        "Table 2, macro F1 (95%)", ["Features", "The paper, on its novels", *configurations], rows
    )


def _measure_corpus_command(*arguments: object) -> tuple[str, str]:
    """Return the seconds and the process tree's peak PSS in MB (shared pages count once)."""
    start, peak_pss = time.perf_counter(), 0
    redirections = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([*SENTIART_COMMAND, "corpus", *map(str, arguments)], **redirections)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            process_tree = [process, *process.children(recursive=True)]
            peak_pss = max(peak_pss, sum(member.memory_full_info().pss for member in process_tree))
        time.sleep(0.25)
    assert process.returncode == 0
    return f"{time.perf_counter() - start:.1f}", f"{peak_pss / 1e6:.0f}"


def benchmark_speed(data_directory: Path) -> None:
    novels, labels = (
        data_directory / "endings" / name for name in ("novels_de.zip", "labels_de.csv")
    )
    with tempfile.TemporaryDirectory() as temporary_name:
        directory = Path(temporary_name)
        with zipfile.ZipFile(novels) as archive:
            for copy_index in range(3):
                archive.extractall(directory / "books" / str(copy_index))
        study_arguments = novels, "--metadata", labels, "-o", directory / "study"
        rows = [
            (
                "174 German novels, ZIP to finished study",
                *_measure_corpus_command(*study_arguments),
            ),
            ("The same again, resumed", *_measure_corpus_command(*study_arguments)),
            (
                "174 files, no metadata",
                *_measure_corpus_command(directory / "books" / "0", "-o", directory / "once"),
            ),
            (
                "522 files (each three times)",
                *_measure_corpus_command(directory / "books", "-o", directory / "thrice"),
            ),
        ]
    print_table("sentiart corpus", ["Run", "Seconds", "Peak MB, all processes"], rows)


if __name__ == "__main__":
    data_directory = parse_data_directory(__doc__)
    benchmark_model(data_directory)
    replicate_table_2(data_directory)
    benchmark_speed(data_directory)
