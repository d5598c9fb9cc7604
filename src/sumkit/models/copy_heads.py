"""The copy head (Ge et al. 2023, equation 4, and the gate of See et al. 2017), and two variants of it.

In the shapes, b is the batch, t the target, s the source, h the heads, k a head's width and d the model's.
"""

import math
from typing import Any, NamedTuple

from sumkit.models.libraries import torch

functional = torch.nn.functional

# With its weights at zero the gate is all but shut, so a fresh head changes nothing. Less would not do: a
# pretrained model gives some right tokens so little that even a 0.1% pointer moves its loss.
_GATE_OFFSET = 12.0
_MAX_DISTANCE = 16  # tokens; CoCoNet takes all farther ones to be this far
_LEAST_DEVIATION = 0.01  # tokens; keeps the normal density finite


class Source(NamedTuple):
    """A batch of documents, as a head reads it."""

    ids: Any  # b × s
    mask: Any  # b × s
    encoded: Any  # b × s × d
    graph: Any = None  # b × s × s: the last encoder layer's self-attention, and 0 to and from padding

    @property
    def centrality(self) -> Any:
        """b × s: each token's share of all the attention that is paid."""
        received = self.graph.sum(dim=1)
        return received / received.sum(dim=-1, keepdim=True)


class CopyHead(torch.nn.Module):  # type: ignore[name-defined]
    reads_graph = False

    def __init__(self, width: int, heads: int, head_width: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = torch.nn.Linear(width, heads * head_width)
        self.key = torch.nn.Linear(width, heads * head_width, bias=False)
        self.gate = torch.nn.Linear(2 * width, 1)

    def keys(self, source: Source) -> Any:
        """b × s × hk. They stay the same while a summary is written."""
        return self.key(source.encoded)

    def distribution(self, attention: Any, source: Source, previous: Any) -> Any:
        """Where to copy from, given the attention."""
        return attention

    def forward(self, decoded: Any, source: Source, keys: Any, previous: Any = None) -> tuple[Any, Any]:
        """The copy distribution (b × t × s) and the gate's logit (b × t), both in float32.

        `previous` (b × s) is the distribution of the step before these, if there was one.
        """
        queries = self.query(decoded).unflatten(-1, (self.heads, -1)).transpose(1, 2)  # b × h × t × k
        keys = keys.unflatten(-1, (self.heads, -1)).permute(0, 2, 3, 1)  # b × h × k × s
        scores = (queries * queries.shape[-1] ** -0.5) @ keys
        scores = scores.masked_fill(source.mask[:, None, None, :] == 0, torch.finfo(scores.dtype).min)
        attention = scores.softmax(dim=-1, dtype=torch.float32).mean(dim=1)  # α
        copying = self.distribution(attention, source, previous)
        context = copying.to(source.encoded.dtype) @ source.encoded  # b × t × d
        normal = [functional.layer_norm(states, states.shape[-1:]) for states in (decoded, context)]
        return copying, self.gate(torch.cat(normal, dim=-1)).squeeze(-1).float() + _GATE_OFFSET


class SAGCopyHead(CopyHead):
    """Xu et al. 2020: a token's key also says how central the token is."""

    reads_graph = True

    def __init__(self, width: int, heads: int, head_width: int) -> None:
        super().__init__(width, heads, head_width)
        self.centrality = torch.nn.Linear(1, heads * head_width, bias=False)  # w_p

    def keys(self, source: Source) -> Any:
        return super().keys(source) + self.centrality(source.centrality[..., None].to(source.encoded.dtype))


class CoCoNetHead(CopyHead):
    """Li et al. 2021: copying also moves on from what was last copied, to related and nearby tokens.

    c_t = g_t a_t + (1 − g_t) r_t, where r_t ∝ c_(t−1) T and T_ij = u_i S_ij + (1 − u_i) N(d_ij; σ_i).
    T is never built: every step would add an s × s matrix to its gradient.
    """

    reads_graph = True

    def __init__(self, width: int, heads: int, head_width: int) -> None:
        super().__init__(width, heads, head_width)
        self.relatedness = torch.nn.Linear(width, 1)  # u
        self.deviation = torch.nn.Linear(width, 1)  # σ
        # g is linear in [a_t H; r_t H], so its two halves are applied to H once, and not at every step.
        self.balance = torch.nn.Linear(width, 2)

    def distribution(self, attention: Any, source: Source, previous: Any) -> Any:
        related = self.relatedness(source.encoded).float().sigmoid().squeeze(-1)  # b × s
        near, far = self._by_distance(source, 1 - related)
        of_attention, of_history = self.balance(source.encoded).float().unbind(dim=-1)  # b × s
        steps = []
        with torch.autocast(attention.device.type, enabled=False):  # Rounding would build up over the steps.
            for copying in attention.unbind(dim=1):
                if previous is not None:
                    history = ((previous * related)[:, None] @ source.graph).squeeze(1)
                    history = history + (_neighbours(previous) * near).sum(dim=-1)
                    history = (history + (previous * far).sum(dim=-1, keepdim=True)) * source.mask
                    history = functional.normalize(history, p=1, dim=-1)  # r_t
                    share = (
                        (copying * of_attention + history * of_history).sum(dim=-1, keepdim=True).sigmoid()
                    )
                    copying = share * copying + (1 - share) * history
                steps.append(previous := copying)
        return torch.stack(steps, dim=1)

    def _by_distance(self, source: Source, weight: Any) -> tuple[Any, Any]:
        """weight_i N(d_ij; σ_i), as two parts that add up to it.

        `far` (b × s) is what token i gives to every token. `near` (b × s × window) is what token j gets
        beyond that from each of its neighbours.
        """
        half_length = source.mask.sum(dim=-1)[:, None, None] / 2
        deviation = (self.deviation(source.encoded).float().sigmoid() * half_length).clamp(
            min=_LEAST_DEVIATION
        )
        distances = torch.arange(-_MAX_DISTANCE, _MAX_DISTANCE + 1, device=weight.device)
        density = (-0.5 * (distances / deviation) ** 2).exp() / (deviation * math.sqrt(2 * math.pi))
        given = weight[..., None] * density  # b × s × window
        beyond = (given - given[..., :1]).transpose(1, 2)
        return _neighbours(beyond).diagonal(dim1=1, dim2=3).contiguous(), given[..., 0]


def _neighbours(values: Any) -> Any:
    """… × s becomes … × s × window: the values around each token, and 0 past the ends."""
    return functional.pad(values, (_MAX_DISTANCE, _MAX_DISTANCE)).unfold(-1, 2 * _MAX_DISTANCE + 1, 1)


# By the `copy_variant` of a model's config.
HEADS = {"attention": CopyHead, "sagcopy": SAGCopyHead, "coconet": CoCoNetHead}
