"""Assigns roles to the columns of a lexicon or of word norms."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from sentiart_core.errors import SentiArtError
from sentiart_core.languages import load_languages
from sentiart_core.parsing import (
    IGNORED_ROLE,
    ColumnMapping,
    Roles,
    Table,
    get_assigned_roles,
    get_column_names,
    normalize_column_name,
    resolve_roles,
)
from sentiart_core.scoring.labels.poles import (
    MAGNITUDE_HEADERS,
    METADATA_HEADER,
    POLE_HEADERS,
    WORD_HEADERS,
    is_pole_column,
    separates_values,
)

NRC_CATEGORIES = (
    *("anger", "anticipation", "disgust", "fear", "joy"),
    *("negative", "positive", "sadness", "surprise", "trust"),
)
LEXICON_WORD_HEADERS = ("wordlower", *WORD_HEADERS, "worduc", "englishword", "englishen", "english")
"""In order of preference."""
TAGGED_WORD = re.compile(r"(.+)\|[A-Z]+")
_ROLES = {
    "word": "Words",
    "value": "The values to use",
    "alternative": "Other values",
    "pole": "Each value's sign",
    "category": "Each value's category",
    "language": "Each word's language",
    "translation": "Translations",
    "inflections": "Inflections",
    "class": "Word class",
}
_COLUMN_ALIASES = {
    "valence": "vmeansum emomean happs happinessaverage valenz valenza valencemean valmean",
    "valence_sd": "vsdsum emostd stddev happinessstandarddeviation valencesd valsd",
    "arousal": "ameansum arousalmean aromean",
    "arousal_sd": "asdsum arousalstd arousalsd",
    "dominance": "dmeansum",
    "imageability": "imagemean",
    "aap": "aapz",
    "anger": "angz",
    "fear": "fearz",
    "disgust": "disgz",
    "happiness": "hapz",
    "sadness": "sadz",
    "surprise": "surpz",
    "value": "wert valore valeur valor waarde",
}
_COLUMN_BY_ALIAS = {
    alias: name for name, aliases in _COLUMN_ALIASES.items() for alias in aliases.split()
}
_BIPOLAR_NAMES = ("aap", "valence", "polarity")
"""Columns that cannot mean anything but the values to use, in order of preference."""
_GENERIC_NAMES = ("value", "score", "sentiment", *MAGNITUDE_HEADERS, "rating", "mean")
_OTHER_DIMENSIONS = ("arousal", "dominance", "imageability", "concreteness")
MAIN_VALUE_NAMES = (*_BIPOLAR_NAMES, *_GENERIC_NAMES)
"""Columns that a lexicon's title does not need to mention."""
_STD_NAME = re.compile(r".*(?:sd|std)")
_SAMPLE_ROW_COUNT = 2000
_MAX_POLE_COUNT = 3
_MAX_CATEGORY_COUNT = 50


def normalize_value_name(header: str) -> str:
    """Return the name by which a column of values is selected, such as "valence" for "happs"."""
    key = normalize_column_name(header)
    return _COLUMN_BY_ALIAS.get(key) or re.sub(r"[\W_]+", "_", header.casefold()).strip("_")


def list_value_names(table: Table) -> list[str]:
    """Return `normalize_value_name` of each header, or "column_3" if that is empty."""
    return [
        normalize_value_name(header) or normalize_value_name(name)
        for header, name in zip(table.header, get_column_names(table), strict=True)
    ]


@cache
def _build_language_codes_by_header() -> dict[str, str]:
    return {
        normalize_column_name(language.name + suffix): code
        for code, language in load_languages().items()
        for suffix in ("", "word", code)
    }


def find_header_language(header: str) -> str | None:
    """Return the language code for a header such as "German Word", "German (de)" or "German"."""
    return _build_language_codes_by_header().get(normalize_column_name(header))


