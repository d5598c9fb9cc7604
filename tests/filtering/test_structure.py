"""What filtered text must not do to a reader."""

import re

import pytest
import samples

from sumkit import Filter, SumkitError, Summarizer
from sumkit.filtering.formats import read_outline
from sumkit.filtering.reading import parse_document

SCORERS = ["coverage", "random", "head-tail"]


def select(text, budget, scorer="coverage", **options):
    return Filter(scorer).select(text, budget=budget, tokenizer="words", **options)


def every_selection(text, step=3):
    for scorer in SCORERS:
        for budget in range(30, len(text.split()), step):
            yield select(text, budget, scorer).text


@pytest.mark.parametrize("joiner", ["\n", "\n\n", "\r\n"])
@pytest.mark.parametrize(
    "label",
    [
        "{name}: ",
        "**{name}:** ",
        "[{time}] {name}: ",
        "{name} ({time}): ",
        "{name}:\n",
        "{name}  {time}\n",
        "12/03/2024, {time} - {name}: ",
        "[2024-03-12 {time}] {name}: ",
        "[{time}] <{name}> ",
        "{name}\n",
        "{name} -- Chair\n",
        "{name} - ",
        "0:0:1.5 --> {time}.250\n{name}\n",
    ],
)
def test_a_sentence_brings_its_speaker(label, joiner):
    text, speakers = samples.transcript(label, joiner)
    for kept in every_selection(text, step=150):
        found = [sentence for sentence in speakers if sentence in kept]
        assert found
        for sentence in found:
            assert (
                re.findall("Ana Ruiz|Ben|Project Lead", kept[: kept.index(sentence)])[-1]
                == speakers[sentence]
            )


@pytest.mark.parametrize("split", ["train", "test"])
def test_no_speaker_is_misattributed_in_real_meetings(corpus, split):
    meetings = corpus(f"qmsum/{split}")["document"]
    for selection in Filter().select_many(meetings, budget=500, tokenizer="words"):
        meeting, shown, position = selection.document, selection.text, 0
        kept = [sentence for sentence in selection.sentences if sentence.kept]
        assert len(kept) > 5
        for sentence in kept:
            position = shown.index(meeting[sentence.start : sentence.end], position)
            said_by = meeting[meeting.rfind("\n", 0, sentence.start) + 1 :].partition(": ")[0]
            assert shown[shown.rfind("\n", 0, position) + 1 :].startswith(said_by + ":")
            position += sentence.end - sentence.start


@pytest.mark.parametrize("vtt", [False, True])
def test_subtitles_keep_their_timing_and_whole_sentences(vtt):
    text = samples.subtitles(vtt)
    cues = text.strip().split("\n\n")
    for kept in every_selection(text, step=60):
        blocks = [block for block in kept.replace(" […]", "").split("\n\n") if block != "[…]"]
        assert set(blocks) <= set(cues)
        assert (blocks[0] == "WEBVTT") == vtt
        spoken = " ".join(block.split("\n")[-1] for block in blocks[vtt:])
        assert set(re.split(r"(?<=\.) ", spoken)) <= set(samples.sentences(30))


def test_markdown_stays_readable():
    needs = {
        "import tides": [samples.CODE, "Never run this on a live gauge:", "## Use"],
        "```": [samples.CODE],
        **{row: [samples.TABLE_HEADER, "## Use"] for row in samples.ROWS},
        "Tighten every bolt": ["1. Mount", "## Steps"],
        "Use marine tape": ["2. Connect", "\n   - Use marine tape"],
        **{sentence: ["## Steps", "### Afterwards"] for sentence in samples.sentences(12, seed=2)},
    }
    met = set()
    for kept in every_selection(samples.README):
        assert kept.startswith("# Tides\n")
        assert not kept.splitlines()[-1].startswith("#")
        assert "``` […]" not in kept
        assert "| […]" not in kept
        for part, required in needs.items():
            if part in kept:
                met.add(part)
                assert all(other in kept for other in required), kept
    assert met == set(needs)


