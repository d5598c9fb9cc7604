"""Filtering must not reverse meaning: what is kept has its speaker, heading, label and enclosing lines."""

import random
import re
from itertools import count
from pathlib import Path

import pytest
import samples

from sumkit import Filter
from sumkit.filtering.pins import unmatched


def case(name):
    return (Path(__file__).parent / "cases" / name).read_text("utf-8")


def select(text, budget, scorer="coverage", **options):
    return Filter(scorer).select(text, budget=budget, tokenizer="words", **options).text


def at_every_budget(text, **options):
    return [select(text, budget, **options) for budget in range(1, len(text.split()))]


def nearest_above(kept, part, pattern):
    return re.findall(pattern, kept[: kept.index(part)], re.M)[-1:]


@pytest.mark.parametrize(
    ("text", "item", "labels", "label"),
    [
        (case("dos.txt"), "Pour", r"^Do\S*", "Don't"),
        (case("bold-headings.md"), "Alcohol", r"Allowed|Not reimbursed", "Not reimbursed"),
        *[
            (
                f"Always\n{a} Lock up\n{b} Check the gas{gap}{never}\n{a} Smoke\n{b} Prop it open",
                "Prop",
                "Always|Never",
                "Never",
            )
            for a, b in [("-", "-"), ("1.", "2."), ("•", "•"), ("(a)", "(b)"), ("   ", "   ")]
            for gap in ["\n", "\n\n"]
            for never in ["Never", "Never:", "__Never__", "Never do any of these things in here"]
        ],
        *[
            (
                f"always\n{a} lock up\n{a} check the gas\nnever do this\n{a} smoke\n{a} prop it",
                "prop",
                "always|never",
                "never",
            )
            for a in ("-", "  ")
        ],
        (
            "It is a mild drug.\n\nAvoid all of these.\n\n* Grapefruit\n* Red wine\n\nAsk us.",
            "Red",
            "Avoid",
            "Avoid",
        ),
        (
            "Pack light for the trip.\n\nForbidden:\nSharp knives\nLighter fluid\n\nEnjoy it.",
            "Lighter",
            "Forb",
            "Forb",
        ),
        (
            "# Care\n\nNever\n\n1. Run this\n\n```\nrm x\n```\n\n2. Reboot twice\n\nAsk us first.",
            "Reboot",
            "Never",
            "Never",
        ),
    ],
)
def test_an_item_brings_its_label(text, item, labels, label):
    shown = [kept for kept in at_every_budget(text + "\n\nThat is all.", query=item) if item in kept]
    assert shown
    assert all(nearest_above(kept, item, labels) == [label] for kept in shown)


def test_a_label_is_not_kept_without_an_item():
    for kept in at_every_budget(case("dos.txt")):
        assert not re.search(r"^Do(n't)?(?!\n\[…\]\n-|\n-|n't)", kept, re.M), kept


def test_the_end_of_a_wrapped_item_is_no_label():
    text = "Rules\n- pour it into the\nwater\n- wear gloves\n\nThat is all for today."
    assert select(text, 8, keep="water").startswith("Rules\n- pour it into the\nwater")


@pytest.mark.parametrize("form", ["## {}", "**{}**", "**{}.**", "{}"])
@pytest.mark.parametrize("title", ["NOTE 1. NATURE", "Item 1A. Risk factors"])
def test_a_numbered_heading_stays_whole(form, title):
    heading = form.format(title)
    text = f"It opens here.\n\n{heading}\n\nWe make pumps.\n\nWe sell valves to the farms."
    assert all(heading in kept for kept in at_every_budget(text, query="valves") if "valves" in kept)


def test_a_sentence_stays_whole_around_struck_ones():
    sentence = "Pets are ~~banned. Cats are~~ allowed."
    assert select(f"Rent is due on Monday. {sentence} Ask us first.", 8, keep="allowed") == sentence


def test_a_pasted_row_brings_its_header():
    text = "Drug\tLeast\tMost\nAlpha\t5\t9\nBeta\t6\t8\nGamma\t1\t2"
    assert select(text, 8, keep="Gamma") == "Drug\tLeast\tMost […]\nGamma\t1\t2"


