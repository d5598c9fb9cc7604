"""A Jupyter notebook as Markdown: its cells, and what they printed."""

import json
import re
from typing import Any

from sumkit.documents.archives import damaged
from sumkit.documents.decoding import replace_surrogates
from sumkit.documents.markdown import code_block
from sumkit.documents.text import DocumentText

_EMBEDDED_IMAGE = re.compile(r"!\[[^\[\]]*\]\((?:data|attachment):[^()]*\)|<img\s[^<>]*>")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_OBJECT_NAME = re.compile(r"\[?<[^\n]*>\]?")  # such as <Figure size 640x480 with 1 Axes>


def notebook_text(source: str, name: str) -> DocumentText:
    blocks, unread = [], []
    try:
        notebook = json.loads(source)
        language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
        for number, cell in enumerate(notebook["cells"], 1):
            text, outputs = "".join(cell.get("source", "")), cell.get("outputs", ())
            if cell["cell_type"] == "code":
                blocks += [code_block(text, language), *map(_output, outputs)]
            else:
                blocks.append(_EMBEDDED_IMAGE.sub("", text).strip())
            if any(kind.startswith("image/") for output in outputs for kind in output.get("data", ())):
                unread.append(f"an image in the output of cell {number}")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise damaged(name, "a Jupyter notebook", cause) from error
    return DocumentText(replace_surrogates("\n\n".join(filter(None, blocks)))[0], unread=unread)


def _output(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    if "text/markdown" in data:
        return "".join(data["text/markdown"]).strip()
    error = f"{output['ename']}: {output.get('evalue', '')}" if "ename" in output else ""
    text = _TERMINAL_COLOUR.sub("", error or "".join(output.get("text") or data.get("text/plain", "")))
    # A progress bar writes over its line.
    text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    return "" if _OBJECT_NAME.fullmatch(text.strip()) else code_block(text)
