"""HTML as a tree of only what a browser shows."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from sumkit.documents.archives import check_markup_size, check_pieces
from sumkit.documents.web.signs import show_symbols, show_tick_boxes
from sumkit.errors import InputError, require

# Not `head`: where a page leaves out that optional tag, the parser may put the body's text there.
_NEVER_SHOWN = (
    *("title", "xml", "script", "style", "template", "noscript", "noframes", "object", "iframe", "select"),
    *("datalist", "video", "audio", "canvas", "annotation", "annotation-xml", "rp", "rt"),
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt")
_MOST_PARTS_OF_A_TITLE = 10
# Browsers read on past these, and the parser would start a second tree.
_EARLY_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_DISCUSSION = re.compile(r"DiscussionForumPosting|QAPage")  # schema.org's names
_HIDING = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4,}px)"
)
_PAGE_BREAK = re.compile(r"break-(?:before|after)\s*:\s*(?:always|page)")
_BLOCK = re.compile(r"(?<![\w-])display\s*:\s*block")
_WEIGHT = re.compile(r"font-weight\s*:\s*(?P<bold>bold|[6-9]00)?")
_SHOWING = re.compile(r"(?<![\w-])(?:display\s*:\s*+(?!none)|visibility\s*:\s*visible)")
# What the usual frameworks call hidden text. Their style sheets are seldom saved with a page.
_HIDDEN_CLASSES = {"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "d-none", "hidden"}
_STRUCK_CLASSES = {"line-through", "text-decoration-line-through", "strikethrough"}
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_STEP = re.compile(r"([^{}]*+)([{}]|\Z)")
_SIMPLE_SELECTOR, _SELECTOR_NAME = re.compile(r"\w*[.#][\w-]+"), re.compile(r"[.#][\w-]+")


def parse_page(html: str, name: str, style_sheet: StyleSheet | None = None) -> Any:
    """The root. What we found is in attributes: `discussion`, `struck`, `new_page`, `bold`, `regular`."""
    check_markup_size(len(html), name)
    check_pieces(html.count("<"), "tags", name)
    etree = require("lxml.etree", "documents")
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(_EARLY_END.sub("", html).encode(errors="replace"), parser)
    if parser.error_log.filter_types([etree.ErrorTypes.ERR_RESOURCE_LIMIT]):
        raise too_deep(name)
    if root is None:
        return etree.Element("html")
    if inline_css := "".join(
        style.text or "" for style in root.iter("style") if style.get("media") != "print"
    ):
        style_sheet = StyleSheet(inline_css, style_sheet)
    if _DISCUSSION.search(html):
        root.set("discussion", "")
    for icon in list(root.iter("svg")):
        label = icon.get("aria-label") or icon.findtext("title") or ""
        icon.clear(keep_tail=True)
        icon.tag = "img"
        icon.set("alt", "".join(filter(str.isprintable, label)))
    etree.strip_elements(root, *_NEVER_SHOWN, with_tail=False)
    _apply_styles(root, style_sheet or StyleSheet(""))
    show_symbols(root, html)
    show_tick_boxes(root)
    remove(dialog for dialog in root.iter("dialog") if dialog.get("open") is None)
    for button in list(root.iter("button"))[::-1]:
        if not _is_a_title(button):
            button.clear(keep_tail=True)
    return root


def too_deep(name: str) -> InputError:
    return InputError(f"{name} nests its tags too deeply to be read. Save it as plain text.")


def remove(elements: Iterable[Any]) -> None:
    """Empty each element in place, which keeps the text that follows it."""
    for element in list(elements):
        element.clear(keep_tail=True)
        if element.tag not in ("td", "th"):
            element.tag = "span"


def text_of(element: Any) -> str:
    return "".join(element.itertext())


class StyleSheet:
    """What the rules for one class or id declare. Rules that depend on anything more can only show text."""

    def __init__(self, css: str, base: StyleSheet | None = None) -> None:
        self.declared: dict[str, str] = dict(base.declared) if base else {}
        self.shown: set[str] = set(base.shown) if base else set()
        opened: list[str] = []
        for text, brace in _CSS_STEP.findall(_CSS_COMMENT.sub("", css)):
            if brace == "{":
                opened.append(text.rpartition(";")[2])
            elif opened:
                self._add(opened.pop(), text.lower(), is_conditional=bool(opened))

    def _add(self, selectors: str, style: str, is_conditional: bool) -> None:
        if _SHOWING.search(style):
            self.shown.update(_SELECTOR_NAME.findall(selectors))
        if effects := not is_conditional and _effects(style):
            for selector in map(str.strip, selectors.split(",")):
                if _SIMPLE_SELECTOR.fullmatch(selector):
                    self.declared[selector] = effects


def _effects(style: str) -> str:
    """The declarations of a style that change what its text says."""
    hides = ("none" in style or "hid" in style or "px" in style) and _HIDING.search(style)
    raises = "super" in style and "vertical-align" in style
    breaks = "break-" in style and _PAGE_BREAK.search(style)
    effects = {"hidden": hides, "struck": "line-through" in style, "raised": raises, "new_page": breaks}
    effects["block"] = "block" in style and _BLOCK.search(style)
    if weight := "font-weight" in style and _WEIGHT.search(style):
        effects["bold" if weight["bold"] else "regular"] = True
    return " ".join(effect for effect, applies in effects.items() if applies)


def _apply_styles(root: Any, sheet: StyleSheet) -> None:
    hidden = []
    effects_of: dict[object, str] = {}  # Most elements are styled like an earlier one.
    for element in root.iter():
        if not element.keys():
            continue
        key = element.tag, element.get("class", ""), element.get("id") if sheet.declared else None
        style = element.get("style", "")
        if (effects := effects_of.get((key, style))) is None:
            effects = effects_of[key, style] = _effects_on(*key, style.lower(), sheet)
        if "hidden" in effects or element.get("hidden", "until-found") != "until-found":
            hidden.append(element)
        for mark in effects and ("struck", "new_page", "bold", "regular"):
            if mark in effects:
                element.set(mark, "")
        if "raised" in effects and element.tag in ("span", "font"):
            element.tag = "sup"
        elif "block" in effects and element.tag == "span":
            element.tag = "div"
    for element in hidden:
        # A formula is often drawn from pieces, beside a hidden copy that says what it means.
        formula = next(element.iter("math"), None) if len(element) == 1 and not element.text else None
        if formula is not None and element[0] is formula:
            continue
        if not _is_revealed(element):
            remove([element])
    for formula in root.iter("math"):
        drawn = (formula.getparent().getnext(), formula.getparent().getprevious())
        remove(twin for twin in drawn if twin is not None and twin.get("aria-hidden") == "true")


def _effects_on(tag: str, classes: str, id: str | None, style: str, sheet: StyleSheet) -> str:
    names = [f".{name}" for name in classes.split()] + [f"#{id}"] * bool(id)
    effects = " ".join(sheet.declared.get(prefix + name, "") for name in names for prefix in ("", tag))
    if not _HIDDEN_CLASSES.isdisjoint(classes.split()):
        effects += " hidden"
    if not _STRUCK_CLASSES.isdisjoint(classes.split()):
        effects += " struck"
    if _SHOWING.search(style) or not sheet.shown.isdisjoint(names) or _SHOWN_ON_WIDE_SCREENS.search(classes):
        effects = effects.replace("hidden", "")
    # A rule's "display: block" is too often undone by another to be trusted.
    return f"{effects.replace('block', '')} {_effects(style)}".strip()


def _is_revealed(element: Any) -> bool:
    """A script shows the page itself once it has loaded, and a click shows a tab or a folded answer."""
    if element.tag in ("html", "body", "main") or element.get("role") == "tabpanel":
        return True
    before = element.getprevious()
    controls = () if before is None or not element.get("id") else (before, *before[:1])
    return any(
        control.get("aria-controls") == element.get("id") and _is_a_title(control) for control in controls
    )


def _is_a_title(button: Any) -> bool:
    """In a list of questions that fold open, each is a button."""
    text, heading = text_of(button).strip(), next(button.iterancestors(_HEADINGS), None)
    is_alone = heading is not None and not list(
        islice(heading, _MOST_PARTS_OF_A_TITLE, _MOST_PARTS_OF_A_TITLE + 1)
    )
    return text.endswith("?") or (is_alone and text_of(heading).strip() == text)
