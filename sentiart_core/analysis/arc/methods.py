"""Generate the methods paragraph and the references for an arc."""

from collections.abc import Sequence

import numpy as np

from sentiart_core import __version__
from sentiart_core.parsing import PARATEXT_REASONS, Selection
from sentiart_core.scoring import (
    CHUNK_WORDS,
    MIN_DISCOURSE_FRACTION,
    MIN_DISCOURSE_WORDS,
    NEIGHBOUR_WEIGHT,
    Arc,
    has_equal_segments,
    resolve_label_list,
)

SENTIART_PAPER = (
    "Jacobs, A. M., & Kinder, A. (2019). Computing the affective-aesthetic potential of literary "
    "texts. AI, 1(1), 11–27."
)
ENDINGS_PAPER = (
    "Jannidis, F., Reger, I., Zehe, A., Becker, M., Hettinger, L., & Hotho, A. (2016). Analyzing "
    "features for the detection of happy endings in German novels."
)
ENCODER_PAPER = (
    "Reimers, N., & Gurevych, I. (2020). Making monolingual sentence embeddings multilingual "
    "using knowledge distillation. Proceedings of EMNLP 2020."
)
SOFTWARE_CITATION = f"SentiArt dashboard, version {__version__} [Computer software]."

_FILTER_DESCRIPTIONS = {
    "all": "words",
    "lemmas": "lemmas",
    "content": "content words",
    "content-lemmas": "content-word lemmas",
}
_SCORER_DESCRIPTIONS = {
    "context": "Words were scored in context by a small network, distilled from a sentence encoder "
    "and fine-tuned on model-labelled sentences",
    "encoder": "Whole sentences were scored by a sentence encoder",
}
_CONTEXT_DESCRIPTION = (
    "The network then corrected it from the four sentences on either side, and gave longer and "
    "more arousing sentences more weight. "
)


def _describe_text(arc: Arc, selection: Selection) -> str:
    book = arc.book
    span = ""
    if selection.first_chapter or selection.last_chapter or selection.start or selection.end:
        words = book.text.split()
        span = f", from “{' '.join(words[:5])}” to “{' '.join(words[-5:])}”"
    included = ", with speaker labels and stage directions" * selection.stage_directions
    included += ", with front and back matter and notes" * (not selection.trim)
    details = f"{arc.annotated_text.language.name}, {arc.bounds[-1]:,} words{span}{included}"
    is_trimmed = any(part.reason in PARATEXT_REASONS for part in book.trimmed)
    trimmed = ", without front and back matter," if is_trimmed else ""
    return (
        f"We analysed “{book.title}”{f' by {book.author}' * bool(book.author)} "
        f"({details}){trimmed} with the SentiArt dashboard {__version__}, after Jacobs and Kinder "
        f"(2019).{book.edit_summary}"
    )


def _describe_labels(arc: Arc) -> str:
    label_setting = arc.settings.labels
    if not isinstance(label_setting, str):
        poles = (
            f"{len(label_setting.positive)} positive and {len(label_setting.negative)} negative "
            "labels"
        )
        weighted = "weighted " * bool(label_setting.weights)
        return f"our own {weighted}list “{label_setting.name}” ({poles}; {label_setting.key})"
    if label_setting == "ekman":
        return "the 7 positive and 5 negative Ekman labels of that paper, in the software's wording"
    sizes = ""
    if arc.annotated_text.language.has_labels:
        labels = resolve_label_list(label_setting, arc.annotated_text.language)
        sizes = f"{len(labels.positive)} + {len(labels.negative)} "
    name = "affective-aesthetic potential (AAP)" if label_setting == "aap" else label_setting
    return f"the software's own {sizes}model-written labels for {name}"


def _describe_borrowed_labels(arc: Arc) -> str:
    language = arc.annotated_text.language
    return (
        f"The software has no labels in {language.name}, so its English labels were borrowed; "
        "the model is multilingual."
    ) * arc.settings.borrows_labels(language)


