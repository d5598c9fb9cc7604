"""A frozen model's states for each example: computed when first needed, and then read from disk.

They depend on neither the head nor the seed, so every run on one model can share a folder.
"""

import shutil
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sumkit.errors import InputError, require
from sumkit.jobs.journal import fingerprint
from sumkit.jobs.ragged import Ragged
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.copy_heads import Source
from sumkit.models.copy_model import IGNORED, States
from sumkit.models.libraries import torch

tensor_files = require("safetensors.torch", "models")

_HALF_BYTES = 2  # States are normalized and attention is at most 1, so float16 holds both.


@dataclass(frozen=True)
class StateCache:
    folder: Path
    checkpoint: Checkpoint

    def check_room(self, *examples: Ragged) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # States give their text away.
        width, needed = self.checkpoint.config["d_model"], 0
        for ragged in examples:
            source, target = ragged.lengths("input_ids"), ragged.lengths("labels")
            needed += _HALF_BYTES * int(((source + target) * width + source**2).sum())
        room = shutil.disk_usage(self.folder).free
        room += sum(file.stat().st_size for file in self.folder.glob("*.safetensors"))
        if needed > room:
            raise InputError(
                f"The model's states need {needed / 1e9:,.1f} GB, and their disk has {room / 1e9:,.1f}. "
                "Train on fewer pairs with `limit`, put `cache` on a larger disk, or use `tune='lora'`."
            )

    def states(self, model: Any, ids: Any, mask: Any, labels: Any) -> States:
        """What `model.states` gives for this batch, without dropout and to float16's precision."""
        rows = [
            self._read(model, source[is_real == 1], target[target != IGNORED])
            for source, is_real, target in zip(ids, mask, labels, strict=True)
        ]
        encoded, decoded, losses = (
            _stacked([row[name] for row in rows]) for name in ("encoded", "decoded", "losses")
        )
        graph = _stacked([row["graph"] for row in rows]) if model.copy_head.reads_graph else None
        return States(Source(ids, mask, encoded, graph), decoded, losses)

    def _read(self, model: Any, ids: Any, labels: Any) -> Any:
        device = ids.device.type
        precision = torch.is_autocast_enabled(device) and str(torch.get_autocast_dtype(device))
        made_from = fingerprint(self.checkpoint.revision, precision, ids.tolist(), labels.tolist())
        file = self.folder / f"{made_from}.safetensors"
        if not file.exists():
            # Several processes may write one example at once, so each has its temporary name.
            temporary = file.with_suffix(f".{uuid.uuid4().hex}.partial")
            tensor_files.save_file(_computed(model, ids[None], labels[None]), temporary)
            temporary.replace(file)
        return tensor_files.load_file(file, str(ids.device))


@torch.no_grad()
def _computed(model: Any, ids: Any, labels: Any) -> dict[str, Any]:
    """One example alone, so that its states do not depend on the batch that first asked for them."""
    source, decoded, losses = model.eval().states(ids, None, labels, for_any_head=True)
    halved = {"encoded": source.encoded, "graph": source.graph, "decoded": decoded}
    return {name: tensor[0].half() for name, tensor in halved.items()} | {"losses": losses[0].float()}


def _stacked(tensors: Sequence[Any]) -> Any:
    """In float32, and padded with zeros along every axis."""
    shape = map(max, zip(*(tensor.shape for tensor in tensors), strict=True))
    batch = torch.zeros(len(tensors), *shape, device=tensors[0].device)
    for row, tensor in zip(batch, tensors, strict=True):
        row[tuple(map(slice, tensor.shape))] = tensor
    return batch
