import numpy as np
import pytest

from sentiart_core.analysis.arc import build_methods_paragraph
from sentiart_core.figures import arc_figure
from sentiart_core.languages import get_language
from sentiart_core.nlp import detect_language, find_foreign_passages, tokenize_book
from sentiart_core.parsing import Book
from sentiart_core.scoring import SCORERS, Settings, compute_arc, count_unknown_words

# Model-written samples.
SAMPLES = {
    "en": "The old man walked to the village in the morning, and he did not come back until it "
    "was dark. His daughter had been waiting at the window with a lamp. ",
    "de": "Der alte Mann ging am Morgen in das Dorf und kam nicht zurück, bis es dunkel war. "
    "Seine Tochter hatte mit einer Lampe am Fenster auf ihn gewartet. ",
    "fr": "Le vieil homme partit pour le village dans la matinée, et il ne revint pas avant la "
    "nuit. Sa fille avait attendu à la fenêtre avec une lampe. ",
    "es": "El viejo se fue al pueblo por la mañana y no volvió hasta que era de noche. Su hija lo "
    "había esperado en la ventana con una lámpara. ",
    "pt": "O velho foi para a aldeia de manhã e não voltou até ser noite. A sua filha tinha "
    "ficado à espera na janela com um candeeiro. ",
    "nl": "De oude man liep in de ochtend naar het dorp en hij kwam niet terug voor het donker "
    "was. Zijn dochter had met een lamp bij het raam op hem gewacht. ",
    "da": "Den gamle mand gik til landsbyen om morgenen, og han kom ikke tilbage, før det var "
    "blevet mørkt. Hans datter havde ventet ved vinduet med en lampe. ",
    "no": "Den gamle mannen gikk til landsbyen om morgenen, og han kom ikke tilbake før det var "
    "blitt mørkt. Datteren hans hadde ventet ved vinduet med en lampe. ",
    "uk": "Старий пішов уранці до села і не повернувся, доки не стемніло. Його донька чекала "
    "біля вікна з лампою. ",
    "sk": "Starý muž išiel ráno do dediny a nevrátil sa, kým sa nezotmelo. Jeho dcéra čakala pri "
    "okne s lampou. ",
    "sw": "Mzee alikwenda kijijini asubuhi na hakurudi mpaka giza lilipoingia. Binti yake alikuwa "
    "akimsubiri dirishani akiwa na taa. ",
}
SCOTS = (
    "Ah dinnae ken whit ye're oan aboot. The bairns wis greetin aw nicht an ah couldnae get a "
    "wink o sleep. Gang awa hame tae yer mither an tell her ah'll no be comin the morn. "
)
LOW_GERMAN = (
    "Ik heff di dat jo glieks seggt, dat dat nich goot geiht, aver du wullt jo nich hören. Nu "
    "sittst du dor un weetst nich, wat du maken schallst. Kumm, Jung, faat mit an. "
)


def build_mixed_book(host, inserted_text):
    return Book("\n\n".join([SAMPLES[host] * 30, inserted_text, SAMPLES[host] * 30]))


def list_passages(book, host):
    passages = find_foreign_passages(book.text, tokenize_book(book), get_language(host))
    return [(passage.start, passage.end, passage.language.code) for passage in passages]


@pytest.mark.parametrize("code", SAMPLES)
def test_language_is_detected(code):
    assert detect_language(tokenize_book(Book(SAMPLES[code] * 5))).code == code


@pytest.mark.parametrize(
    ("host", "guest"),
    [("en", "fr"), ("en", "uk"), ("en", "sw"), ("de", "nl"), ("es", "pt"), ("sw", "en")],
)
def test_passage_is_found_with_exact_bounds(host, guest):
    book = build_mixed_book(host, SAMPLES[guest] * 10)
    start, end = np.searchsorted(tokenize_book(book).paragraph, [1, 2])
    assert list_passages(book, host) == [(start, end, guest)]


def test_adjacent_languages_are_named_separately():
    book = build_mixed_book("en", SAMPLES["fr"] * 10 + SAMPLES["de"] * 10)
    assert [code for _, _, code in list_passages(book, "en")] == ["fr", "de"]


@pytest.mark.parametrize(
    ("host", "inserted_text"),
    [
        ("en", SAMPLES["fr"] * 2),
        ("en", (SAMPLES["fr"] + SAMPLES["en"]) * 10),
        ("en", SCOTS * 50),
        ("de", LOW_GERMAN * 50),
        ("en", "Apples, pears, plums, cherries, walnuts, barley, oats, turnips. " * 30),
        ("da", SAMPLES["no"] * 10),
    ],
    ids=["quotation", "alternating", "scots", "low-german", "list", "near-identical"],
)
def test_quotations_and_dialects_are_not_passages(host, inserted_text):
    assert list_passages(build_mixed_book(host, inserted_text), host) == []


@pytest.mark.spaces
@pytest.mark.parametrize("scorer", [name for name in SCORERS if name != "llm"])
def test_passage_is_a_labelled_gap(scorer):
    book = build_mixed_book("en", SAMPLES["fr"] * 33)
    arc = compute_arc(book, Settings(scorer=scorer, segments=9))
    assert np.isnan(arc.smoothed).tolist() == [False] * 3 + [True] * 3 + [False] * 3
    assert arc.coverage[4] == 0 and arc.total_coverage < 0.7
    assert count_unknown_words(arc) == {}
    assert "French" in [annotation.text for annotation in arc_figure(arc).layout.annotations]
    assert "1 passage in French (924 words)" in build_methods_paragraph(arc)
    assert [len(trace.x) for trace in arc_figure(arc).data if trace.fill] == [3, 3]
