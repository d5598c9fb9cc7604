"""The lexical strength. The texts are made up."""

import pickle
import random

import pytest

import sumkit
from sumkit.checking import checker
from sumkit.checking.checker import Checker
from sumkit.documents.text import DocumentText
from sumkit.errors import InputError

STORY = (
    "The Harlow bridge closed on Monday after a barge struck it. Engineers found two cracked piers. "
    "Repairs will cost $1,500,000, the council said. A ferry will run every hour until October."
)
MEETING = "Ana: We sell the mill. It costs too much.\nBo: I disagree.\nAna: Then we vote.\nBo: Fine by me.\n"


def checked(document, summary):
    return Checker("lexical").check_many([document], [summary])[0]


def cited(document, sentence):
    return [document[source.start : source.end] for source in sentence.sources]


def test_a_whole_copy_cites_exactly_its_place():
    [sentence] = checked(STORY, "Engineers found two cracked piers.")
    assert (sentence.supported, sentence.support, sentence.method) == (True, 1, "copy")
    assert cited(STORY, sentence) == [sentence.text]
    assert pickle.loads(pickle.dumps(sentence)) == sentence


def test_a_fused_sentence_cites_both_sources():
    [sentence] = checked(STORY, "A barge struck the Harlow bridge, and repairs will cost $1.5 million.")
    assert sentence.supported and sentence.reason is None
    assert [text[:10] for text in cited(STORY, sentence)] == ["The Harlow", "Repairs wi"]


def test_markdown_and_labels_are_no_claims():
    summary = "## Key Points\n\n- Ana: We sell the mill. It costs too much.\n2. **Bo:** We sell the mill."
    first, second, third = checked(MEETING, summary)
    assert [summary[found.start : found.end] for found in (first, second)] == [first.text, second.text]
    assert cited(MEETING, first) == ["We sell the mill."] and first.sources[0].speaker == "Ana"
    assert second.supported and third.reason == "another speaker said this"


def test_sources_name_their_document_page_and_time():
    report = DocumentText("Rain fell.\n\nRoads closed.", pages=[(0, 1), (12, 2)])
    talk = DocumentText("  Hello.\nThe bridge shut.", times=[(0, 0.0), (9, 4.5)])
    roads, bridge = checked({"report": report, "talk": talk}, "Roads closed. The bridge shut.")
    assert [(s.name, s.start, s.end, s.page) for s in roads.sources] == [("report", 12, 25, 2)]
    assert [(s.name, s.start, s.end, s.time) for s in bridge.sources] == [("talk", 9, 25, 4.5)]


def test_a_repeated_sentence_is_cited_where_the_summary_has_got_to():
    document = "It rained. The road closed. It rained. The road opened."
    assert [found.sources[0].start for found in checked(document, "The road closed. It rained.")] == [11, 28]


def test_part_of_a_sentence_is_no_copy():
    [sentence] = checked("He denied that the bridge fell.", "The bridge fell.")
    assert sentence.method == "lexical"


def test_a_label_may_be_a_topic_but_not_a_stranger():
    assert [
        found.supported for found in checked(MEETING, "Decision: Then we vote.\nKowalski: I disagree.")
    ] == [True, False]


def test_a_heading_is_reported_only_for_a_false_number():
    summary = "Here is the summary in 20 words:\n# Bridge News\n## Costs Of 9 Million\nA ferry will run."
    assert [(found.text, found.missing) for found in checked(STORY, summary)] == [
        ("## Costs Of 9 Million", ("9 Million",)),
        ("A ferry will run.", ()),
    ]


MISSING = [
    (STORY, "Kowalski closed the bridge on Tuesday, says Ann Lee.", ["Kowalski", "Tuesday", "Ann Lee"]),
    (STORY, "Additionally, Harlow's bridge closed. Commuters will take a ferry until Oct. 3.", ["3"]),
    (STORY, "Barge Strikes Harlow Bridge And Closes Crossing", []),
    ("the u.s. envoy met zoë müller in italy .", "The United States envoy met Italian Zoe Muller.", []),
    (
        "The World Health Organization met in the EU.",
        "The WHO met in the European Union, not the UN.",
        ["UN"],
    ),
    ("The vote was in Austria on 2024-03-05.", "The vote was in Australia in March.", ["Australia"]),
    ("the vote was on monday .", "the vote was on friday .", ["friday"]),
    (
        "Write to ana@mill.org or see https://www.mill.org/shop.",
        "See mill.org, ana@mill.org or mill.org/jobs.",
        ["mill.org/jobs"],
    ),
    ("Write to joana@mill.org today.", "Write to ana@mill.org today.", ["ana@mill.org"]),
    (
        "Die Brücke in Köln ist seit Montag gesperrt, und die Stadt prüft den Schaden.",
        "Die Sperrung der Brücke in Bremen ist für viele Pendler ein Problem, sagte Anna Vogt.",
        ["Bremen", "Anna Vogt"],
    ),
    ("Мост в Москве закрыт, и это надолго.", "Мост закрыт, и Москва ждёт, сказал Петров.", ["Петров"]),
    (
        "橋は月曜日に閉鎖され、修理には三千万円かかる。",
        "スミス氏によると、橋の修理コストは4000万円だ。",
        ["スミス", "4000万"],
    ),
    ("大桥周一关闭，维修需要三千万元。", "IBM说大桥维修需要3000万元。", ["IBM"]),
]


