"""All the PDFs here are made up."""

import copy
import io
import random
import re
import textwrap
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fpdf
import pypdfium2
import pytest
from PIL import Image

from sumkit.documents.pdf.reading import pdf_text
from sumkit.documents.reading import read_document
from sumkit.errors import InputError

FILES = Path(__file__).parent / "pdfs"
SENTENCES = [
    "The Eastfield water works will close for six weeks in March while its main pump is replaced.",
    "Engineers from Northgate found a crack in the pump casing during the autumn inspection.",
    "The council has set aside 420,000 pounds for the new pump and the pipes that feed it.",
    "Homes in Upper Town will be supplied from the Northgate Reservoir during the closure.",
    "Two tankers will stand by at the school and the clinic in case the supply fails.",
    "Mill Lane will be closed to cars on the three days when the crane is in use.",
]
PROSE = " ".join(SENTENCES)


class Sheet(fpdf.FPDF):
    """A4 in points, with text put at its baseline."""

    def __init__(self, **options):
        super().__init__(unit="pt", **options)
        self.add_page()

    def put(self, x, y, text, size=11, style="", font="helvetica"):
        self.set_font(font, style, size)
        self.text(x, y, text)
        return x + self.get_string_width(text)

    def column(self, x, y, lines, leading=14, **style):
        for row, line in enumerate(lines):
            self.put(x, y + row * leading, line, **style)
        return y + len(lines) * leading

    def rows(self, y, rows, places=(72, 150, 330, 430)):
        for index, row in enumerate(rows):
            for x, text in zip(places, row, strict=False):
                self.put(x, y + 14 * index, str(text))
        return y + 14 * len(rows)

    def scan(self):
        self.image(Image.new("L", (8, 8), 200), 0, 0, self.w, self.h)

    def read(self):
        return pdf_text(bytes(self.output()), "a.pdf")


def flowed(*pages):
    pdf = fpdf.FPDF()
    pdf.set_font("helvetica")
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, text=text)
    return pdf_text(bytes(pdf.output()), "a.pdf")


def unwrapped(text):
    return " ".join(text.split())


def test_lines_and_pages_are_rejoined():
    text = flowed("Roads\n\nThe café closed.\nRoads reop-\nened on", "", "the day.")
    assert text == "Roads\n\nThe café closed.\nRoads reopened on the day."
    assert text.pages == [(0, 1), (text.index("the day"), 3)]
    assert not text.unread  # A blank page hides nothing.


def test_prose_is_unwrapped():
    text = "\n\n".join([" ".join(["Engineers From Zürich Found Deep Cracks In Two Pillars."] * 6)] * 2)
    assert flowed(text) == text


def test_hyphens_that_are_meant_stay():
    text = flowed("A well-known COVID-\n19 ward is well-\nknown and REOP-\nENED.")
    assert text == "A well-known COVID-19 ward is well-known and REOPENED."


@pytest.mark.parametrize("name", ["running-header-footer", "margin-line-numbers", "two-columns-row-order"])
def test_three_layouts_of_one_text(name):
    text = unwrapped(read_document(FILES / f"pdf-{name}.pdf"))
    assert len(text) == 1005
    assert text.startswith(
        "The Eastfield water works will close for six weeks in March while its main pump is"
    )
    assert "will be supplied from the Northgate" in text and "at the site. Mill Lane will" in text
    assert re.findall(r"\d[\d,]*", text) == ["420,000"]


def test_a_raised_digit_never_joins_a_number():
    text = read_document(FILES / "pdf-superscript-digits.pdf")
    assert text == "The repair cost $450^2 in total.\n\nThe tank holds 10^6 litres of water.\n\n2 Before tax."