@pytest.mark.parametrize("stamp", ["  10:02 AM", " — Today at 10:02", " — 12/03/2024 10:02"])
def test_a_handle_that_writes_once_keeps_its_message(stamp):
    text = f"ana{stamp}\nWe sell it.\nbob{stamp}\nWe keep it.\nana{stamp}\nWell, we shall see."
    assert select(text, 9, keep="keep") == f"bob{stamp}\nWe keep it."


def test_every_vote_counts():
    assert select(case("votes.txt"), "90%").count("I vote against") == 4
    voters = [f"Member {name}" for name in "ABCDEFGHIJ"]
    text = "\n".join(f"[10:0{minute}] {name}: I vote no." for minute, name in enumerate(voters))
    assert select(f"{text}\nChair: {samples.paragraphs(1)}", "90%").count("I vote no") == len(voters)


@pytest.mark.parametrize("heading", ["## {}", "**{}**", "{}", "{}\n-----"])
def test_a_warning_under_another_heading_is_no_repeat(heading):
    text = re.sub("## (.*)", lambda found: heading.format(found[1]), case("same-sentence-two-headings.md"))
    text = text.removeprefix("# Medicines\n\n")
    for budget in ("99%", "95%"):
        assert select(text, budget).count("Do not take during pregnancy.") == 2


def test_a_row_under_another_heading_or_with_another_sign_is_no_repeat():
    table = "| Group | Change |\n|---|---|\n| Children | +5 |\n| Children | -5 |"
    text = f"## Spring\n\n{table}\n\n## Autumn\n\n{table}\n\n{samples.paragraphs(1)}"
    assert select(text, "95%", query="children").count("| Children |") == 4


def test_a_repeat_under_the_same_heading_is_dropped():
    text = f"## Care\n\nKeep it dry. {samples.paragraphs(1)} Keep it dry."
    assert select(text, "99%").count("Keep it dry.") == 1


GO = "// It deletes.\nfunc Remove(p string) error {\n\tif dry {\n\t\treturn nil\n\t}\n\n\treturn wipe(p)\n}"
JAVA = "  @Override\n  public void go(int x)\n  {\n    if (x > 1) return;\n\n    wipe();\n  }"
SHELL = 'if [ -n "$DIR" ]; then\n  rm -rf "$DIR"\nelse\n  echo none\nfi'
RUBY = "def wipe\n  return if dry\n\n  delete all\nend"
SQL = "DELETE FROM users\nWHERE id = 4\nAND active = 0;"


def flat(code):
    return re.sub(r"(?m)^[ \t]+", "", code)


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        (case("guarded.py.txt"), case("guarded.py.txt").strip().split("\n\n\n")[1:]),
        (
            case("steps.rst"),
            re.findall(r"(?s)import cleanup.*report\(\)|\.\. code-b.*thing\(\)", case("steps.rst")),
        ),
        (f'package main\n\nimport "os"\n\n{GO}\n\nvar limit = 3', [GO]),
        (f"import a.B;\n\nclass A {{\n  int n = 1;\n{JAVA}\n}}\n\nint m = 2;", [JAVA]),
        (f"set -e\n{SHELL}\necho all is finished", [SHELL]),
        (f"Here is the fix for the cache.\n\n{RUBY}\n\nTell me if it works.", [RUBY]),
        (f"import os\n\n{flat(GO)}\n\nvar limit = 3", [flat(GO)]),
        (f"set -e\n{flat(SHELL)}\necho all is finished", [flat(SHELL)]),
        (f"Run this one first.\n\n{SQL}\n\nTell me if it works.", [SQL]),
    ],
    ids=["python", "rst", "go", "java", "shell", "ruby", "flat go", "flat shell", "sql"],
)
def test_code_is_kept_or_dropped_whole(text, blocks):
    for block in blocks:
        lines = [line.strip() for line in block.split("\n") if len(line.split()) > 1 or "(" in line]
        lines = [line for line in lines if text.count(line) == block.count(line)]
        outputs = at_every_budget(text, query=" ".join(lines))
        assert {block in kept for kept in outputs} == {True, False}
        assert all(block in kept or not any(line in kept for line in lines) for kept in outputs)


