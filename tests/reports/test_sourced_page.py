"""The page of `check`, `summarize` and `filter`, in a real browser. The texts are made up."""

import pickle
import random
import re

import pytest
from click.testing import CliRunner

import sumkit
from sumkit.cli.filter import filter_command
from sumkit.documents.text import DocumentText
from sumkit.reports.folds import folds

HOSTILE = """</script></div><img src=x onerror="document.title='run'"> '{{ 7 * 7 }}' &amp;"""
SAID = {
    40: "Ana: The ferry needs a new engine before winter.",
    300: "Ben: Harbour dues will rise by 12 percent.",
    599: "Ana: Dredging starts after the regatta.",
}
MEETING = "\n".join(
    SAID.get(turn, f"{['Ana', 'Ben'][turn % 2]}: Well, let me look at item {turn + 1000} once more, please.")
    for turn in range(600)
)
SUMMARY = (
    "The ferry needs a new engine. Harbour dues will rise by 45 percent, says Carla Mendez. "
    "Dredging starts after the regatta."
)


def checked(document, summary):
    return sumkit.check(documents=[document], summaries=[summary], model="lexical").to_html()


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def can_be_seen(page, selector):
    """On the screen, and under nothing else."""
    return page.locator(selector).first.evaluate(
        """element => {
            const {left, top, width, height} = element.getClientRects()[0];
            return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
        }"""
    )


@pytest.fixture(scope="module")
def meeting():
    return checked(MEETING, SUMMARY)


def test_a_click_goes_to_the_source_while_the_summary_and_strip_stay_in_view(sized, meeting):
    page = sized(meeting)
    page.click("#unfold")
    for words, turn in (("Dredging", 599), ("ferry", 40), ("dues", 300)):
        page.click(f"#result mark:has-text('{words}')")
        assert texts(page, "#documents .lit") == [SAID[turn][5:]]
        assert all(can_be_seen(page, part) for part in ("#documents .lit", "#result .lit", ".strip"))
        assert page.inner_text("#place") == f"Source: line {turn + 1}, {SAID[turn][:3]}"
    page.click("#documents mark:has-text('Dredging')")
    assert texts(page, "#result :focus") == ["Dredging starts after the regatta."]
    assert can_be_seen(page, "#result .lit")
    page.click(".strip", position={"x": 2, "y": 5})
    assert texts(page, "#documents .lit") == [SAID[40][5:]] and can_be_seen(page, "#documents .lit")


def test_keys_go_to_the_source_and_back(sized, meeting):
    page = sized(meeting)
    page.locator("#result mark").first.focus()
    for key, focused, words in (
        ("Enter", "#documents", "ferry"),
        ("Enter", "#result", "ferry"),
        ("ArrowRight", "#documents", "dues"),
        ("ArrowRight", "#documents", "Dredging"),
        ("Enter", "#result", "Dredging"),
    ):
        page.keyboard.press(key)
        assert words in page.inner_text(f"{focused} :focus") and can_be_seen(page, ":focus")


def test_an_unsupported_sentence_has_its_reason_and_what_is_missing(sized, meeting):
    page = sized(meeting)
    assert "".join(texts(page, "#result .fault")) == SUMMARY.split(". ")[1] + "."
    assert texts(page, "#result .missing") == ["45", "Carla Mendez"]
    assert texts(page, "#result .warning") == ["Unsupported: not in the document: 45, Carla Mendez"]
    assert "1 of 3 sentences unsupported, checked by comparing words" in page.inner_text("header")


def test_long_stretches_fold_and_lose_nothing(sized, meeting):
    page = sized(meeting)
    assert page.evaluate("document.documentElement.scrollHeight / innerHeight") < 3
    assert "".join(texts(page, "#documents .text")) == MEETING
    assert "item 1020" not in page.inner_text("#documents")
    page.click(".fold summary")
    assert "item 1020" in page.inner_text("#documents") and "item 1400" not in page.inner_text("#documents")


def test_sources_name_their_file_and_page_or_time_but_no_local_path(sized, tmp_path):
    pages = DocumentText(
        "A cover.\nThe quay sank in May.", [(0, 1), (9, 7)], unread=["page 3 is only an image"]
    )
    captions = DocumentText("Hello.\nDivers found the old anchor.", times=[(0, 0), (7, 725)])
    documents = {str(tmp_path / "a/notes.pdf"): pages, str(tmp_path / "b/notes.pdf"): captions, "empty": ""}
    page = sized(checked(documents, "Divers found the old anchor. The quay sank in May."))
    assert texts(page, ".caption button") == ["b/notes.pdf, 12:05", "a/notes.pdf, page 7"]
    assert "Not read in a/notes.pdf: page 3 is only an image." in page.inner_text("header")
    assert tmp_path.name not in page.content()
    page.click(".caption button")
    assert texts(page, "#documents section:nth-child(2) .lit") == ["Divers found the old anchor."]