@pytest.mark.parametrize("is_drawn_last", [False, True])
@pytest.mark.parametrize(("size", "rise", "mark"), [(7, 4, "^"), (9, 2.5, "^"), (11, 4, "^"), (7, -2, "_")])
def test_raised_and_lowered_digits(size, rise, mark, is_drawn_last):
    pdf = Sheet()
    x = pdf.put(72, 300, "The repair cost $450")
    steps = [
        lambda: pdf.put(x, 300 - rise, "2", size),
        lambda: (pdf.put(x + 9, 300, "in total."), pdf.put(72, 330, "It is paid.")),
    ]
    for step in steps[::-1] if is_drawn_last else steps:
        step()
    assert pdf.read() == f"The repair cost $450{mark}2 in total.\n\nIt is paid."


def test_rows_beside_a_merged_cell_keep_their_numbers_apart():
    pdf = Sheet()
    pdf.put(72, 307, "North")
    pdf.rows(300, [("Pump", 78, 79), ("Pipe", 76, 71)], (150, 250, 350))
    assert re.findall(r"\d+", pdf.read()) == ["78", "79", "76", "71"]


def test_headings_lists_code_and_tables():
    pdf = Sheet()
    pdf.put(72, 100, "Water report", 20)
    pdf.put(72, 130, "1 Costs", style="B")
    y = pdf.column(72, 150, ["1. Open the valve", "2. Close the door"])
    y = pdf.rows(y + 20, [("Year", "Item", "Cost"), (2023, "Pump", 450), (2024, "", 70)])
    pdf.column(72, y + 20, ["if leak:", "    # at once", "    close()"], font="courier")
    pdf.column(72, y + 90, textwrap.wrap(PROSE, 80))
    assert pdf.read().split("\n\n") == [
        "# Water report",
        "## 1 Costs",
        "1. Open the valve\n2. Close the door",
        "| Year | Item | Cost |\n| --- | --- | --- |\n| 2023 | Pump | 450 |\n| 2024 |  | 70 |",
        "```\nif leak:\n    # at once\n    close()\n```",
        PROSE,
    ]


def test_a_table_of_wrapped_cells_is_read_by_rows():
    pdf = Sheet()
    pdf.set_font("helvetica", size=11)
    rows = [["Before", "After"], SENTENCES[:2], SENTENCES[2:4], SENTENCES[4:]]
    with pdf.table(rows, text_align="LEFT", line_height=14, padding=4):
        pass
    lines = pdf.read().split("\n")
    assert [lines[0], *lines[2:]] == [f"| {' | '.join(row)} |" for row in rows]


def test_a_table_drawn_by_columns_is_read_by_rows():
    pdf = Sheet()
    pdf.column(72, 300, ["Pump", "Pipes", "Crane"])
    pdf.column(200, 300, ["450", "70", "12"])
    assert pdf.read() == "| Pump | 450 |\n| --- | --- |\n| Pipes | 70 |\n| Crane | 12 |"


@pytest.mark.parametrize("size", [8, 11])
def test_footnotes_captions_and_tables_come_after_the_sentence_that_they_interrupt(size):
    pdf, lines = Sheet(), textwrap.wrap(PROSE, 80)
    pdf.column(72, 660, lines[:3])
    pdf.put(72, 720, "1 Before tax, and with", size)
    pdf.put(72, 722 + size, "no allowance for delay.", size)
    pdf.add_page()
    y = pdf.rows(100, [("Year", "Cost"), (2023, 450)])
    pdf.put(72, y + 10, "Table 1: Costs by year")
    pdf.column(72, y + 50, lines[3:])
    text = pdf.read()
    assert text.startswith(PROSE + "\n\n1 Before tax") and text.endswith("450 |\n\nTable 1: Costs by year")
    parts = lines[2], lines[3], "Before tax", "Table 1"
    assert [text.page_at(text.index(part)) for part in parts] == [1, 2, 1, 2]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ["columns", "rows", "backwards"])
