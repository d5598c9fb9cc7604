"""Options that `audit`, `clean` and `split` share."""

from typing import Annotated

from typer import Argument, Option

Data = Annotated[
    list[str], Argument(metavar="DATA...", help="Dataset files, a folder of splits or a Hugging Face name.")
]
Similarity = Annotated[
    float,
    Option(metavar="X", help="The overlap from which two documents are near duplicates; 1 for exact only."),
]
Window = Annotated[int, Option(metavar="N", help="How many tokens the model reads.")]
Tokenizer = Annotated[
    str | None,
    Option(
        metavar="T", help="For the window: a hub name, a folder, or words. [default: facebook/bart-large-cnn]"
    ),
]
