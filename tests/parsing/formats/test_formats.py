import os

import pytest

from sentiart_core.errors import SentiArtError
from sentiart_core.parsing import blocks
from sentiart_core.parsing.archive import Archive
from sentiart_core.parsing.files import File
from tests.parsing.samples import (
    CHAPTERS,
    STORY,
    build_epub,
    build_pdf,
    build_zip,
    get_chapter_names,
    read_sample,
    tag_paragraphs,
    wrap_paragraphs,
)

TITLES = ["The mist", "A heron", "Noon"]
TITLED_CHAPTERS = list(zip(TITLES, CHAPTERS, strict=True))
NOTE = "A dull note."


def insert_note(markup, note):
    return markup.replace("one here.", "one here." + note)


def build_html():
    body = "".join(f"<h2>{title}</h2>{tag_paragraphs(text)}" for title, text in TITLED_CHAPTERS)
    return (
        "<html><head><style>p {}</style></head><body><h1>Ferry</h1><nav>Home</nav>"
        + insert_note(body, '<span class="pagenum">7</span><a href="#n"><sup>1</sup></a>')
        + f'<div class="footnote"><p>{NOTE}</p></div><script>x()</script>'
    )


def build_markdown():
    body = "\n\n".join(
        f"## {title} {{#x}}\n\n{wrap_paragraphs(text)}" for title, text in TITLED_CHAPTERS
    )
    body = insert_note(body, "[^1]").replace("heron rose", "**heron** [rose](x.html)")
    return f"---\ntitle: Ferry\n---\n\n{body}\n\n[^1]: {NOTE}"


def build_epub3():
    note = f'<a id="x"/><a epub:type="noteref">1</a><aside epub:type="footnote">{NOTE}</aside>'
    pages = [
        f"<h2>{title}</h2>" + tag_paragraphs(text).replace("</p>", "</p>" + note, 1)
        for title, text in TITLED_CHAPTERS
    ]
    section_template = '<section epub:type="{}"><p>We thank all who helped us.</p></section>'
    return build_epub(
        [section_template.format("frontmatter"), *pages, section_template.format("colophon")]
    )


def build_epub2():
    nav_points = "".join(
        f'<navPoint><navLabel><text>{title}</text></navLabel><content src="p{9 - n}%20.xhtml"/>'
        "</navPoint>"
        for n, title in enumerate(["Copyright", *TITLES])
    )
    return build_epub(
        ["<p>No part of this may be sold.</p>", *map(tag_paragraphs, CHAPTERS)],
        '<item id="t" href="t.ncx" media-type="application/x-dtbncx+xml"/>',
        **{"b/t.ncx": f"<ncx>{nav_points}</ncx>"},
    )


def build_docx(namespace="http://schemas.openxmlformats.org/wordprocessingml/2006/main"):
    xmlns = f'xmlns:w="{namespace}"'
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="Own"/></w:pPr><w:r><w:t>{title}</w:t></w:r></w:p>'
        + tag_paragraphs(text, "<w:p>\n<w:r><w:t>", "</w:t></w:r></w:p>")
        for title, text in TITLED_CHAPTERS
    )
    extra = '</w:t><w:footnoteReference w:id="2"/><w:del><w:delText>cut</w:delText></w:del></w:r>'
    extra += "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"
    extra += '<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>'
    return build_zip(
        {
            "word/document.xml": f"<w:document {xmlns}>{insert_note(body, extra)}</w:document>",
            "word/styles.xml": f'<w:styles {xmlns}><w:style w:styleId="U1">'
            '<w:name w:val="heading 1"/><w:outlineLvl w:val="0"/></w:style>'
            '<w:style w:styleId="Own"><w:basedOn w:val="U1"/></w:style></w:styles>',
            "word/footnotes.xml": f'<w:footnotes {xmlns}><w:footnote w:id="2"><w:t>{NOTE}</w:t>'
            "</w:footnote></w:footnotes>",
        }
    )


def build_odt():
    body = "".join(f"<h>{title}</h>{tag_paragraphs(text)}" for title, text in TITLED_CHAPTERS)
    body = insert_note(body, f"<note><note-citation>1</note-citation><p>{NOTE}</p></note>")
    body = body.replace("old pilot", 'old<s/><span text:style-name="T1">hidden</span>pilot')
    xmlns_attributes = (
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("text", "style")
    )
    hidden = (
        '<style:style style:name="T1"><style:text-properties text:display="none"/></style:style>'
    )
    return build_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": (
                f"<content {' '.join(xmlns_attributes)}>{hidden}<body>{body}</body></content>"
            ),
        }
    )


