"""An EPUB book: its chapters, which are web pages, in reading order."""

import posixpath
import re
from urllib.parse import unquote

from sumkit.documents.archives import Archive, encrypted, parse_xml, refusing_damage
from sumkit.documents.decoding import decode
from sumkit.documents.text import DocumentText
from sumkit.documents.web.html_text import html_text
from sumkit.documents.web.page import StyleSheet

_CONTAINER, _ENCRYPTION = "META-INF/container.xml", "META-INF/encryption.xml"
_CDATA_MARKS = re.compile(r"<!\[CDATA\[|\]\]>")


def epub_text(data: bytes, name: str) -> DocumentText:
    with refusing_damage(name, "an EPUB book"):
        archive = Archive(data, name)
        chapters, style_sheets = _contents(archive)
        if _ENCRYPTION in archive.names:  # Fonts alone may be encrypted in a book that anyone can read.
            ciphers = parse_xml(archive.read([_ENCRYPTION])[_ENCRYPTION]).iter("{*}CipherReference")
            if not {unquote(cipher.get("URI", "")) for cipher in ciphers}.isdisjoint(chapters):
                raise encrypted(name)
        present = set(archive.names)
        css = archive.read([part for part in style_sheets if part in present])
        pages = archive.read([part for part in chapters if part in present])
    style_sheet = StyleSheet(b"\n".join(css.values()).decode(errors="replace"))
    texts = (
        html_text(_CDATA_MARKS.sub("", decode(page, name)), name, True, style_sheet)
        for page in pages.values()
    )
    unread = [f"the chapter {part} is missing" for part in chapters if part not in present]
    return DocumentText("\n\n".join(filter(None, texts)), unread=unread)


def _contents(archive: Archive) -> tuple[list[str], list[str]]:
    """The names of the chapters, but for the table of contents, and of the style sheets."""
    path = parse_xml(archive.read([_CONTAINER])[_CONTAINER]).findall(".//{*}rootfile")[0].attrib["full-path"]
    package = parse_xml(archive.read([path])[path])
    items = [item for item in package.iter("{*}item") if "nav" not in item.get("properties", "").split()]
    folder = posixpath.dirname(path)
    names = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.attrib["href"])))
        for item in items
    }
    types = {item.get("id"): item.get("media-type", "") for item in items}
    order = dict.fromkeys(reference.get("idref") for reference in package.iter("{*}itemref"))
    chapters = [names[key] for key in order if "html" in types.get(key, "")]
    return chapters, [names[key] for key in names if types[key] == "text/css"]
