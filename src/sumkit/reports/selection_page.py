"""The page of `filter --html` and `summarize --html`: what was kept of a document, and what came of it."""

from typing import TYPE_CHECKING

from sumkit.reports.highlight import Highlight, highlight
from sumkit.reports.page import render_page

if TYPE_CHECKING:
    from sumkit.filtering.selection import Selection


def selection_page(selection: "Selection", summary: str | None = None, title: str = "Kept sentences") -> str:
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
    return render_page(
        "selection.html",
        title=title,
        facts=facts,
        document=highlight(selection.document, marks),
        filtered=selection.text,
        summary=summary,
    )
