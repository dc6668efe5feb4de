"""Figures of the characters' presence, arcs and emotion profiles."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from sentiart_core.analysis.characters import MIN_PROFILE_WORDS, CharacterScores
from sentiart_core.errors import SentiArtError
from sentiart_core.figures import style
from sentiart_core.figures.arc import build_curve_trace
from sentiart_core.figures.heatmap import build_heatmap_trace
from sentiart_core.figures.narrative_axis import build_narrative_axes
from sentiart_core.figures.style import PlotlySpec, escape_plotly_text
from sentiart_core.nlp import shift_flags
from sentiart_core.scoring import Arc
from sentiart_core.text_formatting import truncate_text

DEFAULT_CHARACTER_ARC_COUNT = 3
_MAX_COLUMNS = 150


def _format_character_labels(character_scores: CharacterScores) -> list[str]:
    return [truncate_text(name, 28) for name in character_scores.cast.names]


def _describe_source(character_scores: CharacterScores) -> str:
    if character_scores.cast.is_play:
        return "from the lines they speak"
    exception = ", except the narrator's “I”" if character_scores.cast.narrator else ""
    return f"from the sentences that name them; pronouns are not followed{exception}"


def _format_title(character_scores: CharacterScores, topic: str) -> str:
    return ": ".join(filter(None, [character_scores.arc.book.title, topic]))


def build_presence_figure(character_scores: CharacterScores) -> go.Figure:
    """Plot one row per character; marker area encodes the sentence count in each segment."""
    x, counts, labels = (
        character_scores.arc.position,
        character_scores.presence,
        _format_character_labels(character_scores),
    )
    if len(x) > _MAX_COLUMNS:  # bin the segments, or the markers would overlap
        edges = np.linspace(0, 100, _MAX_COLUMNS + 1)
        counts = np.array([np.histogram(x, edges, weights=row)[0] for row in counts])
        x = (edges[1:] + edges[:-1]) / 2
    axis_traces, layout = build_narrative_axes(character_scores.arc.book)
    marker_traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": escape_plotly_text(labels[i]),
            "x": x[row > 0],
            "y": np.full(np.count_nonzero(row), i),
            "customdata": row[row > 0],
            "hovertemplate": "%{customdata} sentences",
            "marker": {
                "color": style.POSITIVE_COLOR,
                "size": 2 + 12 * np.sqrt(row[row > 0] / counts.max()),
                "line": style.NO_OUTLINE,
            },
        }
        for i, row in enumerate(counts)
    ]
    return style.build_figure(
        [*marker_traces, *axis_traces],
        _format_title(character_scores, "who appears where"),
        f"Larger dots are more sentences, up to {counts.max():,} · "
        + _describe_source(character_scores),
        yaxis=style.build_row_axis(labels),
        showlegend=False,
        height=170 + 22 * len(labels),
        **layout,
    )


def _build_discontinuous_trace(arc: Arc, values: np.ndarray, name: str, color: str) -> PlotlySpec:
    """Build a line with gaps at NaN. Runs extend to segment bounds, so single segments show."""
    edges, is_absent = arc.bounds * 100 / arc.bounds[-1], np.isnan(values)
    x = np.column_stack([edges[:-1], arc.position, edges[1:]])
    point_mask = np.column_stack(
        [shift_flags(is_absent, 1), np.ones_like(is_absent), shift_flags(is_absent, -1)]
    )
    segment = np.nonzero(point_mask)[0]
    return build_curve_trace(
        x[point_mask], values[segment], name, color, customdata=(segment + 1).tolist()
    )


def build_character_arcs_figure(
    character_scores: CharacterScores, character_indices: Sequence[int] | None = None
) -> go.Figure:
    """Plot the arcs of `character_indices` together with the arc of the whole book.

    The default is the first `DEFAULT_CHARACTER_ARC_COUNT` characters.
    """
    arc, names, smoothed = (
        character_scores.arc,
        character_scores.cast.names,
        character_scores.smoothed,
    )
    axis_traces, layout = build_narrative_axes(arc.book)
    book_line = {"color": style.apply_opacity(style.GRAY, 0.55), "width": 1.5}
    traces = []
    for i, row in enumerate(
        range(len(names))[:DEFAULT_CHARACTER_ARC_COUNT]
        if character_indices is None
        else character_indices
    ):
        traces.append(
            _build_discontinuous_trace(arc, smoothed[row], names[row], style.get_series_color(i))
        )
    book_trace = build_curve_trace(
        arc.position, character_scores.whole_book, "Whole book", style.GRAY, line=book_line
    )
    settings = arc.settings
    return style.build_figure(
        [*traces, book_trace, *axis_traces],
        _format_title(character_scores, "characters' arcs"),
        f"{arc.scores.model} · {len(arc):,} segments · window of {settings.window} · "
        + _describe_source(character_scores),
        yaxis=style.build_axis(f"{settings.dimension} ({arc.scores.scale.unit})"),
        height=470,
        **layout,
    )


def build_profile_figure(
    character_scores: CharacterScores, profile: dict[str, np.ndarray]
) -> go.Figure:
    """Plot a heatmap of each character's percentile within the cast on each dimension."""
    if not profile:
        language = character_scores.arc.annotated_text.language.name
        raise SentiArtError(f"Profiles need emotion labels, which {language} lacks; use the arcs.")
    cells = np.array(list(profile.values())).T
    ranked_rows = np.flatnonzero(~np.isnan(cells).all(axis=1))
    if not len(ranked_rows):
        raise SentiArtError(
            f"Profiles need two characters with {MIN_PROFILE_WORDS} scored words each; "
            "add a character or choose a longer text."
        )
    labels = _format_character_labels(character_scores)
    columns = [name.capitalize() for name in profile]
    heatmap = build_heatmap_trace(
        cells[ranked_rows],
        [escape_plotly_text(labels[i]) for i in ranked_rows],
        columns,
        (0, 100),
        0,
    )
    return style.build_figure(
        [heatmap],
        _format_title(character_scores, "characters' profiles"),
        f"Percentiles among {len(ranked_rows)} characters · {character_scores.arc.scores.model} · "
        + _describe_source(character_scores),
        yaxis=style.build_axis(autorange="reversed", type="category"),
        height=150 + 24 * len(ranked_rows),
    )
