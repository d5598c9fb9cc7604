import pickle

from sumkit.checking.checker import Checker
from sumkit.documents.text import DocumentText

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