def test_a_setting_brings_its_section():
    assert select(case("settings.yaml"), 4, query="replicas 12") == "production:\n\n[…]\n\n  replicas: 12"
    text = "[staging]\ndebug = true\n\n[production]\n# Careful here\nport = 80\ndebug = false\n"
    assert select(text, 5, keep="false") == "[production]\n[…]\ndebug = false"
    text = (
        '[\n  {\n    "name": "ana",\n    "age": 3\n  },\n  {\n    "name": "bob",\n    "admin": true\n  }\n]'
    )
    assert select(text, 10, keep="admin") == '[\n[…]\n  {\n    "name": "bob",\n    "admin": true\n  }\n]'


def test_a_long_block_is_cut_between_statements_and_keeps_its_fences():
    functions = [f"def step{n}(x):\n    if x:\n        return\n    wipe({n})" for n in range(200)]
    kept = select("# Steps\n\n```python\n" + "\n\n".join(functions) + "\n```\n", 20)
    assert kept == "# Steps\n\n```python\n" + "\n\n".join(functions[:2]) + "\n\n[…]\n\n```"


def test_nothing_is_kept_bare():
    assert select("## Drugs that are unsafe in pregnancy\n\nWarfarin. Lithium.", 5) == ""
    assert select("def wipe(path):\n    if dry:\n        return\n    rmtree(path)", 4) == ""
    sentence = "You must never pour any water into the concentrated acid on the bench."
    assert all(sentence.startswith(kept) for kept in at_every_budget(sentence, query="pour water acid"))


@pytest.mark.parametrize(
    "sender", ["~\u202fSpeaker Gamma", "~ gamma", "+44 7700 900123", "\u202a+1 (555) 010-2000\u202c", "🌸 Jo"]
)
def test_a_message_brings_its_sender(sender):
    text = case("whatsapp-ios-tilde-name.txt").replace("~\u202fSpeaker Gamma", sender, 1)
    kept = select(text, 45, query="tankers clinic")
    assert nearest_above(kept, "Two tankers", r"PM\] ([^:]*):") == [sender]


@pytest.mark.parametrize(
    "pattern",
    [r"seal\. Nobody saw", r"split the seal\.\s+Nobody", "Salt.*Nobody", r"(?s)Salt had.{0,40}saw it"],
)
@pytest.mark.parametrize("blank", [" ", "\n", "\n\n"])
def test_a_pin_spans_sentences(pattern, blank):
    passage = f"Salt had split the seal.{blank}Nobody saw it."
    text = f"{samples.paragraphs(3)} {passage} {samples.paragraphs(3, seed=1)}"
    assert select(text, 8, keep=pattern) == passage
    assert unmatched([pattern, "salt had", "^Nobody", "seal.$"], text) == ["salt had"]


def test_a_wildcard_that_fits_one_sentence_pins_no_more():
    text = "The dose is 5 mg. It rained all day. Each dose costs little. Pack two bags. None has 9 mg."
    assert select(text, 5, keep="dose.*mg") == "The dose is 5 mg."


