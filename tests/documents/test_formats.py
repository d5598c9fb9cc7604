"""What holds for every format: recognising it, refusing it, and staying inside the file."""

import io
import random
import socket
import struct
import sys
import zipfile
from types import SimpleNamespace

import pytest

from sumkit.datasets.sources import open_dataset
from sumkit.documents import archives, many
from sumkit.documents.reading import read_document
from sumkit.errors import InputError

SAMPLES = [
    *("page.xhtml", "email-base64.eml", "teams-guid-cues.vtt", "notebook-with-plots.ipynb"),
    *("lease.docx", "lease.doc", "lease.odt", "lease.rtf"),
]


def from_standard_input(data, monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(data)))
    return read_document("-")


def with_parts(path, changes):
    with (
        zipfile.ZipFile(path) as old,
        zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name, content in ({name: old.read(name) for name in old.namelist()} | changes).items():
            new.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("name", SAMPLES)
def test_the_content_decides_the_format(files, read, monkeypatch, name):
    data, text = (files / name).read_bytes(), read_document(files / name)
    assert from_standard_input(data, monkeypatch) == text
    assert read("misnamed.doc", data) == text


def test_a_fragment_is_html_but_markdown_with_tags_is_not(monkeypatch):
    assert from_standard_input(b"<div><p>Rain &amp; wind.</p></div>", monkeypatch) == "Rain & wind."
    for text in ("<p align=center>Logo</p>\n\n# Use\n", "From: Ana\nTo: Bo\n\nHi =C2", "a <b> c </b>"):
        assert from_standard_input(text.encode(), monkeypatch) == text


@pytest.mark.parametrize("suffix", [".ppt", ".pages", ".msg", ".mobi", ".png", ".mp3", ".zip", ".xml"])
def test_a_known_format_is_refused_by_its_name(read, suffix):
    with pytest.raises(InputError, match=rf"\(\{suffix}\), which sumkit does not read"):
        read(f"a{suffix.upper()}", "<a>Words.</a>")


@pytest.mark.parametrize("name", [*SAMPLES[3:], "symbol.docx"])
def test_a_file_that_is_cut_short_is_refused(files, read, name):
    data = (files / name).read_bytes()
    with pytest.raises(InputError, match="cannot be read as"):
        read(name, data[: len(data) // 2])


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_never_gives_a_traceback(files, read, name):
    generator, data = random.Random(0), (files / name).read_bytes()
    for _ in range(25):
        damaged = bytearray(data)
        for place in generator.sample(range(len(data)), 8):
            damaged[place] = generator.randrange(256)
        try:
            assert read(name, bytes(damaged))
        except InputError as error:
            assert name in str(error)


def test_encrypted_files_are_refused(files, read):
    doc = bytearray((files / "lease.doc").read_bytes())
    doc[doc.index(b"\xec\xa5") + 11] |= 1
    newer = (files / "lease.doc").read_bytes()
    entry = newer.index("\x05SummaryInformation".encode("utf-16-le"))
    newer = (
        newer[:entry] + struct.pack("<64sH", "EncryptedPackage".encode("utf-16-le"), 34) + newer[entry + 66 :]
    )
    odt = with_parts(files / "lease.odt", {"META-INF/manifest.xml": "<manifest:encryption-data/>"})
    for name, data in {"a.doc": bytes(doc), "a.docx": newer, "a.odt": odt}.items():
        with pytest.raises(InputError, match="is encrypted"):
            read(name, data)


@pytest.mark.parametrize(
    ("name", "part"), [("lease.docx", "word/document.xml"), ("lease.odt", "content.xml")]
)
def test_a_zip_bomb_is_refused_even_if_it_understates_its_size(files, read, monkeypatch, name, part):
    monkeypatch.setattr(archives, "MAX_MARKUP_SIZE", 2_000_000)
    bomb = with_parts(files / name, {part: b" " * 3_000_000})
    with pytest.raises(InputError, match="over the limit of 2 MB"):
        read(name, bomb)
    with pytest.raises(InputError, match="cannot be read as"):
        read(name, bomb.replace(struct.pack("<I", 3_000_000), struct.pack("<I", 1000)))


@pytest.mark.parametrize(
    "name", ["page.xhtml", "lease.docx", "lease.rtf", "email-base64.eml", "youtube-rolling.vtt"]
)
def test_too_many_tags_or_lines_are_refused(files, monkeypatch, name):
    monkeypatch.setattr(archives, "MAX_PIECES", 20)
    with pytest.raises(InputError, match="over the limit of 20 "):
        read_document(files / name)


def test_nothing_in_a_document_is_opened(files, read, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("SECRET")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        entities = f'[<!ENTITY a SYSTEM "{secret.as_uri()}"><!ENTITY b SYSTEM "{url}">]'
        word = zipfile.ZipFile(files / "symbol.docx").read("word/document.xml").decode()
        word = f'<!DOCTYPE d SYSTEM "{url}" {entities}>' + word.replace("Smoking", "Smoking&a;&b;")
        links = f"<link rel=stylesheet href={url}><iframe src={secret.as_uri()}></iframe><img src={url}>"
        documents = {
            "a.docx": with_parts(files / "symbol.docx", {"word/document.xml": word}),
            "b.docx": with_parts(
                files / "symbol.docx", {"word/document.xml": word.replace("Symbol", "Arial")}
            ),
            "a.xhtml": f"<!DOCTYPE html {entities}>{links}" + f"<p>Smoking &a; <a href={url}>x</a>" * 5,
            "a.rtf": rf'{{\rtf1 Smoking{{\field{{\*\fldinst INCLUDETEXT "{secret}"}}}}}}',
        }
        for name, content in documents.items():
            text = read(name, content)
            assert "Smoking" in text and "SECRET" not in text
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_processes_read_a_folder_as_one_does(files, tmp_path, monkeypatch, caplog):
    for name in SAMPLES:
        (tmp_path / name).write_bytes((files / name).read_bytes())
    (tmp_path / "f.docx").write_text("not a zip")
    alone = open_dataset(tmp_path, workers=1)
    rows = alone.to_table()
    (tmp_path / "z.txt").write_bytes("Мост закрыт с понедельника, и автобусы идут в объезд.".encode("cp1251"))
    monkeypatch.setattr(many, "_SECONDS_A_FILE", 1)
    monkeypatch.setattr(many, "read_document", None)  # Only a new process can read.
    spread = open_dataset(tmp_path, workers=2)
    assert spread.to_table()[:-1] == rows and spread.skipped == alone.skipped != []
    assert "z.txt is not UTF-8" in caplog.text
