"""Reading documents: how well articles are found, and CPU time beside the library that each reader rests on.

python benchmarks/document_reading.py [articles] [speed] [folder]
"""

import email
import email.policy
import io
import re
import sys
import tempfile
import time
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import anydoc
import docx
import pptx
import pypdfium2
import webvtt
from fpdf import FPDF
from harness import corpus, print_table, seconds

from sumkit.documents.many import read_many
from sumkit.documents.reading import read_document

with warnings.catch_warnings(action="ignore"):
    import trafilatura

SENTENCE = "The water works will close for six weeks in March while its main pump is replaced. "
PARAGRAPH = SENTENCE * 4


def cpu_seconds(work):
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def saved_pages(folder, copies=1):
    pages = corpus("web_pages/test")["html"] * copies
    paths = [folder / f"{number}.html" for number in range(len(pages))]
    for path, page in zip(paths, pages, strict=True):
        path.write_text(page, encoding="utf-8")
    return paths


def articles(folder):
    def words(text):
        return Counter(re.findall(r"\w+", text.lower()))

    def row(name, read):
        found = [words(read(path)) for path in paths]
        shared = [(got & wanted).total() for got, wanted in zip(found, expected, strict=True)]
        shares = (
            sum(count / max(text.total(), 1) for count, text in zip(shared, texts, strict=True)) / len(paths)
            for texts in (found, expected)
        )
        return [name, *(f"{share:.3f}" for share in shares), cpu_seconds(lambda: list(map(read, paths)))]

    paths, expected = saved_pages(folder), list(map(words, corpus("web_pages/test")["article"]))
    readers = {
        "sumkit": read_document,
        "sumkit, whole page": lambda path: read_document(path, whole_page=True),
        "trafilatura": lambda path: trafilatura.extract(path.read_bytes()) or "",
    }
    print_table(["reader", "precision", "recall", "CPU s"], (row(*reader) for reader in readers.items()))


def word_file(count, with_powers=False):
    word = docx.Document()
    for _ in range(count):
        word.add_paragraph(PARAGRAPH).add_run("2").font.superscript = with_powers or None
    word.save(packed := io.BytesIO())
    return packed.getvalue()


def slides(count):
    deck = pptx.Presentation()
    for _ in range(count // 20):
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = f"{SENTENCE}\n" * 6
    deck.save(packed := io.BytesIO())
    return packed.getvalue()


def book(count):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/epub+zip")
        archive.writestr("META-INF/container.xml", "<container><rootfile full-path='a.opf'/></container>")
        item = "<item id='a' href='a.xhtml' media-type='application/xhtml+xml'/>"
        spine = "<spine><itemref idref='a'/></spine>"
        archive.writestr("a.opf", f"<package><manifest>{item}</manifest>{spine}</package>")
        archive.writestr("a.xhtml", f"<html><body>{f'<p>{PARAGRAPH}</p>' * count}</body></html>")
    return packed.getvalue()


def captions(count):
    times = [f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}.000" for n in range(count + 1)]
    cues = (f"{times[n]} --> {times[n + 1]}\n<v Speaker {n % 3}>{n} {SENTENCE}</v>\n\n" for n in range(count))
    return f"WEBVTT\n\n{''.join(cues)}".encode()


def mail(count):
    message = email.message.EmailMessage()
    message.set_content(f"{PARAGRAPH}\n\n" * count)
    return bytes(message)


def pdf_file(count):
    pdf = FPDF()
    pdf.set_font("helvetica", size=11)
    pdf.add_page()
    for number in range(count):
        pdf.multi_cell(0, 6, f"In week {number}, it was agreed. {PARAGRAPH}\n\n", new_x="LMARGIN")
    return bytes(pdf.output())


def bare_pdf(path):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]


def bare_mail(path):
    return email.message_from_bytes(path.read_bytes(), policy=email.policy.default).get_body().get_content()


FORMATS = {
    "a.docx": (word_file, anydoc.to_markdown),
    "superscripts.docx": (lambda count: word_file(count, with_powers=True), anydoc.to_markdown),
    "a.rtf": (lambda count: ("{\\rtf1 " + f"{PARAGRAPH}\\par " * count + "}").encode(), anydoc.to_markdown),
    "a.pptx": (slides, anydoc.to_markdown),
    "a.epub": (book, anydoc.to_markdown),
    "list.html": (
        lambda count: ("<html><ol>" + f"<li>{SENTENCE}" * 5 * count).encode(),
        lambda path: trafilatura.extract(path.read_bytes()),
    ),
    "a.vtt": (captions, lambda path: [cue.text for cue in webvtt.read(path)]),
    "a.eml": (mail, bare_mail),
    "a.pdf": (pdf_file, bare_pdf),
}


def speed(folder):
    def row(name, make, library):
        path, ours = folder / name, []
        for count in (1000, 4000):  # paragraphs, or what holds about as much
            path.write_bytes(make(count))
            ours.append(1000 * cpu_seconds(lambda: read_document(path)))
        bare = 1000 * cpu_seconds(lambda: library(path))
        return [name, *ours, bare, ours[1] / bare]

    header = ["file", "ms", "ms, 4 times the size", "library's ms", "ratio"]
    print_table(header, (row(name, *ways) for name, ways in FORMATS.items()))


def folder(place):
    paths = saved_pages(place, copies=10)
    rows = ([n or "all", seconds(lambda n=n: list(read_many(paths, False, n)))] for n in (1, None))
    print_table([f"workers, {len(paths)} pages", "wall s"], rows)


if __name__ == "__main__":
    for part in (articles, speed, folder):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
