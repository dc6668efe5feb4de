import io
import zipfile
from dataclasses import replace

import pypdfium2
import pytest
from lxml import etree

from sentiart_core import Look, compute_arc, export_figure
from sentiart_core.analysis.arc import Stretch
from sentiart_core.figures import build_annotated_arc_figure, build_arc_report
from sentiart_core.parsing import Selection, serialize_table
from sentiart_core.workspace import Marker

pytestmark = pytest.mark.spaces

TEXT = "a\0b\x0bc\x1bd\te\x85f\ufffeg"
EXPECTED = "a b c d e f g"


@pytest.fixture(scope="module")
def report_inputs(english_book):
    chapters = tuple(replace(chapter, name=TEXT) for chapter in english_book.chapters)
    arc = compute_arc(replace(english_book, title=TEXT, chapters=chapters))
    markers = [Marker(1, Stretch(900, 910), TEXT)]
    return arc, build_annotated_arc_figure(arc, markers=markers), markers


def read_xml_text(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [archive.read(name) for name in archive.namelist() if name.endswith(".xml")]
    return "".join("".join(etree.fromstring(member).itertext()) for member in members)


def test_figures_are_well_formed(report_inputs):
    figure = report_inputs[1]
    assert EXPECTED in etree.fromstring(export_figure(figure, ".svg")).itertext()
    page = pypdfium2.PdfDocument(export_figure(figure, ".pdf", Look(title=f"x {TEXT}")))[0]
    assert f"x {EXPECTED}" in page.get_textpage().get_text_range()
    assert EXPECTED in export_figure(figure, ".html", Look(title=TEXT + "\ud800")).decode()


def test_report_and_workbook_are_well_formed(report_inputs):
    assert EXPECTED in read_xml_text(build_arc_report(*report_inputs, (), Selection(), Look()))
    assert "a_x0000_b" in read_xml_text(serialize_table({"note": [TEXT]}, ".xlsx"))
