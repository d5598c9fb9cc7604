import io
import zipfile

import pytest

from sumkit.documents.reading import read_document
from sumkit.errors import InputError

MENU = "<div class=top>" + "".join(f"<div><a href='/{n}'>Section {n}</a></div>" for n in range(6)) + "</div>"


def prose(topic, count):
    return [
        f"The {topic} was examined on day {day} by the engineers, who wrote report {topic}{day} on it."
        for day in range(count)
    ]


def tagged(texts, tag="p"):
    return "".join(f"<{tag}>{text}</{tag}>" for text in texts)


@pytest.mark.parametrize("name", ["cookie-banner-comments", "display-none", "layout-table"])
def test_a_page_reads_as_its_article(files, name):
    article = read_document(files / "page.xhtml")
    assert article.startswith("# Water works to close for pump repair\n\nThe Eastfield")
    assert read_document(files / f"page-{name}.html") == article


def test_the_whole_page_has_all_that_is_shown(files):
    text = read_document(files / "page-cookie-banner-comments.html", whole_page=True)
    assert "214 partners" in text and "cheap watches" in text and "Copyright" in text
    assert "subscription" not in read_document(files / "page-display-none.html", whole_page=True)


def test_the_command_takes_whole_page_for_a_file_and_a_folder(files, tmp_path, run):
    (tmp_path / "a.html").write_bytes((files / "page-cookie-banner-comments.html").read_bytes())
    for source in (tmp_path / "a.html", tmp_path):
        done = run("filter", source, "--budget", 900, "--tokenizer", "words", "--whole-page")
        assert "cheap watches" in done.stdout


def test_struck_text_and_formulas(files):
    assert read_document(files / "page-strike-variants.html") == (
        "The fee is ~~40~~ 55 pounds.\n\nThe deposit is ~~100~~ 250 pounds.\n\nPets are ~~not~~ allowed."
    )
    assert read_document(files / "page-mathml.html") == "The area grows as 10^6 and the share is 1/2."


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<style>.old{text-decoration: line-through}</style>Is <b class=old>not </b>so", "Is ~~not~~ so"),
        ("<del><p>One <b>two</b>.</p><ul><li>Three</ul></del>Four", "~~One two.~~\n\n- ~~Three~~\n\nFour"),
        ("<style>/* x */ #a, p.b {display:none}</style><p id=a>1<p class=b>2<p>3<i class=b>4", "34"),
        ("<style>@media print{.a{display:none}} .t{display:none} .t.on{display:block}</style>"
         "<p class=a>1<p class='t on'>2", "1\n\n2"),
        ("<p style='VISIBILITY: hidden'>1<p class=sr-only>2<p class='hidden md:block'>3<p hidden>4", "3"),
        ("<body style='display:none'><p>Shown once it loads.", "Shown once it loads."),
        ("<p>One.</p></body></html><p>Two.", "One.\n\nTwo."),
        ("2<sup>n</sup> or 5<span style='vertical-align:super'>2</span>, M<sup>me</sup>", "2^n or 5^2, Mme"),
        ("<math><mn>1</mn><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mn>2</mn></msqrt></mfrac>"
         "</math>", "1 (a+1)/(√2)"),
        ("<span><span style='display:none'><math><semantics><msup><mi>x</mi><mn>2</mn></msup><annotation>TeX"
         "</annotation></semantics></math></span><span aria-hidden=true>x2</span></span>", "x^2"),
        ("<table><tr><th>Plan<th>Backup<tr><td>Free<td><img alt=No><tr><td>Paid<td>"
         "<svg><title>Yes</title></svg></table>",
         "| Plan | Backup |\n| --- | --- |\n| Free | No |\n| Paid | Yes |"),
        ("<table><tr><td><td colspan=3>2021<tr><td>Loss<td>$<td>(5<td>)<tr><td>Tax<td><td>2<td></table>",
         "|  | 2021 |\n| --- | --- |\n| Loss | $(5) |\n| Tax | 2 |"),
        ("<table><tr><td>•<td>Rain fell.</table><table><tr><td><img alt=Logo><td><p>A.<p>B.</table>",
         "- Rain fell.\n\nA.\n\nB."),
        ("<ol start=7><li>A<ol type=a><li>B<li value=4>C</ol><li>D</ol>", "7. A\n   a. B\n   d. C\n8. D"),
        ("<p>Games on touch-<p>5<hr style='page-break-after:always'><p>screen devices.<p>6",
         "Games on touch-screen devices.\n\n6"),
        ("<blockquote>A<p>B</blockquote><pre>x = 1\n  y</pre>Run <code>ls</code>.",
         "> A\n>\n> B\n\n```\nx = 1\n  y\n```\n\nRun `ls`."),
        ("<p style='font-weight:700'>ITEM 1<p><b>Risks</b> vary<p><b>Stop now.</b>",
         "## ITEM 1\n\nRisks vary\n\nStop now."),
        ("<div class=related-party>Loans: 5.</div><div class=ad>Buy</div><p>It is a long enough text.",
         "Loans: 5.\n\nIt is a long enough text."),
        ("<ol><div><li><h2>A</h2>x</li><li>y</li></div></ol>", "## 1. A\n\nx\n\n2. y"),
    ],
    ids=range(19),
)  # fmt: skip
def test_a_page_reads_as_it_is_shown(read, html, text):
    assert read("a.html", html) == text


