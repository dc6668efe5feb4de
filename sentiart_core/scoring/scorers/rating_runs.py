"""A language model's stored passage ratings, and their location in a text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sentiart_core.scoring.labels.label_lists import compute_content_hash

MIN_RATING, MAX_RATING = 1, 9
PREFIX_LENGTH = 32
_MIN_SEARCHED_LENGTH = 200
"""A shorter passage could match elsewhere by chance, so it is checked at one offset only."""


@dataclass(frozen=True)
class PassageRating:
    """The answer for the `length` characters at offset `start`, whose hash is `digest`."""

    start: int
    length: int
    prefix: str
    digest: str
    rating: float | None
    """None if the request failed; `reason` then describes the failure."""
    reason: str
    summary: str
    """The running summary after this passage, which is the context of the next one."""
    date: str

    def __post_init__(self) -> None:
        if self.start < 0 or self.length < 1 or not self.prefix:
            raise ValueError("start, length and prefix must describe a non-empty span")
        if self.rating is not None and not MIN_RATING <= self.rating <= MAX_RATING:
            raise ValueError(f"rating must be from {MIN_RATING} to {MAX_RATING}")

    def occurs_at(self, text: str, offset: int) -> bool:
        return (
            text.startswith(self.prefix, offset)
            and compute_content_hash(text[offset : offset + self.length]) == self.digest
        )


@dataclass(frozen=True)
class RatingRun:
    """One model's ratings of one division of a text. It holds neither server URL nor API key."""

    model: str
    labels_key: str
    prompt: str = field(repr=False)
    division_key: str
    """A hash of the texts of all passages that the run rates when it is complete."""
    passages: tuple[PassageRating, ...] = field(default=(), repr=False)

    @property
    def key(self) -> str:
        """Equal for all states of a run, from empty to complete."""
        return compute_content_hash([self.model, self.labels_key, self.prompt, self.division_key])

    def locate_passages(self, text: str) -> Iterator[tuple[int, PassageRating]]:
        """Each passage that occurs unchanged in `text`, with its offset, in order.

        Passages are found by content, so a correction or a new span invalidates only those it cuts.
        """
        shift = end = 0
        for passage in self.passages:
            offset = max(passage.start + shift, end)
            if not passage.occurs_at(text, offset):
                is_searched = passage.length >= _MIN_SEARCHED_LENGTH
                offset = text.find(passage.prefix, end) if is_searched else -1
                while offset >= 0 and not passage.occurs_at(text, offset):
                    offset = text.find(passage.prefix, offset + 1)
            if offset >= 0:
                shift, end = offset - passage.start, offset + passage.length
                yield offset, passage


def append_run(runs: Iterable[RatingRun], run: RatingRun) -> tuple[RatingRun, ...]:
    """`runs` with `run` last, replacing any earlier state of it."""
    return (*(other for other in runs if other.key != run.key), run)
