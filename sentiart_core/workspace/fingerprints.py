"""Fingerprints of the label lists, spaces and models that a saved file names but does not contain.

They are stored per language, because settings usually leave the language to be detected.
"""

import hashlib
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from sentiart_core import scoring
from sentiart_core.analysis.endings import Sections, has_ending_model, load_ending_model
from sentiart_core.errors import SentiArtError
from sentiart_core.languages import Language, get_language, list_supported_languages
from sentiart_core.parsing import Book
from sentiart_core.paths import ASSETS_DIRECTORY
from sentiart_core.scoring import BUILT_IN_LABELS, EMOTIONS, compute_content_hash
from sentiart_core.spaces import list_installed_names, list_installed_spaces
from sentiart_core.workspace.analysis import Analysis

type Fingerprints = dict[str, dict[str, str]]
"""For each language code, the fingerprint of each resource, by "kind:name"."""

_OTHER_LANGUAGES = "other"
"""The shared key of all languages without label lists of their own."""
_DESCRIPTIONS = {
    "labels": "the label list {}",
    "default_space": "the default vector space",
    "space": "the vector space {}",
    "scorer": "the model of the scorer “{}”",
    "ending_model": "the ending model",
}


def _get_language_key(language: Language) -> str:
    return language.code if language.has_own_labels else _OTHER_LANGUAGES


def _list_label_names(analysis: Analysis) -> list[str]:
    """The built-in lists that `analysis` selects, or that a page with saved choices plots."""
    settings = analysis.settings
    names = [*analysis.overlay_labels, *(analysis.norms_labels or ())]
    if isinstance(settings.labels, str) and not settings.lexicon:
        names.append(settings.labels)
    if analysis.cast_edits or analysis.plotted_characters or analysis.ending_sections != Sections():
        names += EMOTIONS
    return [name for name in BUILT_IN_LABELS if name in names]


@cache
def _hash_context_weights(space_name: str | None) -> str:
    path = scoring.CONTEXT_WEIGHTS_DIRECTORY / f"{space_name}.npz"
    return hashlib.sha256(path.read_bytes()).hexdigest()[:10] if path.exists() else ""


def _compute_language_fingerprints(
    analysis: Analysis, language: Language, installed_names: list[str]
) -> dict[str, str]:
    settings, default_space = analysis.settings, language.default_space
    if default_space is None:
        return {}
    fingerprints = {
        f"labels:{name}": scoring.resolve_label_list(name, language).key
        for name in _list_label_names(analysis)
    }
    scorers = {settings.scorer, *analysis.overlay_scorers}
    if "words" in scorers and (analysis.overlay_labels or not settings.lexicon):
        if settings.space is None:
            fingerprints["default_space:"] = default_space.removeprefix(f"{language.code}_")
        # A custom space has no version: its name ends in a hash of its content.
        # A space that is missing or unreadable has no fingerprint, and must not prevent saving.
        name = settings.space or default_space
        with suppress(OSError, ValueError, KeyError, TypeError, SentiArtError):
            if name in installed_names:
                fingerprints |= {f"space:{name}": i.version for i in list_installed_spaces([name])}
    if "context" in scorers:
        fingerprints["scorer:context"] = _hash_context_weights(default_space)
    if "encoder" in scorers:  # hashed, since the name can be a path on the user's computer
        fingerprints["scorer:encoder"] = compute_content_hash(scoring.get_encoder_name())
    if analysis.files and has_ending_model(language):
        fingerprints["ending_model:"] = compute_content_hash(load_ending_model())
    return fingerprints


def _list_possible_languages(analysis: Analysis) -> list[Language]:
    code = analysis.settings.language
    return [get_language(code)] if code else list_supported_languages()


def compute_fingerprints(analysis: Analysis) -> Fingerprints:
    """The fingerprints to store with `analysis`. Nothing is downloaded."""
    fingerprints: Fingerprints = {}
    installed_names = list_installed_names()
    for language in _list_possible_languages(analysis):
        by_resource = fingerprints.setdefault(_get_language_key(language), {})
        by_resource |= _compute_language_fingerprints(analysis, language, installed_names)
    return fingerprints


def load_format_1_fingerprints() -> Fingerprints:
    """The fingerprints of releases 0.1.0 and 0.1.1, which did not store any."""
    return tomllib.loads((ASSETS_DIRECTORY / "format_1_fingerprints.toml").read_text("utf-8"))


def _find_changed_keys(analysis: Analysis, language: Language) -> list[str]:
    saved = analysis.saved_fingerprints
    by_resource = saved.get(language.code) or saved.get(_OTHER_LANGUAGES, {})
    current = _compute_language_fingerprints(analysis, language, list_installed_names())
    return [key for key, value in current.items() if by_resource.get(key, value) != value]


def _describe_resources(keys: Iterable[str]) -> str:
    *others, last = (
        _DESCRIPTIONS[kind].format(BUILT_IN_LABELS[name] if kind == "labels" else name)
        for kind, _, name in (key.partition(":") for key in keys)
    )
    text = f"{', '.join(others)} and {last} have" if others else f"{last} has"
    return text[0].upper() + text[1:]


def list_change_notes(analysis: Analysis, book: Book | None = None) -> tuple[str, ...]:
    """A note that names the resources that changed since `analysis` was saved; empty if none did.

    If neither the settings nor `book` give the language, only changes that apply to every language
    in `analysis.saved_fingerprints` are named.
    """
    if not analysis.saved_fingerprints:
        return ()
    try:
        languages = (
            [scoring.resolve_language(book, analysis.settings)]
            if book
            else [
                language
                for language in _list_possible_languages(analysis)
                if _get_language_key(language) in analysis.saved_fingerprints
            ]
        )
    except SentiArtError:
        return ()  # scoring raises the same error, so there is no result to compare
    changed = [_find_changed_keys(analysis, language) for language in languages] or [[]]
    keys = [key for key in changed[0] if all(key in others for others in changed)]
    if not keys:
        return ()
    return (
        f"{_describe_resources(keys)} changed since this file was saved, so results can differ "
        "from those you saw then; check any that you have quoted.",
    )
