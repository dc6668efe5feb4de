"""Checks that every relative link in the docs names an existing file and heading."""

import re
from itertools import pairwise
from urllib.parse import urlsplit

import pytest

from sentiart_core.paths import APP_DIRECTORY
from tests.docs_examples import PAGES, parse_page


def list_relative_links(page):
    children = [child for token in parse_page(page) for child in token.children or ()]
    targets = filter(None, (child.attrGet("href") or child.attrGet("src") for child in children))
    return [link for link in map(urlsplit, targets) if not link.scheme]


def list_heading_anchors(page):
    return [
        re.sub(r"[^\w -]", "", inline.content.lower()).replace(" ", "-")
        for token, inline in pairwise(parse_page(page))
        if token.type == "heading_open"
    ]


@pytest.mark.parametrize("page", [*PAGES, APP_DIRECTORY / "CHANGELOG.md"], ids=lambda p: p.name)
def test_relative_links_resolve(page):
    for link in list_relative_links(page):
        target = page.parent / link.path if link.path else page
        assert target.exists(), link.geturl()
        assert not link.fragment or link.fragment in list_heading_anchors(target), link.geturl()
