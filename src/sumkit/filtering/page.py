"""The page of `filter --html` and `summarize --html`: what was kept of a document, and what came of it."""

from typing import Any

from sumkit.reports.highlight import Highlight, highlight
from sumkit.reports.page import render_page

_STRIP_CELLS = 400


def selection_page(selection: Any, summary: str | None = None, title: str = "Kept sentences") -> str:
    """The document with its kept sentences highlighted, beside the summary or else the filtered text."""
    kept = [sentence for sentence in selection.sentences if sentence.kept]
    marks = [Highlight(s.start, s.end, "kept", note=f"Score {s.score:.3g}") for s in kept]
    characters = sum(sentence.end - sentence.start for sentence in selection.sentences)
    share = sum(sentence.end - sentence.start for sentence in kept) / characters if characters else 0
    facts = [
        (f"{len(kept):,} of {len(selection.sentences):,}", "sentences kept"),
        ("under 1%" if 0 < share < 0.01 else f"{share:.0%}", "of the text"),
        (f"{selection.tokens:,} of {selection.budget:,}", "tokens of the budget used"),
    ]
    scale = _STRIP_CELLS / max(len(selection.document), 1)
    strip = {cell for s in kept for cell in range(int(s.start * scale), int(s.end * scale) + 1)}
    return render_page(
        "filtering/page.html",
        title=title,
        facts=facts,
        strip=sorted(strip),
        strip_cells=_STRIP_CELLS,
        document=highlight(selection.document, marks),
        filtered=selection.text,
        summary=summary,
    )
