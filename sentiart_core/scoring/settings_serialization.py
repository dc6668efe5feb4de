"""Serialization of `Settings` to and from URL query parameters and JSON."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from sentiart_core.errors import SentiArtError
from sentiart_core.scoring.labels.label_lists import LabelList
from sentiart_core.scoring.labels.lexicon import Lexicon
from sentiart_core.scoring.settings import INTEGER_FIELDS, WORD_LIST_FIELDS, Settings

SETTINGS_FIELDS = tuple(field.name for field in fields(Settings) if field.name != "rating_runs")


def encode_settings_query(settings: Settings) -> dict[str, str]:
    """The non-default fields. A custom label list or lexicon is encoded as its content hash."""
    query = {}
    for name in SETTINGS_FIELDS:
        value = getattr(settings, name)
        if isinstance(value, LabelList | Lexicon):
            query[name] = value.key
        elif value != getattr(Settings, name):
            query[name] = ",".join(value) if name in WORD_LIST_FIELDS else str(value)
    return query


def decode_settings_query(
    query: Mapping[str, str], loaded_by_key: Mapping[str, LabelList | Lexicon]
) -> tuple[Settings, list[str]]:
    """The settings in `query`, and an error message for each parameter that was ignored."""
    settings, error_messages = Settings(), []
    for name in filter(query.__contains__, SETTINGS_FIELDS):
        text = query[name]
        value: object = text
        if name in ("labels", "lexicon") and text.startswith(name) and text in loaded_by_key:
            value = loaded_by_key[text]
        elif name == "lexicon" or (name == "labels" and text.startswith("labels-")):
            kind = "lexicon" if name == "lexicon" else "label list"
            error_messages.append(
                f"This link was made with someone's own {kind}, which a link cannot carry, "
                "so AAP is shown instead; load that list again or open a saved analysis."
            )
            continue
        if name in INTEGER_FIELDS and text.isdecimal() and len(text) < 10:
            value = int(text)
        elif name in WORD_LIST_FIELDS:
            value = tuple(filter(None, text.split(",")))
        try:
            settings = settings.copy_with(**{name: value})
        except SentiArtError as error:
            error_messages.append(f"A setting in this link was ignored. {error}")
    return settings, error_messages


def encode_settings_json(settings: Settings) -> dict[str, Any]:
    """All fields, with a custom label list or lexicon serialized in full."""
    serialized = {name: getattr(settings, name) for name in SETTINGS_FIELDS}
    if isinstance(settings.labels, LabelList):
        serialized["labels"] = asdict(settings.labels)
    if lexicon := settings.lexicon:
        serialized["lexicon"] = lexicon.to_json()
    return serialized


def decode_settings_json(serialized: Mapping[str, Any]) -> Settings:
    """Inverse of `encode_settings_json`. Invalid input raises TypeError, KeyError or similar."""
    values = dict(serialized)
    if isinstance(labels := values.get("labels"), dict):
        values["labels"] = LabelList(
            str(labels["name"]),
            tuple(map(str, labels["positive"])),
            tuple(map(str, labels["negative"])),
            tuple(map(float, labels.get("weights", ()))),
            str(labels.get("fitted_in", "")),
        )
    if (lexicon := values.get("lexicon")) is not None:
        values["lexicon"] = Lexicon.from_json(lexicon)
    for name in WORD_LIST_FIELDS:
        values[name] = tuple(map(str, values.get(name, ())))
    if not isinstance(values.get("space"), str | None):
        raise TypeError("space must be a string or None")
    return Settings(**values, rating_runs=())
