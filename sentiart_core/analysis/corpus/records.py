"""Per-book results of a corpus run and their on-disk cache."""

import base64
import hashlib
import json
import logging
import math
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from sentiart_core import __version__
from sentiart_core.analysis.corpus.book_arcs import (
    BookArc,
    ScoredWords,
    compute_book_arc,
    is_rescorable,
)
from sentiart_core.analysis.endings import (
    EmotionLexicon,
    compute_sentiment_profile,
    compute_text_fingerprint,
    extract_book_settings,
    has_ending_model,
    judge_ending,
    load_ending_model,
)
from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import DEFAULT_SELECTION, Book, File, Selection, read_book
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring import (
    Settings,
    annotate_book,
    build_coverage_notes,
    encode_settings_query,
    get_character_span,
)

RECORD_FORMAT_VERSION = 2
CLOSING_WORD_COUNT = 30

_logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class BookRecord:
    """A book that could not be read has only its `file` and a `problem`."""

    file: str
    problem: str = ""
    title: str = ""
    author: str = ""
    language: str = ""
    words: int = 0
    coverage: float = math.nan
    source: str = ""
    """The vector space or lexicon behind `segments`."""
    closing: str = ""
    warnings: tuple[str, ...] = ()
    probability: float = math.nan
    verdict: str = ""
    fingerprint: str = ""
    segments: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    """75 rows of the 11 values; empty for a language without word lists for them."""
    arc: BookArc = field(default_factory=BookArc, repr=False)
    scored_words: ScoredWords | None = field(default=None, repr=False)
    """Only in a store: `survey` drops it, so that memory does not grow with the books' length."""
    settings: Settings = field(default_factory=Settings, repr=False)
    """Those of `arc`. `survey` sets it, and a store omits it."""


@dataclass(frozen=True)
class CorpusJob:
    """The options applied to every book of a corpus."""

    settings: Settings = field(default_factory=Settings)
    lexicon: EmotionLexicon | None = None
    selection: Selection = DEFAULT_SELECTION
    include_arc: bool = True

    def __post_init__(self) -> None:
        if self.include_arc and self.settings.rates_passages:
            raise SentiArtError(
                "A corpus cannot use the scorer “llm”, which would send every passage of every "
                "book to a language model; choose words, context or encoder."
            )

    def compute_cache_key(self, file: File) -> str:
        """Hash the file's name and content, the options, and the model and package versions.

        The key omits the label list and the index if `ArcRescorer` can change them.
        """
        versions = RECORD_FORMAT_VERSION, __version__, load_ending_model()["version"]
        settings = self.settings if self.include_arc else extract_book_settings(self.settings)
        if is_rescorable(settings):
            settings = settings.copy_with(labels=Settings.labels, index=Settings.index)
        scoring_options = encode_settings_query(settings), self.lexicon and self.lexicon.key
        key_json = json.dumps([versions, scoring_options, asdict(self.selection), file.name])
        digest = hashlib.sha256(key_json.encode())
        digest.update(file.data)
        return digest.hexdigest()[:32]


def _analyze_book(name: str, book: Book, job: CorpusJob, progress: ProgressCallback) -> BookRecord:
    settings = extract_book_settings(job.settings).copy_with(
        lexicon=job.lexicon and job.lexicon.rows
    )
    annotated_text, warnings = annotate_book(book, settings, progress)[0], book.warnings
    word_count = len(annotated_text.tokens)
    start, end = get_character_span(book, word_count - CLOSING_WORD_COUNT, word_count)
    record = BookRecord(
        name,
        title=book.title,
        author=book.author,
        language=annotated_text.language.code,
        words=word_count,
        closing=" ".join(book.text[start:end].split())[-1000:],
        fingerprint=compute_text_fingerprint(annotated_text),
    )
    if job.include_arc:
        arc, scored_words, arc_warnings = compute_book_arc(book, job.settings, progress)
        record = replace(record, arc=arc, scored_words=scored_words, coverage=arc.coverage)
        warnings += arc_warnings
    try:
        profile = compute_sentiment_profile(book, job.settings, job.lexicon, progress)
    except SentiArtError as error:
        if not record.arc.scores.size:
            raise
        return replace(record, warnings=tuple(dict.fromkeys((*warnings, str(error)))))
    segments = profile.segments.astype(np.float32)
    record = replace(record, coverage=profile.coverage, source=profile.source, segments=segments)
    warnings += build_coverage_notes(profile.coverage, settings)
    if has_ending_model(annotated_text.language):
        verdict = judge_ending(book, job.settings, progress)
        record = replace(record, probability=verdict.probability, verdict=verdict.word)
        warnings += verdict.notes
    else:
        warnings += (f"The ending model has no word lists for {annotated_text.language.name}.",)
    return replace(record, warnings=tuple(dict.fromkeys(warnings)))


def build_record(
    name: str, file: File, job: CorpusJob, progress: ProgressCallback = ignore_progress
) -> BookRecord:
    """Analyze `file`. Errors are returned in `problem`, so that one book cannot abort a run."""
    try:
        return _analyze_book(name, read_book(file, job.selection), job, progress)
    except SentiArtError as error:
        return BookRecord(name, str(error))
    except Exception as error:
        _logger.exception("Internal error while analysing %r", file.name)
        return BookRecord(
            name,
            f"“{file.name}” could not be analysed because of an error in SentiArt "
            f"({type(error).__name__}); please report it with the traceback from the terminal "
            "or server log.",
        )


def _encode_json_value(value: Any) -> dict[str, Any]:
    if not isinstance(value, np.ndarray):
        return vars(value)
    data = base64.b64encode(value.tobytes()).decode()
    return {"dtype": value.dtype.str, "shape": value.shape, "data": data}


def _decode_json_object(stored: dict[str, Any]) -> Any:
    """Inverse of `_encode_json_value` for an array. In other objects, lists become tuples."""
    if "dtype" in stored:
        data = base64.b64decode(stored["data"])
        return np.frombuffer(data, stored["dtype"]).reshape(stored["shape"])
    return {key: tuple(item) if isinstance(item, list) else item for key, item in stored.items()}


class DirectoryStore:
    """Stores one JSON file per record, so that an interrupted run can resume."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        try:
            directory.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SentiArtError(
                f"The directory “{directory}” cannot be created ({error.strerror}); choose another."
            ) from None

    def get(self, key: str) -> BookRecord | None:
        """Return None if the file for `key` is missing, truncated or in another format version."""
        try:
            text = (self._directory / f"{key}.json").read_text("utf-8")
            stored: dict[str, Any] = json.loads(text, object_hook=_decode_json_object)
            if stored.pop("format") != RECORD_FORMAT_VERSION:
                return None
            stored["arc"] = BookArc(**stored["arc"])
            if stored["scored_words"]:
                stored["scored_words"] = ScoredWords(**stored["scored_words"])
            return BookRecord(**stored)
        except OSError, ValueError, KeyError, TypeError, AttributeError:
            return None

    def __setitem__(self, key: str, record: BookRecord) -> None:
        fields = {name: value for name, value in vars(record).items() if name != "settings"}
        stored = json.dumps({"format": RECORD_FORMAT_VERSION, **fields}, default=_encode_json_value)
        try:
            (self._directory / f"{key}.json").write_text(stored, "utf-8")
        except OSError as error:
            raise SentiArtError(
                f"“{self._directory}” cannot be written ({error.strerror}); "
                "check its permissions and free disk space, and run again."
            ) from None
