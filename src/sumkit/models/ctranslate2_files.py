"""Converts a model for CTranslate2."""

from pathlib import Path
from typing import Any

from sumkit.errors import require
from sumkit.models.checkpoint import Checkpoint


def write_files(checkpoint: Checkpoint, model: Any, precision: str, folder: Path) -> None:
    if checkpoint.is_encoder_decoder:
        # The converter reads two settings that transformers now takes from the model's class instead.
        is_pegasus = checkpoint.model_type == "pegasus"
        model.config.normalize_before, model.config.normalize_embedding = is_pegasus, not is_pegasus
        model.config.decoder_start_token_id = checkpoint.start_id

    converter = require("ctranslate2.converters", "models").TransformersConverter(str(checkpoint.folder))
    converter.load_model = lambda *_, **__: model
    converter.load_tokenizer = lambda *_, **__: _IdsAsTokens(checkpoint, model.config.vocab_size)
    converter.convert(str(folder), quantization=precision)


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
