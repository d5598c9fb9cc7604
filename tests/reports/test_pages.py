"""The pages, in a real browser."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import sumkit

NEWS = Path(__file__).parents[2] / "examples" / "news.jsonl"
ROWS = {row["id"]: row for row in map(json.loads, NEWS.read_text().splitlines())}
HOSTILE = """</script></div><img src=x onerror="document.title='run'"> '{{ 7 * 7 }}' &amp;"""

# Whether the color of the first series is anywhere on each plot.
DRAWN = """canvases => canvases.map(canvas => {
    const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return new Uint32Array(pixels.buffer).includes(0xffb0742f);
})"""


@pytest.fixture(scope="module")
def result():
    return sumkit.evaluate(NEWS, ["copier", "rewriter"], lead=True)


def test_every_plot_is_drawn_and_the_page_fits_a_phone(show, result):
    page = show(result.to_html())
    assert page.eval_on_selector_all("canvas", DRAWN) == [True] * 12
    page.set_viewport_size({"width": 360, "height": 700})
    assert show(result.to_html()).evaluate("document.documentElement.scrollWidth") == 360


def test_browsing_shows_one_example_and_the_chosen_systems_sources(show, result):
    page = show(result.to_html())
    assert page.is_disabled("#previous")
    page.click("#next")
    assert page.locator(".source:visible .text").all_inner_texts() == [result.examples[1].document]

    page.select_option("#example", index=[example.id for example in result.examples].index("storm"))
    page.click(".output:visible[data-system=copier] h3")
    assert "".join(page.locator(".source:visible mark.span").all_inner_texts()) == ROWS["storm"]["copier"]
    page.click(".output:visible[data-system=rewriter] mark:has-text('800 homes')")
    assert page.locator(".source:visible mark.span").count() == 0
    assert page.locator("mark.lit:visible").count() >= 2
    assert "About 800 homes" in "".join(page.locator(".source:visible mark.lit").all_inner_texts())


def test_hostile_text_stays_text_and_emoji_shift_no_highlight(show):
    data = {
        "id": [HOSTILE],
        "document": [f"😀😀 {HOSTILE} 👩‍👩‍👧 heavy rain fell today"],
        "summary": [HOSTILE],
    }
    page = show(sumkit.evaluate(data, {HOSTILE: ["🌧 heavy rain fell"], "other": [HOSTILE]}, seed=1).to_html())
    assert page.locator("img").count() == 0 and page.title() == "Evaluation on the data"
    assert page.locator("td").first.inner_text() == HOSTILE
    page.locator(".output h3", has_text="</script>").click()
    assert page.inner_text(".source:visible .text") == data["document"][0]
    assert page.locator(".source:visible mark").all_inner_texts() == ["heavy rain fell"]


def test_a_page_without_documents_has_examples_too(show):
    page = show(sumkit.evaluate({"summary": ["Rain fell.", "Snow fell."]}, {"a": ["Rain.", ""]}).to_html())
    assert page.locator(".example").count() == 2 and page.locator(".source").count() == 0


def test_many_systems_and_long_documents_keep_the_page_small():
    rows = [
        row | {"id": str(i), "document": row["document"] * 100} for i, row in enumerate([*ROWS.values()] * 4)
    ]
    html = sumkit.evaluate(
        rows, {str(name): "document" if name == 0 else "copier" for name in range(40)}
    ).to_html()
    assert len(html.encode()) < 4_000_000
    assert "of 48 rows are here" in html and "characters not shown" in html


def test_an_example_has_an_address_that_the_back_button_keeps(sized, result):
    page = sized(result.to_html())
    page.select_option("#example", index=8)
    assert page.url.endswith("#example-9")
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("#example").startswith("9.")
    assert page.inner_text(".source:visible .text") == result.examples[8].document
    page.goto(page.url.replace("example-9", "example-3"))
    page.wait_for_selector(".example:nth-of-type(3):visible")
    assert page.input_value("#example").startswith("3.")


def test_the_named_summary_is_in_view_and_keys_reach_everything(sized, result):
    page = sized(result.to_html())
    page.focus("#next")
    for example in result.examples[1:5]:
        page.keyboard.press("ArrowRight")
        card = page.locator(".output.chosen:visible")
        assert card.get_attribute("data-system") == example.system
        assert 0 < card.bounding_box()["y"] < 720 - card.bounding_box()["height"]
    card.focus()
    while page.evaluate("document.activeElement.closest('.output').dataset.system") == example.system:
        page.keyboard.press("Tab")
    assert page.locator(".source:visible").get_attribute("data-system") != example.system
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator(".source:visible mark.lit").count() > 0


TICKS = """canvases => canvases.flatMap(canvas => Object.values(Chart.getChart(canvas).scales))
    .filter(scale => scale.type === "linear")
    .map(scale => scale.ticks.map(({value, label}) => {
        const size = scale.axis === "x" ? scale.ctx.measureText(label).width : 12;
        return [value, Math.abs(scale.getPixelForValue(value)), size];
    }))"""


def test_ticks_are_round_and_apart(sized, result):
    for html in (result.to_html(), sumkit.audit(NEWS, tokenizer="words").to_html()):
        axes = sized(html).eval_on_selector_all("canvas", TICKS)
        assert len(axes) >= 12
        for ticks in axes:
            values, pixels, sizes = np.array(ticks).T
            step = values[1] - values[0]
            assert f"{step:.6e}"[:8] in {f"{digit}.000000" for digit in "1245"}
            assert values / step == pytest.approx((values / step).round())
            assert (abs(np.diff(pixels)) > (sizes[1:] + sizes[:-1]) / 2).all()


def test_long_names_that_start_alike_are_drawn_in_full(sized):
    names = [f"bart-large-cnn-finetuned-{rate}" for rate in ("lr3e-5", "lr1e-4")]
    page = sized(sumkit.evaluate(NEWS, dict(zip(names, ["copier", "rewriter"], strict=True))).to_html())
    drawn = page.locator("canvas").first.evaluate(
        """canvas => {
            const chart = Chart.getChart(canvas), texts = [];
            chart.ctx.fillText = text => texts.push(text);
            chart.draw();
            return texts;
        }"""
    )
    assert set(names) <= set(drawn)


def test_each_line_reads_in_the_direction_of_its_main_script(sized):
    lines = ["Apple أعلنت عن هاتف جديد", "قمر is the word for moon"]
    data = {"document": ["\n".join(lines)], "summary": [lines[0]], "prediction": [lines[0]]}
    page = sized(sumkit.evaluate(data).to_html())
    starts_at_the_right = page.locator(".source .text").evaluate(
        """(text, words) => words.map(word => {
            const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT), range = new Range();
            while (!walker.nextNode().data.includes(word));
            const node = walker.currentNode, box = text.getBoundingClientRect();
            range.setStart(node, node.data.indexOf(word));
            range.setEnd(node, node.data.indexOf(word) + word.length);
            return range.getBoundingClientRect().left > box.left + 0.7 * box.width;
        })""",
        [line.split()[0] for line in lines],
    )
    assert starts_at_the_right == [True, False]
    assert page.inner_text(".source .text") == data["document"][0]
    assert page.get_attribute(".output .text", "dir") == "rtl"


def test_the_header_names_the_data_and_no_local_path(sized, tmp_path):
    (tmp_path / "harrow" / "data").mkdir(parents=True)
    file = shutil.copy(NEWS, tmp_path / "harrow" / "data" / "test.jsonl")
    for found in (sumkit.evaluate(file, "copier"), sumkit.audit(file, tokenizer="words")):
        header = sized(found.to_html()).inner_text("header")
        assert "harrow/test.jsonl" in header and tmp_path.name not in header


@pytest.mark.parametrize("width", [1280, 390])
def test_a_copy_labels_row_leads_to_its_tokens(show, tiny, prose, width):
    document = f"{prose(60)} A quay sank. {HOSTILE} {prose(200)}"
    [labels] = sumkit.copy_labels(
        documents=[document], summaries=["Zzz. A quay sank."], tokenizer=tiny("bart")
    )
    page = show(labels.to_html())
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == width and page.locator("img").count() == 0
    assert "[60]\xa0A quay sank." in page.inner_text("#document")
    assert (
        "past the token limit" in page.inner_text("#document") and page.locator("#summary .gap").count() == 0
    )

    def lit(side):
        return "".join(page.locator(f"#{side} mark.lit").all_inner_texts())

    page.locator("tr", has=page.get_by_text("q", exact=True)).get_by_text("[60]").click()
    assert (lit("document"), lit("summary")) == ("q", "q")
    assert 0 <= page.locator("#document mark.lit").bounding_box()["y"] < 700
    page.locator("tr", has=page.get_by_text("y", exact=True)).press("Enter")
    assert (lit("document"), lit("summary")) == ("y", "y")
