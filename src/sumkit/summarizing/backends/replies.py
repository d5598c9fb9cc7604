"""The answer in a chat completion, apart from any reasoning or refusal."""

import re
from typing import Any, NamedTuple

from sumkit.models.reasoning import strip_reasoning
from sumkit.summarizing.backends.answers import Answer

# Where a chat template opens the reasoning itself, a reply that is cut short has no marker at all.
_THINKING_ALOUD = re.compile(
    r"\s*(?:(?:okay|ok|alright|hmm)[,.]|(?:we|I) need to\b|let(?: me|'s)\b"
    r"|the user\b|first, I\b|thinking process)",
    re.IGNORECASE,
)
_DECLINING = re.compile(
    r"(?:(?:I['’]m |I am )?sorry|I apologi[sz]e|unfortunately|as an AI[\w ]*)?[,.]? ?(?:but )?"
    r"I(?: can['’]t| cannot| won['’]t| will not|(?: am|['’]m) (?:unable|not able) to) "
    r"(?:help|assist|provide|summari[sz]e|comply|fulfil|create|do that)",
    re.IGNORECASE,
)


class Reply(NamedTuple):
    answer: Answer
    has_reasoned: bool
    refusal: str | None


def read_reply(completion: dict[str, Any], asked: str) -> Reply:
    choice, usage = completion["choices"][0], _object(completion.get("usage"))
    message, reason = _object(choice.get("message")), str(choice.get("finish_reason"))
    content, finished = message.get("content") or "", reason not in ("length", "max_tokens", "model_length")
    parts = list(map(_object, content)) if isinstance(content, list) else [{"type": "text", "text": content}]
    written = "".join(str(part.get("text", "")) for part in parts if part.get("type") == "text")
    text = strip_reasoning(written)
    is_set_apart = bool(
        text != written
        or any(part.get("type") == "thinking" for part in parts)
        or any(map(message.get, ("reasoning", "reasoning_content")))
        or _object(usage.get("completion_tokens_details")).get("reasoning_tokens")
    )
    if not finished and not is_set_apart and _THINKING_ALOUD.match(text) and text.strip()[:40] not in asked:
        text = ""
    text = text.strip()
    refusal = message.get("refusal") or (
        "its content filter" if reason.startswith("content_filter") else None
    )
    if (declined := _DECLINING.match(text)) and declined[0] not in asked:
        refusal = text
    sent, received = (
        count if isinstance(count := usage.get(name), int) else None
        for name in ("prompt_tokens", "completion_tokens")
    )
    return Reply(Answer(text, finished, sent, received), is_set_apart or not (text or finished), refusal)


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