class _RoleInference:
    """Fills in `roles`, which holds "" for each column that the user has not assigned."""

    def __init__(self, table: Table, assigned: list[str]) -> None:
        self.table, self.roles, self.uncertain = table, assigned, list[int]()
        self.sample = replace(table, rows=table.rows[:: len(table.rows) // _SAMPLE_ROW_COUNT + 1])
        self.names = list_value_names(table)
        self.numeric = [c for c in range(len(assigned)) if self.sample.is_numeric(c)]
        self.texts = sorted(set(range(len(assigned))).difference(self.numeric))
        self.cells = {c: {row[c].lower() for row in table.rows} - {""} for c in self.texts}

    def list_unassigned(self, columns: list[int]) -> list[int]:
        return [column for column in columns if not self.roles[column]]

    def assign_role(self, role: str, candidates: list[int], is_firm: bool = True) -> None:
        """Give `role`, if no column has it, to the first candidate that has no role yet."""
        candidates = self.list_unassigned(candidates)
        if candidates and role not in self.roles:
            self.roles[candidates[0]] = role
            if len(candidates) > 1 or not is_firm:
                self.uncertain += candidates

    def find_named(self, *headers: str) -> list[int]:
        named_column = self.table.find_column(*headers)
        return [column for column in self.texts if column == named_column]

    def assign_word_roles(self) -> None:
        rows = self.sample.rows
        categories = [c for c in self.texts if self._is_nrc_category_column(c)]
        self.assign_role("category", categories)
        self.assign_role("word", self.find_named(*LEXICON_WORD_HEADERS))
        tagged = [c for c in self.texts if all(TAGGED_WORD.fullmatch(r[c]) for r in rows[:20])]
        self.assign_role("word", tagged)
        candidates = [
            column
            for column in self.list_unassigned(self.texts)
            if not is_pole_column(self.sample, column) and not self._has_number_lists(column)
        ]
        max_count = max((len(self.cells[column]) for column in candidates), default=0)
        self.assign_role("word", [c for c in candidates if len(self.cells[c]) > max_count / 2])
        if tagged:  # SentiWS
            self.assign_role("inflections", [c for c in self.texts if c == tagged[0] + 2])
        if self.find_named("word lower"):  # BAWL-R
            self.assign_role("class", self.find_named("word class"))
        if "category" in self.roles:
            self.assign_role("language", self.find_named("lang", "language"))
        for column in self.list_unassigned(self.texts):
            if find_header_language(self.table.header[column]):
                self.roles[column] = "translation"

    def _is_nrc_category_column(self, column: int) -> bool:
        categories = self.cells[column].intersection(NRC_CATEGORIES)
        matched_count = sum(row[column].lower() in categories for row in self.sample.rows)
        has_flags = any(
            set(self.sample.get_texts(other)) == {"0", "1"} for other in self.numeric[-1:]
        )
        return matched_count > len(self.sample.rows) / 2 and (len(categories) > 2 or has_flags)

    def _has_number_lists(self, column: int) -> bool:
        """Whether `column` holds each rater's number, as the last one of VADER's lexicon does."""
        return all(re.fullmatch(r"\[[\d, -]+\]", cell) for cell in self.sample.get_texts(column))

    def assign_value_role(self, value_name: str | None) -> None:
        names = self.names
        self.assign_role("value", [c for c in self.numeric if names[c] == value_name][:1])
        candidates = [
            column
            for column in self.list_unassigned(self.numeric)
            if not self.table.has_header
            or not (
                METADATA_HEADER.fullmatch(normalize_value_name(self.table.header[column]))
                or _STD_NAME.fullmatch(names[column])
            )
        ]
        if any(names[column] in MAGNITUDE_HEADERS for column in candidates):
            candidates = [c for c in candidates if not self._has_only_signs(c)] or candidates
        bipolar = [c for name in _BIPOLAR_NAMES for c in candidates if names[c] == name]
        generic = [c for name in _GENERIC_NAMES for c in candidates if names[c] == name]
        unknown = [c for c in candidates if c not in generic and names[c] not in _OTHER_DIMENSIONS]
        if bipolar and (len(candidates) == 1 or not self._has_only_signs(bipolar[0])):
            self.assign_role("value", bipolar[:1])
        elif {"positive", "negative"} <= {names[column] for column in candidates}:
            return  # Their difference is the polarity.
        elif any(map(self._has_number_lists, self.texts)):
            self.assign_role("value", candidates[:1])
        else:
            self.assign_role("value", generic + unknown or candidates)
        if not any(is_pole_column(self.sample, column) for column in self.texts):
            self.assign_role("value", self.numeric, is_firm=False)

    def _has_only_signs(self, column: int) -> bool:
        return {"-1", "1"} <= set(self.sample.get_texts(column)) <= {"-1", "0", "1", ""}

    def assign_sign_roles(self) -> None:
        """Find a column that changes what the values mean: their poles or their categories."""
        poles = [column for column in self.texts if is_pole_column(self.sample, column)]
        if "value" not in self.roles:
            self.assign_role("pole", poles)
            return
        value_column = self.roles.index("value")
        value_name = self.names[value_column]
        others = self.list_unassigned(self.texts)
        word_count = len(self.cells.get(self.roles.index("word"), ()))
        if "category" not in self.roles and word_count < 0.75 * len(self.table.rows):
            categories = [c for c in others if 1 < len(self.cells[c]) <= _MAX_CATEGORY_COUNT]
            self.assign_role("category", categories, is_firm=False)
        values = self.table.parse_numbers(value_column)
        if np.any(values < 0) or value_name in _OTHER_DIMENSIONS or "category" in self.roles:
            return
        is_bipolar = value_name in _BIPOLAR_NAMES
        if is_bipolar and all(separates_values(self.table, c, values) for c in poles):
            return
        is_magnitude = value_name in MAGNITUDE_HEADERS
        self.assign_role("pole", poles, is_firm=is_magnitude)
        signs = [column for column in self.numeric if self._has_only_signs(column)]
        named_signs = [column for column in signs if self.names[column] in POLE_HEADERS]
        self.assign_role("pole", named_signs, is_firm=is_magnitude)
        self.assign_role("pole", signs, is_firm=False)
        if "pole" not in self.roles:  # The poles may have names that we do not know.
            max_count = min(_MAX_POLE_COUNT, len(self.table.rows) - 1)
            others = self.list_unassigned(self.texts)
            self.uncertain += [c for c in others if 1 < len(self.cells[c]) <= max_count]


def resolve_lexicon_roles(table: Table, roles: Roles, value_name: str | None) -> ColumnMapping:
    """Return the roles of `table`. The column named `value_name`, if any, is the one to use."""
    inference = _RoleInference(table, get_assigned_roles(table, _ROLES, roles))
    inference.assign_word_roles()
    has_poles = any(is_pole_column(inference.sample, column) for column in inference.texts)
    if not inference.texts or not (inference.numeric or has_poles):
        raise SentiArtError(
            f"“{table.name}” is not a lexicon; it needs a column of words and a column of numbers."
        )
    inference.assign_value_role(value_name)
    if "word" in inference.roles:
        inference.assign_sign_roles()
    guesses = [
        role or ("alternative" if column in inference.numeric else IGNORED_ROLE)
        for column, role in enumerate(inference.roles)
    ]
    return resolve_roles(table, _ROLES, guesses, inference.uncertain, roles)
