"""The arc's exported table: scores, confidence limits, chapters, excerpts and notes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sentiart_core.scoring import Arc, get_excerpt, list_chapter_names, list_rated_passages


def build_segment_table(
    arc: Arc, raw: bool = False, others: Sequence[Arc] = (), notes: Sequence[tuple[int, str]] = ()
) -> dict[str, Any]:
    """`Arc.table` with citable columns. `notes` are pairs of a token index and a text."""
    lower, upper = arc.band or np.full((2, len(arc)), np.nan)
    note_cells = [""] * len(arc)
    for token_index, text in notes:
        segment = int(np.searchsorted(arc.bounds[:-1], token_index, "right")) - 1
        note_cells[segment] += "; " * bool(note_cells[segment]) + text
    table = arc.table(raw, others) | {
        "ci_lower": lower,
        "ci_upper": upper,
        "chapter": list_chapter_names(arc.book, (arc.bounds[:-1] + arc.bounds[1:]) // 2),
        "excerpt": [get_excerpt(arc, segment) for segment in range(len(arc))],
        "note": note_cells,
    }
    if arc.settings.rates_passages:
        table["reason"] = [
            " ".join(p.reason for p in list_rated_passages(arc, *span).values() if p.rating)
            for span in pairwise(arc.bounds.tolist())
        ]
    return table