def test_an_article_keeps_its_structure_and_loses_its_surroundings(read):
    body = prose("pump", 6)
    text = read(
        "a.html",
        f"{MENU}<h1>Pump fails</h1><div class=story>{tagged(body)}<div class=share-tools>Share this</div>"
        "<ol start=3><li>Boil it<li><s>Drink</s> it</ol><p>The notice covers these streets in the town:</p>"
        "<ul><li><a href=/m>Mill Lane</a></ul><table><tr><th>Day<th>Litres<tr><td>1<td>10<sup>6</sup></table>"
        f"</div><div id=sidebar>{tagged(prose('horoscope', 1))}</div>"
        f"<div class=comment-list>{tagged(prose('rumour', 9))}</div>{MENU}",
    )
    assert text.split("\n\n") == [
        "# Pump fails",
        *body,
        "3. Boil it\n4. ~~Drink~~ it",
        "The notice covers these streets in the town:",
        "- Mill Lane",
        "| Day | Litres |\n| --- | --- |\n| 1 | 10^6 |",
    ]


@pytest.mark.parametrize(
    "part",
    [
        "<div class='post n{0}'><div><a href=/u>User {0}</a></div><div class=body>{1}</div></div>",
        "<div class=comment><div>User {0}</div>{1}</div>",
        "<article><h2>User {0}</h2>{1}</article>",
        "<section id={2}><h2>User {0}</h2>{1}</section>",
    ],
    ids=["forum", "comments only", "several articles", "manual"],
)
def test_a_page_without_one_article_keeps_all_its_content(read, part):
    parts = [prose("valve", 12), prose("seal", 1), prose("pipe", 2), ["Thanks, that fixed it."]]
    ids = ["start", "comments", "cookies", "share-capital"]
    html = "".join(part.format(number, tagged(texts), ids[number]) for number, texts in enumerate(parts))
    text = read("a.html", f"{MENU}<h1>Leaks</h1><div>{html}</div>{MENU}")
    wanted = [line for number, texts in enumerate(parts) for line in (f"User {number}", *texts)]
    assert [block.lstrip("# ") for block in text.split("\n\n")] == ["Leaks", *wanted]


