"""One DOCX report of an arc: figure, caption, turning points, notes, methods and references."""

import io
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

import docx
import plotly.graph_objects as go
from docx.document import Document
from docx.oxml import OxmlElement
from docx.shared import Mm, Pt, RGBColor

from sentiart_core.analysis.arc import (
    build_methods_paragraph,
    check_scorer_agreement,
    describe_turning_point_method,
    get_turning_point_caveat,
    list_references,
)
from sentiart_core.figures.export.formats import FIGURE_SIZES
from sentiart_core.figures.export.serialization import Look, export_figure
from sentiart_core.parsing import Selection
from sentiart_core.scoring import Arc
from sentiart_core.text_formatting import replace_control_characters
from sentiart_core.workspace import Marker, Note, locate_notes

_TEXT_WIDTH_MM, _MAX_FIGURE_HEIGHT_MM = 170, 215
_COLUMN_WIDTHS_MM = {"No.": 11, "Scene": 43, "Score": 30, "Quotation and key words": 86}
_BLACK, _GRAY = RGBColor(0, 0, 0), RGBColor(85, 85, 85)


def _create_document(title: str) -> Document:
    document = docx.Document()
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = Mm((210 - _TEXT_WIDTH_MM) / 2)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:255], "", ""
    properties.created = properties.modified = datetime.now(UTC)
    for name in ("Title", "Heading 1", "Heading 3", "Caption"):
        document.styles[name].font.color.rgb = _BLACK
    document.styles["Title"].font.size, document.styles["Caption"].font.bold = Pt(18), False
    document.add_heading(title, 0)
    return document


def _add_figure(document: Document, arc: Arc, figure: go.Figure, look: Look) -> None:
    look = replace(look, title="", size="column" if look.size == "column" else "page")
    image = io.BytesIO(export_figure(figure, ".png", look))
    picture = document.add_picture(image, Mm(FIGURE_SIZES[look.size].width * 25.4))
    scale = min(Mm(_MAX_FIGURE_HEIGHT_MM) / picture.height, 1)
    picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
    document.paragraphs[-1].paragraph_format.keep_with_next = True
    band = " in its 95% confidence band" * (arc.band is not None)
    caption = (
        f"Figure 1. {arc.settings.dimension} across “{arc.book.title or 'the text'}”: segment "
        f"scores (dots) and the curve{band} ({arc.description})."
    )
    document.add_paragraph(replace_control_characters(caption), "Caption")


def _add_table(document: Document, rows: Sequence[Sequence[tuple[str, str]]]) -> None:
    """Add `rows` under a repeating header. A cell is its text and the details printed below it."""
    table = document.add_table(0, len(_COLUMN_WIDTHS_MM), "Table Grid")
    table.autofit = False
    for column, width in zip(table.columns, _COLUMN_WIDTHS_MM.values(), strict=True):
        column.width = Mm(width)
    for index, texts in enumerate([[(name, "") for name in _COLUMN_WIDTHS_MM], *rows]):
        row = table.add_row()
        for tag in ("w:cantSplit",) if index else ("w:cantSplit", "w:tblHeader"):
            row._tr.get_or_add_trPr().append(OxmlElement(tag))  # python-docx has no API for these
        for cell, (text, details) in zip(row.cells, texts, strict=True):
            paragraph = cell.paragraphs[0]
            layout = paragraph.paragraph_format
            layout.space_before, layout.space_after, layout.keep_with_next = Pt(3), Pt(3), not index
            font = paragraph.add_run(replace_control_characters(text)).font
            font.size, font.bold = Pt(9), not index
            if details:
                font = paragraph.add_run(f"\n{replace_control_characters(details)}").font
                font.size, font.color.rgb = Pt(8), _GRAY


def _add_turning_points(document: Document, arc: Arc, markers: Sequence[Marker]) -> None:
    points = {marker: marker.point for marker in markers if marker.point}
    if not points:
        return
    document.add_heading("Turning points", 1)
    introduction = document.add_paragraph(f"Strongest first. {get_turning_point_caveat(arc)}")
    introduction.paragraph_format.keep_with_next = True
    rows = []
    agreement = check_scorer_agreement(arc, list(points.values()))
    for index, (marker, point) in enumerate(points.items()):
        evidence = [
            point.describe_significance().replace(" = ", "\xa0=\xa0"),
            *([f"scorers {'agree' if agreement[index] else 'differ'}"] if agreement else []),
        ]
        heading = ": ".join(filter(None, [point.type.capitalize(), marker.text]))
        rows.append(
            [
                (str(marker.number), ""),
                (heading, point.format_location(arc)),
                (f"{point.compute_score(arc):+z.2f}", "\n".join(evidence)),
                (point.get_quotation(arc), point.describe_cause(arc)),
            ]
        )
    _add_table(document, rows)


def _add_notes(
    document: Document, arc: Arc, markers: Sequence[Marker], notes: Sequence[Note]
) -> None:
    entries = [
        (f"{m.number}. {m.stretch.format_location(arc)}", m.stretch.get_excerpt(arc), m.text)
        for m in markers
        if not m.point
    ]
    located = {note for _, note in locate_notes(notes, arc.book)}
    entries += [
        ("Outside the scored text", " ".join(note.anchor.split()), note.text)
        for note in notes
        if note not in located
    ]
    if entries:
        document.add_heading("Notes", 1)
    for location, excerpt, text in entries:
        document.add_heading(replace_control_characters(location), 3)
        document.add_paragraph(replace_control_characters(excerpt), "Quote")
        document.add_paragraph(replace_control_characters(text))


def build_arc_report(
    arc: Arc,
    figure: go.Figure,
    markers: Sequence[Marker],
    notes: Sequence[Note],
    selection: Selection,
    look: Look,
    others: Sequence[Arc] = (),
) -> bytes:
    """Return the DOCX file. `figure` shows `markers` and `others`.

    `notes` may lie outside the scored text.
    """
    document = _create_document(
        replace_control_characters(look.title or arc.book.title or "Emotion arc")
    )
    _add_figure(document, arc, figure, look)
    for warning in dict.fromkeys(note for item in (arc, *others) for note in item.notes):
        document.add_paragraph(replace_control_characters(warning))
    _add_turning_points(document, arc, markers)
    _add_notes(document, arc, markers, notes)
    document.add_heading("Methods", 1)
    methods = build_methods_paragraph(arc, selection, others=others)
    document.add_paragraph(replace_control_characters(methods))
    if points := [marker.point for marker in markers if marker.point]:
        document.add_paragraph(describe_turning_point_method(arc, points))
    document.add_heading("References", 1)
    for reference in list_references(arc, others):
        document.add_paragraph(replace_control_characters(reference))
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()
