"""Time SentiArt beside its peers, in each interface at three text sizes, and at its first start."""

import argparse
import os
import socket
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from playwright.sync_api import sync_playwright
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import sentiart_core as sentiart
from benchmarks.support import common
from benchmarks.support.page_times import measure_page_times
from benchmarks.support.serving import find_chromium, run_server
from sentiart_core import figures
from sentiart_core.analysis.arc import build_segment_table, search_book
from sentiart_core.analysis.characters import score_characters
from sentiart_core.nlp.tokenizer import tokenize_book
from sentiart_core.parsing.files import decode_text
from sentiart_core.parsing.tables.serialization import serialize_table
from sentiart_core.progress import ignore_progress
from sentiart_core.scoring.explanation import get_passage_text
from sentiart_core.scoring.segments import get_default_segment_count
from sentiart_core.spaces import install_pipeline
from sentiart_core.spaces.download import CHANNEL_ENV_VAR, download_pipeline
from sentiart_core.stats.significance import MIN_TEST_POINTS
from sentiart_core.workspace import build_turning_points_table, list_markers

WORD_COUNTS = {"115 words": 115, "100,000": 100_000, "1 million": 1_000_000}
MAX_GROWTH = 12
"""The limit on the ratio of time or memory between the last two sizes, which differ tenfold."""
QUERY = "love|fear*"
CONCATENATED_NOVELS = (
    "ward_robert-elsmere",
    "trollope_can-you-forgive-her",
    "dickens_dombey-and-son",
    "reade_hard-cash",
    "collins_the-woman-in-white",
)
BASELINE_NOVELS = (("en", "trollope_can-you-forgive-her"), ("de", "willkomm_weisse-sclaven"))


def get_rated_segment_count(path: Path) -> int:
    return max(get_default_segment_count(sentiart.read_book(path)), MIN_TEST_POINTS)


def write_inputs(data_directory: Path, directory: Path) -> list[Path]:
    """Write a prefix of five concatenated novels per WORD_COUNTS, with 30 random rating columns."""
    concatenated = sentiart.Book(
        "\n\n".join(
            decode_text(common.read_novel(data_directory, "en", name))
            for name in CONCATENATED_NOVELS
        )
    )
    paths = [directory / f"{word_count}.txt" for word_count in WORD_COUNTS.values()]
    for path, word_count in zip(paths, WORD_COUNTS.values(), strict=True):
        path.write_text(concatenated.text[: tokenize_book(concatenated).end[word_count]], "utf-8")
        ratings = np.random.default_rng(0).integers(1, 8, (30, get_rated_segment_count(path)))
        readers = {f"reader {i}": column for i, column in enumerate(ratings)}
        path.with_suffix(".csv").write_bytes(serialize_table(readers, ".csv"))
    return paths


def build_feature_cases(path: Path) -> dict[str, tuple[Callable[[Any], object], list[object]]]:
    """Map each feature name to its API call on an uncached book and its command-line arguments."""
    ratings, segment_settings = (
        path.with_suffix(".csv"),
        sentiart.Settings(segments=get_rated_segment_count(path)),
    )
    compute_arc = sentiart.compute_arc

    def run_ratings_fit(book: Any) -> object:
        return sentiart.fit_ratings(
            sentiart.read_ratings(ratings, book, segment_settings), segment_settings
        ).record()

    def search_neighbours(book: Any) -> object:
        book_arc = compute_arc(book)
        return sentiart.find_neighbours(
            "love", book_arc.space, among=book_arc.annotated_text.forms.words
        )

    def list_turning_points(book: Any) -> object:
        arc = compute_arc(book)
        return build_turning_points_table(arc, list_markers(arc))

    def build_report(book: Any) -> object:
        arc = compute_arc(book)
        markers = list_markers(arc)
        figure = figures.build_annotated_arc_figure(arc, (), markers)
        return figures.build_arc_report(
            arc, figure, markers, (), sentiart.Selection(), sentiart.Look()
        )

    return {
        "Text": (tokenize_book, ["text", path]),
        "Arc": (lambda book: build_segment_table(compute_arc(book)), ["arc", path]),
        "Arc of narration": (
            lambda book: compute_arc(book, sentiart.Settings(discourse="narration")).table(),
            ["arc", path, "--discourse", "narration"],
        ),
        "Turning points": (list_turning_points, ["turning-points", path]),
        "Search": (lambda book: search_book(book, QUERY).to_table(), ["search", path, QUERY]),
        "Report": (build_report, ["arc", path, "-o", path.with_suffix(".docx")]),
        "Arc in context": (
            lambda book: compute_arc(book, sentiart.Settings(scorer="context")).table(),
            ["arc", path, "--scorer", "context"],
        ),
        "Arc as PDF": (
            lambda book: sentiart.export_figure(sentiart.arc_figure(compute_arc(book)), ".pdf"),
            ["arc", path, "-o", path.with_suffix(".pdf")],
        ),
        "Ratings": (
            run_ratings_fit,
            ["fit", path, ratings, "--segments", segment_settings.segments],
        ),
        "Neighbours": (search_neighbours, ["neighbours", "love", "--book", path]),
        "Ending": (sentiart.judge_ending, ["ending", path]),
        "Characters": (
            lambda book: score_characters(
                compute_arc(book), sentiart.find_cast(book)
            ).compute_profile(),
            ["characters", path],
        ),
    }


