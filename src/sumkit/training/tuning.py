"""Fine-tuning a part of a summarizer: only its copy head, or low-rank adapters (LoRA, Hu et al. 2021)."""

from pathlib import Path
from typing import Any

from sumkit.errors import require
from sumkit.jobs.ragged import Ragged
from sumkit.models.copy_model import States
from sumkit.models.libraries import torch
from sumkit.training.state_cache import StateCache
from sumkit.training.summarizer import SummarizerMethod

_LORA_ALPHA = 32  # An adapter's output is scaled by this over its rank.


class FrozenMethod(SummarizerMethod):
    """Without a head nothing is trained, which gives a study its baseline."""

    _cache: StateCache

    def use_cache(self, folder: Path, *examples: Ragged) -> None:
        vars(self)["_cache"] = StateCache(folder / "states", self.checkpoint)  # The settings are read-only.
        if self._mode:
            self._cache.check_room(*examples)

    def load(self) -> Any:
        model = super().load().requires_grad_(False)
        if self._mode:
            model.copy_head.requires_grad_(True)
        return model

    def states(self, model: Any, ids: Any, mask: Any, labels: Any) -> States:
        return self._cache.states(model, ids, mask, labels)


class LoraMethod(SummarizerMethod):
    """Every linear layer of the encoder and decoder gets an adapter. A copy head is trained whole."""

    def check_model(self) -> None:
        require("peft", "models")
        super().check_model()

    def load(self) -> Any:
        peft, model = require("peft", "models"), super().load()
        inside = {*model.get_encoder().modules(), *model.get_decoder().modules()}
        layers = [
            name
            for name, module in model.named_modules()
            if isinstance(module, torch.nn.Linear) and module in inside
        ]
        config = peft.LoraConfig(r=self.lora_rank, lora_alpha=_LORA_ALPHA, target_modules=layers)
        model = peft.get_peft_model(model, config)
        if self._mode:
            model.copy_head.requires_grad_(True)
        return model

    def fast_parameters(self, model: Any) -> list[Any]:
        """Adapters start at zero, as a head does."""
        return [parameter for parameter in model.parameters() if parameter.requires_grad]

    def merged(self, model: Any) -> Any:
        return model.merge_and_unload()


# By `tune`.
SUMMARIZER_METHODS = {"all": SummarizerMethod, "head": FrozenMethod, "lora": LoraMethod}
