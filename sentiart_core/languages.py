"""Per-language data, loaded from assets/languages.toml."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from sentiart_core.errors import SentiArtError
from sentiart_core.paths import ASSETS_DIRECTORY

WordSet = frozenset[str]
RewriteRules = tuple[tuple[str, str], ...]
LABEL_SOURCE_LANGUAGE = "en"
"""The language whose label lists are borrowed. Pooling several languages scores no better."""


@dataclass(frozen=True, eq=False)
class Language:
    """One entry of assets/languages.toml, whose header comment documents the fields."""

    code: str
    name: str
    pipelines: dict[str, int] = field(default_factory=dict)
    multilingual: bool = False
    negating_prefixes: WordSet = frozenset()
    capital_nouns: bool = False
    clitics: RewriteRules = ()
    respellings: RewriteRules = ()
    common: WordSet = frozenset()
    function: WordSet = frozenset()
    abbreviations: WordSet = frozenset()
    before_ordinal: WordSet = frozenset()
    determiners: WordSet = frozenset()
    titles: WordSet = frozenset()
    speech: WordSet = frozenset()
    name_endings: WordSet = frozenset()
    personified: WordSet = frozenset()
    sacred: WordSet = frozenset()
    male: WordSet = frozenset()
    female: WordSet = frozenset()
    ranks: WordSet = frozenset()
    married_titles: WordSet = frozenset()
    unmarried_titles: WordSet = frozenset()
    common_titles: WordSet = frozenset()
    kinship_titles: WordSet = frozenset()
    male_names: WordSet = frozenset()
    female_names: WordSet = frozenset()
    nicknames: WordSet = frozenset()
    first_person: WordSet = frozenset()
    title_forms: RewriteRules = ()
    he: WordSet = frozenset()
    she: WordSet = frozenset()
    particles: WordSet = frozenset()
    articles: WordSet = frozenset()
    locatives: WordSet = frozenset()
    place_examples: WordSet = frozenset()
    calendar: WordSet = frozenset()
    archaic_cases: RewriteRules = ()
    kinship_terms: WordSet = frozenset()
    non_names: WordSet = frozenset()

    @property
    def default_space(self) -> str | None:
        if self.multilingual:
            return f"{self.code}_{'combined' if self.pipelines else 'multilingual'}"
        return next(iter(self.pipelines), None)

    @property
    def dictionary_space(self) -> str | None:
        """The smallest built-in space with the default space's word classes and lemmas."""
        return next(iter(self.pipelines), self.default_space)

    @cached_property
    def has_own_labels(self) -> bool:
        return (ASSETS_DIRECTORY / "labels" / f"{self.code}.toml").exists()

    @property
    def has_labels(self) -> bool:
        """Whether built-in label lists apply: its own, or those of `LABEL_SOURCE_LANGUAGE`."""
        return self.multilingual or self.has_own_labels


def _parse_field_value(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(tuple, value))
    return frozenset(value.split()) if isinstance(value, str) else value


@cache
def load_languages() -> dict[str, Language]:
    """Return every detectable language, keyed by language code."""
    table = tomllib.loads((ASSETS_DIRECTORY / "languages.toml").read_text("utf-8"))
    names = table.pop("other_languages")
    table |= {code: {"name": name, "multilingual": True} for code, name in names.items()}
    return {
        code: Language(
            code, row.pop("name"), **{key: _parse_field_value(value) for key, value in row.items()}
        )
        for code, row in table.items()
    }


def list_supported_languages() -> list[Language]:
    """Return the languages that have a built-in vector space and label lists."""
    return [language for language in load_languages().values() if language.default_space]


@cache
def merge_language_column(column: str) -> WordSet:
    """Return the union of the `Language` field named `column` over all languages."""
    return frozenset().union(*(getattr(language, column) for language in load_languages().values()))


def get_language(name: str) -> Language:
    """Look up a language by code or English name. An unlisted code gives an empty `Language`."""
    normalized_name = name.strip().lower()
    for language in load_languages().values():
        if normalized_name in (language.code, language.name.lower()):
            return language
    if re.fullmatch(r"[a-z]{2,3}", normalized_name):
        return Language(normalized_name, f"the language '{normalized_name}'")
    codes = ", ".join(x.code for x in load_languages().values() if x.has_own_labels)
    raise SentiArtError(f"'{name}' is not a language code; give one such as {codes}.")
