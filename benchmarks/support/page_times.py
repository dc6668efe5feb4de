"""Latency from an action in Chromium to the rendered page, in a workspace on disk."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest.mock import patch

from playwright.sync_api import Page, sync_playwright

from benchmarks.support.serving import find_chromium, run_server
from sentiart_core.paths import get_data_directory
from sentiart_ui.server.workspace_token import load_token
from sentiart_ui.session.location import PAGES

Timings = Iterator[tuple[str, float]]

# Latency is measured in the page, from the last load, click, key or upload to the rendered frame.
_TIMING_SCRIPT = """
window.startTime = 0;
for (const eventType of ["pointerdown", "keydown", "change"])
  addEventListener(eventType, () => { window.startTime = performance.now() }, true);
window.hasTabContent = () =>
  [...document.querySelectorAll("[role=tabpanel] .stElementContainer")]
    .some(node => node.checkVisibility());
window.hasText = (selector, text) =>
  [...document.querySelectorAll(selector)].some(node => node.textContent.includes(text));
window.isPageIdle = () =>
  document.querySelector("[data-test-script-state=notRunning]") &&
  !document.querySelector("[data-stale=true], [data-testid=stSkeleton], .reader:empty") &&
  [...document.querySelectorAll("[data-testid=stPlotlyChart]")]
    .every(chart => chart.querySelector(".gtitle"));
"""


def _measure_action(page: Page, perform_action: Callable[[], object], done_condition: str) -> float:
    time.sleep(0.7)
    perform_action()
    elapsed_ms = page.wait_for_function(
        f"() => ({done_condition}) && isPageIdle() && performance.now() - startTime"
    )
    return elapsed_ms.json_value() / 1000


def _measure_upload(page: Page, label: str, path: Path, done_condition: str) -> float:
    file_input = page.get_by_role("region", name=label).locator("input[type=file]")
    return _measure_action(page, lambda: file_input.set_input_files(path), done_condition)


def _measure_filter_change(page: Page, option: str) -> float:
    page.get_by_role("combobox", name="Word filter").click()
    option_locator = page.get_by_role("option", name=option)
    return _measure_action(
        page, option_locator.click, f"hasText('.gtitle-subtitle', '{option.lower()}')"
    )


def _measure_point_click(page: Page, point_index: int) -> float:
    point = page.locator(".st-key-arc .scatterlayer .point").nth(point_index)
    point.hover(force=True)
    return _measure_action(
        page, lambda: point.click(force=True), f"hasText('.gtitle', 'segment {point_index + 1}')"
    )


def _measure_tabs(page: Page, page_name: str) -> Timings:
    for tab in (
        page.get_by_role("tablist").first.get_by_role("tab", selected=False).all_inner_texts()
    ):
        locator = page.get_by_role("tab", name=tab, exact=True)
        yield f"{page_name}: {tab}", _measure_action(page, locator.click, "hasTabContent()")


def _measure_download(page: Page, label: str) -> float:
    with page.expect_download():
        page.get_by_test_id("stPopoverBody").get_by_role("button", name=label).click()
    return page.evaluate("performance.now() - startTime") / 1000


def _measure_annotation(page: Page) -> Timings:
    open_scene = page.get_by_role("button", name="Trough").first.click
    yield "Open a turning point", _measure_action(page, open_scene, "hasText('.passage mark', ' ')")
    yield (
        "A clicked point",
        median(_measure_point_click(page, index) for index in (3, 6, 9, 12, 15)),
    )
    page.get_by_role("textbox", name="Note pinned").fill("A note")

    def press_enter() -> None:
        page.keyboard.press("Enter")

    yield "A note", _measure_action(page, press_enter, "hasText('.legendtext', 'Note')")
    page.get_by_role("textbox", name="Search the text").fill("the")
    yield "A search", _measure_action(page, press_enter, "hasText('.legendtext', 'Search')")
    page.get_by_role("button", name="Export").first.click()
    for label in ("PDF", "Word report"):
        yield f"Export: {label}", _measure_download(page, label)
    page.keyboard.press("Escape")


def _measure_session(page: Page, url: str, path: Path) -> Timings:
    is_demo_shown = "hasText('.gtitle', 'demo')"
    yield (
        "First load in a new browser",
        _measure_action(page, lambda: page.goto(url), is_demo_shown),
    )
    is_book_shown = f"hasText('.gtitle', '{path.stem}')"
    yield "Upload to finished arc", _measure_upload(page, "Upload a book", path, is_book_shown)
    yield "Reload", median(_measure_action(page, page.reload, is_book_shown) for _ in range(3))
    filters = ("All words", "All lemmas", "Content lemmas", "Content words")
    yield "A changed setting", median(_measure_filter_change(page, name) for name in filters * 2)
    if is_long := page.locator(".st-key-arc .scatterlayer .point").count() > 75:
        yield from _measure_annotation(page)
    yield from _measure_tabs(page, "Arc")
    for name in (*PAGES, "Arc"):
        link = page.get_by_role("link", name=name, exact=True)
        is_page_shown = f"document.title.startsWith('{name}')"
        yield f"{name} page", _measure_action(page, link.click, is_page_shown)
        if name == "Ratings" and is_long and (ratings := path.with_suffix(".csv")).exists():
            is_fit_shown = "hasText('.gtitle', 'readers')"
            yield "Ratings: upload", _measure_upload(page, "ratings", ratings, is_fit_shown)
        elif name == "Corpus" and is_long:
            is_read = "hasText('h2', '1 book')"
            yield "Corpus: upload", _measure_upload(page, "Books, or a ZIP", path, is_read)
        if name not in ("Arc", "Corpus"):
            yield from _measure_tabs(page, name)


@contextmanager
def _run_server_with_empty_workspace() -> Iterator[str]:
    """Yield the owner's URL. The server uses the installed spaces."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "spaces").symlink_to(get_data_directory() / "spaces")
        with patch.dict(os.environ, SENTIART_HOME=directory), run_server() as (url, _):
            yield f"{url}/?token={load_token()}"


def measure_page_times(paths: list[Path]) -> list[list[str]]:
    """Return a row per action and a column per path. Each path uses a new server and session."""
    columns = []
    with sync_playwright() as playwright:
        for path in paths:
            browser = playwright.chromium.launch(executable_path=find_chromium())
            with _run_server_with_empty_workspace() as url, browser:
                page = browser.new_page(viewport={"width": 1400, "height": 1000})
                page.set_default_timeout(120_000)
                page.add_init_script(_TIMING_SCRIPT)
                columns.append(dict(_measure_session(page, url, path)))
    return [
        [action, *(f"{times[action]:.2f}" if action in times else "" for times in columns)]
        for action in columns[-1]
    ]
