from pathlib import Path

import pytest

from sumkit.documents.reading import read_document


@pytest.fixture
def files():
    """Made-up documents. lease.doc, .odt and .rtf are lease.docx as LibreOffice 7.4 saves it."""
    return Path(__file__).parent / "files"


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, and read that file."""

    def save_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(tmp_path / name, **options)

    return save_and_read