@pytest.mark.parametrize(("document", "summary", "missing"), MISSING, ids=range(len(MISSING)))
def test_what_the_document_lacks(document, summary, missing):
    assert [item for found in checked(document, summary) for item in found.missing] == missing


def test_the_counts_of_evaluate_are_those_of_the_checker():
    rows = [{"document": document, "summary": summary, "system": summary} for document, summary, _ in MISSING]
    counts = sumkit.evaluate(rows, "system").systems["system"].columns
    assert (counts["missing_names"] + counts["missing_numbers"]).tolist() == [
        len(case[2]) for case in MISSING
    ]


def test_a_document_is_indexed_once(monkeypatch):
    indexed, index = [], checker.DocumentIndex
    monkeypatch.setattr(checker, "DocumentIndex", lambda *given: indexed.append(given[0]) or index(*given))
    found = Checker("lexical").check_many(
        [STORY, {"a": MEETING}] * 100, ["A ferry will run.", "I disagree."] * 100
    )
    assert indexed == [STORY, {"a": MEETING}] and found[:2] * 100 == found


def test_any_text_gives_spans_that_slice_it():
    draw = random.Random(0)
    parts = [
        *STORY.split(),
        *"\n\n\n.:：*#-。@<橋三万٣İß",
        "Ana: ",
        "1. ",
        "<n>",
        "\ud83d",
        "```",
        "| a |",
        "www.a.com",
    ]
    for _ in range(300):
        document, summary = (
            "".join(draw.choice(parts) + draw.choice(["", " "]) for _ in range(draw.randrange(30)))
            for _ in range(2)
        )
        for sentence in checked({"a": summary[::2], "b": document}, summary) + checked(summary, summary):
            assert summary[sentence.start : sentence.end] == sentence.text
            assert 0 <= sentence.support <= 1 and sentence.supported == (sentence.reason is None)
            for source in sentence.sources:
                text = {"a": summary[::2], "b": document, None: summary}[source.name]
                assert 0 <= source.start < source.end <= len(text)


def test_empty_texts_score_zero():
    scores = sumkit.check("lexical", documents=[STORY, "", STORY], summaries=["", "It shut.", STORY])
    assert scores.rows.to_pydict() == {"support": [0, 0, 1], "unsupported": [None, 1, 0]}
    assert scores.empty == 1 and scores.sentences[0] == []


@pytest.mark.parametrize(
    ("documents", "summaries", "message"),
    [
        ([STORY], ["a", "b"], "1 documents and 2 summaries"),
        (STORY, "a", "must be a list"),
        ([], [], "empty list"),
        ([{"a": 3}], ["a"], r"documents\[0\]\['a'\] is int"),
        ([STORY], ["a" * 1_000_001], "Summary 1 has 1,000,001 characters"),
    ],
    ids=range(5),
)
def test_bad_input_gets_one_message(documents, summaries, message):
    with pytest.raises(InputError, match=message):
        sumkit.check("lexical", documents=documents, summaries=summaries)


def test_one_shared_word_makes_no_source():
    [sentence] = checked(STORY, "Zebras run across wide green plains.")
    assert sentence.sources == () and sentence.reason == "nothing like it in the document"


@pytest.mark.parametrize(
    ("document", "missing"),
    [
        ("It shut on 9 January, and cost £6.2 million.", ("9 million",)),
        ("It cost between £9 and £12 million.", ()),
        ("Costs, in millions of pounds: crane 9, ferry 2.", ()),
    ],
)
def test_a_bare_number_supports_a_scaled_one_only_where_the_scale_is_shared(document, missing):
    scores = sumkit.check(documents=[document], summaries=["It cost £9 million."], model="lexical")
    assert scores.sentences[0][0].missing == missing
