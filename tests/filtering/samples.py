"""Made-up documents of each kind."""

import random

_SUBJECTS = "The crew|A surveyor|The council|Our supplier|The night shift|An inspector|The harbour office"
_VERBS = "checked|replaced|measured|painted|ordered|questioned|moved|photographed"
_OBJECTS = (
    "the north gate|two pumps|the old railing|a spare cable|the tide gauge|several lamps|the ferry ramp"
)
_TIMES = "before dawn|on Monday|after the storm|during the break|in the spring|last winter|at low water"


def sentences(count, seed=0):
    generator, made = random.Random(seed), {}
    while len(made) < count:
        parts = (generator.choice(options.split("|")) for options in (_SUBJECTS, _VERBS, _OBJECTS, _TIMES))
        made[" ".join(parts) + "."] = None
    return list(made)


def paragraphs(count, size=4, seed=0):
    made = sentences(count * size, seed)
    return "\n\n".join(" ".join(made[start : start + size]) for start in range(0, len(made), size))


def transcript(label="{name}: ", joiner="\n"):
    """The text, and who said each sentence."""
    generator, made, turns, speakers = random.Random(1), iter(sentences(200)), [], {}
    for turn in range(40):
        name = generator.choice(["Ana Ruiz", "Ben", "Project Lead"])
        said = [next(made) for _ in range(generator.randint(1, 4))]
        speakers |= dict.fromkeys(said, name)
        turns.append(
            label.format(name=name, time=f"00:{turn:02}:10") + generator.choice([" ", "\n"]).join(said)
        )
    return joiner.join(turns), speakers


def subtitles(vtt):
    """Each sentence is spread over two cues."""
    cues = []
    for sentence in sentences(30):
        words = sentence.split()
        for half in (words[:3], words[3:]):
            number, mark = len(cues) + 1, "." if vtt else ","
            timing = f"00:{number:02}:00{mark}000 --> 00:{number:02}:04{mark}500"
            cues.append(f"{timing}\n{' '.join(half)}" if vtt else f"{number}\n{timing}\n{' '.join(half)}")
    return "WEBVTT\n\n" * vtt + "\n\n".join(cues) + "\n"


CODE = (
    "```python\nimport tides\n\ngauge = tides.Gauge('north')\n"
    "# Not a heading. Reads the level.\nprint(gauge.read())\n```"
)
TABLE_HEADER = "| Option | Meaning |\n|---|---|"
ROWS = [
    "| --depth | Metres below the datum |",
    "| --every | Seconds between readings |",
    "| --alarm | Level of a flood |",
]
README = f"""# Tides

Tides reads a harbour's tide gauge and warns of floods. {paragraphs(1, seed=1)}

## Use

Never run this on a live gauge:

{CODE}

{TABLE_HEADER}
{chr(10).join(ROWS)}

## Steps

1. Mount the gauge on the wall. Tighten every bolt with a spanner.
2. Connect the cable to the logger. Seal the joint against salt water.
   - Use marine tape for the outer layer.

### Afterwards

{paragraphs(3, seed=2)}
"""

FOOTER = "This message and its attachments are confidential and meant only for the addressee of Selby Marine."
REQUEST = "Please approve the purchase of a new pump by Friday, or the dock will flood."
THREAD = f"""From: Ana Ruiz <ana@example.com>
To: Ben Cole <ben@example.com>
Date: 4 March 2025
Subject: Re: The dock pump

{REQUEST}

{FOOTER}

On 3 March 2025, Ben Cole <ben@example.com> wrote:
> The old pump failed twice last week, and the mechanic says that its
> housing has cracked. We cannot afford a replacement this quarter.
>
> {FOOTER}

From: Cy Park <cy@example.com>
To: Ben Cole <ben@example.com>
Subject: The dock pump

Water stood ankle deep in the dry dock this morning. {paragraphs(1, seed=3)}

{FOOTER}
"""

ERROR = "2025-03-04 10:02:17 ERROR disk quota exceeded, cannot write checkpoint"


def log():
    generator = random.Random(2)
    kinds = [
        "INFO served request {} in {} ms",
        "INFO worker {} finished job {}",
        "DEBUG cache hit for key {} of size {}",
    ]
    lines = [
        f"2025-03-04 10:{line // 60:02}:{line % 60:02} "
        + generator.choice(kinds).format(generator.randrange(9999), generator.randrange(999))
        for line in range(300)
    ]
    lines[137] = ERROR
    return "\n".join(lines)
