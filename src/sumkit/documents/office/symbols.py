"""Fonts that draw other characters than the file holds: "m" in Symbol is µ, and 5 µg is not 5 mg."""

from functools import cache

_PRIVATE_USE = 0xF000  # Word also stores such a font's characters from here on.
_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
    0xF1: "〉∫",
}
# Only those that say something in a form or a table, and the usual bullets.
_WINGDINGS = {0x4A: "☺", 0x4C: "☹", 0x6C: "•", 0x6E: "•", 0x6F: "☐", 0x71: "☐", 0x78: "☒", 0xA7: "•"}
_WINGDINGS |= {0xA8: "☐", 0xD8: "•", 0xDF: "←→↑↓", 0xE8: "→", 0xFB: "✗✓☒☑"}


def symbol_table(font: str | None) -> dict[int, str] | None:
    """For `str.translate`. None for an ordinary font."""
    name = (font or "").strip("'\" ").lower()
    return _table(name) if name in ("symbol", "wingdings") else None


@cache
def _table(font: str) -> dict[int, str]:
    ranges = _SYMBOL if font == "symbol" else _WINGDINGS
    shown = {code: sign for start, signs in ranges.items() for code, sign in enumerate(signs, start)}
    return shown | {_PRIVATE_USE + code: sign for code, sign in shown.items()}
