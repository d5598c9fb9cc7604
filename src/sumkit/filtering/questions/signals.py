"""The signs that a unit answers a query. Most run from 0 to 1."""

import re
from typing import NamedTuple

import numpy as np

from sumkit.filtering.coverage.relevance import spread
from sumkit.filtering.coverage.terms import Terms
from sumkit.filtering.document import Document
from sumkit.filtering.questions.matching import Matches
from sumkit.filtering.questions.sections import Sections
from sumkit.jit import Floats
from sumkit.text.characters import UPPER

# In words. An answer seldom repeats the question, but it tends to follow a sentence that does.
_REACH_AHEAD, _REACH_BACK = 300, 120
_PAST_A_HEADING = 0.4  # what is left of that reach
_HALF_NEARBY, _HALF_LINKED = 2.0, 12.0  # the sums at which these two signals reach a half
# A second hop starts from this many of the best matches. Each counts less, by how far it trails the best.
_SEEDS, _SEED_FALL = 3, 1.5
_NAME_WEIGHT = 2.5  # of a capitalized word in a link between two sentences
_MOST_NAMES = 4
# A heading brings its section from the first of these, and fully from the second. See `_section`.
_HEADING_MATCH = (0.2, 0.4)
_ASKS_A_NUMBER = re.compile(
    r"^when\b|\bwhen (?:was|did|is|were|does|will)\b|\bwh(?:at|ich) (?:year|date|day|time|percent)"
    r"|\bhow (?:many|much|long|old|big|large|far|often)\b",
    re.IGNORECASE,
)
_ASKS_A_NAME = re.compile(r"^(?:who|where)\b|\b(?:whom?|where)\W{0,3}$", re.IGNORECASE)


class Signals(NamedTuple):
    sentence: Floats  # the query's terms in the unit or its headings, beside the best unit
    paragraph: Floats  # the same in its paragraph, cubed
    heading: Floats  # the share of the query in its headings and labels
    nearby: Floats  # the query's terms in the text around it
    meaning: Floats  # the cosine of its words with the query's
    paragraph_meaning: Floats
    subject: Floats  # how much of its subject the query names, squared
    section: Floats  # how many headings above it are what the query asks for
    opening: Floats  # whether it opens a paragraph
    link: Floats  # the rare words, other than the query's, that it shares with one of the best matches
    linked_subject: Floats  # how much of its subject one of those names, squared
    rest: Floats  # the query's terms that it has and the best match lacks
    linked_rest: Floats  # the last two together: the usual shape of a second hop
    number: Floats  # whether it has a new number, if one is asked for
    name: Floats  # its new names, if one is asked for


def find_signals(document: Document, terms: Terms, matches: Matches, query: str) -> tuple[Signals, float]:
    """Also gives the largest share of the query that one paragraph holds."""
    sections, weights, asked = Sections(document), matches.weights, matches.asked
    is_text, lengths = sections.is_text, sections.lengths
    above = sections.inherited(matches.held)
    held = np.maximum(matches.held, above)
    in_paragraphs = np.maximum.reduceat(held, sections.starts)
    sentence = _scaled(held @ weights * is_text)
    paragraph = _scaled((in_paragraphs @ weights)[sections.paragraph] * is_text)

    # A heading's number says nothing of its subject, unless the query has it.
    subject_words = matches.word_weights * np.where(terms.has_digit[: terms.word_count], asked, 1)
    unit_weights, subject_weights = (sums + 1e-9 for sums in sections.sums(subject_words))
    unit_asked, subject_asked = sections.sums(subject_words * asked)
    subject = (subject_asked / subject_weights) ** 2
    first_hop = (3 * sentence + 2 * paragraph + subject + matches.cosines) * is_text
    is_name = _names(document)
    link, linked_subject = _second_hop(document, sections, matches, first_hop, is_name, subject_weights)
    linked_subject *= subject < 1 - 1e-3  # A subject that the query names needs no hop.
    rest = _scaled(matches.held @ (weights * (1 - held[first_hop.argmax()])) * is_text)

    number = name = np.zeros(len(document))
    if _ASKS_A_NUMBER.search(query):
        number = sections.sums(terms.has_digit[: terms.word_count] * (1 - asked))[0].clip(0, 1)
    if _ASKS_A_NAME.search(query):
        name = (sections.sums(is_name * (1 - asked))[0] / _MOST_NAMES).clip(0, 1)
    signals = Signals(
        sentence=sentence,
        paragraph=paragraph**3,
        heading=above @ weights / weights.sum(),
        nearby=_nearby(document, sections, matches),
        meaning=matches.cosines,
        paragraph_meaning=sections.by_paragraph(matches.cosines * lengths)
        / sections.by_paragraph(lengths).clip(min=1),
        subject=subject,
        section=_section(document, sections, matches, unit_asked / unit_weights),
        opening=sections.opens.astype(np.float64),
        link=link,
        linked_subject=linked_subject,
        rest=rest,
        linked_rest=rest * linked_subject,
        number=number,
        name=name,
    )
    return signals, float(matches.share_in(in_paragraphs).max())


