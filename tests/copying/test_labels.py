import itertools
import random
import re
from unittest.mock import Mock

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer
from tokenizers import Tokenizer

import sumkit
from sumkit.copying.cover import minimum_cover
from sumkit.copying.matching import match_pairs
from sumkit.hub import find_file

BART, T5 = "facebook/bart-base", "google-t5/t5-small"
WORDS = ["ferry", "harbour", "Sunderland", "unrepairable", "the", "of", "storm", "closed", "quayside", "47"]


def label(document, summary, tokenizer=BART, **options):
    return sumkit.copy_labels(documents=[document], summaries=[summary], tokenizer=tokenizer, **options)[0]


def test_the_papers_figure_1_selects_its_last_three_sentences():
    # The CNN/DailyMail example that Ge et al. (2023) print in their Figures 1 and 2.
    document = [
        "Former Tottenham and Manchester City defender Vedran Corluka has emerged as a target "
        "for Sunderland.",
        "The 28-year-old is playing for Lokomotiv Moscow but the Russian club will sell for "
        "around £4.8million.",
        "Gus Poyet also has an interest in Stoke defender Geoff Cameron but has been rebuffed in an enquiry "
        "for Atletico Madrid's Toby Alderweireld.",
        "Wanted man: Sunderland have shown an interest in Croatia international Vedran Corluka.",
        "Possible return: Corluka spent five years in England with Manchester City (right) and Tottenham.",
    ]
    summary = (
        "Sunderland interested in Croatia international Vedran Corluka. Defender spent five years in England "
        "with Manchester City and Tottenham. Black Cats rebuffed in enquiry for Atletico Madrid's Toby "
        "Alderweireld."
    )
    pair = label(" ".join(document), summary)
    assert pair.sentences == [2, 3, 4]
    assert pair.fragments[0].sentence == 3


def test_covers_equal_brute_force():
    draw = np.random.default_rng(0)
    for _ in range(300):
        holds = draw.random((draw.integers(0, 16), draw.integers(1, 10))) < draw.uniform(0.1, 0.5)
        holds = holds[holds.any(axis=1)]
        subsets = (
            subset for size in range(10) for subset in itertools.combinations(range(holds.shape[1]), size)
        )
        fewest = next(subset for subset in subsets if holds[:, list(subset)].any(axis=1).all())
        chosen = minimum_cover(holds)
        assert holds[:, chosen].any(axis=1).all()
        assert len(chosen) == len(fewest)
        assert minimum_cover(holds).tolist() == chosen.tolist()


def sentences(draw, count):
    return [" ".join(["Then", *draw.choices(WORDS, k=draw.randint(2, 7))]) + "." for _ in range(count)]


def dense(pair, source, target, form):
    """Equations 2 and 3, a token at a time, from the tokenizer's own offsets and Google's ROUGE."""
    tokenizer, scorer = (
        Tokenizer.from_file(str(find_file(BART, "tokenizer.json"))),
        RougeScorer(["rouge2"], True),
    )
    sources, targets = tokenizer.encode(pair.document), tokenizer.encode(pair.summary)

    def sentence_of(span, parts):
        return None if span[1] == 0 else " ".join(parts)[: span[1] - 1].count(".")

    def overlap(span, start, end):
        return max(span[0], start) < min(span[1], end)

    scores = np.zeros((len(targets), len(sources)))
    for i, span in enumerate(targets.offsets):
        fragment = next((f for f in pair.fragments if overlap(span, f.summary_start, f.summary_end)), None)
        gold = []
        if fragment:
            gold = [j for j, span in enumerate(sources.offsets) if overlap(span, *fragment[2:4])]
        if fragment and form == "aligned":
            shift = fragment.document_start - fragment.summary_start
            word = next(w for w in re.finditer(r"\w+|\.", pair.summary) if overlap(span, *w.span()))
            gold = [j for j in gold if overlap(sources.offsets[j], word.start() + shift, word.end() + shift)]
            gold = [j for j in gold if sources.ids[j] == targets.ids[i]][:1] or gold
        for j, other in enumerate(sources.offsets):
            n, m = sentence_of(span, target), sentence_of(other, source)
            rouge = 0 if None in (n, m) else scorer.score(source[m], target[n])["rouge2"].fmeasure
            scores[i, j] = 5 * (j in gold) + 2 * bool(fragment and m == fragment.sentence) + rouge
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


