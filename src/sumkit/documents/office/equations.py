"""A Word equation on one line."""

from typing import Any

_FORMS = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "lim": "_({})", "fName": "{} "}
_SEPARATORS = {"d": ", ", "mr": ", ", "m": "; ", "eqArr": "; "}


def equation_text(node: Any) -> str:
    """Text such as x^(2)=(1)/(3)."""

    def sign(name: str, usual: str) -> str:
        stated = node.find(f"{{*}}{tag}Pr/{{*}}{name}")
        return usual if stated is None else next(iter(stated.values()), "")

    tag = str(node.tag).rpartition("}")[2]
    if tag == "t":
        return node.text or ""
    parts = [] if tag == "del" else list(filter(None, map(equation_text, node)))
    if not parts:
        return ""
    if tag == "rad":
        return f"√({parts[0]})" if len(parts) == 1 else f"({parts[1]})^(1/{parts[0]})"
    text = _SEPARATORS.get(tag, "").join(parts)
    if tag == "d":
        return sign("begChr", "(") + text + sign("endChr", ")")
    return sign("chr", "∫") + text if tag == "nary" else _FORMS.get(tag, "{}").format(text)
