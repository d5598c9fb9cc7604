import json
from email.message import EmailMessage

import pytest

import sumkit
from sumkit.documents.reading import read_document
from sumkit.errors import InputError


def mail(sender, body, **content):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, "Pump"
    message.set_content(body, **content)
    return message


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable"])
def test_mail_is_decoded(files, encoding):
    text = read_document(files / f"email-{encoding}.eml")
    assert text.startswith(
        "From: works@example.org\nTo: all@example.org\nDate: Mon, 04 Mar 2024 09:00:00 +0000\n"
        "Subject: Pump closure – March\n\nHello all,\n\nThe Eastfield"
    )
    assert "£420,000 for the new pump" in text


@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b"  \n"])
def test_line_endings_do_not_split_a_word(files, read, ending):
    data = (files / "email-quoted-printable.eml").read_bytes()
    assert "main pump is replaced" in read(
        "a.eml", data.replace(b"=\n", b"=" + ending) if b" " in ending else data.replace(b"\n", ending)
    )


def test_a_forwarded_message_is_read_and_attachments_are_listed(read):
    message = mail("Zoë <z@example.org>", "See the note below. It came in last night. I have not read it.")
    message.add_attachment(b"%PDF-", "application", "pdf", filename="quote.pdf")
    message.add_attachment(mail("Bo <b@example.org>", "The crane is late.", charset="iso-8859-1"))
    text = read("a.eml", bytes(message))
    assert text.startswith("From: Zoë <z@example.org>\nSubject: Pump\n\nSee the note")
    assert text.unread == ["the attachment quote.pdf"]
    kept = sumkit.Filter().select(text, tokenizer="words", budget=10, query="crane").text
    assert kept.rindex("From: Bo") == kept.rindex("From:") < kept.index("The crane is late.")


@pytest.mark.parametrize(
    ("plain", "html", "body"),
    [
        ("It is shut.", "<p>It is <b>shut</b>!", "It is shut."),
        ("It is not shut.", "<p>It is <s>not</s> shut.", "It is ~~not~~ shut."),
        ("See online.", "<p>The bridge is shut until the spring.", "The bridge is shut until the spring."),
    ],
)
def test_one_alternative_is_read(read, plain, html, body):
    message = mail("a@example.org", plain)
    message.add_alternative(html, subtype="html")
    assert read("a.eml", bytes(message)).partition("\n\n")[2] == body


def test_flowed_lines_are_joined_within_their_quotation(read):
    message = mail("a@example.org", "It is \nshut.\n> Is it \n> open? \nNo.", params={"format": "flowed"})
    assert read("a.eml", bytes(message)).endswith("\n\nIt is shut.\n> Is it open? \nNo.")


def test_a_mailbox_reads_as_its_messages(read):
    box = b"".join(b"From x Mon Mar  4 09:00:00 2024\n%s\n" % bytes(mail(name, "Hi.")) for name in "ab")
    assert read("a.mbox", box) == "From: a\nSubject: Pump\n\nHi.\n\nFrom: b\nSubject: Pump\n\nHi."


def test_a_page_saved_as_mail_reads_as_a_page(read):
    page = mail(
        "<Saved by Blink>", "<nav>Home</nav><p>Café.", subtype="html", headers=["Content-Location: a"]
    )
    page.add_related(b"x", "image", "png")
    assert read("a.mhtml", bytes(page)) == "Café."


def test_encrypted_mail_is_refused(read):
    with pytest.raises(InputError, match="is encrypted"):
        read("a.eml", bytes(mail("a", b"\x30\x80", maintype="application", subtype="pkcs7-mime")))


def test_a_notebook_reads_as_its_cells(files, read):
    text = read_document(files / "notebook-with-plots.ipynb")
    assert text.startswith("The Eastfield") and "```\nplot(flow)\n```" in text and len(text) < 1200
    assert text.unread[0] == "an image in the output of cell 2"
    outputs = [{"text": ["1%\r100%\n"]}, {"data": {"text/plain": "<Figure>"}}, {"ename": "E", "evalue": "no"}]
    cells = [
        {"cell_type": "markdown", "source": "# Flow ![a](data:image/png;base64,AAAA)"},
        {"cell_type": "code", "source": ["run()"], "outputs": outputs},
    ]
    assert (
        read("a.ipynb", json.dumps({"cells": cells}))
        == "# Flow\n\n```\nrun()\n```\n\n```\n100%\n```\n\n```\nE: no\n```"
    )