def measure_api_call(call: Callable[[Any], object], path: Path) -> tuple[float, float]:
    """Return the median seconds and peak allocation in MB, or NaN if the text is refused."""
    try:
        seconds = common.measure_median_seconds(lambda: call(sentiart.read_book(path)), 3)
    except sentiart.SentiArtError:
        return np.nan, np.nan
    tracemalloc.start()
    call(sentiart.read_book(path))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak_bytes / 2**20


def print_scaling_table(title: str, measurements: dict[str, list[tuple[float, float]]]) -> None:
    """Print each feature's seconds and MB per text size, and their growth at the last size."""
    rows, excessive_names = [], []
    for name, sizes in measurements.items():
        growth = np.divide(sizes[-1], sizes[-2])
        cells = ["refused" if np.isnan(s) else f"{s:.3f} ({mb:.0f} MB)" for s, mb in sizes]
        rows.append([name, *cells, *(f"{ratio:.1f}×" for ratio in growth)])
        excessive_names += [name] * bool(growth.max() > MAX_GROWTH)
    common.print_table(title, ["", *WORD_COUNTS, "Time growth", "Memory growth"], rows)
    print(f"\nGrowth above {MAX_GROWTH}×: {', '.join(excessive_names) or 'none'}")


def benchmark_api(data_directory: Path, directory: Path) -> None:
    measurements: dict[str, list[tuple[float, float]]] = {}
    for path in write_inputs(data_directory, directory):
        for name, (call, _) in build_feature_cases(path).items():
            measurements.setdefault(name, []).append(measure_api_call(call, path))
    print_scaling_table("Python, from file to result (s)", measurements)


def benchmark_commands(data_directory: Path, directory: Path) -> None:
    measurements: dict[str, list[tuple[float, float]]] = {}
    for path in write_inputs(data_directory, directory):
        for name, (_, arguments) in build_feature_cases(path).items():
            command = [*common.SENTIART_COMMAND, *arguments]
            measurements.setdefault(name, []).append(common.measure_process(command, 3))
    print_scaling_table("Command line, whole process (s)", measurements)


def benchmark_pages(data_directory: Path, directory: Path) -> None:
    rows = measure_page_times(write_inputs(data_directory, directory))
    common.print_table("In Chromium (s)", ["", *WORD_COUNTS], rows)


def benchmark_first_start(data_directory: Path, directory: Path) -> None:
    """Time the first chart with an empty data directory, while the download has not finished."""
    rows = []
    with socket.create_server(("127.0.0.1", 0)) as channel, sync_playwright() as playwright:
        channel_url = f"http://127.0.0.1:{channel.getsockname()[1]}"  # it never responds
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--disable-gpu"]
        )
        for run in range(1, 4):
            page, home = browser.new_page(), str(directory / f"home-{run}")
            start = time.perf_counter()
            with (
                patch.dict(os.environ, {"SENTIART_HOME": home, CHANNEL_ENV_VAR: channel_url}),
                run_server() as (url, _),
            ):
                listening_seconds = time.perf_counter() - start
                page.goto(url)
                page.locator(".st-key-arc .gtitle").wait_for(timeout=120_000)
                rows.append([run, f"{listening_seconds:.1f}", f"{time.perf_counter() - start:.1f}"])
                page.close()
    header = ["Run", "Server listens", "Demo arc is drawn"]
    common.print_table("First start, from the command (s)", header, rows)