def test_columns_are_read_in_turn_however_they_are_drawn(order, count):
    lines = textwrap.wrap(f"{PROSE} {PROSE}", 84 // count)
    height = -(-len(lines) // count)
    places = [(index // height, index % height, line) for index, line in enumerate(lines)]
    keys = {"columns": None, "rows": lambda place: place[1], "backwards": lambda place: -place[0]}
    pdf = Sheet()
    pdf.put(50, 150, "The water works will close for six weeks in the spring", 18)
    for column, row, line in sorted(places, key=keys[order]):
        pdf.put(50 + column * 510 / count, 200 + 14 * row, line)
    assert unwrapped(pdf.read().split("\n\n", 1)[1]) == f"{PROSE} {PROSE}"


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_a_turned_page_loses_only_its_stamps(angle):
    pdf = Sheet(format=(700, 700))
    with pdf.rotation(angle, 350, 350):
        pdf.column(140, 300, textwrap.wrap(PROSE, 80))
        with pdf.rotation(90, 30, 500):
            pdf.put(30, 500, "Downloaded on 3 March")
        with pdf.rotation(40, 200, 450):
            pdf.put(200, 450, "CONFIDENTIAL", 50)
        with pdf.rotation(90, 300, 600):
            pdf.put(300, 600, "Litres a day")
        pdf.put(200, 350, "DRAFT", 60)
    assert pdf.read() == f"{PROSE}\n\nLitres a day"


def test_a_drop_cap_joins_its_word():
    pdf, lines = Sheet(), textwrap.wrap(PROSE[1:], 80)
    x = pdf.put(72, 314, "T", 32)
    pdf.column(72, pdf.column(x + 1, 300, lines[:2]), lines[2:])
    assert pdf.read() == PROSE


def body_part(kind, rng, pdf, y, page):
    """Draws body text that resembles what a margin holds, and returns where it ends and its words."""
    if kind == "prose":
        rows = [[line] for line in textwrap.wrap(" ".join(rng.sample(SENTENCES, 4)), 80)]
    else:
        rows = {
            "counted table": [(row, "Meter reading", rng.randrange(999)) for row in range(1, 23)],
            "counted list": [(row + 1, sentence[:60].strip()) for row, sentence in enumerate(SENTENCES)],
            "years": [(2001 + row, "the pump was cleaned and the casing was painted") for row in range(6)],
            "headed table": [("No.", "Item", "Cost"), *((page * 9 + row, "Pump", 450) for row in range(5))],
            "numbers": [[page + row] for row in range(6)],
            "refrain": [["Do not drink the water."]],
            "total": [[f"Total due {rng.randrange(10**6)}"]],
        }[kind]
    return pdf.rows(y, rows) + 14, " ".join(str(cell) for row in rows for cell in row).split()


@pytest.mark.parametrize("seed", range(80))
def test_margins_go_and_no_body_text_does(seed):
    rng = random.Random(seed)
    kinds = ["prose", "counted table", "counted list", "years", "headed table", "numbers", "refrain", "total"]
    parts, top, first_number = rng.sample(kinds, 3), rng.choice([60, 80, 110]), rng.choice([1, 17])
    header = rng.choice(["", "Annual Report 2024", "Annual Report, sheet {}", "ACME-00{}"])
    footer = rng.choice(["", "{}", "- {} -", "Page {} of 40", "Not for circulation."])
    pdf, words = Sheet(), []
    for page in range(rng.randint(2, 5)):
        if page:
            pdf.add_page()
        pdf.put(72, 30, header.format(first_number + page), 9)
        pdf.put(280, 810, footer.format(first_number + page))
        y = top
        for kind in parts:
            y, more = body_part(kind, rng, pdf, y, page)
            words += more
    assert Counter(word for word in pdf.read().split() if word not in ("|", "---")) == Counter(words)


def test_a_header_that_names_the_section_goes_and_a_repeated_title_stays():
    pdf = Sheet()
    for page, section in enumerate(["Pumps", "Pipes", "Cranes"], 1):
        if page > 1:
            pdf.add_page()
        pdf.rows(40, [(section, page + 10)], (72, 500))
        pdf.put(72, 90, f"Question {page}", style="B")
        pdf.put(72, 130, SENTENCES[page])
    assert pdf.read() == "\n\n".join(f"# Question {page}\n\n{SENTENCES[page]}" for page in (1, 2, 3))


@pytest.mark.parametrize(("x", "every"), [(40, 1), (540, 1), (40, 5)])
def test_line_numbers_go(x, every):
    pdf, lines = Sheet(), textwrap.wrap(" ".join([PROSE] * 4), 80)
    pdf.column(72, 200, lines, 20)
    for number in range(every, len(lines) + 1, every):
        pdf.put(x, 180 + 20 * number, str(number), 8)
    assert pdf.read() == " ".join([PROSE] * 4)


def test_a_single_printed_page_loses_the_margins_of_its_browser():
    pdf = Sheet()
    pdf.put(25, 22, "3/4/24, 9:15 AM", 8)
    pdf.column(72, 100, textwrap.wrap(PROSE, 80))
    pdf.put(25, 826, "example.org/water", 8)
    pdf.put(560, 826, "1/1", 8)
    assert pdf.read() == PROSE


def test_slides_keep_a_repeated_title():
    pdf = Sheet(format=(720, 405))
    for number, item in enumerate(["pumps", "pipes", "cranes"], 1):
        if number > 1:
            pdf.add_page()
        pdf.scan()
        pdf.put(40, 50, "What we need", 30)
        pdf.column(40, 130, [f"- More {item}", f"- Better {item}"], 26, size=20)
        pdf.put(680, 390, str(number), 10)
    text = pdf.read()
    assert text.count("# What we need\n\n- More") == 3 and not text.unread and not re.search(r"\d", text)


def test_paragraph_numbers_stay():
    pdf, y = Sheet(), 150
    for number in range(1, 6):
        pdf.put(40, y, str(number))
        y = pdf.column(72, y, textwrap.wrap(" ".join(SENTENCES[:3]), 80)) + 14
    assert re.findall(r"\b\d\b", pdf.read()) == list("12345")


def test_line_numbers_between_columns_go():
    pdf, lines = Sheet(), textwrap.wrap(PROSE, 40)
    for index, line in enumerate(lines):
        x, y = 60 + 270 * (index // 8), 200 + 14 * (index % 8)
        pdf.rows(y, [(index + 1, line)], (x - 25, x))
    assert unwrapped(pdf.read()) == PROSE


def test_a_double_spaced_paragraph_among_others_is_whole():
    pdf, lines = Sheet(), textwrap.wrap(PROSE, 80)
    pdf.column(72, pdf.column(72, 150, lines * 2) + 30, lines, 26)
    assert pdf.read().endswith(f"\n\n{PROSE}")


def test_scans_are_refused_or_listed(caplog):
    with pytest.raises(InputError, match="no text layer"):
        read_document(FILES / "all-scan-stamped.pdf")
    text = read_document(FILES / "part-scan.pdf")
    assert text == "Cover letter. Please find the signed contract attached."
    assert list(text.unread) == ["pages 2-10 are only images"]
    assert caplog.text.count("pages 2-10") == 1


@pytest.mark.parametrize(
    ("y", "stamp", "size"),
    [
        (820, "Scanned with a phone", 9),
        (820, "Scanned with a phone", 20),
        (30, "Case 1:24-cv-00017 Document 12 Filed 03/04/24 Page 2 of 9 PageID 117", 11),
        (400, "RECEIVED 3 MARCH", 24),
    ],
)
def test_a_stamped_scan_is_unread(y, stamp, size):
    pdf = Sheet()
    pdf.put(72, 300, SENTENCES[0])
    pdf.add_page()
    pdf.scan()
    pdf.put(72, y, stamp, size)
    text = pdf.read()
    assert (text, text.unread) == (SENTENCES[0], ["page 2 is only an image"])


@pytest.mark.parametrize(
    ("mode", "size", "text"),
    [("INVISIBLE", 11, "Signed, Ann"), ("FILL", 11, PROSE)],
)
def test_an_ocr_layer_or_text_on_a_picture_is_read(mode, size, text):
    pdf = Sheet()
    pdf.scan()
    pdf.text_mode = mode
    pdf.column(72, 300, textwrap.wrap(text, 80), size=size)
    read = pdf.read()
    assert (read, read.unread) == (text, [])


def test_one_line_on_a_picture_is_a_stamp_if_it_is_all_there_is():
    pdf = Sheet()
    pdf.scan()
    pdf.put(72, 400, "Our year", 30)
    with pytest.raises(InputError, match="no text layer"):
        copy.deepcopy(pdf).read()
    pdf.add_page()
    pdf.put(72, 300, SENTENCES[0])
    text = pdf.read()
    assert text == f"# Our year\n\n{SENTENCES[0]}"
    assert text.unread == ["page 1 is an image with one line of text"]


def test_a_few_words_beside_a_large_picture_are_read():
    pdf = Sheet()
    pdf.column(
        72, 700, ["The crane will stand in Mill Lane for three days, and the lane", "will be closed to"]
    )
    pdf.add_page()
    pdf.put(72, 50, "cars.")
    pdf.image(Image.new("L", (8, 8)), 50, 70, 500, 700)
    assert pdf.read().endswith("will be closed to cars.")


def handwritten(content, page="", catalog="", others="", font="Helvetica"):
    """A page with what fpdf2 cannot write. Its font has Hebrew for a, b and c, and Chinese for x and y."""
    letters = (
        "6 beginbfchar <61> <05d0> <62> <05d1> <63> <05d2> <6d> <f06d> <78> <6c34> <79> <5382> endbfchar"
    )
    return pdf_text(
        f"""%PDF-1.4
        1 0 obj <</Type /Catalog /Pages 2 0 R {catalog}>> endobj
        2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
        3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R {page} /Resources <</Font
            <</F <</Type /Font /Subtype /Type1 /BaseFont /{font} /ToUnicode 5 0 R>> >> >> >> endobj
        4 0 obj <<>> stream\nBT /F 11 Tf {content} ET\nendstream endobj
        5 0 obj <<>> stream\n{letters}\nendstream endobj
        {others} trailer <</Root 1 0 R>>""".encode(),
        "a.pdf",
    )


def test_right_to_left_text_is_in_the_order_read():
    assert handwritten("72 500 Td (.cb BIG ONE (ac) 4,200 cba) Tj") == "אבג 4,200 (גא) BIG ONE בג."


def test_chinese_lines_are_joined_without_a_space():
    assert handwritten(f"72 500 Td ({'xy' * 20}) Tj 0 -14 Td (xy) Tj") == "水厂" * 21


def test_the_symbol_font_is_read_as_it_is_shown():
    assert handwritten("72 500 Td (5 m) Tj", font="Symbol") == "5 µ"


def test_what_is_cropped_away_is_not_read():
    assert handwritten("72 500 Td (SEEN) Tj 300 0 Td (HIDDEN) Tj", "/CropBox [0 0 300 842]") == "SEEN"


def test_what_is_typed_into_a_form_is_read():
    field = """6 0 obj <</Subtype /Widget /FT /Tx /T (sum) /F 4 /Rect [120 496 220 516]
    /AP <</N 7 0 R>> >> endobj
    7 0 obj <</Subtype /Form /BBox [0 0 100 20]>> stream\nBT /F 11 Tf 2 4 Td (450) Tj ET\nendstream endobj"""
    text = handwritten("72 500 Td (SUM:) Tj", "/Annots [6 0 R]", "/AcroForm <</Fields [6 0 R]>>", field)
    assert text == "SUM: 450"


@pytest.mark.parametrize("limit", ["MAX_PAGES", "MAX_CHARACTERS"])
def test_a_file_over_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(f"sumkit.documents.pdf.pages.{limit}", 1)
    with pytest.raises(InputError, match="over the limit"):
        flowed("Rain fell.", "Roads closed.")


def test_encrypted_and_damaged_files_get_one_message():
    pdf = Sheet()
    pdf.put(72, 300, SENTENCES[0])
    pdf.set_encryption("owner", "user")
    with pytest.raises(InputError, match="is encrypted"):
        pdf.read()
    data, rng = (FILES / "pdf-running-header-footer.pdf").read_bytes(), random.Random(0)
    with pytest.raises(InputError, match="damaged"):
        pdf_text(data[: len(data) // 2], "a.pdf")
    for _ in range(100):
        damaged = bytearray(data)
        for place in rng.sample(range(len(data)), 5):
            damaged[place] = rng.choice(b"0123456789 -.")
        try:
            assert pdf_text(bytes(damaged), "a.pdf").strip()
        except InputError as error:
            assert str(error).startswith("a.pdf ")


def test_threads_read_the_same():
    paths = sorted(FILES.glob("pdf-*.pdf")) * 10
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read_document, paths)) == list(map(read_document, paths))


def strike(sheet, x, y, before, words, rise=0.28, as_box=False):
    """Draw a line over `words`, which follow `before` in the text that was put at x, y."""
    left, width = x + sheet.get_string_width(before), sheet.get_string_width(words)
    level = y - rise * sheet.font_size_pt
    if as_box:
        sheet.rect(left, level - 0.3, width, 0.6, "F")
    else:
        sheet.line(left, level, left + width, level)


@pytest.mark.parametrize("way", ["line", "box", "annotation", "turned", "form"])
def test_struck_words_stay_struck(way):
    sheet = Sheet()
    with sheet.rotation(90 * (way == "turned"), 300, 300):
        sheet.put(72, 100, "The tenant shall not pay $100250 a week.")
        for before, words in (("The tenant shall ", "not"), ("The tenant shall not pay $", "100")):
            if way == "annotation":
                left = 72 + sheet.get_string_width(before)
                right, top, bottom = left + sheet.get_string_width(words), sheet.h - 90, sheet.h - 103
                corners = [left, top, right, top, left, bottom, right, bottom]
                sheet.add_text_markup_annotation("StrikeOut", "", corners)
            else:
                strike(sheet, 72, 100, before, words, as_box=way == "box")
    data = bytes(sheet.output())
    if way == "form":  # as when pages are scaled onto other paper
        pdf = pypdfium2.PdfDocument.new()
        form = pypdfium2.PdfDocument(data).page_as_xobject(0, pdf).as_pageobject()
        form.transform(pypdfium2.PdfMatrix().scale(0.8, 0.8).translate(30, 50))
        page = pdf.new_page(595, 842)
        page.insert_obj(form)
        page.gen_content()
        pdf.save(saved := io.BytesIO())
        data = saved.getvalue()
    assert pdf_text(data, "a.pdf") == "The tenant shall ~~not~~ pay $~~100~~250 a week."


def test_a_struck_paragraph_is_one_run():
    sheet, lines = Sheet(), textwrap.wrap(PROSE, 80)
    for top in (100, 220, 340):
        sheet.column(72, top, lines)
    for row, line in enumerate(lines):
        strike(sheet, 72, 220 + 14 * row, "", line)
    assert sheet.read() == f"{PROSE}\n\n~~{PROSE}~~\n\n{PROSE}"


def test_other_lines_strike_nothing():
    sheet = Sheet()
    sheet.column(72, 100, textwrap.wrap(PROSE, 80))
    for rise in (-0.1, 0, 0.6, 0.8):  # underlines, and bars over letters
        strike(sheet, 72, 114, "", SENTENCES[0][:40], rise)
    sheet.line(20, 125, 580, 125)  # a grid that runs behind the text
    sheet.rect(72, 132, 100, 13)  # a frame
    assert sheet.read() == PROSE


def test_what_is_typed_into_a_text_box_is_read():
    font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    data = b"""%%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R%s
/Annots[<</Subtype/FreeText/Rect[135 596 235 616]/AP<</N 5 0 R>>>>]>>endobj
4 0 obj<</Length 45>>stream\nBT /F 11 Tf 72 600 Td (The rent is:) Tj ET   \nendstream endobj
5 0 obj<</Subtype/Form/BBox[0 0 100 20]%s/Length 39>>stream
BT /F 11 Tf 0 4 Td (500 pounds.) Tj ET \nendstream endobj
trailer<</Root 1 0 R>>""" % (font, font)
    assert pdf_text(data, "a.pdf") == "The rent is: 500 pounds."