def test_plain_headings_and_paragraphs():
    majority, dissent = samples.paragraphs(4), "I would allow the appeal. " + samples.paragraphs(4, seed=5)
    text = f"Judgment of the Court\n\n{majority}\n\nThe appeal is dismissed.\n\nDISSENTING OPINION\n{dissent}"
    kept = select(text, 16, keep="would allow").text
    assert "DISSENTING OPINION\nI would allow the appeal." in kept
    kept = select(text, 17, keep=["is dismissed", "would allow"]).text
    assert kept == (
        "Judgment of the Court […]\n\nThe appeal is dismissed.\n\n"
        "DISSENTING OPINION\nI would allow the appeal."
    )


def test_a_thread_keeps_the_request_and_who_wrote_what():
    assert samples.REQUEST in select(samples.THREAD, 60).text
    assert samples.FOOTER not in select(samples.THREAD, 60).text
    for budget in range(20, len(samples.THREAD.split())):
        assert select(samples.THREAD, budget).text.count(samples.FOOTER) <= 1
    quoted = 0
    for kept in every_selection(samples.THREAD):
        for words, author in [("Please approve", "Ana"), ("cannot afford", "Ben"), ("ankle deep", "Cy")]:
            if words in kept:
                assert re.findall(r"(?:From:|2025,) (\w+)", kept[: kept.index(words)])[-1] == author
        for line in kept.splitlines():
            if "cannot afford" in line or "pump failed" in line:
                quoted += 1
                assert line.startswith(">")
    assert quoted


def test_a_log_keeps_its_one_error():
    assert samples.ERROR in select(samples.log(), 30).text


def test_a_logs_levels_are_not_speakers():
    lines = [
        "INFO: started on port 80.",
        "INFO: served in 12 ms.",
        "ERROR: disk is full.",
        "INFO: served in 13 ms.",
    ]
    text = "\n".join(f"2024-03-01 10:00:0{second} {line}" for second, line in enumerate(lines))
    assert "ERROR: disk is full." in select(text, 15).text


def test_a_fence_of_tildes_is_still_code():
    code = "~~~~\nif ready\n  go\n\nend\n~~~~"
    text = f"# Install\n\n{code}\n\n## Usage\n\nCall it with a file. It prints the result."
    assert select(text, 11, keep="Call it").text == "# Install\n\n[…]\n\n## Usage\n\nCall it with a file."


def test_spare_room_is_not_filled_with_scraps():
    text = " ".join(f"{sentence} Mm-hmm . ). Okay {n} ." for n, sentence in enumerate(samples.sentences(40)))
    for budget in range(20, 120, 7):
        assert not re.search(r"Mm-hmm|\)\.|Okay", select(text, budget).text)


def test_a_reference_brings_the_sentence_before():
    made = samples.sentences(30)
    pair = "Salt had split the seal. This shows that the pivot bearing was never inspected."
    text = " ".join([*made[:15], pair, *made[15:]])
    assert pair in select(text, 30, keep="This shows").text
    shown = [kept for kept in every_selection(text, step=10) if "This shows" in kept]
    assert shown
    assert all(pair in kept for kept in shown)


@pytest.mark.parametrize(
    ("sentence", "query"),
    [
        ("Parking permits cost twelve euros.", "How much does a parking permit cost?"),
        ("Парковка стоит двенадцать евро.", "сколько стоит парковка"),
        ("駐車料金は十二ユーロです。", "駐車料金"),
    ],
)
def test_a_query_steers(sentence, query):
    text = f"{samples.paragraphs(30)}\n\n{sentence}\n\n{samples.paragraphs(30, seed=9)}"
    assert sentence in select(text, 12, query=query).text
    assert select(text, 40, query="zebra").text == select(text, 40).text


def test_pins():
    text, speakers = samples.transcript()
    kept = select(text, 400, keep=re.compile("^ben:", re.I)).text
    assert all(sentence in kept for sentence, name in speakers.items() if name == "Ben")
    with pytest.raises(SumkitError, match=r"take \d+ tokens .* budget is 20"):
        select(text, 20, keep="pumps")
    with pytest.raises(SumkitError, match="not a regular expression"):
        select(text, 20, keep="(")


