"""What goes around a document: special tokens, a task prefix or a chat template."""

import re
from datetime import datetime
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from sumkit.errors import ModelError
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.decoding import Lengths
from sumkit.models.reasoning import opens_reasoning, strip_reasoning
from sumkit.text.subwords import Subwords

_SLOT = "SUMKIT0MESSAGE0SLOT"


class PrefixPrompt:
    """An encoder-decoder's input: its task prefix, if it has one, and the document."""

    opens_reasoning = False

    def __init__(self, checkpoint: Checkpoint, subwords: Subwords, instruction: str | None) -> None:
        self._subwords = subwords
        self.wording = checkpoint.prefix if instruction is None else instruction
        if self.wording and not self.wording[-1].isspace():
            self.wording += " "

    def ids(self, text: str, query: str | None) -> list[int]:
        return self._subwords.framed(self._subwords.plain(self.wording + text))

    def answer(self, ids: list[int]) -> str:
        return self._subwords.text(ids)


class ChatPrompt:
    """A chat model's input: one user message in its template, which alone holds control tokens."""

    def __init__(
        self, checkpoint: Checkpoint, subwords: Subwords, instruction: str | None, lengths: Lengths
    ) -> None:
        self._subwords = subwords
        self.wording = (instruction or "Summarize the text above.").strip() + _length_request(lengths)
        before, after = _render(checkpoint).split(_SLOT)
        # Plain text beside the message is encoded with it, since tokens can merge across that join.
        start = max((end for _, end in subwords.control_spans(before)), default=0)
        end = min((start for start, _ in subwords.control_spans(after)), default=len(after))
        self._opening, self._before = subwords.with_controls(before[:start]), before[start:]
        self._after, self._closing = after[:end], subwords.with_controls(after[end:])
        self.opens_reasoning = opens_reasoning(after)

    def ids(self, text: str, query: str | None) -> list[int]:
        # The request comes last: after a long document, models forget one that came first.
        focus = f" Focus on this: {query.strip()}" if query else ""
        return self.message_ids(f"{text.strip()}\n\n{self.wording}{focus}")

    def message_ids(self, message: str) -> list[int]:
        return self._opening + self._subwords.plain(self._before + message + self._after) + self._closing

    def answer(self, ids: list[int]) -> str:
        """The reply without its reasoning, whose markers may be control tokens."""
        reply = self._subwords.text_with_controls(ids)
        answer = strip_reasoning(reply, self.opens_reasoning)
        return self._subwords.text(ids if answer == reply else self._subwords.with_controls(answer))


def _length_request(lengths: Lengths) -> str:
    if lengths.min_words and lengths.max_words:
        return f" Use {lengths.min_words} to {lengths.max_words} words."
    if lengths.min_words:
        return f" Use at least {lengths.min_words} words."
    return f" Use at most {lengths.max_words} words." if lengths.max_words else ""


def _render(checkpoint: Checkpoint) -> str:
    """The conversation with a slot where the user's message goes."""
    settings = checkpoint.json("tokenizer_config.json")
    file = checkpoint.file("chat_template.jinja")
    template = file.read_text(encoding="utf-8") if file else settings.get("chat_template")
    if isinstance(template, list):
        template = {entry["name"]: entry["template"] for entry in template}.get("default")
    if not template:
        raise ModelError(
            f"{checkpoint.name} is not an encoder-decoder and has no chat template, so it cannot be asked "
            "for a summary. Choose a model such as facebook/bart-large-cnn, or an instruction-tuned one."
        )
    tokens = {
        name: value["content"] if isinstance(value, dict) else value
        for name, value in (checkpoint.json("special_tokens_map.json") | settings).items()
        if name.endswith("_token") and isinstance(value, str | dict)
    }
    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    # This tag only marks the assistant's words for training.
    template = re.sub(r"({%-?\s*)endgeneration\b", r"\1endwith", template)
    template = re.sub(r"({%-?\s*)generation\b", r"\1with", template)
    try:
        rendered = sandbox.from_string(template).render(
            messages=[{"role": "user", "content": _SLOT}],
            add_generation_prompt=True,
            enable_thinking=False,
            tools=None,
            documents=None,
            raise_exception=_refuse,
            strftime_now=datetime.now().strftime,
            **tokens,
        )
        if rendered.count(_SLOT) != 1:
            _refuse("it does not show the user's message once")
    except TemplateError as error:
        raise ModelError(
            f"The chat template of {checkpoint.name} cannot be used: {error}. Pass a function as the model."
        ) from error
    return rendered


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
