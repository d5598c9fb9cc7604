"""The page of one pair's copy labels: its fragments, its chosen sentences and where each token points."""

from sumkit.copying.labelled_pair import LabelledPair
from sumkit.reports.highlight import Highlight, highlight
from sumkit.reports.page import render_page
from sumkit.reports.tables import Cell, Table, number


def labels_page(pair: LabelledPair) -> str:
    spans, fragments = pair.sentence_spans, pair.fragments
    in_document = [Highlight(*spans[index], "span", note=f"Sentence {index}") for index in pair.sentences]
    in_summary = []
    for index, fragment in enumerate(fragments):
        in_document.append(Highlight(fragment.document_start, fragment.document_end, "copied", f"f{index}"))
        in_summary.append(Highlight(fragment.summary_start, fragment.summary_end, "copied", f"f{index}"))
    facts = [
        (f"{len(fragments):,}", "fragments"),
        (f"{len(pair.sentences):,} of {len(spans):,}", "sentences cover them"),
        (f"{len(pair.target_ids):,} × {len(pair.source_ids):,}", f"tokens, in the {pair.form} form"),
    ]
    seen = pair.document[: spans[-1][1]] if spans else ""
    return render_page(
        "copying/page.html",
        title="Copy labels",
        scripts=["highlights.js"],
        facts=facts,
        document=highlight(seen, in_document),
        summary=highlight(pair.summary, in_summary),
        tokens=_token_table(pair),
    )


def _token_table(pair: LabelledPair) -> Table:
    arrays = pair.arrays
    sources, targets = (arrays[f"{side}_spans"].reshape(-1, 2) for side in ("source", "target"))
    rows: list[list[str | Cell]] = []
    for token, (weights, (start, end)) in enumerate(zip(pair.matrix(), targets, strict=True)):
        first, last = arrays[f"{pair.form}_start"][token], arrays[f"{pair.form}_end"][token]
        sentence = arrays["silver_sentences"][token]
        masses = weights[first:last].sum(), weights[arrays["source_sentences"] == sentence].sum()
        gold = pair.document[sources[first, 0] : sources[last - 1, 1]] if last else ""
        cells = [str(sentence - 1), *(number(mass, 1, share=True) for mass in masses)] if last else ["–"] * 3
        if start < end:
            rows.append([pair.summary[start:end], gold, *map(Cell, cells)])
    header = ["Summary token", "Gold source tokens", "Sentence", "Mass on gold", "Mass on the sentence"]
    return Table("Labels", header, rows, "Masses are ×100. A token in no fragment has the ROUGE term alone.")