def benchmark_installation(data_directory: Path, directory: Path) -> None:
    """Time the preparation of the default spaces after their download (750 MB)."""
    rows = []
    with patch.dict(os.environ, SENTIART_HOME=str(directory)):
        for name in ("en_core_web_lg", "de_core_news_lg"):
            download_pipeline(name, ignore_progress)
            seconds = common.measure_median_seconds(partial(install_pipeline, name), 1)
            rows.append([name, f"{seconds:.0f}"])
    common.print_table("Preparing a downloaded space", ["", "Seconds"], rows)


def measure_slowest_change(path: Path) -> float:
    """Return the maximum seconds for the first change of a setting on an already scored book."""
    book = sentiart.read_book(path)
    sentiart.compute_arc(book)
    changes: list[dict[str, Any]] = [
        {"labels": "fear"},
        {"filter": "lemmas"},
        {"index": "lens"},
        {"segments": 500},
        {"by": "sentence"},
        {"window": 21},
    ]
    variants = [sentiart.Settings(**change) for change in changes]
    return max(
        common.measure_median_seconds(partial(sentiart.compute_arc, book, variant), 1)
        for variant in variants
    )


def measure_vader_seconds(path: Path) -> float:
    """Time VADER's scoring only, excluding sentence splitting."""
    arc = sentiart.compute_arc(sentiart.read_book(path), sentiart.Settings(by="sentence"))
    sentences = [get_passage_text(arc, i) for i in range(len(arc))]
    score_sentence = SentimentIntensityAnalyzer().polarity_scores
    return common.measure_median_seconds(
        lambda: [score_sentence(sentence) for sentence in sentences], 3
    )


def benchmark_baselines(data_directory: Path, directory: Path) -> None:
    columns = []
    for language, name in BASELINE_NOVELS:
        path = directory / f"{name}.txt"
        path.write_bytes(common.read_novel(data_directory, language, name).data)
        # Use syuzhet's default lexicon, its fastest, for German as well.
        syuzhet_seconds, _ = common.measure_process(common.build_syuzhet_command("arc", path), 3)
        command_seconds, peak_mb = common.measure_process(
            [*common.SENTIART_COMMAND, "arc", path], 9
        )
        context_seconds, _ = common.measure_process(
            [*common.SENTIART_COMMAND, "arc", path, "--scorer", "context"]
        )
        api_seconds, vader_duration = (
            measure_api_call(sentiart.compute_arc, path)[0],
            measure_vader_seconds(path),
        )
        columns.append(
            {
                "Words": f"{len(tokenize_book(sentiart.read_book(path))):,}",
                "syuzhet, whole process": f"{syuzhet_seconds:.2f} s",
                "`sentiart arc`": (
                    f"{command_seconds:.2f} s ({syuzhet_seconds / command_seconds:.1f}× faster), "
                    f"{peak_mb:.0f} MB"
                ),
                "With `--scorer context`": (
                    f"{context_seconds:.2f} s ({syuzhet_seconds / context_seconds:.1f}× faster)"
                ),
                "VADER, in process": f"{vader_duration:.2f} s",
                "File to arc, in process": (
                    f"{api_seconds:.2f} s ({vader_duration / api_seconds:.1f}× faster)"
                ),
                "Slowest change of setting": f"{measure_slowest_change(path) * 1000:.0f} ms",
            }
        )
    rows = [[row, *(column[row] for column in columns)] for row in columns[0]]
    common.print_table("Beside the peers", ["", *(name for _, name in BASELINE_NOVELS)], rows)


PARTS = {
    "peers": benchmark_baselines,
    "python": benchmark_api,
    "commands": benchmark_commands,
    "pages": benchmark_pages,
    "first-start": benchmark_first_start,
    "install": benchmark_installation,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="directory with the novels in endings/")
    parser.add_argument("parts", nargs="*", choices=list(PARTS), help="default: all")
    args = parser.parse_args()
    for name in args.parts or PARTS:
        with tempfile.TemporaryDirectory() as temporary_name:
            PARTS[name](args.data, Path(temporary_name))


if __name__ == "__main__":
    main()
