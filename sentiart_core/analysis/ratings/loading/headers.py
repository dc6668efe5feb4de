"""Classify the column headers of a ratings file by the word lists in assets/ratings."""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain

from sentiart_core.parsing import normalize_column_name
from sentiart_core.paths import ASSETS_DIRECTORY

_DIRECTORY = ASSETS_DIRECTORY / "ratings"
KEYWORDS: dict[str, list[str]] = {
    kind: words.split()
    for kind, words in tomllib.loads((_DIRECTORY / "headers.toml").read_text("utf-8")).items()
}
DEFAULT_SCALE = "rating"
_SCALE_KINDS = ("preferred_scale", "other_scale")
_NON_NAMES = ("statistic", "metadata", "mean", "timing", "auxiliary_scale")
_KEY_KINDS = ("segment", "chapter", "reader", "story")
_RANGE = re.compile(r"[(\[]\s*[+−-]?\d+\b[^()\[\]]*?\d[^()\[\]]*(?:[)\]]|$)")
_MAX_SPLIT_LENGTH = 300
"""A longer header is a question or a passage, not a scale and a reader."""
_BOUNDARY = re.compile(r"[\s_.:\[]+|(?<=[a-z])(?=[A-Z\d])|(?<=\w)-(?=\w)|$")


@cache
def get_header_keys(*kinds: str) -> frozenset[str]:
    """Return the normalized headers of `kinds`. Key columns may have a suffix: “segment_id”."""
    return frozenset(
        normalize_column_name(word + suffix)
        for kind in kinds
        for word in KEYWORDS[kind]
        for suffix in ("", *(KEYWORDS["number"] if kind in _KEY_KINDS else ()))
    )


def is_header_of(name: str, *kinds: str) -> bool:
    return normalize_column_name(name) in get_header_keys(*kinds)


def split_header_words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def find_keyword(name: str, *kinds: str) -> str | None:
    """Return the first word of `name` that is a keyword of `kinds`."""
    return next(filter(get_header_keys(*kinds).__contains__, split_header_words(name)), None)


def is_summary_label(name: str) -> bool:
    """Whether `name` labels a summary row or column. "Max" and "Min" may be readers."""
    return is_header_of(name, "mean", "statistic") and not is_header_of(name, "ambiguous_name")


def is_metadata_header(name: str) -> bool:
    """Whether `name` denotes an identifier, a timing, a statistic or other metadata."""
    if len(split_header_words(name)) > 3 or _RANGE.search(name):
        return False
    return bool(
        (is_header_of(name, "metadata", "number", *_KEY_KINDS) or find_keyword(name, "timing"))
        or (find_keyword(name, "statistic") and not find_keyword(name, "mean"))
    )


def is_scale_header(name: str) -> bool:
    """Whether `name` is a known scale, a mean, a question, or states a range such as (1-7)."""
    return bool(
        find_keyword(name, *_SCALE_KINDS, "auxiliary_scale", "mean", "value")
        or _RANGE.search(name)
        or name.endswith("?")
    )


@cache
def _load_person_names() -> frozenset[str]:
    text = (_DIRECTORY / "person_names.txt").read_text("utf-8")
    return frozenset(re.sub("#.*", "", text).split())


def _is_person_name(word: str) -> bool:
    letters = unicodedata.normalize("NFKD", word.translate(str.maketrans("łøı", "loi")))
    return re.sub("[\u0300-\u036f]", "", letters) in _load_person_names()


def is_reader_label(label: str, allow_ambiguous: bool = False) -> bool:
    """Whether `label` is a person's name, an email address, or like “Reader B” or “P07”."""
    words = split_header_words(label)
    if re.fullmatch(r"[rp][\W_]?\d+|\S+@\S+\.\w+", label, re.I):
        return True
    words = [word for word in words if word not in KEYWORDS["title"]]
    names = [word for word in words if word not in KEYWORDS["ambiguous_name"]]
    if not 0 < len(words) <= 3 or any(
        word[1:] and is_header_of(word, *_NON_NAMES) for word in names
    ):
        return False
    long_words = [word for word in names if len(word) > 2 and not is_header_of(word, "reader")]
    if find_keyword(label, "reader"):
        return not is_metadata_header(label) and all(map(_is_person_name, long_words))
    if not long_words and names != words:
        return allow_ambiguous
    return any(map(_is_person_name, (long_words or names)[:1])) or (
        allow_ambiguous and words[0] in KEYWORDS["ambiguous_name"] and label.istitle()
    )