@pytest.mark.parametrize("scorer", ["coverage", "lead"])
def test_documents_share_a_budget_under_their_names(scorer):
    texts = {
        "a.txt": samples.paragraphs(20),
        "empty": "",
        "b.md": samples.README,
        "c": "Gulls nest on the crane.",
    }
    kept = Filter(scorer).select_across(texts, budget=70, tokenizer="words")
    assert len(kept.text.split()) <= 70
    _, *parts = re.split(r"^\[([\w.]+)\]$", kept.text, flags=re.M)
    assert parts[::2] == ["a.txt", "b.md", "c"]
    for name, part in zip(parts[::2], parts[1::2], strict=True):
        assert all(piece.strip() in texts[name] for piece in part.split("[…]"))


def test_a_label_does_not_outlast_its_section():
    calls = "".join(f"## {name}\n\nIt works on one file.\n\nNote: {name} blocks.\n\n" for name in "abcdef")
    kept = select(f"# Calls\n\n{calls}## Licence\n\nIt is free to use.\n", 14, keep="free").text
    assert kept == "# Calls\n\n[…]\n\n## Licence\n\nIt is free to use."


def test_a_word_before_a_colon_does_not_hide_the_speaker():
    text = (
        "Ann: Is the launch ready to go out?\nBob: Two points here.\nRisk: the vendor may raise the price.\n"
        "The contract costs 40,000 euros.\nAnn: Then we wait until the summer.\nBob: Fine by me."
    )
    kept = select(text, 14, keep="40,000").text
    assert re.findall("Ann|Bob", kept[: kept.index("The contract")])[-1] == "Bob"


def test_a_question_brings_its_brief_reply():
    replies = {"ship on Friday": "Yes", "delete the database": "No", "warn users": "Yes", "sell it": "No"}
    turns = {
        f"Should we {deed}?": f"Ann: Should we {deed}?\nBob: {reply}." for deed, reply in replies.items()
    }
    text = "\n".join(turns.values())
    assert turns["Should we delete the database?"] in select(text, 10, query="the database").text
    kept = select(text, len(text.split()) - 2).text
    assert sum(question in kept for question in turns) == sum(turn in kept for turn in turns.values()) == 3


@pytest.mark.parametrize("mark", [".", ":"])
def test_an_answer_brings_its_question(mark):
    made = samples.sentences(20)
    answers = ["No.", "Yes.", *(f"Yes, and {said.lower()}" for said in made[10:14]), *made[14:18]]
    pairs = [
        f"Q{mark} Is it true that {said[:-1].lower()}?\nA{mark} {answer}"
        for said, answer in zip(made, answers, strict=False)
    ]
    text = "\n".join(pairs)
    extract = Summarizer("extractive").summarize(text).text.replace(":", mark)
    for kept in [extract, *every_selection(text)]:
        assert 0 < kept.count(f"Q{mark}") == kept.count(f"A{mark}") == sum(pair in kept for pair in pairs)


def test_a_hearing_keeps_its_speakers():
    text, speakers = samples.transcript("    Mr. {name}. ")
    text = re.sub("Ana Ruiz|Ben|Project Lead", lambda name: name[0].upper(), text)
    for kept in every_selection(text, step=150):
        for sentence in (said for said in speakers if said in kept):
            assert (
                re.findall(r"Mr\. ([A-Z ]+)", kept[: kept.index(sentence)])[-1] == speakers[sentence].upper()
            )


def test_names_in_a_list_are_not_speakers():
    text = f"{samples.paragraphs(3)}\n\n" + "Ana Ruiz\nBen Cole\n" * 3 + "Cy Young"
    assert not read_outline(text).blocks


