"""Text about the arcs of a corpus: the claim that a comparison supports, and the methods."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sentiart_core import __version__
from sentiart_core.analysis.corpus.arcs import ARC_WINDOW, SHAPE_PART_COUNT, CorpusArcs
from sentiart_core.analysis.corpus.book_arcs import PASSAGE_WORDS
from sentiart_core.analysis.endings import PROFILE_SEGMENT_COUNT, Sections
from sentiart_core.scoring import DISCOURSES, FILTERS, INDICES, SCORERS
from sentiart_core.stats import (
    HEDGES_G,
    OMEGA_SQUARED,
    PEARSON_R,
    PERMUTATION_COUNT,
    SIGNIFICANCE_LEVEL,
    TARGET_POWER,
    format_p_value,
)

if TYPE_CHECKING:
    from sentiart_core.analysis.corpus.group_tests import GroupComparison

EFFECT_SYMBOLS = {HEDGES_G: "g", PEARSON_R: "r", OMEGA_SQUARED: "ω²"}


def _join_words(words: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _format_size(size: float) -> str:
    return f"{size:z.2f}".replace("-", "−")


def _describe_finding(comparison: GroupComparison, measure: str) -> str:
    effect = comparison.effects[measure]
    sign, change = 1, f"differs by {comparison.column}"
    if comparison.is_trend:
        verb = "changes" if measure == "shape" else "rises" if effect.size > 0 else "falls"
        change = f"{verb} over the years"
    elif measure != "shape":
        means = comparison.group_means.query("measure == @measure")
        ranked = means.sort_values("mean").group.tolist()
        change += f", being highest in “{ranked[-1]}” and lowest in “{ranked[0]}”"
        if len(ranked) == 2:
            sign, change = np.sign(effect.size), f"is higher in “{ranked[1]}” than in “{ranked[0]}”"
    low, high = map(_format_size, sorted((sign * effect.low, sign * effect.high)))
    return (
        f"the {measure} of {comparison.arcs.dimension} {change} ({EFFECT_SYMBOLS[effect.type]} = "
        f"{_format_size(sign * effect.size)}, 95% interval {low} to {high}, adjusted "
        f"{format_p_value(comparison.adjusted_p_values[measure])})"
    )


def _describe_sample(comparison: GroupComparison) -> str:
    book_count, anonymous_count = len(comparison.units), comparison.anonymous_count
    author_count = comparison.arcs.authors.nunique()
    if comparison.unit_name == "book":
        authors = "one author" if author_count == 1 else f"these {author_count:,} authors"
        return f"Among {book_count:,} books by {authors}, taken as independent"
    if anonymous_count == book_count:
        return f"In {book_count:,} books, provided that no two share an author (none is given)"
    anonymous = f", counting each book without an author ({anonymous_count:,}) as one"
    return f"In {book_count:,} books by {author_count:,} authors{anonymous * bool(anonymous_count)}"


def build_claim(comparison: GroupComparison) -> str:
    effects, sample = comparison.effects, _describe_sample(comparison)
    significant = comparison.significant_measures
    others = [measure for measure in effects if measure not in significant]
    powered = [m for m in (*others, *significant) if not np.isnan(effects[m].detectable)]
    if not significant and not powered:
        return (
            f"{sample}, nothing can be claimed about {comparison.arcs.dimension} by "
            f"{comparison.column}: with so few {comparison.unit_name}s, no effect of any size "
            "could have been significant."
        )
    clauses = [_describe_finding(comparison, measure) for measure in significant]
    if others:
        subject = "trend over the years" if comparison.is_trend else "difference"
        subject += f" by {comparison.column}" * (not comparison.is_trend)
        measures = _join_words(others, "or")
        clauses.append(
            f"no {subject} was shown in its {measures}"
            if significant
            else f"no {subject} was shown in the {measures} of {comparison.arcs.dimension}"
        )
    claim = f"{sample}, {_join_words(clauses, 'while' if others else 'and')}"
    if not powered:
        return f"{claim}."
    effect = effects[powered[0]]
    size = _format_size(effect.detectable)
    explanation = {
        HEDGES_G: f"g = {size} standard deviations",
        PEARSON_R: f"r = ±{size}",
        OMEGA_SQUARED: f"ω² = {size}, which is {effect.detectable:.0%} of the variation between "
        f"{comparison.unit_name}s",
    }[effect.type]
    return (
        f"{claim}; this collection had an {TARGET_POWER:.0%} chance of showing an effect on "
        f"{powered[0]} of {explanation}, and may well have missed a smaller one."
    )


def _describe_scoring(arcs: CorpusArcs) -> str:
    settings, scales = arcs.settings, "; ".join(arcs.scales)
    if settings.lexicon:
        source = f"the lexicon {arcs.dimension} ({settings.lexicon.key})"
    elif isinstance(settings.labels, str):
        source = f"the software's model-written labels for {arcs.dimension}"
    else:
        source = f"our own label list “{arcs.dimension}” ({settings.labels.key})"
    options = [f"the scorer “{SCORERS[settings.scorer].title.lower()}”"]
    if settings.uses_setting("filter"):
        options += [FILTERS[settings.filter].lower(), INDICES[settings.index].lower()]
    if settings.discourse != "all":
        options.append(f"{DISCOURSES[settings.discourse].lower()} only")
    excluded = f" and the words {', '.join(settings.exclude)}" * bool(settings.exclude)
    coverage = np.median([arc.coverage for arc in arcs.book_arcs])
    return (
        f"Each was scored with {source} ({scales}; {', '.join(options)}), leaving out "
        f"names{excluded}; the median coverage was {coverage:.1%}."
    )


def describe_arcs(arcs: CorpusArcs) -> str:
    settings = arcs.settings
    is_weighted = settings.index == "weighted" or not settings.uses_setting("index")
    lens = ", also for the lens's quartiles" * settings.index.endswith("lens")
    passages = (
        " Since distinct words depend on a text's length, they were counted afresh in each passage "
        f"of {PASSAGE_WORDS} scored words{lens}."
    )
    return (
        f"We analysed {len(arcs.books):,} books with the SentiArt dashboard {__version__}, after "
        f"Jacobs and Kinder (2019). {_describe_scoring(arcs)} Each book was cut into "
        f"{PROFILE_SEGMENT_COUNT} equal segments, and curves were smoothed with a moving average "
        f"of {ARC_WINDOW}.{passages * (not is_weighted)}"
    )


def describe_tests(comparison: GroupComparison) -> str:
    unit, has_one_scale = comparison.unit_name, comparison.arcs.has_one_scale
    ending = f"the mean of its last {Sections.final} segments minus that of the others"
    variability = f"the standard deviation of its passages of {PASSAGE_WORDS} scored words"
    measures = (
        f"A book's level is its mean score, its variability {variability}, its ending {ending}"
        if has_one_scale
        else "Level and variability were not compared across languages or spaces. A book's ending "
        f"is {ending}, divided by {variability}"
    )
    if comparison.is_trend:
        averaging = "Each author's books and years were averaged. "
        test = (
            "We tested a linear trend over the years with a studentized covariance, and give "
            "Pearson's r (for shape, ω²)"
        )
    else:
        averaging = "An author's books were averaged within each group. "
        sizes = "Hedges' g (for shape, ω²)" if len(comparison.groups) == 2 else "ω²"
        groups = "; ".join(f"{name}: {len(rows):,}" for name, rows in comparison.groups.items())
        test = (
            f"We compared the books by {comparison.column} ({groups}) with Brown and Forsythe's F, "
            f"which does not assume equal variances, and give {sizes}"
        )
    spanning_count = (comparison.group_names.groupby(comparison.units).nunique() > 1).sum()
    spanning = (
        f" Authors in several groups ({spanning_count}) were exchanged only with authors in as "
        "many groups, and the statistic allowed for their dependence."
    ) * bool(spanning_count and not comparison.is_trend)
    return (
        f"{measures}, and its shape the standardised means of its {SHAPE_PART_COUNT} equal parts. "
        f"{averaging * (unit == 'author')}{test} with approximate, uncorrected 95% intervals. "
        f"The p-values come from {PERMUTATION_COUNT:,} permutations of whole {unit}s, with Holm's "
        f"correction for {len(comparison.effects)} tests.{spanning} The detectable effect is the "
        f"one found with {TARGET_POWER:.0%} power at p = {SIGNIFICANCE_LEVEL}/"
        f"{len(comparison.effects)}."
    )