def normalize_header(name: str) -> str:
    return " ".join(name.replace("_", " ").split()).strip(" -–.:,()[]")


def normalize_scale_name(name: str) -> str:
    """Case-fold `name`, and drop a range and mean keywords: “Mean liking (1-7)” is “liking”."""
    words = normalize_header(_RANGE.sub(" ", name)).split()
    return " ".join(w for w in words if not is_header_of(w, "mean")).casefold() or DEFAULT_SCALE


def _list_splits(name: str) -> list[tuple[str, str]]:
    """Return every way to split `name` into two parts, in both orders. One part may be empty."""
    if len(name) > _MAX_SPLIT_LENGTH:
        return []
    name = _RANGE.sub(" ", name)
    parts = ((name[: match.start()], name[match.end() :]) for match in _BOUNDARY.finditer(name))
    pairs = [(normalize_header(first), normalize_header(last)) for first, last in parts]
    return list(dict.fromkeys([*pairs, *(pair[::-1] for pair in pairs)]))


def split_scales_and_readers(names: Sequence[str]) -> list[tuple[str, str]]:
    """Split each of `names`, such as “liking_anna” or “r1 Schauder”, into (scale, reader).

    A scale is a known word, or a part that is combined with the same readers as another part.
    A name without a scale gives ("", name).
    """
    splits = [[(s, r) for s, r in _list_splits(name) if r and len(s) != 1] for name in names]
    readers_by_scale, reader_counts = defaultdict(set), Counter[str]()
    for scale, reader in chain.from_iterable(splits):
        readers_by_scale[scale].add(reader)
        reader_counts[reader] += 1
    crossed_scales = {
        scale
        for scale, readers in readers_by_scale.items()
        if sum(reader_counts[reader] > 1 for reader in readers) > 1
    }

    def rank_split(split: tuple[str, str]) -> tuple[bool, ...]:
        scale, reader = split
        is_known = is_header_of(scale, "value", *_SCALE_KINDS)
        is_valid = bool(scale) and (is_known or scale in crossed_scales) and not scale.isdigit()
        is_valid = is_valid and (is_known or not is_reader_label(scale))
        is_reader = is_reader_label(reader, allow_ambiguous=True)
        return is_valid, is_reader, is_known, is_scale_header(scale), reader.isdigit()

    best_splits = [max(each, key=rank_split, default=("", "")) for each in splits]
    return [
        (normalize_scale_name(split[0]), split[1]) if rank_split(split)[0] else ("", name)
        for name, split in zip(names, best_splits, strict=True)
    ]


def find_preferred_scale(scales: Collection[str]) -> str | None:
    """Return the scale that an arc is meant to predict, or else a plain “rating”."""
    candidates = [scale for scale in scales if not find_keyword(scale, "auxiliary_scale")]
    candidates.sort(key=lambda scale: len(split_header_words(scale)))
    for word in KEYWORDS["preferred_scale"]:
        if matches := [scale for scale in candidates if word in split_header_words(scale)]:
            return matches[0]
    generic = [scale for scale in candidates if is_header_of(scale, "value")]
    return min(generic, key=lambda scale: scale != DEFAULT_SCALE, default=None)


def get_default_scale(scales: Sequence[str]) -> str:
    return find_preferred_scale(scales) or min(
        scales, key=lambda scale: bool(find_keyword(scale, "auxiliary_scale"))
    )


def has_evident_default(scales: Collection[str]) -> bool:
    """Whether the default scale cannot be a column that only looks like ratings."""
    is_known = len(scales) == 1 or all(map(is_scale_header, scales))
    return is_known or find_preferred_scale(scales) is not None
