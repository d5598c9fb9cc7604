"""One reader a format. Each only notes blocks and scopes; selection knows nothing of formats."""

from functools import partial

from sumkit.filtering.formats.code import read_code, read_sql
from sumkit.filtering.formats.email import read_email
from sumkit.filtering.formats.headings import read_marked_headings, read_plain_headings
from sumkit.filtering.formats.lists import read_indentation, read_lists
from sumkit.filtering.formats.logs import read_log
from sumkit.filtering.formats.markdown import (
    read_front_matter,
    read_markdown,
    read_struck_text,
    read_tabbed_tables,
)
from sumkit.filtering.formats.restructured import read_literal_blocks
from sumkit.filtering.formats.subtitles import read_subtitles
from sumkit.filtering.formats.transcript import read_speakers
from sumkit.filtering.outline import Outline


def read_outline(text: str) -> Outline:
    """Every reader sees every text, since formats mix: a chat holds code, an email holds a list."""
    outline = Outline(text)
    if "\n" in text:
        for read in (
            read_front_matter,
            read_code,  # before Markdown, which would take its comments for headings
            read_literal_blocks,
            read_markdown,
            partial(read_code, indented=True),
            read_sql,
            read_log,
            read_subtitles,
            read_email,
            read_speakers,
            read_marked_headings,
            read_plain_headings,
            read_tabbed_tables,
            read_indentation,
            read_lists,
        ):
            read(outline)
    read_struck_text(outline)
    return outline
