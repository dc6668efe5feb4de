import json

import pytest

from sentiart_core.analysis.arc import Stretch
from sentiart_core.workspace import create_note
from tests.ui.session.test_saved_views import open_app

pytestmark = pytest.mark.spaces


def test_each_panel_has_its_own_books_markers_with_unique_numbers():
    app, session = open_app(query={"tab": "Compare"})
    session.switch_book("demo-de")
    session.update_analysis(notes=(create_note("Ein Brief", session.book, Stretch(90, 99)),))
    session.switch_book("demo-en")
    session.update_analysis(compared_books=("demo-de",), turning_point_count=1)
    app.run().toggle("stacked").set_value(True).run()
    traces = json.loads(app.get("plotly_chart")[-1].proto.spec)["data"]
    markers = sorted(
        (int(number), trace["yaxis"], key)
        for trace in traces
        if trace.get("mode") == "markers+text"
        for number, key in zip(trace["text"], trace["hovertext"], strict=True)
    )
    assert [marker[:2] for marker in markers] == list(enumerate(["y", "y", "y2", "y2", "y2"], 1))
    assert markers[-1][2].startswith("Ein Brief")
