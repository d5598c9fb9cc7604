"""An office file as Markdown."""

import re
from collections.abc import Sequence
from typing import Any

from sumkit.documents import markdown
from sumkit.documents.archives import Archive, check_pieces, damaged, encrypted, refusing_damage, zipped
from sumkit.documents.office.doc import rewrite_doc
from sumkit.documents.office.docx import rewrite_docx
from sumkit.documents.office.odt import rewrite_odt
from sumkit.documents.office.pptx import rewrite_pptx, split_slides
from sumkit.documents.office.rtf import rewrite_rtf
from sumkit.documents.tables import Cell, icon_label, repeated, table_blocks
from sumkit.documents.text import DocumentText
from sumkit.errors import InputError, require

KINDS = {
    "docx": "a Word file",
    "doc": "a Word file",
    "pptx": "a PowerPoint file",
    "odt": "an OpenDocument text",
    "rtf": "RTF",
}
_NUMBERING = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_TYPED_BULLET = re.compile(r"^[•●▪◦\uf0b7\uf0a7](?: |$)")


def office_text(data: bytes, name: str, format: str) -> DocumentText:
    anydoc = require("anydoc", "documents")
    stand_ins: dict[int, str] = {}
    unread: list[str] = []
    with refusing_damage(name, KINDS[format]):
        if format == "rtf":
            letters = data.count(b"\\'") + data.count(b"\\u")
            check_pieces(data.count(b"\\") - letters, "control words", name)
            data = rewrite_rtf(data)
        elif format == "doc":
            data, stand_ins = rewrite_doc(data, name)
        else:
            archive = Archive(data, name)
            parts = archive.read(
                [part for part in archive.names if part.endswith((".xml", ".rels", "mimetype"))]
            )
            if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
                raise encrypted(name)
            unread = {"docx": rewrite_docx, "odt": rewrite_odt, "pptx": rewrite_pptx}[format](parts)
            data = zipped(parts)
    try:
        document = anydoc.to_document(data, format)
    except anydoc.EncryptedError as error:
        raise encrypted(name) from error
    except anydoc.ResourceLimitError as error:
        raise InputError(f"{name} is over a limit of the reader ({error}). Save it as plain text.") from error
    except anydoc.ConvertError as error:
        raise damaged(name, KINDS[format], error) from error
    writer = _Writer(stand_ins)
    body = document.blocks
    bold_is_heading = not any(block.kind == "heading" for block in body)
    blocks = writer.blocks(body, bold_is_heading) + writer.notes(document.notes)
    return (
        split_slides(blocks, unread) if format == "pptx" else DocumentText("\n\n".join(blocks), unread=unread)
    )


class _Writer:
    """anydoc's own Markdown has links, emphasis and escapes, which would reach summaries."""

    def __init__(self, stand_ins: dict[int, str]) -> None:
        self._stand_ins = stand_ins
        self._note_numbers: dict[str, int] = {}

    def blocks(self, blocks: Sequence[Any], bold_is_heading: bool = False) -> list[str]:
        written: list[str] = []
        for block in blocks:
            kind = block.kind
            if kind == "paragraph":
                inlines = block.content
                text = _TYPED_BULLET.sub("- ", self._paragraph(inlines))
                written.append(markdown.bold_line(text) if bold_is_heading and _is_bold(inlines) else text)
            elif kind == "heading":
                written.append(markdown.heading(block.level, self._paragraph(block.content)))
            elif kind == "list":
                written.append(self._list(block.list))
            elif kind == "table":
                written += self._table(block.table)
            elif kind == "block_quote":
                written.append(markdown.quotation(self.blocks(block.blocks)))
            elif kind == "code_block":
                written.append(markdown.code_block(block.text.translate(self._stand_ins)))
            elif kind == "math":
                written.append(block.text)
        return [block for block in written if block and block != "- "]

    def notes(self, notes: Sequence[Any]) -> list[str]:
        """Those that the text refers to, in its order."""
        by_id, cited = {note.id: note for note in notes}, list(self._note_numbers.items())
        return [
            f"[{number}] " + " ".join(self.blocks(by_id[key].blocks)) for key, number in cited if key in by_id
        ]

    def _paragraph(self, inlines: Sequence[Any]) -> str:
        return markdown.paragraph(self._runs(inlines))

    def _runs(self, inlines: Sequence[Any]) -> str:
        runs = []
        for inline in inlines:
            kind = inline.kind
            if kind == "text":
                text = inline.text.translate(self._stand_ins) if self._stand_ins else inline.text
                runs.append(markdown.struck(text) if inline.style.strike else text)
            elif kind == "link":
                runs.append(self._runs(inline.content))
            elif kind == "line_break":
                runs.append("\n")
            elif kind == "note_ref":
                runs.append(f"[{self._note_numbers.setdefault(inline.note_id, len(self._note_numbers) + 1)}]")
            elif kind == "math":
                runs.append(inline.text)
            elif kind == "checkbox":
                runs.append("☒ " if inline.checked else "☐ ")
        return "".join(runs)

    def _list(self, listed: Any) -> str:
        style = _NUMBERING.get(listed.marker, "1")
        items = []
        for number, item in enumerate(listed.items, listed.start):
            marker = (
                "-" if listed.marker == "bullet" else item.marker_label or markdown.list_marker(number, style)
            )
            items.append((marker.strip(), self.blocks(item.blocks)))
        return markdown.list_block(items)

    def _table(self, table: Any) -> list[str]:
        grid: list[list[Cell]] = []
        for slots in table.grid:
            row: list[Cell] = []
            grid.append(row)
            for slot in slots:
                if slot.kind == "origin":
                    row.append(self.blocks(slot.cell.blocks) or _icon_label(slot.cell))
                else:
                    is_below = slot.origin_col == len(row)
                    row.append(repeated(grid[slot.origin_row][slot.origin_col] or ()) if is_below else None)
        has_header = table.header_rows > 0 and len(grid) > 1 and len(grid[0]) > 1
        return table_blocks(grid, has_header=has_header, is_layout=table.kind == "layout")


def _is_bold(inlines: Sequence[Any]) -> bool:
    return all(inline.style.bold for inline in inlines if inline.kind == "text" and inline.text.strip())


def _icon_label(cell: Any) -> Sequence[str]:
    return icon_label(inline.alt for block in cell.blocks for inline in block.content or ())
