import subprocess
import sys

import docx
import fpdf
import pytest

from sumkit.datasets.sources import open_dataset
from sumkit.documents import reading as documents
from sumkit.documents.reading import read_document
from sumkit.errors import InputError

TEXT = "The café in Zürich closed on Monday.\r\n“We are sorry,” said José.\r\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((TEXT, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("Мост закрыт с понедельника, и автобусы идут в объезд.", "cp1251"),
        ("\x1b[31mERROR\x1b[0m disk is full\n" * 9, "utf-8"),
        ("a +AGE- b C++ ~{ x ~}", "ascii"),
    ],
)
def test_text_comes_back_exactly(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_document(tmp_path / "a.txt") == text


def test_word_keeps_headings_lists_and_tables(tmp_path):
    word = docx.Document()
    word.add_heading("Roads", 1)
    word.add_paragraph("The bridge_2 is ").add_run("closed.").bold = True
    word.add_paragraph("Take the ferry", style="List Number")
    for cell, text in zip(word.add_table(2, 2)._cells, ["Road", "State", "A1", "open"], strict=True):
        cell.text = text
    word.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx") == (
        "# Roads\n\nThe bridge_2 is closed.\n\n1. Take the ferry\n\n"
        "| Road | State |\n| --- | --- |\n| A1 | open |"
    )


def test_html_drops_scripts_and_menus(tmp_path):
    (tmp_path / "a.html").write_text(
        "<head><title>Site</title></head><nav>Home</nav><script>x()</script>"
        "<h2>Roads</h2><p>Rain &amp; <a href='/wind'>wind</a> came.</p><p>Roads closed.</p>"
    )
    assert read_document(tmp_path / "a.html") == "## Roads\n\nRain & wind came.\n\nRoads closed."


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<p>10<sup>6</sup> cells on the 1<sup>st</sup> of 45<sup><a href='#n'>12</a></sup>",
            "10^6 cells on the 1st of 45[12]",
        ),
        (
            "<!doctype html><meta charset=utf-8><title>T</title><main><h1>Hi</h1><p>Rain.</p></main>",
            "# Hi\n\nRain.",
        ),
        (
            "<h2><button>Refund?</button></h2><div hidden=until-found>No.</div><button>Buy</button>",
            "## Refund?\n\nNo.",
        ),
        ("<details><summary>Cost?</summary>None</details><aside>Ask.</aside>", "Cost?\n\nNone\n\nAsk."),
        (
            "<table><tr><th>a<th>b<th>c<tr><td rowspan=2>North<td>1<td rowspan=9>x"
            "<tr><td>2<tr><td>South<td>3</table>",
            "| a | b | c |\n| --- | --- | --- |\n| North | 1 | x |\n| North | 2 | x |\n| South | 3 | x |",
        ),
        ("<h2>Size<button>Copy link</button></h2><p>10<sup>3<sup>2</sup></sup>", "## Size\n\n10^3^2"),
    ],
    ids=["superscripts", "no head or body", "accordion", "blocks", "merged cells", "nested"],
)
def test_html_keeps_its_meaning(tmp_path, html, text):
    (tmp_path / "a.html").write_text(html)
    assert read_document(tmp_path / "a.html") == text


def test_word_keeps_fields_and_equations(tmp_path):
    def math(tag, *parts):
        return f"<m:{tag}>{''.join(parts)}</m:{tag}>"

    one, two = (math("r", math("t", digit)) for digit in "12")
    equation = math("oMath", math("r", math("t", "r&lt;")), math("f", math("num", one), math("den", two)))
    root = math("rad", math("deg", one), math("e", f"<w:del>{one}</w:del>", two))
    pair = math("d", math("e", one), math("e", two))
    field = '<w:fldSimple w:instr="TITLE"><w:r><w:t>Acme</w:t></w:r></w:fldSimple>'
    word = docx.Document()
    for inner in (field, equation, math("oMathPara", math("oMath", root, pair))):
        parsed = docx.oxml.parse_xml(f"<w:p {docx.oxml.ns.nsdecls('w', 'm')}>{inner}</w:p>")
        word.add_paragraph("See ")._p.extend(parsed)
    word.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx") == "See Acme\n\nSee r<(1)/(2)\n\nSee (2)^(1/1)(1, 2)"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n", "is empty"),
        ("a.pdf", b"", "is empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("a.txt", bytes(100), "binary"),
        ("a.pdf", b"%PDF-1.4 cut short", "cannot be read as a PDF"),
        ("a.docx", b"not a zip", "cannot be read as a Word file"),
        ("a.txt", b"x" * 1001, "over the limit"),
    ],
    ids=range(7),
)
def test_unreadable_documents(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(documents, "MAX_TEXT_SIZE", 1000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_document(tmp_path / name)


def test_a_folder_lists_what_it_cannot_read(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("sub/b.md", "a.txt", ".hidden"):
        (tmp_path / name).write_text(name)
    fpdf.FPDF().output(str(tmp_path / "scan.pdf"))
    dataset = open_dataset(tmp_path)
    assert dataset.to_table().to_pydict() == {"id": ["a.txt", "sub/b.md"], "document": ["a.txt", "sub/b.md"]}
    assert len(dataset.skipped) == 1 and "scan.pdf has no text layer" in dataset.skipped[0]


def test_reading_a_document_does_not_import_pyarrow():
    read = f"import sumkit.documents.reading as d; d.read_document({__file__!r})"
    code = f"{read}; import sys; sys.exit('pyarrow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
