"""What `filter` and `summarize` share: their options, and printing."""

import json
import sys
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

Inputs = Annotated[
    list[str],
    Argument(metavar="INPUT", help="One or more documents, - for standard input, a folder or a dataset."),
]
Output = Annotated[
    str | None,
    Option("-o", "--output", metavar="OUT", help="A text file, a dataset file, or a folder for a file each."),
]
OutputColumn = Annotated[
    str, Option("--output-column", metavar="NAME", help="The column to add to a dataset.")
]
Html = Annotated[
    str | None, Option("--html", metavar="FILE", help="Write a page with the kept sentences highlighted.")
]
Scorer = Annotated[
    str | None,
    Option(
        "--scorer", metavar="S", help="coverage, lead, head-tail, random, random-half or a filter's folder."
    ),
]
Selector = Annotated[
    str | None, Option("--selector", metavar="NAME", help="greedy or knapsack. [default: the scorer's own]")
]
Filtration = Annotated[
    float, Option("--filtration", metavar="X", help="Stay this many percent under the budget.")
]
Query = Annotated[str | None, Option("--query", metavar="TEXT", help="A question or topic to steer toward.")]
QueryColumn = Annotated[
    str | None, Option("--query-column", metavar="NAME", help="The column that holds each row's query.")
]
Keep = Annotated[
    list[str] | None, Option("--keep", metavar="REGEX", help="Always keep sentences that match. Repeatable.")
]
SharedBudget = Annotated[
    bool, Option("--shared-budget", help="Fit all the documents into one budget, each under its name.")
]


def run(
    function: Callable[..., Any], inputs: list[str], output: str | None, as_json: bool, **options: Any
) -> None:
    """Results go to `output` or standard output, as UTF-8 bytes with no newline translation."""
    stdout, to_stdout = sys.stdout.buffer, output in (None, "-")
    data = inputs[0] if len(inputs) == 1 else inputs
    outcome = function(data, output=stdout if to_stdout else output, as_json=as_json, **options)
    if as_json and not to_stdout:
        stdout.write(json.dumps(outcome.to_dict(), ensure_ascii=False).encode() + b"\n")
    stdout.flush()
