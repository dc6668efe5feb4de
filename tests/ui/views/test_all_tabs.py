"""Only the open tab of a page runs, so each needs a visit of its own."""

import pytest

from tests.ui.session.test_saved_views import open_app

pytestmark = pytest.mark.spaces


@pytest.mark.parametrize(
    ("page", "key"),
    [("Words", "words-tab"), ("Ratings", "ratings-tab"), ("Ending", "ending-tab"), ("Arc", "tab")],
)
def test_every_tab_renders_without_an_error(page, key):
    app, _ = open_app(page, {"look-up": "rain"})
    for index, label in enumerate([tab.label for tab in app.tabs]):
        app.session_state[key] = label
        app.run()
        assert (label, list(app.exception), list(app.error)) == (label, [], [])
        assert app.tabs[index].children
