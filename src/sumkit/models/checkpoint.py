"""A model's files and what its JSON settings say. Nothing here imports torch or transformers."""

import hashlib
import json
import logging
import os
from functools import cached_property
from pathlib import Path
from typing import Any

from sumkit.errors import InputError, ModelError
from sumkit.hub import find_file
from sumkit.stored import MANIFEST, read_manifest
from sumkit.text.subwords import Subwords
from sumkit.text.tokens import TokenCounter, subword_definition, token_counter

FILTER_FOLDER = "filter"
COPY_SUFFIX = "-copy"
HASH_LENGTH = 12  # hexadecimal digits, as in a short git commit
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
_SETTINGS = (
    "generation_config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
    MANIFEST,
)
_VOCABULARY_FILES = ("vocab.json", "merges.txt", "vocab.txt", "spiece.model", "sentencepiece.bpe.model")
_WINDOW_NAMES = ("max_encoder_position_embeddings", "max_position_embeddings", "n_positions")
# These number their positions from after the padding id.
_OFFSET_POSITIONS = ("roberta", "xlm-roberta", "camembert", "longformer", "mpnet")
# Tokenizers without a limit state a huge one.
_NO_LIMIT = 10**8
# What the T5 family, whose relative positions set no limit, was trained on.
_T5_WINDOW = 512


class Checkpoint:
    """A folder, or a hub model, which is downloaded unless the cache holds it."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        if not isinstance(model, str | os.PathLike) or not os.fspath(model):
            raise InputError(f"`model` is {model!r}. Give a model's name on the hub, or its folder.")
        self.name = os.fspath(model)
        self._is_local = Path(self.name).expanduser().is_dir()
        self.folder = self._locate()
        if not self._is_local and not (self._has_weights() and self._has_tokenizer()):
            self._download()
        if not self._has_weights():
            raise ModelError(
                f"{self.name} has no complete {_WEIGHTS}, and sumkit does not load pickled weights. If you "
                "trust the model, load it with transformers, call save_pretrained, and give that folder."
            )
        if not self._has_tokenizer():
            raise ModelError(f"{self.name} has no tokenizer.json. Save the model's tokenizer in that folder.")
        self.config = self.json("config.json")
        self.method, self.training = read_manifest(self.folder)
        self.model_type: str = self.config.get("model_type", "unknown")
        # transformers leaves this flag out of the file when it is the default of the model's class.
        self.is_encoder_decoder: bool = self.config.get(
            "is_encoder_decoder", "decoder_layers" in self.config or "num_decoder_layers" in self.config
        )

    def file(self, name: str) -> Path | None:
        return self.folder / name if (self.folder / name).is_file() else None

    def json(self, name: str) -> dict[str, Any]:
        """The entries of a settings file that are not null. A file that is absent has none."""
        file = self.file(name)
        try:
            entries = json.loads(file.read_bytes()).items() if file else ()
        except (AttributeError, OSError, ValueError) as error:
            raise ModelError(f"Cannot read {file}: {error}. Download or save the model again.") from error
        return {key: value for key, value in entries if value is not None}

    @property
    def scorer(self) -> str | Path | None:
        """The filter that the model was trained behind: a scorer's name, or a folder inside its own."""
        name = self.training.get("scorer")
        return self.folder / name if name == FILTER_FOLDER else name

    @cached_property
    def counter(self) -> TokenCounter:
        return token_counter(self.name)

    @cached_property
    def subwords(self) -> Subwords:
        cleans_spaces = self.json("tokenizer_config.json").get("clean_up_tokenization_spaces", False)
        return Subwords(subword_definition(self.counter), cleans_spaces)

    @cached_property
    def revision(self) -> str:
        """The hub's commit or, for a folder, a hash that changes with its weights, config or tokenizer."""
        if not self._is_local:
            return self.folder.name[:HASH_LENGTH]
        files = map(self.file, [*self._weight_names(), "tokenizer.json", *_VOCABULARY_FILES])
        stats = [file.stat() for file in files if file]
        state = [self.config, [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]]
        return hashlib.sha256(json.dumps(state).encode()).hexdigest()[:HASH_LENGTH]

    @cached_property
    def positions(self) -> int | None:
        """The most tokens that the model can read, unless its positions are relative and set no limit."""
        config = self.config.get("text_config") or self.config.get("encoder") or self.config
        for name in _WINDOW_NAMES:
            if config.get(name) and not self.model_type.startswith("t5"):
                offset = config.get("pad_token_id", 1) + 1 if self.model_type in _OFFSET_POSITIONS else 0
                return config[name] - offset
        return None

    @cached_property
    def window(self) -> int:
        """The most tokens that the model reads. Its config decides, since a tokenizer may state no limit."""
        if limit := self.training.get("source_limit") or self.positions or self.config.get("n_positions"):
            return limit
        stated = self.json("tokenizer_config.json").get("model_max_length", _NO_LIMIT)
        return int(stated) if stated < _NO_LIMIT else _T5_WINDOW

    @property
    def output_window(self) -> int:
        """The most tokens that an encoder-decoder's decoder can hold."""
        learned = self.config.get("max_position_embeddings", _NO_LIMIT)
        return self.config.get("max_decoder_position_embeddings", learned)

    @cached_property
    def generation(self) -> dict[str, Any]:
        """Saved decoding settings. Old models keep them in the config, and T5 under its task's name."""
        task = self.config.get("task_specific_params", {}).get("summarization", {})
        return self.config | task | self.json("generation_config.json")

    @property
    def prefix(self) -> str:
        """The words that name the task to a model trained on several."""
        return self.generation.get("prefix", "").lstrip()

    @property
    def start_id(self) -> int:
        for name in ("decoder_start_token_id", "bos_token_id", "pad_token_id"):
            if name in self.generation:
                return self.generation[name]
        raise ModelError(f"{self.name} states no decoder_start_token_id. Add it to its config.json.")

    @cached_property
    def end_ids(self) -> tuple[int, ...]:
        ends = self.generation.get("eos_token_id")
        if ends is None:
            raise ModelError(f"{self.name} states no eos_token_id. Add it to its generation_config.json.")
        return tuple(ends) if isinstance(ends, list) else (ends,)

    def _locate(self) -> Path:
        config = find_file(self.name, "config.json")
        if config is None:
            raise ModelError(f"{self.name} has no config.json. Give a model saved by transformers.")
        return config.parent

    def _weight_names(self) -> list[str]:
        shards = {} if self.file(_WEIGHTS) else self.json(_SHARD_INDEX).get("weight_map", {})
        return sorted(set(shards.values())) or [_WEIGHTS]

    def _has_weights(self) -> bool:
        return all(map(self.file, self._weight_names()))

    def _has_tokenizer(self) -> bool:
        return any(map(self.file, ("tokenizer.json", *_VOCABULARY_FILES)))

    def _download(self) -> None:
        """The weights come last, so a model that has them is whole and never needs the network again."""
        for name in (*_SETTINGS, *(() if find_file(self.name, "tokenizer.json") else _VOCABULARY_FILES)):
            find_file(self.name, name)
        logging.getLogger("sumkit").info("Downloading %s. Later runs use the cached copy.", self.name)
        if not find_file(self.name, _WEIGHTS) and find_file(self.name, _SHARD_INDEX):
            for name in self._weight_names():
                find_file(self.name, name)
        # The hub may hold a newer commit than the cached config's, and its files land in another folder.
        if self._locate() != self.folder:
            self.folder = self._locate()
            self._download()
