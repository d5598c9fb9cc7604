"""A model's tokenizer, for which a literal "</s>" or "<mask>" in a document is plain text."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from tokenizers import Encoding, Regex, Tokenizer, models, pre_tokenizers

# The last word of a cut text may be split otherwise than the whole word is.
_CUT_WORD_TOKENS = 32


def bare_tokenizer(definition: str) -> Tokenizer:
    """A tokenizer of our own, without the padding and truncation that saved ones often have."""
    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


class Subwords:
    """`definition` is the text of a tokenizer.json. `tidies` closes up the space before punctuation."""

    def __init__(self, definition: str, tidies: bool = False) -> None:
        self._definition, self._tidies = definition, tidies
        self._plain = bare_tokenizer(definition)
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
        self.opening, self.closing = sample.ids[: content[0]], sample.ids[content[-1] + 1 :]

    def plain(self, text: str) -> list[int]:
        return self._plain.encode(text, add_special_tokens=False).ids

    def plain_many(self, texts: Sequence[str]) -> list[list[int]]:
        return [
            encoding.ids for encoding in self._plain.encode_batch_fast(list(texts), add_special_tokens=False)
        ]

    def openings(self, texts: Sequence[str], room: int, offsets: bool = False) -> list[Encoding]:
        """Each text's tokens: all, or more than `room`. Little more of a long text is read than must be."""
        encode = self._plain.encode_batch if offsets else self._plain.encode_batch_fast
        done: dict[int, Encoding] = {}
        length = 6 * room + 200
        while rows := [row for row in range(len(texts)) if row not in done]:
            encodings = encode([texts[row][:length] for row in rows], add_special_tokens=False)
            for row, tokens in zip(rows, encodings, strict=True):
                if len(texts[row]) <= length or len(tokens) > room + _CUT_WORD_TOKENS:
                    done[row] = tokens
            length *= 2
        return [done[row] for row in range(len(texts))]

    def cut_to(self, texts: Sequence[str], limit: int) -> list[list[int]]:
        """Each text's ids with its special tokens, truncated to `limit` in all."""
        room = limit - len(self.framed([]))
        return [self.framed(tokens.ids[:room]) for tokens in self.openings(texts, room)]

    def pairs(self, texts: Sequence[tuple[str, str]], limit: int) -> list[Encoding]:
        """Each two texts as one input of at most `limit` tokens. The longer one is cut first."""
        room = limit - self._plain.num_special_tokens_to_add(True)
        firsts, seconds = (self.openings([pair[side] for pair in texts], room) for side in (0, 1))
        for first, second in zip(firsts, seconds, strict=True):
            second.truncate(max(room - len(first), room // 2))
            first.truncate(room - len(second))
        return list(map(self._plain.post_process, firsts, seconds, strict=True))

    def framed(self, ids: list[int]) -> list[int]:
        """The ids between the special tokens that open and close the model's input."""
        return self.opening + ids + self.closing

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

    def text_with_controls(self, ids: list[int]) -> str:
        return self._plain.decode(ids, skip_special_tokens=False)

    def unknown_characters(self, text: str) -> list[str]:
        """Those that the vocabulary cannot spell, and that a model therefore neither reads nor writes."""
        if self.is_byte_level:
            return []
        visible = [char for char in dict.fromkeys(text) if unicodedata.category(char)[0] in "LNS"]
        return [
            char for char, ids in zip(visible, self.plain_many(visible), strict=True) if not self.text(ids)
        ]

    @cached_property
    def _reading_controls(self) -> Tokenizer:
        return bare_tokenizer(self._definition)