def _describe_rating_run(arc: Arc) -> str:
    run = arc.settings.rating_runs[-1]
    rated = {span: p for span, p in arc.scores.passages.items() if p.rating is not None}
    dates = sorted({passage.date for passage in rated.values()})
    period = f"on {dates[0]}" if len(dates) == 1 else f"between {dates[0]} and {dates[-1]}"
    mean_length = np.mean([last - first for first, last in rated])
    foreign = arc.annotated_text.describe_foreign_passages()
    return (
        f"The scores are model-labelled: the language model {run.model} rated {len(rated):,} "
        f"passages (mean {mean_length:,.0f} words) from 1 to 9 {period}, in order and with a "
        "running summary as context, at temperature 0 if the server allowed it. It read the text "
        f"unaltered, with its names. The prompt, based on {_describe_labels(arc)}, was: "
        f"“{run.prompt}” {f'We did not score {foreign}. ' * bool(foreign)}"
        f"{arc.total_coverage:.1%} of the words had a rating; a segment in which half or more had "
        "none is a gap."
    )


def _describe_scoring(arc: Arc) -> str:
    settings, model = arc.settings, arc.scores.model
    if settings.lexicon:
        entries = f"{len(settings.lexicon.entries):,} entries; {settings.lexicon.key}"
        return f"Words were scored with the {model} ({entries}), on its own scale."
    if settings.scorer in _SCORER_DESCRIPTIONS:
        return (
            f"{_SCORER_DESCRIPTIONS[settings.scorer]} ({model}; see Reimers & Gurevych, 2020), on "
            f"the axis given by {_describe_labels(arc)}. Each sentence took "
            f"{NEIGHBOUR_WEIGHT:.0%} of its score from each neighbour. "
            + (_CONTEXT_DESCRIPTION if settings.scorer == "context" else "")
            + "Scores are z-scores among a fixed set of sentences."
        )
    assert arc.space is not None
    return (
        f"Each word was scored in the vector space {model} ({arc.space.info.source}, "
        f"{arc.space.info.dimensions} dimensions) as its mean cosine similarity to the positive "
        f"labels minus that to the negative ones, using {_describe_labels(arc)}. Scores are "
        "z-scores against the space's most frequent words."
    )


def _describe_discourse(discourses: Sequence[str]) -> str:
    sides = " or ".join("inside" if name == "speech" else "outside" for name in discourses)
    return (
        f"words {sides} direct speech, as marked by quotation marks or dashes, were scored; a "
        f"segment is a gap if they were fewer than {MIN_DISCOURSE_WORDS} and under "
        f"{MIN_DISCOURSE_FRACTION:.0%} of it."
    )


def _describe_exclusions(arc: Arc) -> str:
    settings = arc.settings
    edited = " and then corrected" * bool(settings.names or settings.not_names)
    excluded = f", as were the words {', '.join(settings.exclude)}" * bool(settings.exclude)
    discourse = f"Only {_describe_discourse([settings.discourse])} " * (settings.discourse != "all")
    names = f"Names, found automatically{edited}, were left out"
    if not arc.annotated_text.has_letter_case:
        names = "Names cannot be found in this script and were scored"
        excluded = f"; the words {', '.join(settings.exclude)} were not" * bool(settings.exclude)
    foreign = arc.annotated_text.describe_foreign_passages()
    gaps = f" We did not score {foreign}, nor any segment that was mostly foreign." * bool(foreign)
    return discourse + (
        f"{names}{excluded}.{gaps} Of the words to be scored, "
        f"{arc.total_coverage:.1%} had a value; the rest were omitted."
    )


