"""A model's files and what its JSON settings say. Nothing here loads its weights."""

import hashlib
import json
import logging
import os
from functools import cached_property
from pathlib import Path
from typing import Any

from sumkit.errors import InputError, ModelError
from sumkit.hub import CONFIG, TOKENIZER_SETTINGS, VOCABULARY_FILES, find_file, split_revision
from sumkit.models.windows import NO_LIMIT, position_limit, trained_window
from sumkit.stored import MANIFEST, read_manifest
from sumkit.text.subwords import Subwords
from sumkit.text.tokens import TokenCounter, subword_definition, token_counter

FILTER_FOLDER = "filter"
COPY_SUFFIX = "-copy"
HASH_LENGTH = 12  # hexadecimal digits, as in a short git commit
SAFETENSORS = "model.safetensors"
_TORCH_WEIGHTS = "pytorch_model.bin"
_SETTINGS = ("generation_config.json", "chat_template.jinja", MANIFEST, *TOKENIZER_SETTINGS)


class Checkpoint:
    """A folder, or a hub model, which is downloaded unless the cache holds it. `name` has no `@revision`."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        if not isinstance(model, str | os.PathLike) or not os.fspath(model):
            raise InputError(f"`model` is {model!r}. Give a model's name on the hub, or its folder.")
        self._source = os.fspath(model)
        self.name = split_revision(self._source)[0]
        self._is_local = Path(self._source).expanduser().is_dir()
        self.folder = self._locate()
        if not self._is_local and not (self.weights and self._has_tokenizer()):
            self._download()
        if not self.weights:
            raise ModelError(
                f"{self.name} has no complete {' or '.join(self._weight_formats())}. "
                "Give a model that transformers saved with its weights."
            )
        if not self._has_tokenizer():
            raise ModelError(f"{self.name} has no tokenizer.json. Save the model's tokenizer in that folder.")
        self.config = self.json(CONFIG)
        self.method, self.training = read_manifest(self.folder)
        self.model_type: str = self.config.get("model_type", "unknown")
        self._family = self.model_type.removesuffix(COPY_SUFFIX)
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
        return token_counter(self._source)

    @cached_property
    def subwords(self) -> Subwords:
        cleans_spaces = self.json("tokenizer_config.json").get("clean_up_tokenization_spaces", False)
        return Subwords(subword_definition(self.counter), cleans_spaces)

    @cached_property
    def revision(self) -> str:
        """The hub's commit or, for a folder, a hash that changes with its weights, config or tokenizer."""
        if not self._is_local:
            return self.folder.name[:HASH_LENGTH]
        files = map(
            self.file, [*self._shards(self.weights or SAFETENSORS), "tokenizer.json", *VOCABULARY_FILES]
        )
        stats = [file.stat() for file in files if file]
        state = [self.config, [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats]]
        return hashlib.sha256(json.dumps(state).encode()).hexdigest()[:HASH_LENGTH]

    @property
    def weights(self) -> str | None:
        """The name of the weights file that is here, whole or in all of its shards."""
        return next(
            (name for name in self._weight_formats() if all(map(self.file, self._shards(name)))), None
        )

    @cached_property
    def positions(self) -> int | None:
        """The most tokens that the model can read, unless its positions are relative and set no limit."""
        return position_limit(self._family, self.config, "encoder")

    @cached_property
    def window(self) -> int:
        """The most tokens that the model reads. Its config decides, since a tokenizer may state no limit."""
        limit = self.training.get("source_limit") or self.positions
        return limit or trained_window(self._family, self.config, self.json("tokenizer_config.json"))

    @cached_property
    def output_window(self) -> int:
        """The most tokens that an encoder-decoder's decoder can hold."""
        return position_limit(self._family, self.config, "decoder") or NO_LIMIT

    @cached_property
    def generation(self) -> dict[str, Any]:
        """Saved decoding settings. Old models keep them in the config, and T5 under its task's name."""
        task = self.config.get("task_specific_params", {}).get("summarization", {})
        settings = self.config | task | self.json("generation_config.json")
        # A chat model's two lengths count its prompt, so they say nothing about its answer.
        ignored = () if self.is_encoder_decoder else ("min_length", "max_length")
        return {name: value for name, value in settings.items() if name not in ignored}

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
        config = find_file(self._source, CONFIG)
        if config is None:
            raise ModelError(f"{self.name} has no config.json. Give a model saved by transformers.")
        return config.parent

    def _weight_formats(self) -> tuple[str, ...]:
        """In order of preference. A folder that sumkit trained is never unpickled."""
        return (SAFETENSORS,) if self.file(MANIFEST) else (SAFETENSORS, _TORCH_WEIGHTS)

    def _shards(self, weights: str) -> list[str]:
        index = {} if self.file(weights) else self.json(f"{weights}.index.json").get("weight_map", {})
        return sorted(set(index.values())) or [weights]

    def _has_tokenizer(self) -> bool:
        return any(map(self.file, ("tokenizer.json", *VOCABULARY_FILES)))

    def _download(self) -> None:
        """The weights come last, so a model that has them is whole and never needs the network again."""
        has_definition = find_file(self._source, "tokenizer.json")
        for name in _SETTINGS if has_definition else (*_SETTINGS, *VOCABULARY_FILES):
            find_file(self._source, name)
        logging.getLogger("sumkit").info("Downloading %s. Later runs use the cached copy.", self.name)
        for weights in self._weight_formats():
            if find_file(self._source, weights) or find_file(self._source, f"{weights}.index.json"):
                for name in self._shards(weights):
                    find_file(self._source, name)
                break
        # The hub may hold a newer commit than the cached config's, and its files land in another folder.
        if self._locate() != self.folder:
            self.folder = self._locate()
            self._download()