def test_a_long_list_is_numbered_to_its_end(read):
    assert read("a.html", "<ol>" + "<li>x" * 20_000).endswith("\n19999. x\n20000. x")


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<div>" * 1500 + "x", "too deeply"),
        ("<div>" * 5000 + "x", "too deeply"),
        ("<table><tr>" + "<td colspan=999 rowspan=9999>x" * 9 + "<tr><td>y" * 999, "table cells"),
    ],
    ids=range(3),
)
def test_pages_past_a_limit_are_refused(read, html, cause):
    with pytest.raises(InputError, match=cause):
        read("a.html", html)


def book(**extra_parts):
    parts = {
        "META-INF/container.xml": "<container><rootfile full-path='text/book.opf'/></container>",
        "text/book.opf": "<package><item id='a' href='a%20b.xhtml' media-type='application/xhtml+xml'/>"
        "<item id='b' href='../b.xhtml' media-type='application/xhtml+xml'/>"
        "<item id='c' href='c.xhtml' media-type='application/xhtml+xml'/>"
        "<item id='s' href='s.css' media-type='text/css'/>"
        "<itemref idref='b'/><itemref idref='a'/><itemref idref='c'/></package>",
        "text/a b.xhtml": "<?xml version='1.0'?><html><head><title/></head>"
        "<p>10<span class='up'>6</span></p></html>",
        "b.xhtml": "<h1>One</h1><p>Café.</p>",
        "text/s.css": ".up { vertical-align: super }",
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in (parts | extra_parts).items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_book_reads_in_the_order_of_its_spine(read):
    text = read("a.epub", book())
    assert text == "# One\n\nCafé.\n\n10^6"
    assert text.unread == ["the chapter text/c.xhtml is missing"]


def test_a_protected_book_is_refused_unless_only_its_fonts_are(read):
    def protecting(part):
        return book(
            **{"META-INF/encryption.xml": f"<encryption><CipherReference URI='{part}'/></encryption>"}
        )

    assert read("a.epub", protecting("font.otf")).startswith("# One")
    with pytest.raises(InputError, match="is encrypted"):
        read("a.epub", protecting("b.xhtml"))


def test_links_in_paragraphs_stay_in_their_cells_and_items(tmp_path):
    cell, item = (f"<p>&nbsp;</p><p><a href='/x'>{words}</a></p>" for words in ("Risk factors", "Mill Lane"))
    table = f"<table><tr><th>Item<th>Title<tr><td><p>1A</p><td>{cell}</table>"
    body = f"{tagged(prose('pump', 5))}{table}<p>The closure affects these streets:</p><ul><li>{item}</ul>"
    (tmp_path / "a.html").write_text(f"{MENU}<article>{body}{tagged(prose('pipe', 5))}</article>")
    text = read_document(tmp_path / "a.html")
    assert "| 1A | Risk factors |" in text and "- Mill Lane" in text and "Section" not in text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("101<sub>2</sub>, log<sub>2</sub>8, H<sub>2</sub>O, 10<sup>3</sup>5", "101_2, log2 8, H2O, 10^3 5"),
        ("5 <span style='font-family:Symbol'>m</span>g, 2 <font face=symbol><i>m</i></font>l", "5 µg, 2 µl"),
        ("Yes <font face=Wingdings>þ</font> <span style='font-family:Arial,Symbol'>m</span>", "Yes ☑ m"),
        ("<input type=checkbox>Yes <input type=checkbox checked>No", "☐ Yes ☒ No"),
        ("<pre>shall <del>not</del>  <b>pay</b></pre>", "```\nshall ~~not~~  pay\n```"),
        ("<span class='text-sm line-through'>$5</span> $4", "~~$5~~ $4"),
        ("<ol style='list-style: none'><li>(c) Rent</ol>", "- (c) Rent"),
        ("<input type=radio id=tab checked><label for=tab>Linux</label>", "Linux"),
        ("<span style='display:block'>10</span><span style='display: block'>20</span>", "10\n\n20"),
    ],
)
def test_signs_and_numbers_read_as_they_are_drawn(read, html, text):
    assert read("a.html", html.encode()) == text
