"""How many tokens a model can read and write, from its config."""

from typing import Any

from sumkit.errors import require

# Tokenizers without a limit state a huge one.
NO_LIMIT = 10**8
_NAMES = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")
# These number their positions from after the padding id.
_OFFSET_POSITIONS = ("roberta", "xlm-roberta", "camembert", "longformer", "mpnet")
# Their relative positions set no limit.
_T5_FAMILY = ("t5", "mt5", "umt5", "longt5", "switch_transformers")
# The longest inputs that they were trained on. LongT5's `n_positions` is only that of its pretraining.
_T5_WINDOW, _LONG_T5_WINDOW = 512, 16_384


def position_limit(model_type: str, config: dict[str, Any], side: str) -> int | None:
    """The most tokens that the "encoder" or "decoder" can hold. A model with one stack has it as both."""
    if model_type in _T5_FAMILY:
        return None
    limit = _stated(config, side) or _stated(_with_defaults(model_type, config), side)
    if limit and model_type in _OFFSET_POSITIONS:
        return limit - config.get("pad_token_id", 1) - 1
    return limit


def trained_window(model_type: str, config: dict[str, Any], tokenizer_config: dict[str, Any]) -> int:
    """The window of a model whose positions set no limit."""
    stated = int(tokenizer_config.get("model_max_length", NO_LIMIT))
    if model_type == "longt5":
        return max(_LONG_T5_WINDOW, config.get("n_positions", 0))
    return config.get("n_positions") or (stated if stated < NO_LIMIT else _T5_WINDOW)


def _stated(config: dict[str, Any], side: str) -> int | None:
    for part in (side, "text_config"):
        if isinstance(config.get(part), dict):
            config = config[part]
    return next(filter(None, map(config.get, (f"max_{side}_position_embeddings", *_NAMES))), None)


def _with_defaults(model_type: str, config: dict[str, Any]) -> dict[str, Any]:
    """A saved config may leave out what its class has by default, as Gemma 3's does with its window."""
    classes = require("transformers", "models").CONFIG_MAPPING
    return classes[model_type].from_dict(config).to_dict() if model_type in classes else {}
