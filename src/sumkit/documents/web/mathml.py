"""A MathML formula on one line."""

import re
from typing import Any

_FORMS = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munder": "{}_{}",
    "mover": "{}^{}",
    "munderover": "{}_{}^{}",
    "mfrac": "{}/{}",
    "mroot": "{}^(1/{})",
}
_SEPARATORS = {"mfenced": ", ", "mtr": ", ", "mtable": "; "}
_ONE_TERM = re.compile(r"[-−]?[\d.]+|[^\W\d]+|.|\([^()]*\)")
_INVISIBLE_OPERATORS = str.maketrans("\u2061\u2062\u2063\u2064", "  ,+")


def formula_text(node: Any) -> str:
    """Text such as 10^6 or (a+b)/2."""
    tag = _tag(node)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not len(node):
        return " " if tag == "mspace" else " ".join((node.text or "").split()).translate(_INVISIBLE_OPERATORS)
    parts = [formula_text(child) for child in node]
    if tag in _FORMS and _FORMS[tag].count("{}") == len(parts):
        return _FORMS[tag].format(*map(_grouped, parts))
    # Spaces keep 1 1/2 from reading as 11/2, and x^2 y from reading as x^2y.
    spaced = (f" {part} " if _tag(child) in _FORMS else part for child, part in zip(node, parts, strict=True))
    text = " ".join(_SEPARATORS.get(tag, "").join(spaced).split())
    if tag == "mfenced":
        return node.get("open", "(") + text + node.get("close", ")")
    return "√" + _grouped(text) if tag == "msqrt" else text


def _tag(node: Any) -> str:
    return str(node.tag).rpartition(":")[2]


def _grouped(term: str) -> str:
    return term if not term or _ONE_TERM.fullmatch(term) else f"({term})"
