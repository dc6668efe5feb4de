"""The numbered turning points and notes of an arc, with the user's edits applied."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sentiart_core.analysis.arc import (
    DEFAULT_TURNING_POINT_COUNT,
    Stretch,
    TurningPoint,
    find_turning_points,
)
from sentiart_core.scoring import Arc
from sentiart_core.workspace.notes import (
    Note,
    TurningPointEdit,
    create_anchor,
    locate_anchor,
    locate_notes,
)

_SIGNIFICANCE_CELLS = {True: "true", False: "false", None: ""}


@dataclass(frozen=True)
class Marker:
    """A turning point with the user's name for it as `text`, or a note."""

    number: int
    stretch: Stretch
    text: str

    @property
    def point(self) -> TurningPoint | None:
        return self.stretch if isinstance(self.stretch, TurningPoint) else None


def _find_edit(
    arc: Arc, point: TurningPoint, edits: Sequence[TurningPointEdit]
) -> TurningPointEdit | None:
    for edit in reversed(edits):
        if edit.type == point.type:
            token_index = locate_anchor(arc.book, edit.anchor, edit.offset)
            if token_index is not None and point.first <= token_index < point.last:
                return edit
    return None


def edit_turning_point(
    arc: Arc, point: TurningPoint, edits: Sequence[TurningPointEdit], **changes: Any
) -> tuple[TurningPointEdit, ...]:
    """Return `edits` with `changes` (`name` or `dismissed`) applied to the edit of `point`."""
    current = _find_edit(arc, point, edits)
    edit = current or TurningPointEdit(point.type, *create_anchor(arc.book, point.midpoint))
    return (*(other for other in edits if other != current), replace(edit, **changes))


def list_markers(
    arc: Arc,
    notes: Sequence[Note] = (),
    edits: Sequence[TurningPointEdit] = (),
    count: int = DEFAULT_TURNING_POINT_COUNT,
) -> list[Marker]:
    """Number the `count` strongest peaks and troughs by strength, then `notes` in reading order."""
    items: list[tuple[Stretch, str]] = []
    type_counts: Counter[str] = Counter()
    for point in find_turning_points(arc) if count else ():
        if type_counts[point.type] < count:
            edit = _find_edit(arc, point, edits)
            if not (edit and edit.dismissed):
                type_counts[point.type] += 1
                items.append((point, edit.name if edit else ""))
    items += [(stretch, note.text) for stretch, note in locate_notes(notes, arc.book)]
    return [Marker(number, *item) for number, item in enumerate(items, 1)]


def build_turning_points_table(arc: Arc, markers: Sequence[Marker]) -> dict[str, list[Any]]:
    """One row per turning point. `note` holds its name and the notes on its text."""
    points = [marker.point for marker in markers if marker.point]

    def join_notes(point: TurningPoint) -> str:
        return "; ".join(
            marker.text
            for marker in markers
            if marker.text and point.first <= marker.stretch.midpoint < point.last
        )

    table: dict[str, list[Any]] = {
        "type": [point.type for point in points],
        "position_percent": [point.compute_position(arc) for point in points],
        "start_word": [point.first + 1 for point in points],
        "end_word": [point.last for point in points],
        "chapter": [point.get_chapter(arc) for point in points],
        "score": [point.compute_score(arc) for point in points],
        "significant": [_SIGNIFICANCE_CELLS[point.significant] for point in points],
        "excerpt": [point.get_quotation(arc) for point in points],
        "note": [join_notes(point) for point in points],
        "p": [np.nan if point.p_value is None else point.p_value for point in points],
        "key_words": [", ".join(point.list_key_words(arc)) for point in points],
    }
    if arc.settings.rates_passages:
        table["reason"] = [point.get_reason(arc) for point in points]
    return table
