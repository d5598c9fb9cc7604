"""A checkpoint's tokenizer, for which a literal "</s>" or "<mask>" in a document is plain text."""

import re
from functools import cached_property

from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from sumkit.errors import ModelError, require
from sumkit.models.checkpoint import Checkpoint


class Subwords:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._definition = _definition(checkpoint)
        self._plain = self._copy()
        added = self._plain.get_added_tokens_decoder()
        self._controls = {index: token.content for index, token in added.items() if token.special}
        self.is_byte_level = isinstance(self._plain.pre_tokenizer, pre_tokenizers.ByteLevel)

        self._plain.encode_special_tokens = True
        if isinstance(self._plain.model, models.Unigram) and self._controls:
            # T5 and PEGASUS also hold control tokens as ordinary pieces, so each is cut after its "<".
            firsts = (f"{re.escape(name[0])}(?={re.escape(name[1:])})" for name in self._controls.values())
            steps = [self._plain.pre_tokenizer, pre_tokenizers.Split(Regex("|".join(firsts)), "isolated")]
            self._plain.pre_tokenizer = pre_tokenizers.Sequence([step for step in steps if step is not None])

        sample = self._plain.encode("a")
        content = [position for position, sequence in enumerate(sample.sequence_ids) if sequence == 0]
        self._opening, self._closing = sample.ids[: content[0]], sample.ids[content[-1] + 1 :]
        self._tidies = checkpoint.json("tokenizer_config.json").get("clean_up_tokenization_spaces", False)

    def plain(self, text: str) -> list[int]:
        return self._plain.encode(text, add_special_tokens=False).ids

    def framed(self, ids: list[int]) -> list[int]:
        """The ids between the special tokens that open and close the model's input."""
        return self._opening + ids + self._closing

    def with_controls(self, template: str) -> list[int]:
        """The ids of a model's own template, whose control tokens are meant."""
        return self._reading_controls.encode(template, add_special_tokens=False).ids

    def control_spans(self, template: str) -> list[tuple[int, int]]:
        tokens = self._reading_controls.encode(template, add_special_tokens=False)
        return [
            span for token, span in zip(tokens.ids, tokens.offsets, strict=True) if token in self._controls
        ]

    def text(self, ids: list[int]) -> str:
        # PEGASUS writes "<n>" between sentences, and T5 a space before each full stop.
        text = re.sub(" *<n> *", " ", self._plain.decode(ids))
        return (re.sub(r" (?=[.,!?](\s|$))", "", text) if self._tidies else text).strip()

    @cached_property
    def _reading_controls(self) -> Tokenizer:
        return self._copy()

    def _copy(self) -> Tokenizer:
        try:
            tokenizer = Tokenizer.from_str(self._definition)
        except Exception as error:  # tokenizers raises plain Exception
            raise ModelError(f"The model's tokenizer.json is damaged: {error}. Save it again.") from error
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer


def _definition(checkpoint: Checkpoint) -> str:
    if file := checkpoint.file("tokenizer.json"):
        return file.read_text(encoding="utf-8")
    auto = require("transformers", "models").AutoTokenizer
    try:
        return auto.from_pretrained(checkpoint.folder, trust_remote_code=False).backend_tokenizer.to_str()
    except (AttributeError, ImportError, OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"{checkpoint.name} has no tokenizer.json, and none can be built: {cause}"
        ) from error
