"""Parses HTML, and Markdown by converting it to HTML."""

import html
import re

from lxml import etree

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import blocks
from sentiart_core.parsing.blocks import ParsedFile, check_text_length
from sentiart_core.parsing.files import File, build_corrupt_file_error, decode_text
from sentiart_core.parsing.formats.markup import (
    BLOCK_ROLE,
    BREAK_ROLE,
    PROLOGUE_HEADING,
    SKIP_ROLE,
    SPACE_ROLE,
    TEXT_ROLE,
    BlockCollector,
    Element,
    ElementRole,
    check_tag_count,
    get_element_text,
)

_DISPLAY_NONE = re.compile(r"display\s*:\s*none", re.I)
_ROLES = {
    **dict.fromkeys(
        """p div section article main body blockquote li ul ol dl dd dt table tr center hr address
        header footer aside figure hgroup form caption details summary fieldset legend""".split(),
        BLOCK_ROLE,
    ),
    **dict.fromkeys(
        "head script style svg template noscript rt rp del button epub:case".split(), SKIP_ROLE
    ),
    **{f"h{level}": ElementRole(block=True, level=level) for level in range(1, 7)},
    "br": BREAK_ROLE,
    "td": SPACE_ROLE,
    "th": SPACE_ROLE,
    "pre": ElementRole(block=True, verbatim=True),
    "nav": ElementRole(block=True, exclusion_reason=blocks.CONTENTS),
    "figcaption": ElementRole(block=True, exclusion_reason=blocks.FIGURE),
}
# Keys are values of the epub:type, role, class or id attributes.
EXCLUSION_REASON_BY_NAME = {
    name: reason
    for reason, names in {
        blocks.BOILERPLATE: "pg-boilerplate pg-header pg-footer pgheader pgfooter",
        blocks.CREDITS: "transnote tnote transcribers-note",
        blocks.TITLE_PAGE: "titlepage title-page halftitlepage title-block-header",
        blocks.CONTENTS: "toc loi landmarks page-list",
        blocks.FRONT_MATTER: """frontmatter copyright-page dedication preface foreword imprint
            dramatis-personae acknowledgments acknowledgements ws-noexport""",
        blocks.BACK_MATTER: "backmatter colophon afterword appendix glossary bibliography",
        blocks.NOTE: """footnote footnotes endnote endnotes rearnote rearnotes noteref fnanchor
            footnote-ref sidenote endnote-link""",
        blocks.FIGURE: "caption",
        blocks.PAGE_ARTIFACT: "pagebreak pagenum pageno page-number x-ebookmaker-pageno",
        blocks.STAGE_DIRECTION: "stage-direction stagedir",
        blocks.HEADING: "bridgehead",
    }.items()
    for name in names.split()
}
_CHARACTER_REFERENCE = re.compile(r"&(?:#0*1[2-5][0-9]|#[xX]0*[89][0-9a-fA-F]|[A-Za-z]\w{1,31});")
"""Named references, and numeric ones in the range that HTML interprets as Windows-1252."""
_CDATA_SECTION = re.compile(r"<!\[CDATA\[((?:(?!\]\]>|<!\[CDATA).)*+)\]\]>", re.S)
_HEADING_TAGS = tuple(f"h{level}" for level in range(1, 7))
_SELF_CLOSING_TAG = re.compile(r"<(?!br|hr|img|meta|link)([A-Za-z][\w:]*+)([^<>]*+)(?<=/)>")


def parse_html(file: File) -> ParsedFile:
    return _parse_html_text(file.name, decode_text(file))


def parse_markdown(file: File) -> ParsedFile:
    from markdown_it import MarkdownIt

    text = decode_text(file)
    check_text_length(file.name, text)
    front_matter = re.match(r"---\n(\w[\w-]*:.*\n(?:.*\n){0,60}?)(?:---|\.\.\.)\n", text)
    metadata = dict(
        re.findall(
            r"(?m)^(title|author): *[\"']?(.*?)[\"']?$", front_matter[1] if front_matter else ""
        )
    )
    text = text[front_matter.end() :] if front_matter else text
    # Escape list numbering, because it may be a heading; remove Pandoc attributes.
    text = re.sub(r"(?m)^(\d+)\.(?=\s)", r"\1\\.", text)
    text = re.sub(r"(?m)(?:\[\])?\{[#.][^{}\n]{0,200}\}|^:::.*", "", text).replace("\n[^", "\n\n[^")
    parsed = _parse_html_text(file.name, MarkdownIt().disable("reference").render(text))
    return ParsedFile(parsed.blocks, metadata.get("title", ""), metadata.get("author", ""))