class Generated:
    """A made-up document, with a unique word for each fact and for each line that it must be read under."""

    def __init__(self, seed):
        self.random, self._numbers, self.lines, self.needs = random.Random(seed), count(), [], {}
        self._sentences = samples.sentences(8, seed)
        self.random.choice([self.report, self.report, self.chat, self.settings, self.program])()
        self.text = self.random.choice(["\n", "\r\n"]).join("\n".join(self.lines).split("\n"))

    def word(self, kind, under=()):
        word = f"{kind}{''.join(chr(ord('a') + int(digit)) for digit in f'{next(self._numbers):03}')}"
        self.needs[word] = list(under)
        return word

    def sentence(self, under):
        return f"{self.random.choice(self._sentences)[:-1]} at {self.word('fact', under)}."

    def some(self, most=3):
        return range(self.random.randint(2, most))

    def report(self):
        style = self.random.choice(["## {}", "**{}**", "{}\n=======", "{}"])
        for _ in self.some():
            under = [self.word("Heading")]
            self.lines += [style.format(under[0]), "", self.sentence(under), ""]
            self.random.choice([self.items, self.items, self.table, self.fence])(under)

    def items(self, under):
        style = self.random.choice(["{}", "{}:", "*{}*", "Avoid each {} here.", "What is {} for?"])
        marker = self.random.choice(["- ", "* ", "{}. ", "({}) ", "• "])
        for _ in self.some(2):
            label = self.word("Label", under)
            self.lines.append(style.format(label))
            for number in self.some():
                item = self.word("fact", [*under, label])
                self.lines.append(f"{marker.format(number + 1)}Check the {item}")
                if self.random.random() < 0.3:
                    self.lines.append(f"    - Then {self.word('fact', [*under, label, item])}")
            self.lines.append("")

    def table(self, under):
        header = self.word("Label", under)
        self.lines += [f"| {header} | Size |", "|---|---|"]
        self.lines += [*(f"| {self.word('fact', [*under, header])} | 3 |" for _ in self.some()), ""]

    def fence(self, under):
        guard = self.word("guard", under)
        self.lines += ["```", f"if {guard}:", "", f"    {self.word('fact', [*under, guard])}()", "```", ""]

    def chat(self):
        style = self.random.choice(
            ["{}: ", "[04/03/2024, 7:10 PM] ~ {}: ", "**{}:** ", "{} (10:02):\n", "10:02 <{}> "]
        )
        names = [self.word("Name") for _ in range(3)]
        for name in self.random.sample(names * 2, 6):
            self.lines.append(
                style.format(name) + self.random.choice(" \n").join(self.sentence([name]) for _ in "ab")
            )

    def settings(self):
        opener, entry, closer = self.random.choice([("{}:", "{}: true", ""), ("{} {{", "{} on;", "}")])

        def section(under):
            name, indent = self.word("key", under), "  " * len(under)
            self.lines.append(indent + opener.format(name))
            for _ in self.some():
                if len(under) < 2 and self.random.random() < 0.4:
                    section([*under, name])
                else:
                    self.lines.append(f"{indent}  {entry.format(self.word('fact', [*under, name]))}")
            self.lines.append(indent + closer if closer else "")

        for _ in self.some():
            section([])

    def program(self):
        forms = [
            ("class {}:", "    def {}(self):\n        if {}:\n            return\n\n        {}()\n", ""),
            ("class {} {{", "  {}() {{\n    if ({}) {{\n      return;\n    }}\n\n    {}();\n  }}", "}"),
        ]
        opener, method, closer = self.random.choice(forms)
        for _ in self.some(2):
            name = self.word("Class")
            self.lines.append(opener.format(name))
            for _ in self.some():
                function, guard = self.word("function", [name]), self.word("guard", [name])
                self.lines.append(method.format(function, guard, self.word("fact", [name, function, guard])))
            self.lines.append(closer)


@pytest.mark.parametrize("seed", range(40))
def test_at_every_budget_what_is_kept_has_its_context(seed):
    document, facts_seen = Generated(seed), 0
    scorer = document.random.choice(["coverage", "coverage", "random", "head-tail"])
    chosen = Filter(scorer, selector=document.random.choice(["greedy", "greedy", "knapsack"]))
    for budget in range(1, len(document.text.split())):
        kept = chosen.select(document.text, budget=budget, tokenizer="words").text
        words = [word for word in re.findall("[A-Za-z]+", kept) if word in document.needs]
        for place, word in enumerate(words):
            facts_seen += word.startswith("fact")
            for needed in document.needs[word]:
                assert needed in words[:place], (budget, kept)
                # No other speaker, heading or label stands in between.
                if needed.startswith(("Name", "Heading", "Label")):
                    assert [other for other in words[:place] if other[:4] == needed[:4]][-1] == needed, kept
    assert facts_seen


def test_a_copy_of_a_source_is_a_repeat():
    text = f"## Care\n\n{samples.paragraphs(2)}"
    kept = Filter().select_across({"a": text, "b": text}, budget="90%", tokenizer="words").text
    assert [kept.count(sentence) for sentence in samples.sentences(8)] == [1] * 8
