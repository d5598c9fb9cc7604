"""Telling a reasoning model's answer from the reasoning that it writes first."""

# What opens and closes the reasoning, in each family of models.
_MARKERS = (
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
)


def opens_reasoning(prompt: str) -> bool:
    """Whether a prompt ends inside a reasoning block, so that the reply starts with no marker."""
    return any(prompt.rfind(opening) > prompt.rfind(closing) for opening, closing in _MARKERS)


def strip_reasoning(reply: str, opened: bool | None = None) -> str:
    """The answer alone, which is empty if the reply was cut off while it was still reasoning.

    opened: whether the prompt opened the block. If that is not known, a closing marker with no opening one
    before it shows that it did.
    """
    for opening, closing in _MARKERS:
        before, closed, answer = reply.partition(closing)
        was_opened = opening not in before if opened is None else opened
        if reply.lstrip().startswith(opening) or (closed and was_opened):
            return answer.strip()
    return "" if opened else reply