def build_rtf():
    body = "".join(
        rf"\pard\outlinelevel0 {title}\par " + tag_paragraphs(text, r"\pard ", r"\par ")
        for title, text in TITLED_CHAPTERS
    )
    return r"{\rtf1\ansi{\header Ferry}" + insert_note(body, rf"{{\footnote {NOTE}}}") + "}"


def build_tei(body, front=""):
    return (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><titleStmt><title>Ferry</title>'
        "<author><surname>Bell</surname><forename>Anna</forename></author></titleStmt></teiHeader>"
        f"<text><front>{front}</front><body>{body}</body></text></TEI>"
    )


def build_dta_tei():
    body = "".join(
        f"<div><head>{title}</head>{tag_paragraphs(text)}</div>" for title, text in TITLED_CHAPTERS
    )
    for word, typeset in {
        "landing": 'lan-<lb/>\n<fw type="catch">ding</fw><pb/><fw>Ferry</fw><lb/>\nding',
        "water": "wa¬<lb/>ter",
        "reeds": 'ree\n <lb break="no"/>ds',
        "pilot": "<choice>\n<sic>pliot</sic>\n<corr>pilot</corr>\n</choice>",
        "old ": "old<lb/>",
    }.items():
        body = body.replace(word, typeset)
    return build_tei(
        insert_note(body, f"<note><p>{NOTE}</p></note>"), "<titlePage>Ferry</titlePage>"
    )


def build_paged_pdf():
    lines = []
    for title, text in TITLED_CHAPTERS:
        lines += [(14, title), *((10, line) for line in wrap_paragraphs(text).split("\n"))]
    pages = [lines[offset : offset + 14] for offset in range(0, len(lines), 14)]
    pages[0] += [(8, f"1 {NOTE}")]
    return build_pdf(
        [[(10, "THE FERRY"), *page, (10, f"- {n} -")] for n, page in enumerate(pages, 3)]
    )


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("b.html", build_html),
        ("html.txt", build_html),
        ("b.md", build_markdown),
        ("b.epub", build_epub3),
        ("b.EPUB", build_epub2),
        ("b.docx", build_docx),
        ("strict.docx", lambda: build_docx("http://purl.oclc.org/ooxml/wordprocessingml/main")),
        ("docx.doc", build_docx),
        ("b.odt", build_odt),
        ("b.rtf", build_rtf),
        ("b.xml", build_dta_tei),
        ("b.pdf", build_paged_pdf),
    ],
)
def test_every_format_gives_the_same_story(name, make):
    book = read_sample(make(), name)
    assert (book.text, get_chapter_names(book)) == (STORY, TITLES)


@pytest.mark.parametrize(
    "make", [build_html, build_epub3, build_docx, build_odt, build_dta_tei, build_paged_pdf]
)
def test_notes_are_included_when_trim_is_false(make):
    assert NOTE in read_sample(make(), "book", trim=False).text


def test_notes_after_a_late_chapter_do_not_end_the_book():
    chapters = [
        f"<h2>Day {'abcdefgh'[n]}</h2>{tag_paragraphs(STORY)}<h3>Notes</h3><p>{NOTE}</p>"
        for n in range(8)
    ]
    assert read_sample("".join(chapters), "b.html").text == "\n\n".join([STORY] * 8)


def test_tei_chapters_without_headings_are_numbered():
    book = read_sample(
        build_tei(
            "".join(f'<div type="chapter">{tag_paragraphs(text)}</div>' for text in CHAPTERS)
        ),
        "b.xml",
    )
    assert (book.text, get_chapter_names(book)) == (STORY, ["Chapter 1", "Chapter 2", "Chapter 3"])


def test_a_tei_play():
    scene = (
        "<div><head>Scene {}</head><stage>Night.</stage><sp><speaker>ANNA.</speaker><p>Go"
        "<stage>Rises.</stage>home.</p></sp><sp><speaker>Bell</speaker><lg><l>No,</l><l>never.</l>"
        "</lg><p>Well.</p></sp></div>"
    )
    acts = [f"<div><head>Act {n}</head>{scene.format(1)}{scene.format(2)}</div>" for n in (1, 2)]
    play = build_tei("".join(acts), "<castList>Anna, Bell</castList>")
    book = read_sample(play, "p.xml")
    assert (book.title, book.author, get_chapter_names(book)[2]) == (
        "Ferry",
        "Anna Bell",
        "Act 2, Scene 1",
    )
    assert [(s.name, book.text[s.start : s.end]) for s in book.speeches] == [
        ("Anna", "Go home."),
        ("Bell", "No,\nnever.\n\nWell."),
    ] * 4
    assert "Night." in read_sample(play, "p.xml", stage_directions=True).text


