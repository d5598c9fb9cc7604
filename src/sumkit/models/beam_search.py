"""One input's beam search, a step at a time, with the rules and results of transformers' `generate`."""

import math
from typing import Any

import numpy as np

from sumkit.jit import Floats
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.decoding import Decoding, banned_sequences
from sumkit.models.engine import Generated


class BeamSearch:
    """`beams` are the open hypotheses, best first, each from the start token on. With none, it is over."""

    def __init__(self, checkpoint: Checkpoint, decoding: Decoding) -> None:
        self._decoding, self._end_ids = decoding, list(checkpoint.end_ids)
        saved: dict[str, Any] = checkpoint.generation
        self._first, self._last = saved.get("forced_bos_token_id"), saved.get("forced_eos_token_id")
        self._banned = banned_sequences(saved)
        self._early_stopping = decoding.num_beams == 1 or saved.get("early_stopping", False)
        self.beams = [[checkpoint.start_id]]
        self._scores = np.zeros(1, np.float32)
        self._finished: list[tuple[float, Generated]] = []

    @property
    def best(self) -> Generated:
        return self._finished[0][1] if self._finished else Generated([], finished=False)

    def advance(self, logits: Floats) -> list[int]:
        """Extend the beams by a token, given a row of logits for each. Returns each new beam's parent."""
        decoding, length = self._decoding, len(self.beams[0])
        is_last = length == decoding.max_new_tokens
        forced = self._last if is_last and self._last is not None else self._first if length == 1 else None
        if forced is None:
            candidates = self._best_candidates(logits)
        else:
            candidates = [(score, parent, forced) for parent, score in enumerate(self._scores.tolist())]

        running = []
        for rank, (score, parent, token) in enumerate(candidates):
            if not (is_last or token in self._end_ids):
                running.append((score, parent, token))
            elif rank < decoding.num_beams:
                is_forced_end = is_last and self._last is not None
                ids = self.beams[parent][1:] + [token] * (not is_forced_end)
                output = Generated(ids, finished=not is_forced_end and token in self._end_ids)
                self._finished.append((score / length**decoding.length_penalty, output))
        self._finished = sorted(self._finished, key=lambda scored: -scored[0])[: decoding.num_beams]

        running = (
            running[: decoding.num_beams] if running and self._may_improve(running[0][0], length) else []
        )
        self.beams = [[*self.beams[parent], token] for _, parent, token in running]
        self._scores = np.array([score for score, _, _ in running], np.float32)
        return [parent for _, parent, _ in running]

    def _may_improve(self, score: float, length: int) -> bool:
        decoding = self._decoding
        if len(self._finished) < decoding.num_beams:
            return True
        if self._early_stopping == "never" and decoding.length_penalty > 0:
            length = decoding.max_new_tokens
        is_in_reach = score / length**decoding.length_penalty > self._finished[-1][0]
        return self._early_stopping is not True and is_in_reach

    def _best_candidates(self, logits: Floats) -> list[tuple[float, int, int]]:
        """(score, beam, token), best first: enough that every beam can go on if all the best ones end."""
        # Greedy decoding penalizes logits, and beam search their log-probabilities.
        scores = logits.copy() if self._decoding.num_beams == 1 else _log_softmax(logits)
        for row, beam in zip(scores, self.beams, strict=True):
            self._apply_rules(row, beam)
        scores += self._scores[:, None]
        count = min((1 + len(self._end_ids)) * self._decoding.num_beams, scores.size)
        # The first beam alone has that many as good, so only a few are left to sort.
        least = np.partition(scores[0], -count)[-count] if count <= scores.shape[1] else -math.inf
        found = np.flatnonzero(scores >= max(least, np.finfo(np.float32).min))
        found = found[np.argsort(-scores.flat[found], kind="stable")[:count]]
        beams, tokens = np.divmod(found, scores.shape[1])
        return list(zip(scores.flat[found].tolist(), beams.tolist(), tokens.tolist(), strict=True))

    def _apply_rules(self, scores: Floats, beam: list[int]) -> None:
        decoding = self._decoding
        if (penalty := decoding.repetition_penalty) != 1:
            scores[beam] = np.where(scores[beam] < 0, scores[beam] * penalty, scores[beam] / penalty)
        banned = [last for *opening, last in self._banned if _ends_with(beam, opening)]
        if size := decoding.no_repeat_ngram_size:
            opening = beam[len(beam) - size + 1 :]
            ends = range(size - 1, len(beam))
            banned += [beam[end] for end in ends if beam[end - size + 1 : end] == opening]
        if len(beam) <= decoding.min_new_tokens:
            banned += self._end_ids
        scores[banned] = -math.inf


def _ends_with(beam: list[int], tokens: list[int]) -> bool:
    return beam[len(beam) - len(tokens) :] == tokens


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted
