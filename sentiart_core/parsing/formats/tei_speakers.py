"""Names the speakers of a TEI play: they are told apart by id, and named by their labels."""

import re
from collections import Counter, defaultdict

from sentiart_core.parsing.formats.markup import Element, get_element_text

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


def get_person_name(person: Element | None) -> str:
    if person is None:
        return ""
    parts = [*person.iterfind(".//{*}forename"), *person.iterfind(".//{*}surname")]
    return " ".join(map(get_element_text, parts)) or re.sub(
        r"\s*\(.*", "", get_element_text(person)
    )


def _get_speaker_ids(speech: Element) -> list[str]:
    return list(dict.fromkeys(part.lstrip("#") for part in speech.get("who", "").split()))


def _get_label(speech: Element) -> str:
    return get_element_text(speech.find("{*}speaker")).strip(" .:,")


def _format_name(name: str) -> str:
    """Commas are removed, since they separate the names of a joint speech."""
    name = name.replace(",", "")
    return re.sub(r"\w+(?:['’]\w+)?", lambda m: m[0].capitalize(), name) if name.isupper() else name


def _choose_name(label: str, listed_name: str) -> str:
    """Returns `label`, unless it is empty, or is `listed_name` in capitals or abbreviated."""
    if label and "_" not in listed_name:
        for name in (listed_name, *listed_name.split()):
            if name.casefold() == label.casefold():
                return name
        for word in listed_name.split():
            if word.casefold().startswith(label.casefold()):
                return word
    return label or listed_name


class SpeakerNames:
    """A unique name for each id in a `who` attribute."""

    def __init__(self, root: Element) -> None:
        self._listed_names = {
            person.get(_XML_ID): get_person_name(person.find("{*}persName"))
            for person in root.iterfind(".//{*}listPerson/{*}person")
        }
        self._speeches = list(root.iter("{*}sp"))
        label_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for speech in self._speeches:
            speaker_ids, label = _get_speaker_ids(speech), _get_label(speech)
            for speaker_id in speaker_ids:
                label_counts[speaker_id].update([label] if label and len(speaker_ids) == 1 else [])
        ids_by_name: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for speaker_id, counts in label_counts.items():
            label = max(counts, key=counts.__getitem__, default="")
            name = _format_name(_choose_name(label, self._listed_names.get(speaker_id, "")))
            if name:
                ids_by_name[name.casefold()][speaker_id] = name
        self._names: dict[str, str] = {}
        for namesakes in ids_by_name.values():
            self._names |= self._disambiguate(namesakes) if len(namesakes) > 1 else namesakes

    def _disambiguate(self, namesakes: dict[str, str]) -> dict[str, str]:
        """Appends the cast list's names if they differ and are no ids, or else a number."""
        suffixes = [self._listed_names.get(key, "").replace(",", "") for key in namesakes]
        distinct_names = {suffix.casefold() for suffix in suffixes if suffix and "_" not in suffix}
        if len(distinct_names) < len(namesakes):
            suffixes = [str(number) for number in range(1, len(namesakes) + 1)]
        return {
            key: name if suffix.casefold() == name.casefold() else f"{name} ({suffix})"
            for (key, name), suffix in zip(namesakes.items(), suffixes, strict=True)
        }

    def get_name(self, speech: Element) -> str:
        """Returns the name of the speaker of the <sp>, or "A, B" for a joint speech."""
        names = [self._names[key] for key in _get_speaker_ids(speech) if key in self._names]
        return ", ".join(names) or _format_name(_get_label(speech))

    def build_synonyms(self) -> dict[str, list[str]]:
        """Maps each name to the cast list's name for it, or to its labels if it is not listed."""
        synonyms: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for speech in self._speeches:
            listed_names = filter(None, map(self._listed_names.get, _get_speaker_ids(speech)))
            synonyms[self.get_name(speech)][", ".join(listed_names) or _get_label(speech)] = None
        return {name: list(others) for name, others in synonyms.items()}
