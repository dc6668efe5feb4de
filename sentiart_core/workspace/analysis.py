"""The immutable model of a user's work on one book."""

from dataclasses import KW_ONLY, dataclass, field, replace

from sentiart_core.analysis.arc import DEFAULT_TURNING_POINT_COUNT, MAX_TURNING_POINT_COUNT
from sentiart_core.analysis.characters import CastEdit
from sentiart_core.analysis.endings import Sections
from sentiart_core.analysis.ratings import RatingsParseOptions
from sentiart_core.parsing import File, Selection
from sentiart_core.scoring import RatingRun, Settings
from sentiart_core.workspace.notes import Note, TurningPointEdit

MAX_NEIGHBOUR_COUNT = 100


@dataclass(frozen=True)
class Analysis:
    """The input files, settings, notes and page choices for one book.

    Each keyword-only field is a page choice. To add one, declare it with a type and a default:
    the file format stores it under its name and validates it against that type, with `metadata`
    as pydantic constraints. A name in a choice may be stale, such as an uninstalled space.
    """

    files: tuple[File, ...]
    selection: Selection = field(default_factory=Selection)
    settings: Settings = field(default_factory=Settings)
    notes: tuple[Note, ...] = ()
    ratings: tuple[File, ...] = ()
    invalid_keys: tuple[str, ...] = field(default=(), compare=False)
    """The stored keys of choices that failed validation on load and have their defaults."""
    saved_fingerprints: dict[str, dict[str, str]] = field(default_factory=dict, compare=False)
    """What a loaded file was scored with; see `workspace.fingerprints`."""
    rating_runs: tuple[RatingRun, ...] = ()
    """A language model's ratings. `settings` always has the same, whatever replaces it."""
    _: KW_ONLY
    overlay_labels: tuple[str, ...] = ()
    overlay_scorers: tuple[str, ...] = ()
    overlay_discourses: tuple[str, ...] = ()
    turning_point_count: int = field(
        default=DEFAULT_TURNING_POINT_COUNT, metadata={"ge": 0, "le": MAX_TURNING_POINT_COUNT}
    )
    turning_point_edits: tuple[TurningPointEdit, ...] = ()
    compared_books: tuple[str, ...] = ()
    ratings_options: RatingsParseOptions = field(default_factory=RatingsParseOptions)
    ending_sections: Sections = field(default_factory=Sections)
    cast_edits: tuple[CastEdit, ...] = ()
    plotted_characters: tuple[str, ...] = ()
    neighbour_queries: tuple[str, ...] = ()
    neighbour_count: int = field(default=50, metadata={"ge": 1, "le": MAX_NEIGHBOUR_COUNT})
    neighbours_in_book: bool = False
    compared_spaces: tuple[str, ...] = ()
    norms_labels: tuple[str, ...] | None = None
    """The label lists to validate against norms. None selects them from the norms' column."""
    widget_values: dict[str, bool | int | float | str | tuple[int, ...]] = field(
        default_factory=dict, hash=False
    )
    """Values of the widgets that affect one view or export only, by widget key."""

    def __post_init__(self) -> None:
        if self.settings.rating_runs != self.rating_runs:
            settings = replace(self.settings, rating_runs=self.rating_runs)
            object.__setattr__(self, "settings", settings)
