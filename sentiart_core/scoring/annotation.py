"""Annotation of a book for scoring: resolves its language and space, and finds forms and names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sentiart_core.cache import LRUCache
from sentiart_core.errors import SentiArtError
from sentiart_core.languages import Language, get_language
from sentiart_core.nlp import (
    DetectedNames,
    ForeignPassage,
    Tokens,
    WordForms,
    build_unknown_language_error,
    check_language,
    detect_language,
    find_foreign_passages,
    find_names,
    find_token_forms,
    require_tokens,
    tokenize_book,
)
from sentiart_core.parsing import Book
from sentiart_core.progress import ProgressCallback, ignore_progress
from sentiart_core.scoring.scorers.registry import SCORERS
from sentiart_core.scoring.settings import Settings
from sentiart_core.scoring.space_subset import find_space_subset
from sentiart_core.spaces import Space, find_catalog_entry, get_default_space, open_space


@dataclass(frozen=True, eq=False)
class AnnotatedText:
    """A book's tokens, forms and names. It has no reference to its Book, which avoids a cycle."""

    text: str
    language: Language
    tokens: Tokens
    forms: WordForms
    names: DetectedNames
    is_name: np.ndarray
    excluded: np.ndarray
    """For each token, whether its word is in `Settings.exclude` or it is in a foreign passage."""
    foreign_passages: Sequence[ForeignPassage]
    is_foreign: np.ndarray
    cache: LRUCache
    shared_cache: LRUCache
    """Like `cache`, but shared across name edits; for results that take minutes to compute."""

    @cached_property
    def ignored(self) -> np.ndarray:
        return self.is_name | self.excluded

    @cached_property
    def is_content(self) -> np.ndarray:
        """For each token, whether it is a content word and not a name or an excluded word."""
        return ~self.ignored & self.forms.is_content.take(self.forms.token_form_ids)

    @property
    def has_letter_case(self) -> bool:
        """False for a script without capitals, such as Arabic, in which no names are detected."""
        first_letters = np.array(self.tokens.types[:1000], "U1")
        return bool(
            np.mean(np.strings.islower(first_letters) | np.strings.isupper(first_letters)) > 0.5
        )

    def describe_foreign_passages(self) -> str:
        """A phrase such as "2 passages in French (310 words)", or "" if there are none."""
        count = len(self.foreign_passages)
        names = " and ".join(dict.fromkeys(p.language.name for p in self.foreign_passages))
        word_count = np.count_nonzero(self.is_foreign)
        return f"{count} passage{'s' * (count > 1)} in {names} ({word_count:,} words)" * (count > 0)

    @property
    def is_tagged(self) -> bool:
        """Whether word classes and lemmas are known."""
        return self.forms.dictionary is not None and self.forms.dictionary.annotations is not None


def detect_book_language(book: Book) -> Language | None:
    """The detected language, regardless of settings; None if it is ambiguous."""
    return book.cache.get_or_compute("language", lambda: detect_language(require_tokens(book)))


def resolve_language(book: Book, settings: Settings) -> Language:
    """`settings.language`, else the language of `settings.space`, else the detected language."""
    tokens = require_tokens(book)
    code = settings.language
    if code is None and settings.space and settings.uses_setting("space"):
        code = find_catalog_entry(settings.space).language
    if code is not None:
        selected = get_language(code)
        book.cache.get_or_compute(("checked", code), lambda: check_language(tokens, selected))
        return selected
    detected = detect_book_language(book)
    if detected is None and SCORERS[settings.scorer].needs_space:
        raise build_unknown_language_error()
    return detected or Language("und", "an unrecognised language")


def resolve_word_list_language(words: Sequence[str], settings: Settings) -> Language:
    return resolve_language(Book("\n\n".join(words)), settings)


def resolve_space_names(language: Language, settings: Settings) -> tuple[str | None, str | None]:
    """The names of the scoring space and of the space that supplies word classes and lemmas."""
    if settings.space and settings.uses_setting("space"):
        entry = find_catalog_entry(settings.space)
        if entry.language != language.code:
            raise SentiArtError(
                f"{entry.name} is a space for {get_language(entry.language).name}, not for "
                f"{language.name}; choose another space or language."
            )
        has_grammar = not entry.installed or open_space(entry.name).annotations is not None
        return entry.name, entry.name if has_grammar else next(iter(language.pipelines), entry.name)
    if settings.lexicon:
        return language.dictionary_space, language.dictionary_space
    if language_codes := SCORERS[settings.scorer].language_codes:
        return (language.default_space if language.code in language_codes else None,) * 2
    if not SCORERS[settings.scorer].needs_space:
        return (language.default_space if language.pipelines else None,) * 2
    return (get_default_space(language, not isinstance(settings.labels, str)),) * 2


def open_spaces(
    language: Language, settings: Settings, progress: ProgressCallback = ignore_progress
) -> tuple[Space | None, Space | None]:
    space, dictionary = (
        open_space(name, progress) if name else None
        for name in resolve_space_names(language, settings)
    )
    return space, dictionary


def annotate_book(
    book: Book, settings: Settings, progress: ProgressCallback = ignore_progress
) -> tuple[AnnotatedText, Space | None]:
    """The book's `AnnotatedText` and its scoring space. Annotations are cached on `book`."""
    language = resolve_language(book, settings)
    subset = find_space_subset(book, settings)
    space, dictionary = (subset, subset) if subset else open_spaces(language, settings, progress)
    tokens = tokenize_book(book)

    def find_forms_and_names() -> tuple[WordForms, DetectedNames, LRUCache]:
        forms = find_token_forms(tokens, language, dictionary)
        return forms, find_names(tokens, forms, language), LRUCache(4)

    def apply_name_edits() -> AnnotatedText:
        forms, names, shared_cache = book.cache.get_or_compute(
            ("forms", language.code, dictionary), find_forms_and_names
        )
        is_name = names.build_token_mask(settings.names, settings.not_names)
        foreign_passages = book.cache.get_or_compute(
            ("foreign", language.code), lambda: find_foreign_passages(book.text, tokens, language)
        )
        is_foreign = np.zeros(len(tokens), bool)
        for passage in foreign_passages:
            is_foreign[passage.start : passage.end] = True
        return AnnotatedText(
            text=book.text,
            language=language,
            tokens=tokens,
            forms=forms,
            names=names,
            is_name=is_name,
            excluded=names.match_keys(settings.exclude)[names.token_key_ids] | is_foreign,
            foreign_passages=foreign_passages,
            is_foreign=is_foreign,
            cache=LRUCache(32),
            shared_cache=shared_cache,
        )

    edits = settings.names, settings.not_names, settings.exclude
    return book.cache.get_or_compute(
        ("prose", language.code, dictionary, edits), apply_name_edits
    ), space