def test_users_text_stays_text(show):
    document = f"😀 {HOSTILE}\n\nThe ferry sank at dawn. {MEETING[:900]}"
    summarizer = sumkit.Summarizer(lambda text: f"😀 The ferry sank at dawn. {HOSTILE}", tokenizer="words")
    summary = summarizer.summarize_across({HOSTILE: document, "other": "Rain fell."}, query=HOSTILE)
    page = show(summary.to_html(HOSTILE))
    assert page.locator("img").count() == 0 and page.title() == HOSTILE == page.inner_text("#query bdi")
    assert texts(page, "#documents h3") == [HOSTILE, "other"]
    assert texts(page, "#documents .text") == [document, "Rain fell."]
    assert f"😀 {HOSTILE}" in texts(page, "#documents mark")
    assert "(function)" in page.inner_text("header")


def test_a_summarys_notes_are_shown(show):
    summary = sumkit.Summarizer("extractive", min_words=500).summarize(MEETING[:900])
    header = show(summary.to_html()).inner_text("header")
    assert summary.notes and all(note in header for note in summary.notes)


@pytest.mark.parametrize("text", ["", " \n"])
def test_an_empty_text_gives_a_page(show, text):
    results = sumkit.Filter().select(text, budget=5), sumkit.Summarizer("extractive").summarize(text)
    for html in (*(result.to_html() for result in results), checked(text, "Rain fell.")):
        page = show(html)
        page.keyboard.press("ArrowRight")
        assert texts(page, "#documents .text") == [text]


def test_the_filters_page_holds_its_text_and_marks_the_same_sentences(sized):
    selection = sumkit.Filter(scorer="head-tail").select(MEETING, budget=60, tokenizer="words")
    page = sized(selection.to_html())
    assert texts(page, "#result .text") == [selection.text]
    kept = [MEETING[sentence.start : sentence.end] for sentence in selection.sentences if sentence.kept]
    assert (texts(page, "#documents mark"), texts(page, "#result mark")) == (kept, kept[1::2])
    page.locator("#result mark").last.click()
    assert texts(page, "#documents .lit") == ["Ana:", SAID[599][5:]] and can_be_seen(page, "#documents .lit")


@pytest.mark.parametrize("names", [("minutes", "notice"), None])
def test_the_filters_page_shows_the_query_and_each_of_several_documents(show, names):
    notice = DocumentText("Zebras graze.\nThe ferry engine is on order.", [(0, 1), (14, 2)])
    passages = dict(zip(names, [MEETING, notice], strict=True)) if names else [MEETING, notice]
    selection = sumkit.Filter().select_across(passages, budget=30, tokenizer="words", query="ferry engine")
    page = show(pickle.loads(pickle.dumps(selection)).to_html())
    assert page.inner_text("#query bdi") == "ferry engine"
    assert texts(page, "#documents h3") == list(names or ("Text 1", "Text 2"))
    page.click("#result mark:has-text('on order')")
    assert texts(page, "#documents section:nth-child(2) .lit") == ["The ferry engine is on order."]
    assert page.inner_text("#place").endswith("page 2")


def test_the_page_and_the_terminal_agree(show, tmp_path, caplog):
    (tmp_path / "meeting.txt").write_text(MEETING)
    paths = [str(tmp_path / "meeting.txt"), "--html", str(tmp_path / "kept.html")]
    with caplog.at_level("INFO", "sumkit"):
        CliRunner().invoke(filter_command, [*paths, "--budget", "400", "--tokenizer", "words"])
    kept, share = re.search(r"Kept (\d+ of 600 sentences), (\d+% of the text)", caplog.text).groups()
    header = show((tmp_path / "kept.html").read_text(encoding="utf-8")).inner_text("header")
    assert kept in header and share in header and tmp_path.name not in header


def test_no_fold_hides_a_mark():
    for seed in range(200):
        chance = random.Random(seed)
        text = "".join(chance.choices(["x" * 300, "word ", ". ", "\n", "语"], [1, 80, 5, 2, 9], k=1500))
        marked = [
            (start, start + chance.randint(1, 400)) for start in chance.sample(range(len(text) - 400), 5)
        ]
        found = folds(text, marked)
        edges = [edge for fold in found for edge in fold]
        assert found and edges == sorted(set(edges))
        assert not any(first < end and start < last for first, last in found for start, end in marked)
