"""The cache of checkpoints converted for CTranslate2."""

import hashlib
import logging
import os
import shutil
import time
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from huggingface_hub import cached_assets_path

from sumkit.errors import ModelError, require
from sumkit.models.checkpoint import HASH_LENGTH, Checkpoint

log = logging.getLogger("sumkit")

# Raise this when a change here makes earlier conversions wrong.
_FORMAT = 1
_MAX_NAME_LENGTH = 60  # of the model's name in its folder's name


def converted(checkpoint: Checkpoint, precision: str) -> Path:
    """The folder of the converted model, which is made if these weights have none yet."""
    origin = hashlib.sha256(os.fsencode(checkpoint.folder.resolve())).hexdigest()[:HASH_LENGTH]
    library = require("ctranslate2", "models").__version__
    version = f"{checkpoint.revision}-ctranslate2-{library}-format-{_FORMAT}"
    try:
        home = cached_assets_path(
            "sumkit", "ctranslate2", f"{Path(checkpoint.name).name[:_MAX_NAME_LENGTH]}-{origin}"
        )
        target = home / f"{version}-{precision}"
        if not _is_whole(target):
            with _wait_for(FileLock(home / "lock"), checkpoint.name):
                if not _is_whole(target):
                    _remove_stale(home, checkpoint.revision, target)
                    _convert(checkpoint, precision, target)
    except OSError as error:
        raise ModelError(
            f"Cannot store the converted {checkpoint.name}: {error}. "
            "Set HF_ASSETS_CACHE to a writable folder with free space, or use `engine='torch'`."
        ) from error
    return target


def _is_whole(folder: Path) -> bool:
    """Whether each file has the size it was written with. A full disk or a cleaner can break that."""
    try:
        return (folder / "sizes").read_text() == _sizes(folder)
    except FileNotFoundError:
        return False


def _sizes(folder: Path) -> str:
    return " ".join(
        str(file.stat().st_size) for file in sorted(folder.iterdir()) if file.suffix in (".bin", ".json")
    )


def _wait_for(lock: FileLock, name: str) -> Any:
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another process to finish converting %s.", name)
        return lock.acquire()


def _remove_stale(home: Path, revision: str, target: Path) -> None:
    """Remove what an interrupted run left, and conversions of weights that have since changed."""
    for entry in home.iterdir():
        if entry.is_dir() and (entry == target or not entry.name.startswith(revision)):
            shutil.rmtree(entry)


def _convert(checkpoint: Checkpoint, precision: str, target: Path) -> None:
    started = time.perf_counter()
    log.info("Converting %s to %s for this CPU. Later runs skip this step.", checkpoint.name, precision)
    from sumkit.models.libraries import quietly
    from sumkit.models.loading import load_generator

    model = load_generator(checkpoint, "float32")
    if checkpoint.is_encoder_decoder:
        # The converter reads two settings that transformers now takes from the model's class instead.
        is_pegasus = checkpoint.model_type == "pegasus"
        model.config.normalize_before, model.config.normalize_embedding = is_pegasus, not is_pegasus
        model.config.decoder_start_token_id = checkpoint.start_id

    converter = require("ctranslate2.converters", "models").TransformersConverter(str(checkpoint.folder))
    converter.load_model = lambda *_, **__: model
    converter.load_tokenizer = lambda *_, **__: _IdsAsTokens(checkpoint, model.config.vocab_size)
    log.info("Read the weights. Writing the converted model to %s", target.parent)
    partial = target.with_name("partial")
    try:
        with quietly():
            converter.convert(str(partial), quantization=precision)
        (partial / "sizes").write_text(_sizes(partial))
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    log.info("Converted in %.0f s.", time.perf_counter() - started)


class _IdsAsTokens:
    """Names each token by its id, so that a padded or repeated vocabulary entry cannot be confused."""

    def __init__(self, checkpoint: Checkpoint, size: int) -> None:
        self._size = size
        self.eos_token = str(checkpoint.end_ids[0])
        start = str(checkpoint.start_id) if checkpoint.is_encoder_decoder else self.eos_token
        self.bos_token = self.pad_token = self.unk_token = start

    def get_vocab(self) -> dict[str, int]:
        return {str(token): token for token in range(self._size)}

    def convert_ids_to_tokens(self, token: int) -> str:
        return str(token)
