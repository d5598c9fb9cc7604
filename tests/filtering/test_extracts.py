"""What a reader finds in the built-in filter's extracts. The documents are made up."""

import pytest
import samples

from sumkit import Filter
from sumkit.filtering.coverage.matter import find_matter, read_form
from sumkit.filtering.coverage.model import built_in_model
from sumkit.filtering.coverage.terms import find_terms
from sumkit.filtering.reading import parse_document

FINDING = "We found that the tide gauge on the north gate reads too low after every storm."
BODY = samples.paragraphs(8)
MATTER = [
    "Mara Voss, Ben Okafor, Ines Duarte and Tom Lindqvist",
    "Kelby Harbour Institute, North Gate University",
    "1 The tide gauge and the north gate ........ 3",
    "2 The ferry ramp after the storm ........ 7",
    "Figure 2: The tide gauge at the north gate after the storm. The ferry ramp is on the left.",
    "We thank the crew of the harbour office, who checked the tide gauge and the ferry ramp.",
    "Voss, M. and Okafor, B. 2019. The tide gauge at the north gate after the storm. Journal of Harbours, 4.",
    "Duarte, I. 2021. How the harbour office checked the ferry ramp at low water. In Proceedings of Tides.",
]
PAPER = "\n\n".join(
    [
        *("#Tide gauges after storms", *MATTER[:2], "#Contents", *MATTER[2:4], "#Introduction", BODY),
        *(MATTER[4], samples.paragraphs(4, seed=5), "#Conclusion", FINDING),
        *("#Acknowledgements", MATTER[5], "#References", *MATTER[6:]),
    ]
)
FILTERS = pytest.mark.parametrize(
    "scorer", [built_in_model(), built_in_model().for_extracts()], ids=["filter", "extract"]
)


def matter_of(text):
    document = parse_document(text)
    found = find_matter(document, read_form(document, find_terms(document).has_digit))
    spans = zip(document.units.starts[found], document.units.ends[found], strict=True)
    return " ".join(text[start:end] for start, end in spans)


@FILTERS
@pytest.mark.parametrize("mark", ["## ", ""], ids=["markdown", "plain"])
def test_a_paper_gives_its_finding_and_none_of_its_front_or_back_matter(scorer, mark):
    text = PAPER.replace("#", mark)
    kept = Filter(scorer).select(text, budget=150, tokenizer="words")
    assert FINDING in kept.text
    sentences = [text[sentence.start : sentence.end] for sentence in kept.sentences if sentence.kept]
    assert not [sentence for sentence in sentences if any(sentence in line for line in MATTER)]


def test_references_are_found_without_their_heading():
    found = matter_of("\n\n".join([BODY, *MATTER[6:]]))
    assert "How the harbour office checked" in found
    assert not any(sentence in found for sentence in samples.sentences(32))


@pytest.mark.parametrize(
    "opening", ["## Funding\n\n", "Contents\n\n", "Table 2 shows that the gauge reads too low. ", "Index. "]
)
def test_prose_is_not_taken_for_matter(opening):
    found = matter_of(f"{samples.paragraphs(2, seed=7)}\n\n{opening}{BODY}")
    assert "Table 2" not in found
    assert not any(sentence in found for sentence in samples.sentences(32))


def test_a_list_of_references_is_still_filtered():
    kept = Filter().select("\n\n".join(["References", *MATTER[6:]]), budget=25, tokenizer="words")
    assert kept.tokens > 12


@FILTERS
def test_a_meeting_gives_its_decision_and_no_small_talk(scorer):
    decision = "So we agreed to close the ferry ramp until the old railing is replaced."
    chat = [
        "Good morning and welcome to the harbour office meeting on the north gate and the ferry ramp.",
        "Can you hear me at the harbour office, or is the night shift still on mute?",
        "Um, yeah, uh, the tide gauge, uh, okay.",
    ]
    lines = [f"Ben: {line}" for line in chat] + samples.transcript(joiner="\n\n")[0].split("\n\n")
    lines.insert(25, f"Ana Ruiz: {decision}")
    kept = Filter(scorer).select("\n".join(lines), budget=100, tokenizer="words").text
    assert decision in kept
    assert not any(line in kept for line in chat)


def test_a_judgment_gives_its_ruling():
    ruling = "I would therefore dismiss the appeal."
    text = f"{BODY}\n\n{ruling}\n\n{samples.paragraphs(4, seed=5)}"
    assert ruling in Filter(built_in_model().for_extracts()).select(text, budget=100, tokenizer="words").text


def test_news_is_read_from_nearer_the_top_than_guides(corpus):
    def depth(split):
        texts = [text for text in corpus(split)["document"] if 3000 < len(text) < 6000][:40]
        kept = Filter().select_many(texts, budget=100, tokenizer="words")
        places = [s.start / len(one.document) for one in kept for s in one.sentences if s.kept]
        return sum(places) / len(places)

    assert depth("cnndm/validation") < 0.3 < depth("wikihow/validation")
