"""The page of one pair's copy labels: its fragments, its chosen sentences and where each token points."""

from collections import defaultdict
from itertools import pairwise

from markupsafe import Markup

from sumkit.copying.labelled_pair import LabelledPair
from sumkit.reports.highlight import Highlight, highlight
from sumkit.reports.page import render_page
from sumkit.reports.tables import Cell, Rows, Table, number


def labels_page(pair: LabelledPair) -> str:
    spans, fragments, arrays = pair.sentence_spans, pair.fragments, pair.arrays
    sources, targets = (arrays[f"{side}_spans"].reshape(-1, 2) for side in ("source", "target"))
    in_sentence = defaultdict(list, {index: [Highlight(*spans[index], "span")] for index in pair.sentences})
    in_summary = []
    for index, fragment in enumerate(fragments):
        in_sentence[fragment.sentence].append(
            Highlight(fragment.document_start, fragment.document_end, "copied", f"f{index}")
        )
        in_summary.append(Highlight(fragment.summary_start, fragment.summary_end, "copied", f"f{index}"))

    rows: Rows = []
    for token, (weights, (start, end)) in enumerate(zip(pair.matrix(), targets, strict=True)):
        first, last = arrays[f"{pair.form}_start"][token], arrays[f"{pair.form}_end"][token]
        text, link = pair.summary[start:end], f"t{token}"
        if text and not last:
            rows.append([text, "", Cell("–"), Cell("–"), Cell("–")])
        elif text:
            sentence, gold = arrays["silver_sentences"][token], slice(sources[first, 0], sources[last - 1, 1])
            in_summary.append(Highlight(start, end, "copied", link))
            in_sentence[sentence - 1].append(Highlight(gold.start, gold.stop, "copied", link))
            shares = weights[first:last].sum(), weights[arrays["source_sentences"] == sentence].sum()
            cells = [Cell(f"[{sentence - 1}]"), *(Cell(number(share, 1, share=True)) for share in shares)]
            rows.append(
                [highlight(text, [Highlight(0, len(text), "copied", link)]), pair.document[gold], *cells]
            )

    header = ["Token", "Gold", "Sentence", "On gold", "On sentence"]
    note = "A token with dashes is in no fragment, and leans only toward similar sentences."
    facts = [
        (f"{len(fragments):,}", "fragments"),
        (f"{len(pair.sentences):,} of {len(spans):,}", "sentences cover them"),
        (f"{len(pair.target_ids):,} × {len(pair.source_ids):,}", f"tokens, in the {pair.form} form"),
    ]
    document_end, summary_end = sources.max(initial=0), targets.max(initial=0)
    return render_page(
        "copying/page.html",
        title="Copy labels",
        scripts=["highlights.js", "rows.js"],
        facts=facts,
        document=_numbered(pair.document, [start for start, _ in spans] + [document_end], in_sentence),
        summary=highlight(pair.summary[:summary_end], in_summary),
        document_cut=len(pair.document[document_end:].strip()),
        summary_cut=len(pair.summary[summary_end:].strip()),
        tokens=Table("Labels", header, rows, note),
    )


def _numbered(text: str, edges: list[int], highlights: dict[int, list[Highlight]]) -> Markup:
    """Each sentence after its number, which is its index in `labels.sentences`."""
    parts = []
    for index, (start, end) in enumerate(pairwise(edges)):
        marks = [mark._replace(start=mark.start - start, end=mark.end - start) for mark in highlights[index]]
        parts.append(
            Markup('<span class="note">[{}]&nbsp;</span>{}').format(index, highlight(text[start:end], marks))
        )
    return Markup().join(parts)