def build_encryption_member(path):
    return {"META-INF/encryption.xml": f'<e><CipherReference URI="{path}"/></e>'}


def test_an_encrypted_font_is_not_drm():
    assert (
        read_sample(
            build_epub([tag_paragraphs(STORY)], **build_encryption_member("b/font.otf")), "b.epub"
        ).text
        == STORY
    )


RECURSIVE_ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b.txt", b" \n", "empty"),
        ("b.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
        ("b.pdf", build_pdf([[], []]), "scan"),
        ("b.pdf", b"%PDF-1.4 cut off", "damaged"),
        ("b.pdf", b"<html><p>Please log in.</p>", "not really a .pdf"),
        ("b.epub", build_epub(["x"], **build_encryption_member("b/p9%20.xhtml")), "DRM"),
        ("b.epub", build_epub(["x"])[:-40], "damaged"),
        ("b.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "old .doc"),
        ("b.zip", build_zip({"a.txt": "x"}), "archive"),
        ("b.xml", "<?xml version='1.0'?><shop>x</shop>", "not TEI"),
        ("b.xml", build_tei("<p>x"), "damaged XML"),
        (
            "b.xml",
            f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{RECURSIVE_ENTITIES}]>' + build_tei("<p>&e9;</p>"),
            "entities",
        ),
        pytest.param(
            *("b.html", "<div>" * 5000 + "x", "unclosed"),
            marks=pytest.mark.skipif(os.name == "nt", reason="lxml has no depth limit there."),
        ),
        ("b.csv", "word,value\nsun,1", "no column named"),
        ("b.txt", "a " * (blocks.MAX_WORDS + 1), "limit"),
    ],
    ids=range(15),
)
def test_invalid_file_errors_name_the_cause(name, content, cause):
    with pytest.raises(SentiArtError, match=cause):
        read_sample(content, name)


def test_external_entities_and_absolute_paths_are_rejected(tmp_path):
    outside = tmp_path / "outside.xhtml"
    outside.write_text("<p>private</p>")
    doctype = f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{outside.as_uri()}">]>'
    with pytest.raises(SentiArtError, match="entities"):
        read_sample(doctype + build_tei("<p>&x;</p>"), "b.xml")
    package = f'<p><item id="a" href="{outside}"/><itemref idref="a"/></p>'
    with pytest.raises(SentiArtError, match="damaged"):
        read_sample(build_epub([], **{"b/o.opf": package}), "b.epub")


def test_archive_omits_hidden_files_and_enforces_size_limit():
    file = File(
        "n.zip", build_zip({"a/b.txt": "x" * 2000, "__MACOSX/._b.txt": "", ".DS_Store": ""})
    )
    assert Archive(file).names == ["a/b.txt"]
    assert Archive(file).read_member("a/b.txt") == File("b.txt", b"x" * 2000)
    with pytest.raises(SentiArtError, match="limit"):
        Archive(file, max_unpacked_bytes=1000)


def test_file_open_errors_name_the_cause(tmp_path):
    with pytest.raises(SentiArtError, match="no file"):
        File.open(tmp_path / "absent.txt")
    with pytest.raises(SentiArtError, match="directory"):
        File.open(tmp_path)


@pytest.mark.parametrize("kind", ["text", "spreadsheet"])
def test_encrypted_opendocument_raises_password_error(kind):
    members = {
        "mimetype": f"application/vnd.oasis.opendocument.{kind}",
        "META-INF/manifest.xml": "<manifest:encryption-data/>",
        "content.xml": b"\x8f\x02",
    }
    with pytest.raises(SentiArtError, match="password"):
        read_sample(build_zip(members), "locked.odt")


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        *((reference, "’") for reference in ("&#146;", "&#x92;", "&rsquor;", "&rsquo;")),
        ("&amp;rsquo;", "&rsquo;"),
        ("&lt;b&gt;", "<b>"),
        ("&unknown;", "&unknown;"),
    ],
)
def test_html_character_references_are_decoded_once(reference, expected):
    book = read_sample(f"<p>She didn{reference}t go.</p>", "b.html")
    assert book.text == f"She didn{expected}t go."
