import docx
import pptx
import pytest

from sumkit.documents.reading import read_document


@pytest.mark.parametrize("suffix", ["docx", "doc", "odt", "rtf"])
def test_every_format_reads_as_it_is_shown(files, suffix):
    """The file also has hidden runs, a hidden style, a tracked deletion, a comment and a page header."""
    blocks = read_document(files / f"lease.{suffix}").replace("‑", "-").split("\n\n")
    assert [block.lstrip("# ") for block in blocks] == [
        "Lease",
        "Terms",
        "It costs $450^2 for 10^6 litres of H2O on the 1st.",
        "Pets are ~~not~~ allowed, cats ~~never~~.",
        "Give 5 µg a day, ≥ 3 times.",
        "Rent is inserted µg-x y\nz",
        "1. One",
        "between",
        "2. Two",
        "- Bul",
        "| Road | State |\n| --- | --- |\n| A1 | open |\n| A1 | shut |",
    ]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("symbol.docx", "Smoking is ~~not~~ allowed.\n\nGive 5 µg a day."),
        (
            "word-clause-numbers.docx",
            "7. Payment\n   7.1 Rent is due monthly.\n   7.2 The landlord may charge for:\n"
            "     (a) late payment; and\n     (b) lost keys.\n8. Ending the lease\n   8.1 A charge",
        ),
        ("textedit-note.rtf", "The Eastfield water works will close for six weeks"),
    ],
)
def test_saved_files(files, name, start):
    assert read_document(files / name).startswith(start)


def test_hidden_text_is_dropped(files):
    assert read_document(files / "word-double-strike-hidden.docx") == (
        "The fee is ~~40~~ 55 pounds.\n\nPets are ~~not~~ allowed.\n\nRent is due monthly."
    )


def test_word_sees_a_digit_that_was_raised_by_hand(tmp_path):
    word = docx.Document()
    run = f'<w:r {docx.oxml.ns.nsdecls("w")}><w:rPr><w:position w:val="8"/></w:rPr><w:t>6</w:t></w:r>'
    word.add_paragraph("10")._p.append(docx.oxml.parse_xml(run))
    word.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx") == "10^6"


def test_word_inherits_hiding_from_a_paragraph_style(tmp_path):
    word = docx.Document()
    note = word.styles.add_style("Note", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH)
    note.font.hidden = True
    word.styles.add_style("Small note", note.type).base_style = note
    word.add_paragraph("Secret. ", style="Small note").add_run("Shown.").font.hidden = False
    word.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx") == "Shown."


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"5 {\f1 m}g and \f1\'b3\f0  2", "5 µg and ≥ 2"),
        (r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f1\fs24}}g', "5 µg"),
        (r"10\super -12\nosupersub  m, a\v  \{b\} \u233\'e9\v0  c", "10^-12 m, a c"),
        (
            r"$450{\super\chftn{\footnote\pard\plain\chftn  Net of tax.}} due",
            "$450[1] due\n\n[1] Net of tax.",
        ),
        (r"{\b Purpose}\par {\b Rent} is due", "## Purpose\n\nRent is due"),
    ],
    ids=["font", "field", "switches", "footnote", "bold heading"],
)
def test_rtf(read, body, text):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\froman\fcharset2\fprq2{\*\panose 05}Symbol;}}"
    assert read("a.rtf", rf"{{\rtf1\ansi{fonts}\f0 {body}\par}}") == text


def test_slides_have_numbers_notes_and_no_hidden_text(tmp_path):
    deck = pptx.Presentation()
    first, hidden, _, last = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (1, 1, 6, 6))
    first.shapes.title.text, hidden.shapes.title.text = "Pumps", "Draft"
    first.placeholders[1].text = "It moves 10"
    power = first.placeholders[1].text_frame.paragraphs[0].add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    first.notes_slide.notes_text_frame.text = "Speak slowly."
    hidden._element.set("show", "0")
    last.shapes.add_textbox(0, 0, 9, 9).text = "Questions?"
    deck.save(tmp_path / "a.pptx")
    text = read_document(tmp_path / "a.pptx")
    assert text == "## Pumps\n\n- It moves 10^6\n\n> Speak slowly.\n\nQuestions?"
    assert [text.page_at(text.index(word)) for word in ("Pumps", "slowly", "Questions")] == [1, 1, 4]
    assert text.unread == ["slide 2 is hidden", "slide 3 has no text"]


def test_a_lowered_digit_joins_no_number(tmp_path, read):
    word, slides = docx.Document(), pptx.Presentation()
    in_word = word.add_paragraph()
    on_slide = slides.slides.add_slide(slides.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    for index, text in enumerate(["101", "2", " is log", "2", "32 in H", "2", "O"]):
        in_word.add_run(text).font.subscript = bool(index % 2)
        run = on_slide.add_run()
        run.text = text
        run.font._element.set("baseline", "-25000" if index % 2 else "0")
    word.save(tmp_path / "a.docx")
    slides.save(tmp_path / "a.pptx")
    rtf = read("a.rtf", rb"{\rtf1 101{\sub 2} is log\sub 2\nosupersub 32 in H{\sub 2}O}")
    assert read_document(tmp_path / "a.docx") == rtf == "101_2 is log2 32 in H2O"
    assert read_document(tmp_path / "a.pptx") == f"## {rtf}"


def form_field(control):
    return (
        f'<w:fldChar w:fldCharType="begin"><w:ffData>{control}</w:ffData></w:fldChar>'
        '<w:instrText>FORM</w:instrText><w:fldChar w:fldCharType="end"/>'
    )


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (form_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☒"),
        (form_field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "☐"),
        (
            form_field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList>'
            ),
            "B",
        ),
        (
            "<w:ruby><w:rt><w:r><w:t>かん</w:t></w:r></w:rt><w:rubyBase><w:r><w:t>漢</w:t></w:r></w:rubyBase></w:ruby>",
            "漢",
        ),
    ],
)
def test_word_keeps_the_answers_in_a_form_and_the_words_under_a_guide(tmp_path, content, text):
    word = docx.Document()
    run = docx.oxml.parse_xml(f"<w:r {docx.oxml.ns.nsdecls('w')}>{content}</w:r>")
    word.add_paragraph("Answer: ")._p.append(run)
    word.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx") == f"Answer: {text}"


def test_a_deleted_clause_gives_up_its_number(tmp_path):
    word = docx.Document()
    clauses = [word.add_paragraph(text, style="List Number") for text in ("Rent", "", "Pets")]
    clauses[1]._p.pPr.append(docx.oxml.parse_xml(f"<w:rPr {docx.oxml.ns.nsdecls('w')}><w:del /></w:rPr>"))
    clauses[1]._p.pPr[-1][0].set(docx.oxml.ns.qn("w:id"), "1")
    word.save(tmp_path / "a.docx")
    assert read_document(tmp_path / "a.docx") == "1. Rent\n2. Pets"