def _describe_segments(arc: Arc) -> str:
    settings, sizes = arc.settings, np.diff(arc.bounds)
    segmentation = f"The text was divided into {len(arc):,} {settings.by or 'segment'}s"
    has_equal_sizes = np.ptp(sizes) <= 1 or settings.segment_words
    size = (
        f" of about {np.median(sizes):,.0f} words"
        if has_equal_sizes
        else f" (mean {sizes.mean():,.0f} words)"
    )
    if settings.rates_passages:
        shared = " Passages did not coincide with segments, so neighbouring segments share ratings."
        return (
            f"{segmentation}{size}, each scored by the mean rating of its passages, weighted by "
            f"length.{shared * arc.has_shared_ratings}"
        )
    if not settings.uses_setting("index"):
        return f"{segmentation}{size}, each scored by the mean over its sentences."
    unit = _FILTER_DESCRIPTIONS[settings.filter]
    if settings.index.startswith("weighted"):
        counted = f"all occurrences of its {unit}"
    else:
        counted = f"its distinct {unit}"
        if not has_equal_segments(arc.book, settings) and sizes.max() >= 1.5 * CHUNK_WORDS:
            counted += f" (counted afresh about every {CHUNK_WORDS} words)"
    if settings.index.endswith("lens"):
        counted += ", keeping those outside the middle half of the book's word scores"
    return f"{segmentation}{size}, each scored by the mean over {counted}."


def _describe_smoothing(arc: Arc, band: bool) -> str:
    window = arc.settings.window
    if window == 1:
        return "The curve was not smoothed."
    kernel = f"a centred moving average of {window} segments"
    if arc.settings.smoothing == "gaussian":
        kernel = f"a Gaussian kernel with the variance of {kernel}"
    sentence = f"The curve was smoothed with {kernel}, shortened at the ends."
    if not band or arc.band is None:
        return sentence
    return (
        f"{sentence} The band is the curve's pointwise 95% confidence interval, estimated from the "
        "variation between the sentences of each segment."
    )


def _describe_overlays(arc: Arc, others: Sequence[Arc]) -> str:
    """Describe how each of `others` differs from `arc`."""
    sentences, discourses = [], []
    for other in others:
        if other.settings.scorer != arc.settings.scorer:
            sentences.append(f"A further curve used another scorer. {_describe_scoring(other)}")
        elif other.settings.discourse == arc.settings.discourse:
            sentences.append(f"A further curve used {_describe_labels(other)}.")
        elif other.settings.discourse == "all":
            sentences.append("A further curve scored speech and narration together.")
        else:
            discourses.append(other.settings.discourse)
    if discourses:
        curves = "two further curves" if len(discourses) > 1 else "a further curve"
        sentences.append(f"For {curves}, only {_describe_discourse(discourses)}")
    return " ".join(sentences)


def build_methods_paragraph(
    arc: Arc, selection: Selection = Selection(), band: bool = True, others: Sequence[Arc] = ()
) -> str:
    """Describe how `arc` was computed, with its settings, coverage and model versions.

    `band` is whether the accompanying figure shows the confidence band, and `others` are the
    further curves in it.
    """
    scoring_parts = (
        [_describe_rating_run(arc)]
        if arc.settings.rates_passages
        else [_describe_scoring(arc), _describe_borrowed_labels(arc), _describe_exclusions(arc)]
    )
    parts = (
        _describe_text(arc, selection),
        *scoring_parts,
        _describe_segments(arc),
        _describe_smoothing(arc, band),
        _describe_overlays(arc, others),
    )
    return " ".join(filter(None, parts))


def list_references(arc: Arc, others: Sequence[Arc] = ()) -> list[str]:
    """Return the references to cite with the methods paragraph."""
    citations = [
        SENTIART_PAPER,
        *[ENCODER_PAPER] * any(a.settings.scorer in _SCORER_DESCRIPTIONS for a in (arc, *others)),
        SOFTWARE_CITATION,
    ]
    if arc.space is not None and not arc.settings.rates_passages:
        info = arc.space.info
        citations.append(f"{info.name} {info.version} [{info.source}]. Licence: {info.licence}.")
    return citations