@pytest.mark.parametrize(
    ("lead_in", "markers"),
    [
        ("2.2 The tenant shall not:", ["(i)", "(ii)", "(iii)"]),
        ("2.2 The tenant shall not:", ["(A)", "(B)", "(C)"]),
        ("2.2 The tenant shall not:", ["2.2.1", "2.2.2", "2.2.3"]),
        ("2. The tenant shall not:", ["(h)", "(i)", "(j)"]),
        ("(b) The tenant shall not:", ["(i)", "(ii)", "(iii)"]),
        ("> The tenant shall not:\n>", ["> -"] * 3),
    ],
)
def test_an_item_brings_its_lead_in(lead_in, markers):
    items = zip(markers, ["sublet the flat;", "paint the walls;", "keep a dog."], strict=True)
    text = "\n".join(
        ["1. The tenant shall pay the rent.", lead_in, *map(" ".join, items), "3. Notice takes a month."]
    )
    text += "\n\n" + samples.paragraphs(3)
    assert "shall not:" in select(text, 21, keep="a dog").text
    assert "shall not:" not in select(text, 5, keep="Notice").text


def test_other_header_fields_do_not_hide_the_sender():
    text = (
        "From: Ana <ana@example.org>\nSubject: Re: price\n\nOur limit is 40 euros a unit.\n\n"
        "From: Bob <bob@example.org>\nImportance: high\nMessage-ID: <1@example.org>\nSubject: price\n\n"
        "We offer 55 euros a unit."
    )
    kept = select(text, 11, keep="55").text
    assert kept.startswith("From: Bob")


def test_a_rule_of_tildes_is_a_heading_and_struck_text_stays_struck():
    text = (
        f"Backups\n=======\n\nStaging\n~~~~~~~\n\n{samples.paragraphs(2)}\n\nLive\n~~~~\n\nAsk first. "
        "~~It is optional. You may skip it. Nobody checks.~~ Restore from a snapshot."
    )
    kept = select(text, 10, keep="snapshot").text
    assert kept == "Backups\n=======\n\n[…]\n\nLive\n~~~~\n\n[…]\n\nRestore from a snapshot."
    assert select(text, 16, keep="skip it").text.endswith(
        "~~It is optional. You may skip it. Nobody checks.~~"
    )


def test_thai_is_cut_at_its_spaces():
    phrases = ["สะพานปิดเมื่อวันจันทร์", "วิศวกรพบรอยแตก", "การซ่อมแซมจะใช้เวลา", "รถเมล์จะใช้ถนนสายเหนือ"]
    kept = Filter(gap=None).select(" ".join(phrases), budget=60, tokenizer=len).text
    assert kept
    assert set(kept.split()) <= set(phrases)


def test_an_extract_keeps_the_marks_of_quoted_mail():
    summary = Summarizer("extractive", max_words=70).summarize(samples.THREAD, keep="cannot afford").text
    assert next(line for line in summary.splitlines() if "cannot afford" in line).startswith(">")


@pytest.mark.parametrize(
    ("text", "speaker", "heading"),
    [
        ("It rained. Go home.", None, None),
        ("# Trip\n\n## Day 2 ##\n\n- It rained. Go home.", None, "Day 2"),
        ("Trip\n====\n\n**Ana:** Hello.\n**Ben Cole:** It rained. Go home.", "Ben Cole", "Trip"),
        ("[10:02] Ana: Hello.\n[10:03] Speaker 2: Go home.", "Speaker 2", None),
        ("Ana (10:02): Hello.\nBen (10:03): Go home.", "Ben", None),
        ("Ana 10:02\nHello.\nBen 10:03\nGo home.", "Ben", None),
        ("From: Ana Ruiz <ana@example.org>\nTo: Ben\n\nGo home.", "Ana Ruiz", None),
        ("Fine.\n\nOn 3 May 2025 at 9:02 AM, Ben Cole <b2@example.org> wrote:\n> Go home.", "Ben Cole", None),
    ],
)
def test_a_unit_knows_its_speaker_and_heading(text, speaker, heading):
    document = parse_document(text)
    last = len(document) - 1
    assert (document.speaker_of(last), document.heading_of(last)) == (speaker, heading)
