import csv
import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sumkit.reports import charts
from sumkit.reports.highlight import Highlight, highlight
from sumkit.reports.tables import Cell, Table, number, to_csv, to_latex, to_markdown, to_terminal

HOSTILE = ["=1+1", "[red]a[/] :smile:", "<b>x</b> &amp;", "a|b\\", "**c** _d_ `e` [f](g)", "50% $x^2$ #1 {~}"]
TABLE = Table("T", ["System", "R"], [[name, Cell("-1,200.5", "1–2", True, True)] for name in HOSTILE])


def characters(html):
    """Each character that a browser would show, with the classes of the mark around it."""
    shown, classes = [], set()

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag == "mark"
            classes.update(dict(attributes)["class"].split())

        def handle_endtag(self, tag):
            classes.clear()

        def handle_data(self, data):
            shown.extend((character, set(classes)) for character in data)

    reader = Reader()
    reader.feed(html)
    reader.close()
    return shown


@settings(derandomize=True, deadline=None)
@given(
    st.text("ab <>&\"'😀é\n", max_size=20),
    st.lists(st.tuples(st.integers(0, 22), st.integers(0, 22), st.sampled_from(["copied", "span"]))),
)
def test_each_character_has_exactly_the_highlights_that_cover_it(text, spans):
    html = highlight(text, [Highlight(*span, note='"><i>') for span in spans])
    expected = [(c, {kind for start, end, kind in spans if start <= i < end}) for i, c in enumerate(text)]
    assert characters(html) == expected


def test_a_long_text_keeps_its_start_and_highlights_and_counts_the_rest():
    text = "start " + "x" * 100_000 + "needle" + "y" * 100_000
    html = str(highlight(text, [Highlight(100_006, 100_012, "copied")], limit=2000))
    assert html.startswith("start ") and '<mark class="copied">needle</mark>' in html
    hidden = sum(int(count.replace(",", "")) for count in re.findall(r"([\d,]+) characters not shown", html))
    shown = len(re.sub(r"<span.*?</span>|<.*?>", "", html))
    assert shown <= 2000 and shown + hidden == len(text)


def test_markdown_shows_text_as_typed():
    tokens = MarkdownIt("commonmark").enable("table").parse(to_markdown(TABLE))
    cells = [token.children for token in tokens if token.type == "inline"][3::2]
    assert [[(part.type, part.content) for part in cell] for cell in cells] == [
        [("text", h)] for h in HOSTILE
    ]


def test_terminal_shows_text_as_typed_and_drops_control_codes():
    assert all(name in to_terminal(TABLE, width=80) for name in HOSTILE)
    assert "\x1b" not in to_terminal(Table("\x1b[2J", ["\x1b[2J"], [["\x1b[2J"]], "\x1b[2J"))


def test_a_wide_table_continues_below_with_no_number_cut():
    values = [f"{n}.25" for n in range(1000, 1012)]
    lines = to_terminal(Table("T", ["System", *"abcdefghijkl"], [["ours", *map(Cell, values)]]), width=50)
    rows = [line.split()[1:] for line in lines.splitlines() if line.startswith("ours")]
    assert len(rows) > 1 and [value for row in rows for value in row] == values
    assert max(map(len, lines.splitlines())) <= 50


def test_latex_escapes_what_it_would_run():
    latex = to_latex(TABLE)
    assert r"50\% \$x\textasciicircum{}2\$ \#1 \{\textasciitilde{}\} & " in latex
    assert r"a\textbar{}b\textbackslash{} & " in latex
    assert not re.search(r"^[\[*]", latex, re.MULTILINE)


def test_csv_has_plain_numbers_and_no_formula():
    rows = list(csv.reader(io.StringIO(to_csv(TABLE))))
    assert rows[1:] == [[name, "-1200.5"] for name in ["'=1+1", *HOSTILE[1:]]]


def test_numbers():
    assert [number(0.41236, share=True), number(-1e-9), number(None)] == ["41.24", "0.00", "–"]


@pytest.mark.parametrize("values", [[0.5], [3, 3, 3], [0, 1, None], [0.3, 0.7], [*range(500), 1e9]])
def test_every_row_is_in_a_histogram_and_a_density_plot(values):
    present = sum(value is not None for value in values)
    assert sum(charts.histogram("", {"a": values}).data["series"][0]["values"]) == pytest.approx(
        100, abs=0.01
    )
    assert (
        sum(cell[2] for cell in charts.density("", values, values, x_label="", y_label="").data["cells"])
        == present
    )


def test_charts_stay_small_and_accept_no_rows():
    x, y = np.random.default_rng(0).random((2, 200_000))
    assert len(str(charts.density("", x, y, x_label="", y_label="").data)) < 50_000
    assert charts.density("", [], [], x_label="", y_label="").data["cells"] == []
    assert charts.histogram("", {"a": []}).data["series"][0]["values"] == [0]