def _parse_html_text(name: str, text: str) -> ParsedFile:
    root = build_html_tree(name, text)
    collector = BlockCollector(name)
    collector.add_tree(root, get_html_role)
    author = root.find(".//meta[@name='author']")
    return ParsedFile(
        collector.build_blocks(),
        get_element_text(root.find("head/title")),
        "" if author is None else author.get("content", ""),
    )


def build_html_tree(name: str, text: str) -> Element:
    text = _CDATA_SECTION.sub(lambda section: html.escape(section[1]), text)
    # The libxml2 in lxml's Windows wheel decodes neither &#146; nor HTML5's &rsquor;.
    text = _CHARACTER_REFERENCE.sub(lambda match: html.escape(html.unescape(match[0])), text)
    # In XHTML <a/> is empty; to an HTML parser it would enclose the rest of the page.
    data = _SELF_CLOSING_TAG.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", text).encode()
    check_tag_count(name, data)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    # Remove </html> and </body>: the parser would drop all content after a misplaced one.
    root = etree.fromstring(re.sub(rb"(?i)</(?:html|body)\s*>", b"", data) + b"<p></p>", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise SentiArtError(
            f"“{name}” has too many unclosed HTML tags; open it in a browser and save it as text."
        )
    if root is None:  # An unclosed comment contains the whole page.
        raise build_corrupt_file_error(name, "HTML document")
    _wrap_prologues(root)
    return root


def _wrap_prologues(root: Element) -> None:
    """Moves each prologue or epilogue that only its heading identifies into a marked section."""
    for heading in list(root.iter(*_HEADING_TAGS)):
        if not PROLOGUE_HEADING.match(get_element_text(heading)):
            continue
        first = heading
        while first.getparent().tag in ("header", "hgroup"):
            first = first.getparent()
        content = [first]
        for sibling in first.itersiblings():
            if sibling.tag in _HEADING_TAGS and sibling.tag <= heading.tag:
                break
            content.append(sibling)
        section = root.makeelement("section", role="doc-prologue")
        first.addprevious(section)
        section.extend(content)


def get_html_role(element: Element) -> ElementRole:
    role = _ROLES.get(element.tag, TEXT_ROLE)
    if element.tag == "tr" and len(element) and _is_speaker_cell(element[0]):
        return ElementRole(block=True, speaker=get_element_text(element[0]))
    if element.tag == "p" and (group := element.getparent()).tag == "hgroup":
        return _ROLES.get(group[0].tag, BLOCK_ROLE)  # A title below its chapter's number.
    if role.skip or not (attributes := element.attrib):
        return role
    if element.tag == "img" and re.fullmatch(r"\W?[A-ZÄÖÜ]", attributes.get("alt", "")):
        return ElementRole(inserted_text=attributes["alt"])  # A decorated initial.
    # Only spans: a larger element with display:none may be a chapter that a script reveals.
    is_display_none = element.tag == "span" and _DISPLAY_NONE.search(attributes.get("style", ""))
    if is_display_none or "hidden" in attributes:
        return SKIP_ROLE
    attribute_text = " ".join(attributes.get(name, "") for name in ("epub:type", "role", "class"))
    if element.tag in ("div", "section", "header", "footer"):
        attribute_text += " " + attributes.get("id", "")
    names = [
        name.removeprefix("doc-").removeprefix("z3998:") for name in attribute_text.lower().split()
    ]
    reason = next(filter(None, map(EXCLUSION_REASON_BY_NAME.get, names)), "")
    if reason in ("", blocks.FRONT_MATTER, blocks.BACK_MATTER) and (
        "prologue" in names or "epilogue" in names
    ):
        return role._replace(is_story=True)
    if reason:
        return role._replace(exclusion_reason=reason)
    if element.tag == "blockquote" and "userstuff" in names:  # An author's note on AO3.
        return role._replace(exclusion_reason=blocks.NOTE)
    if element.tag == "td" and _is_speaker_cell(element):
        return ElementRole(exclusion_reason=blocks.SPEAKER_LABEL)
    if element.tag == "a" and _is_note_reference(element):
        return ElementRole(exclusion_reason=blocks.NOTE)
    if "verse" in names and element.getparent().get("class") == "stanza":
        return BREAK_ROLE
    return role


def _is_speaker_cell(cell: Element) -> bool:
    return "z3998:persona" in cell.get("epub:type", "") and cell.getnext() is not None


def _is_note_reference(link: Element) -> bool:
    is_superscript = link.getparent().tag == "sup" or link.find("sup") is not None
    return is_superscript and "#" in link.get("href", "") and len(get_element_text(link)) < 6
