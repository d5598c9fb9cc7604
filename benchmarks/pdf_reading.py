"""Reading PDFs beside bare PDFium, in CPU seconds. Usage: python benchmarks/pdf_reading.py FILE..."""

import io
import logging
import sys
import time
from pathlib import Path

import pypdfium2 as pdfium
from harness import print_table

from sumkit.documents.pdf.reading import pdf_text


def plain_text(data):
    with pdfium.PdfDocument(data) as pdf:
        for page in pdf:
            page.get_textpage().get_text_range()
            page.close()


def text_and_boxes(data):
    """The least that layout needs, by the library's raw binding, which is quicker than its `get_charbox`."""
    box, read_box = pdfium.raw.FS_RECTF(), pdfium.raw.FPDFText_GetLooseCharBox
    with pdfium.PdfDocument(data) as pdf:
        for page in pdf:
            text_page = page.get_textpage()
            text_page.get_text_range()
            raw = text_page.raw
            [
                (box.left, box.top, box.right, box.bottom)
                for i in range(text_page.count_chars())
                if read_box(raw, i, box)
            ]
            page.close()


def repeated(data, times):
    with pdfium.PdfDocument(data) as source, pdfium.PdfDocument.new() as pdf:
        for _ in range(times):
            pdf.import_pages(source)
        pdf.save(file := io.BytesIO())
    return file.getvalue()


def cpu_seconds(read, data):
    times = []
    for _ in range(3):
        start = time.process_time()
        read(data)
        times.append(time.process_time() - start)
    return min(times)


def measure(name, data):
    ours = cpu_seconds(lambda data: pdf_text(data, name), data)
    with pdfium.PdfDocument(data) as pdf:
        pages = len(pdf)
    return [
        name,
        pages,
        1000 * ours / pages,
        *(ours / cpu_seconds(bare, data) for bare in (text_and_boxes, plain_text)),
    ]


def main():
    logging.disable()
    files = {Path(path).name: Path(path).read_bytes() for path in sys.argv[1:]} or sys.exit(__doc__)
    first = next(iter(files))
    files[f"{first}, 30 times over"] = repeated(files[first], 30)
    header = ["file", "pages", "ms a page", "against text and boxes", "against plain text"]
    print_table(header, (measure(name, data) for name, data in files.items()))


if __name__ == "__main__":
    main()
