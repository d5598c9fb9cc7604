"""The audit's page, in a real browser. The rows are made up."""

import random
from itertools import product

import pytest

import sumkit
from sumkit.auditing.examples import AuditExample
from sumkit.auditing.marking import marked_pair

WORDS = ["".join(letters) for letters in product("bdgklmnprt", "aiou", "bdgklmnprt", "aou")]
ARABIC = "Apple أعلنت عن هاتف جديد"

# How many linked fragments there are, and how many of them have their source drawn.
SOURCES_SHOWN = """marks => [marks.length, marks.filter(mark => {
    const source = mark.closest(".linked").querySelector(`.document mark[data-link~="${mark.dataset.link}"]`);
    return source && !source.closest(".fold");
}).length]"""


def made_up_row(name):
    chance = random.Random(name)
    sentences = [" ".join(chance.choices(WORDS, k=12)) + "." for _ in range(400)]
    summary = " ".join(sentence[:19] + " then" for sentence in chance.sample(sentences, 40))
    return {"id": name, "document": " ".join(sentences), "summary": summary}


@pytest.fixture(scope="module")
def splits():
    train = [made_up_row(f"row-{i}") for i in range(12)]
    first, second = train[0]["document"], train[1]["document"]
    train += [
        train[0] | {"id": "copy", "document": first.upper(), "summary": f"{first[:40]} cost 1,200 crowns."},
        made_up_row("arabic") | {"summary": ARABIC},
    ]
    edited = train[1] | {
        "id": "edited",
        "document": f"{second[:10_000]} {' '.join(WORDS[:300])} {second[10_000:]}",
    }
    return {"train": train, "test": [edited]}


@pytest.fixture(scope="module")
def audit(splits):
    return sumkit.audit(splits, tokenizer="words")


@pytest.fixture(scope="module")
def html(audit):
    return audit.to_html()


def is_on_screen(locator):
    return locator.is_visible() and -1 <= locator.bounding_box()["y"] < 720


def test_a_finding_is_in_plain_words_and_opens_its_examples(sized, html, audit):
    page = sized(html)
    assert not any("_" in finding.title + finding.evidence for finding in audit.findings)
    assert not any("_" in text for text in page.locator("summary").all_text_contents())
    for _ in range(2):  # The second time, the address does not change.
        page.click(".card:has-text('Summaries state numbers') a")
        assert is_on_screen(page.locator("#examples-unsupported_number .pair").first)
        page.click("#examples-unsupported_number > summary:has-text('Numbers that the document lacks')")
    page.goto("about:blank")
    page.go_back()
    assert page.is_visible("#examples-unsupported_number-1")


def test_every_fragments_source_is_shown(sized, html):
    page = sized(html)
    fragments, shown = page.eval_on_selector_all(".summary mark[data-link]", SOURCES_SHOWN)
    assert fragments == shown > 300
    page.click("#examples-typical > summary")
    for fragment in page.locator("#examples-typical-1 .summary mark.copied").all()[::15]:
        fragment.press("Enter")
        source = page.locator(".document mark.lit")
        assert source.inner_text() == fragment.inner_text() and is_on_screen(source)
    fold = page.locator("#examples-typical-1 .fold").first
    fold.locator("summary").click()
    assert len(fold.locator(".text").inner_text()) > 300


def test_duplicates_show_what_they_share_and_how_alike_they_are(sized, html, splits):
    page = sized(html)
    page.click(".faults a:has-text('edited')")
    tokens = [row["document"].replace(".", " .").split() for row in (splits["test"][0], splits["train"][1])]
    one, other = ({*zip(side, side[1:], side[2:], strict=False)} for side in tokens)
    assert f"{100 * len(one & other) // len(one | other)}% alike" in page.inner_text(
        "#examples-leak .likeness"
    )
    edited = page.locator("#examples-leak .document").first
    assert " ".join(WORDS[:9]) in edited.inner_text()
    assert " ".join(WORDS[:9]) not in "".join(edited.locator("mark.shared").all_text_contents())
    assert splits["train"][1]["document"].startswith(edited.locator("mark.shared").first.inner_text())
    assert "The same document" in page.text_content("#examples-duplicate .likeness")


def test_the_faults_are_readable_and_true_to_the_legend(sized, html, audit):
    page = sized(html)
    rows = page.locator(".faults > div")
    assert rows.count() == sum(count > 0 for count in audit.faults.values()) < len(audit.faults)
    assert min(row.locator("p").first.bounding_box()["width"] for row in rows.all()) > 300
    flagged = {(split, row) for kind in audit.flagged.values() for split, ids in kind.items() for row in ids}
    assert len(flagged) < sum(audit.faults.values())
    assert f"Rows with a fault: {len(flagged)} of 15" in page.inner_text(".faults h3")
    train = page.locator("tr:has(td:text-is('train')) td").all_inner_texts()
    assert train[1:3] == ["14", str(sum(split == "train" for split, _ in flagged))]
    for link in page.locator(".faults a").all():
        link.click()
        pair = page.locator(".pair:target")
        assert is_on_screen(pair) and pair.locator("h3 bdi").first.inner_text() == link.inner_text()
    for kind in ("duplicate", "unsupported_number"):
        assert page.locator(f"#examples-{kind} mark.fault").all_text_contents() == ["1,200"]


def test_an_arabic_line_that_starts_with_a_latin_name_reads_from_the_right(sized, html):
    page = sized(html)
    page.eval_on_selector_all("details", "groups => groups.forEach(group => (group.open = true))")
    line = page.locator(".summary .text", has_text="أعلنت").first
    box = line.bounding_box()
    left = line.evaluate(
        """text => {
            const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT), range = new Range();
            range.setStart(walker.nextNode(), 0);
            range.setEnd(walker.currentNode, 5);
            return range.getBoundingClientRect().left;
        }"""
    )
    assert left > box["x"] + 0.7 * box["width"]


@pytest.mark.parametrize("most_bytes", [30_000, 100_000])
def test_an_example_of_wide_characters_keeps_to_its_size(most_bytes):
    document = "".join(random.Random(0).choices([*map(chr, range(0x4E00, 0x5A00)), *"&" * 900], k=90_000))
    summary = "，".join(document[start : start + 330] for start in range(0, 90_000, 850))
    texts = marked_pair(AuditExample("typical", "train", "1", document, summary), None, most_bytes)
    html = "".join(stretch.html for text in texts.values() for stretch in text)
    assert most_bytes / 3 < len(html.encode()) <= most_bytes and "<mark" in html