@pytest.mark.parametrize("form", ["paper", "aligned"])
def test_the_matrix_equals_a_plain_dense_version(form):
    for seed in range(8):
        draw = random.Random(seed)
        source = sentences(draw, 5)
        target = [*source[1:3], *sentences(draw, 1), "Nothing alike"]
        pair = label(" ".join(source), " ".join(target), form=form)
        np.testing.assert_allclose(pair.matrix(), dense(pair, source, target, form), rtol=1e-5)


def test_a_fragment_is_cut_where_it_crosses_a_sentence_end():
    pair = label("Rain fell all night. Roads closed at dawn. Nobody came.", "all night. Roads closed")
    assert pair.sentences == [0, 1]
    assert [pair.summary[fragment.summary_start : fragment.summary_end] for fragment in pair.fragments] == [
        "all night.",
        "Roads closed",
    ]


@pytest.mark.parametrize(
    ("document", "summary"), [("Rain fell", "Мост закрыт"), ("Rain fell.", ""), ("", "Rain")]
)
def test_a_pair_with_no_overlap_gets_even_labels(document, summary):
    pair = label(document, summary)
    assert pair.sentences == []
    np.testing.assert_allclose(pair.matrix(), 1 / len(pair.source_ids))


def test_only_what_the_model_sees_is_labelled_and_a_prefix_is_not():
    document = "The ferry sank. " * 40 + "The summarize button broke."
    pair = label(
        document, "The ferry sank. summarize button broke", T5, source_limit=32, prefix="summarize: "
    )
    tokenizer = Tokenizer.from_file(str(find_file(T5, "tokenizer.json")))
    tokenizer.enable_truncation(32)
    assert pair.source_ids.tolist() == tokenizer.encode("summarize: " + document).ids
    assert [fragment[:2] for fragment in pair.fragments] == [(0, 15)]
    assert pair.source_ids[pair.matrix()[1].argmax()] == pair.target_ids[1]


def test_labels_are_cached_by_texts_and_settings(tmp_path, monkeypatch):
    texts = "The ferry sank. Nobody was hurt.", "The ferry sank."
    first = label(*texts, cache=tmp_path)
    match = Mock(wraps=match_pairs)
    monkeypatch.setattr("sumkit.copying.labels.match_pairs", match)
    np.testing.assert_array_equal(label(*texts, cache=tmp_path).matrix(), first.matrix())
    assert match.call_count == 0
    assert len(label(*texts, cache=tmp_path, source_limit=8).source_ids) == 8
    assert match.call_count == 1


def test_the_page_shows_the_chosen_sentences_as_text():
    page = label("Rain fell. The <script>ferry</script> sank.", "The <script>ferry sank.").to_html()
    assert "<script>ferry" not in page
    unchosen, chosen = page.split('id="document"')[1].split("[1]")[:2]
    assert "<mark" not in unchosen and 'class="span' in chosen


@pytest.mark.parametrize("options", [{"form": "dense"}, {"source_limit": 1}, {"tokenizer": "words"}])
def test_wrong_settings_are_refused(options):
    with pytest.raises(sumkit.SumkitError):
        label("Rain fell.", "Rain.", **options)


@pytest.mark.slow
def test_every_real_pair_has_a_cover(corpora, corpus):
    for file in sorted(corpora.glob("*/*.parquet")):
        columns = corpus(f"{file.parent.name}/{file.stem}")
        if not {"document", "summary"} <= set(columns):
            continue
        texts = {"documents": columns["document"][:40], "summaries": columns["summary"][:40]}
        for pair in sumkit.copy_labels(**texts, tokenizer=BART):
            spans = pair.sentence_spans
            assert {fragment.sentence for fragment in pair.fragments} == set(pair.sentences)
            assert all(
                spans[f.sentence][0] <= f.document_start < f.document_end <= spans[f.sentence][1]
                for f in pair.fragments
            )
