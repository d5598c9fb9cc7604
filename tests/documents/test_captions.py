import re

import pytest

import sumkit
from sumkit.documents.reading import read_document


def srt(*texts, gap=0):
    times = (f"00:00:{n * (2 + gap):02},000 --> 00:00:{n * (2 + gap) + 2:02},000" for n in range(len(texts)))
    return "".join(
        f"{n}\n{time}\n{text}\n\n" for n, (time, text) in enumerate(zip(times, texts, strict=True), 1)
    )


def test_rolling_captions_give_each_word_once(files, read):
    text = read_document(files / "youtube-rolling.vtt")
    article = read_document(files / "page.xhtml").partition("\n")[2]
    assert text.split() == re.sub(r"[.,]", "", article).lower().split()
    assert text.time_at(text.index("six weeks")) == 3
    assert max(len(piece.split()) for piece in text.split("\n\n")) < 50

    cues = re.sub(r"<[^>]*>| align.*", "", (files / "youtube-rolling.vtt").read_text()).split("\n\n")[1:]
    numbered = (f"{n}\n{cue.replace('.', ',')}" for n, cue in enumerate(cues, 1) if cue.strip())
    assert read("a.srt", "\n\n".join(numbered).replace("\n", "\r\n").encode("utf-16")) == text


def test_a_meeting_reads_as_turns_that_the_filter_attributes(files):
    text = read_document(files / "teams-guid-cues.vtt")
    turns = text.split("\n\n")
    assert turns[1] == (
        "Speaker Beta: Engineers found a crack in the pump casing "
        "during the autumn inspection of the water works."
    )
    assert text.time_at(text.index("Engineers")) == 6
    kept = sumkit.Filter().select(text, tokenizer="words", budget=45, query="crack").text
    assert turns[1] in kept


@pytest.mark.parametrize(
    ("captions", "text"),
    [
        (
            srt("ana ruiz: We start", "ana ruiz: at 9: sharp.", "Bo: Fine."),
            "ana ruiz: We start at 9: sharp.\n\nBo: Fine.",
        ),
        (srt("No.", "No.", "No.", "42"), "No. No. No. 42"),
        (
            srt("- Ready?\n- Yes.", "{\\an8}<i>Go &amp; see</i>", "[Music]", "if a < b."),
            "Ready?\n\nYes. Go & see if a < b.",
        ),
        (srt(">> ANA: It is", "shut.", ">> Why?"), "ANA: It is shut.\n\nWhy?"),
        (
            srt("<v Ana>We shut it</v>", "<v Bo>Right.</v>", "<v Ana>on Monday.</v>"),
            "Ana: We shut it on Monday.\n\nBo: Right.",
        ),
        (srt("We", "We shut", "We shut it.", "Then", "Then it rained."), "We shut it. Then it rained."),
        (srt("It is", "shut.", "Buses run.", gap=3), "It is shut.\n\nBuses run."),
        (srt("橋は", "閉鎖された。"), "橋は閉鎖された。"),
        (srt("One.", "Two.").replace("\n\n", "\n"), "One. Two."),
        (
            "WEBVTT\n\nNOTE a\n\nintro\n00:01.000 --> 00:02.000\nOne.\n\nNOTE b\nc\n\n"
            "end\n00:02.000 --> 00:03.000\nTwo.",
            "One. Two.",
        ),
        ("0:00:01.000,0:00:02.000\nOne\n\n0:00:02.000,0:00:03.000\ntwo.\n", "One two."),
    ],
    ids=[
        "Zoom",
        "repeats",
        "film",
        "broadcast",
        "interrupted",
        "growing",
        "pauses",
        "Japanese",
        "tight",
        "ids",
        "SBV",
    ],
)
def test_captions(read, captions, text):
    assert read("a.srt", captions) == text
