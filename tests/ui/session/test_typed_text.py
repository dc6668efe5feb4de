"""Type without pressing Enter, then click or reload."""

import pytest
from playwright.sync_api import expect

from tests.ui.views.test_arc_annotation import click_segment, wait_until_idle


def type_text(page, label, text):
    field = page.get_by_role("textbox", name=label).first
    field.click()
    wait_until_idle(page)
    field.press("Control+a")
    page.keyboard.type(text)
    return field


def download_file(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click(delay=150)
    return download.value.path().read_text("utf-8-sig")


def reload_page(page):
    page.once("dialog", lambda dialog: dialog.accept())
    page.reload()


def test_export_title_is_in_the_first_download_and_survives_a_reload(open_page):
    page = open_page("/?book=demo-en")
    page.get_by_role("button", name="Export").first.click()
    field = type_text(page, "Title", "Figure 3: hope")
    assert ">Figure 3: hope<" in download_file(page, "SVG")
    page.get_by_text("Black and white").click()
    assert "#0072b2" not in download_file(page, "SVG")
    reload_page(page)
    page.get_by_role("button", name="Export").first.click()
    expect(field).to_have_value("Figure 3: hope")
    expect(page.get_by_role("checkbox", name="Black and white")).to_be_checked()


def test_scale_names_are_in_the_first_blank_sheet(open_page):
    page = open_page("/Ratings?book=demo-en")
    page.get_by_role("button", name="Blank sheet").click()
    type_text(page, "Scales to rate", "liking, suspense")
    assert "liking,suspense" in download_file(page, "CSV sheet")


def test_form_draft_survives_a_change_of_tab_and_page_and_a_reload(open_page):
    page = open_page("/Words?book=demo-en&words-tab=Label+list")
    field = type_text(page, "Positive pole", "city, street")
    page.get_by_role("tab", name="Vector spaces").click()
    expect(field).to_be_hidden()
    page.get_by_role("link", name="Text", exact=True).click()
    type_text(page, "Title in figures", "Unfinished")
    reload_page(page)
    expect(page.get_by_role("heading", name="Unfinished")).to_be_visible()
    page.get_by_role("link", name="Words", exact=True).click()
    page.get_by_role("tab", name="Label list").click()
    expect(field).to_have_value("city, street")
    page.get_by_role("button", name="Use this list").click()
    expect(page.get_by_text("2 + 60 labels")).to_be_visible()


@pytest.mark.parametrize("pause_milliseconds", [0, 800])
def test_chart_click_while_a_note_is_being_saved(open_page, pause_milliseconds):
    page = open_page("/?book=demo-en&tab=Passage&passage=3")
    page.set_viewport_size({"width": 1400, "height": 1400})  # so that typing does not scroll
    expect(page.get_by_text("What moves segment 3", exact=True).first).to_be_visible()
    box = page.locator(".st-key-arc .scatterlayer .point").nth(8).bounding_box()
    field = type_text(page, "Note pinned", "the first letter")
    page.wait_for_timeout(pause_milliseconds)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=300)
    expect(page.get_by_text("What moves segment 9", exact=True).first).to_be_visible()
    expect(field).to_have_value("")
    click_segment(page, 2)
    expect(field).to_have_value("the first letter")
    field.press("End")
    page.keyboard.type(" arrives")
    reload_page(page)
    expect(field).to_have_value("the first letter arrives")
