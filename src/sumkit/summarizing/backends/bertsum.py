"""BERTSUM as a summarizer: its input, and its choice of sentences with trigram blocking."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from sumkit.measures.batch import Batch
from sumkit.models.bertsum_network import BertSum
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.encoders import by_length, for_inference, model_inputs, padded
from sumkit.models.loading import torch, torch_device
from sumkit.models.options import Runtime
from sumkit.summarizing.backends.backend import Backend, Draft, Passage, Window
from sumkit.text import Texts, split_words


class Input(NamedTuple):
    """The sentences that begin within the limit, each wrapped in CLS and SEP."""

    sentences: list[str]
    input_ids: list[int]
    segments: list[int]
    openings: list[int]


class BertSumWindow(Window):
    def __init__(self, checkpoint: Checkpoint, limit: int, language: str | None) -> None:
        self.counter, self._subwords = checkpoint.counter, checkpoint.subwords
        self._limit, self._language = limit, language

    def room(self, query: str | None) -> int:
        return self._limit - 2

    def size(self, text: str, query: str | None) -> int:
        return sum(len(ids) + 2 for ids in self._subwords.plain_many(self._split([text])[0])) - 2

    def usual_budget(self, text: str) -> int:
        return self.room(None)

    def encode(self, texts: Sequence[str]) -> list[Input]:
        inputs = []
        for sentences in self._split(texts):
            encoded, sentences = Input([], [], [], []), sentences[: self._limit // 3]
            for sentence, ids in zip(sentences, self._subwords.plain_many(sentences), strict=True):
                if (room := self._limit - len(encoded.input_ids) - 2) < 1:
                    break
                encoded.openings.append(len(encoded.input_ids))
                encoded.input_ids.extend(self._subwords.framed(ids[:room]))
                encoded.segments.extend(
                    [len(encoded.sentences) % 2] * (len(encoded.input_ids) - len(encoded.segments))
                )
                encoded.sentences.append(sentence)
            inputs.append(encoded)
        return inputs

    def _split(self, texts: Sequence[str]) -> list[list[str]]:
        batch = Batch(texts, verbatim=True)
        split = (batch.sentence_texts(text, self._language) for text in range(len(texts)))
        return [[" ".join(sentence.split()) for sentence in sentences] for sentences in split]


class BertSumBackend(BertSumWindow, Backend):
    method = "bertsum"
    is_trained = stays_within_document = True

    def __init__(
        self, checkpoint: Checkpoint, runtime: Runtime, count: int | None, language: str | None
    ) -> None:
        super().__init__(checkpoint, checkpoint.window, language)
        self._checkpoint, self._runtime, self._device = checkpoint, runtime, torch_device(runtime.device)
        self._count = count or checkpoint.training["sentences"]
        self.signature = (
            f"model:{checkpoint.name}@{checkpoint.revision}|engine:torch"
            f"|precision:{runtime.precision or 'float32'}|sentences:{self._count}"
        )

    def write(self, passages: Sequence[Passage]) -> list[Draft]:
        if self._runtime.threads:
            torch.set_num_threads(self._runtime.threads)
        inputs = self.encode([passage.text for passage in passages])
        ranked = rank_sentences(self._model, inputs, self._runtime.batch_size) if inputs else []
        return [Draft(extract(*pair, self._count), True) for pair in zip(inputs, ranked, strict=True)]

    @cached_property
    def _model(self) -> Any:
        return for_inference(BertSum(self._checkpoint), self._device, self._runtime.precision)


def rank_sentences(model: Any, inputs: Sequence[Input], batch_size: int | None = None) -> list[list[int]]:
    """Each input's sentences, best first, without those that share a trigram with a better one."""
    device, ranked = next(model.parameters()).device, {}
    for batch in by_length([len(encoded.input_ids) for encoded in inputs], device, batch_size):
        _, ids, segments, openings = zip(*(inputs[index] for index in batch), strict=True)
        marks = {"segments": padded(segments, 0, device), "openings": padded(openings, -1, device)}
        with torch.inference_mode():
            scores = model(**model_inputs(ids, device), **marks)
        for index, row in zip(batch, scores.tolist(), strict=True):
            sentences = inputs[index].sentences
            ranked[index] = block_trigrams(sentences, sorted(range(len(sentences)), key=lambda i: -row[i]))
    return [ranked[index] for index in range(len(inputs))]


def block_trigrams(sentences: Sequence[str], order: Sequence[int]) -> list[int]:
    words = split_words(Texts(sentences))
    taken: list[int] = []
    seen: set[tuple[int, ...]] = set()
    for index in order:
        ids = words.ids[words.offsets[index] : words.offsets[index + 1]].tolist()
        trigrams = set(zip(ids, ids[1:], ids[2:], strict=False))
        if seen.isdisjoint(trigrams):
            taken.append(index)
            seen |= trigrams
    return taken


def extract(source: Input, ranked: Sequence[int], count: int) -> str:
    return "\n".join(source.sentences[index] for index in sorted(ranked[:count]))
