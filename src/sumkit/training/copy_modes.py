"""The values of `copy`: the head that each trains, and what guides its copy distribution."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from sumkit.copying.labels import gold_tokens, label_scores
from sumkit.models.copy_heads import Source
from sumkit.models.copy_model import IGNORED, CopyOutput
from sumkit.models.libraries import torch
from sumkit.training.method import Batch, Losses

_EPSILON = 1e-12  # keeps the log of no attention finite


def _divergence(wanted: Any, found: Any) -> Any:
    return (torch.xlogy(wanted, wanted) - wanted * (found + _EPSILON).log()).sum(dim=-1)


def _from_labels(copying: Any, source: Source, batch: Batch, form: str) -> Any:
    """Equation 5's term, summed over the target tokens."""
    scores = label_scores(batch, form, partial(torch.arange, device=copying.device))
    wanted = scores.masked_fill(source.mask[:, None, :] == 0, -torch.inf).softmax(dim=-1)  # M
    return (_divergence(wanted, copying) * (batch["labels"] != IGNORED)).sum()


def _from_centrality(copying: Any, source: Source, batch: Batch, form: str) -> Any:
    """SAGCopy's term. A summary counts once for each of its tokens, as it does in the NLL."""
    is_real = batch["labels"] != IGNORED
    tokens = is_real.sum(dim=1)
    mean = (copying * is_real[..., None]).sum(dim=1) / tokens[:, None]
    return (_divergence(source.centrality, mean) * tokens).sum()


class CopyMode(NamedTuple):
    variant: str
    divergence: Callable[[Any, Source, Batch, str], Any]  # logged as `kl`
    is_guided: bool  # whether the loss holds that divergence

    def losses(self, output: CopyOutput, source: Source, batch: Batch, form: str, weight: float) -> Losses:
        is_real = batch["labels"] != IGNORED
        tokens, nll, copying = is_real.sum(), output.token_losses.sum(), output.copy_attention
        kl = self.divergence(copying, source, batch, form)
        # Measured on whole fragments in either form, so that all models can be compared.
        gold = gold_tokens(batch, "paper", partial(torch.arange, device=tokens.device))
        return {
            "loss": (nll + weight * kl if self.is_guided else nll, tokens),
            "nll": (nll, tokens),
            "kl": (kl, tokens),
            "gate": ((output.gate * is_real).sum(), tokens),
            "copied": ((output.copied * is_real).sum(), tokens),
            "gold": ((copying.detach() * gold).sum(), (batch["paper_end"] > 0).sum()),
        }


# "none" has no entry.
COPY_MODES = {
    "attention": CopyMode("attention", _from_labels, is_guided=False),
    "labels": CopyMode("attention", _from_labels, is_guided=True),
    "sagcopy": CopyMode("sagcopy", _from_centrality, is_guided=True),
    "coconet": CopyMode("coconet", _from_labels, is_guided=False),
}
