"""BERTSUM's network (Liu 2019): BERT, then a Transformer over the sentences' opening tokens."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from sumkit.errors import ModelError
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.libraries import torch
from sumkit.models.loading import load_model

HEAD_FILE = "bertsum.safetensors"
# The paper's settings for the sentence Transformer.
_LAYERS, _FEED_FORWARD, _DROPOUT = 2, 2048, 0.1


class BertSum(torch.nn.Module):  # type: ignore[name-defined]
    def __init__(self, checkpoint: Checkpoint) -> None:
        """A checkpoint that is a plain encoder gets a fresh head."""
        super().__init__()
        from safetensors.torch import load_file

        self.encoder, _ = load_model(checkpoint, "AutoModel", "float32")
        config, nn = self.encoder.config, torch.nn
        width = config.hidden_size
        sizes = (width, config.num_attention_heads, min(_FEED_FORWARD, 4 * width), _DROPOUT, "gelu")
        layers = [
            nn.TransformerEncoderLayer(*sizes, batch_first=True, norm_first=True) for _ in range(_LAYERS)
        ]
        score = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))
        self.head = nn.ModuleDict({"layers": nn.ModuleList(layers), "score": score})
        if checkpoint.method == "bertsum":
            try:
                self.head.load_state_dict(load_file(checkpoint.folder / HEAD_FILE))
            except (OSError, RuntimeError, SafetensorError) as error:
                raise ModelError(
                    f"{checkpoint.name} lacks a whole {HEAD_FILE}. Copy or train it again."
                ) from error

    def forward(self, input_ids: Any, attention_mask: Any, segments: Any, openings: Any) -> Any:
        """One logit a sentence. `openings` (batch × sentences) holds their CLS positions, padded with -1."""
        # RoBERTa and DistilBERT have no second segment to alternate with.
        given = {"token_type_ids": segments} if getattr(self.encoder.config, "type_vocab_size", 0) > 1 else {}
        tokens = self.encoder(input_ids=input_ids, attention_mask=attention_mask, **given).last_hidden_state
        states = tokens.take_along_dim(openings.clamp(min=0)[..., None], dim=1)  # batch × sentences × width
        states = states + _positions(*states.shape[1:]).to(states)
        for layer in self.head["layers"]:
            states = layer(states, src_key_padding_mask=openings < 0)
        return self.head["score"](states).squeeze(-1)

    def activation_checkpointing_enable(self) -> None:
        self.encoder.activation_checkpointing_enable()

    def save_pretrained(self, folder: Path) -> None:
        from safetensors.torch import save_file

        self.encoder.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / HEAD_FILE)


def _positions(count: int, width: int) -> Any:
    """Sinusoidal position encodings (Vaswani et al. 2017), count × width."""
    angles = torch.arange(count)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)
