import fpdf
import pytest

from sumkit.documents.reading import read_document
from sumkit.errors import InputError


def save_pdf(path, *pages):
    pdf = fpdf.FPDF()
    pdf.set_font("helvetica")
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, text=text)
    pdf.output(str(path))
    return path


def test_pdf(tmp_path, caplog):
    path = save_pdf(tmp_path / "a.pdf", "Roads\n\nThe café closed.\nRoads reop-\nened on", "", "the day.")
    assert read_document(path) == "Roads\n\nThe café closed.\nRoads reopened on the day."
    assert "1 of 3 pages have no text layer" in caplog.text
    with pytest.raises(InputError, match="no text layer"):
        read_document(save_pdf(tmp_path / "scan.pdf", ""))


def test_pdf_prose_is_unwrapped(tmp_path):
    text = "\n\n".join([" ".join(["Engineers From Zürich Found Deep Cracks In Two Pillars."] * 6)] * 2)
    assert read_document(save_pdf(tmp_path / "a.pdf", text)) == text


def test_pdf_keeps_the_hyphens_that_are_meant(tmp_path):
    path = save_pdf(tmp_path / "a.pdf", "A well-known COVID-\n19 ward is well-\nknown and REOP-\nENED.")
    assert read_document(path) == "A well-known COVID-19 ward is well-known and REOPENED."