def _scaled(values: Floats) -> Floats:
    return values / (values.max() or 1)


def _names(document: Document) -> Floats:
    """For each word of the vocabulary, 1 if it is capitalized wherever it stands."""
    words = document.words
    is_name = np.ones(len(words.vocabulary))
    is_name[words.ids[document.texts.kinds[words.starts] != UPPER]] = 0
    return is_name


def _nearby(document: Document, sections: Sections, matches: Matches) -> Floats:
    ahead, back = np.exp(-sections.lengths / _REACH_AHEAD), np.exp(-sections.lengths / _REACH_BACK)
    ahead[sections.is_heading] *= _PAST_A_HEADING
    back[:-1][sections.is_heading[1:]] *= _PAST_A_HEADING
    ahead[document.parts[:-1]] = back[document.parts[1:] - 1] = 0
    columns = np.ascontiguousarray(matches.held.T, np.float64) ** 2
    sums = np.array([spread(column, ahead, back) for column in columns])
    return _scaled(matches.weights @ (sums / (sums + _HALF_NEARBY)))


def _section(document: Document, sections: Sections, matches: Matches, share_asked: Floats) -> Floats:
    """A heading's match is its share that the query names, times the query's share that it names."""
    match = share_asked * matches.share_in(matches.held) * sections.is_heading
    if (
        len(document.parts) > 2
    ):  # A passage's title has the `subject` signal, and its rivals may be needed too.
        match[document.parts[:-1]] = 0
    return sections.inherited(np.interp(match, _HEADING_MATCH, (0, 1)), np.add)


def _second_hop(
    document: Document,
    sections: Sections,
    matches: Matches,
    first_hop: Floats,
    is_name: Floats,
    subject_weights: Floats,
) -> tuple[Floats, Floats]:
    """The best matches' words act as a second query, for the units on other subjects."""
    link, linked_subject = np.zeros((2, len(document)))
    link_weights = matches.word_weights * (1 - matches.asked) * np.where(is_name, _NAME_WEIGHT, 1)
    for seed in np.argsort(-first_hop, kind="stable")[:_SEEDS]:
        in_seed = np.zeros(len(link_weights))
        in_seed[document.words.ids[document.word_offsets[seed] : document.word_offsets[seed + 1]]] = 1
        trust = np.exp(_SEED_FALL * (first_hop[seed] - first_hop.max()))
        trust = trust * (sections.subject != sections.subject[seed])
        link = np.maximum(link, trust * sections.sums(link_weights * in_seed)[0])
        named = sections.sums(matches.word_weights * in_seed)[1] / subject_weights
        linked_subject = np.maximum(linked_subject, trust * np.minimum(named, 1) ** 2)
    return link / (link + _HALF_LINKED), linked_subject
