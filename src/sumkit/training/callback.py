"""When a training run logs, validates, saves and stops."""

import logging
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from sumkit.models.loading import torch, transformers

logger = logging.getLogger("sumkit")

_SECONDS_BETWEEN_SAVES = 600
_LOGS_PER_RUN, _MAX_STEPS_BETWEEN_LOGS = 20, 100
_FIRST_LOGGED_STEP = 5  # gives an early estimate of the time left
_SHOWN = ("loss", "nll", "kl", "gate", "copied", "gold", "accuracy")


def is_finished(state: Any, patience: int) -> bool:
    """Read from the log, which checkpoints keep, so that a resumed run stops where an unbroken one would."""
    losses = [entry["eval_loss"] for entry in state.log_history if "eval_loss" in entry]
    best = min(range(len(losses)), key=lambda index: (math.isnan(losses[index]), losses[index]), default=0)
    return state.global_step >= state.max_steps or len(losses) - 1 - best >= patience


class CheckpointCallback(transformers.TrainerCallback):  # type: ignore[name-defined]
    def __init__(self, eval_steps: int, patience: int) -> None:
        self._eval_steps, self._patience = eval_steps, patience
        self._is_interrupted = False

    @contextmanager
    def saving_on_interrupt(self) -> Iterator[None]:
        """Ctrl-C lets the step end and saves it. A second one stops at once."""

        def interrupt(*_: object) -> None:
            self._is_interrupted = True
            signal.signal(signal.SIGINT, usual)
            logger.info("Saving after this step. Press Ctrl-C again to stop without that.")

        usual = signal.getsignal(signal.SIGINT)
        # Several processes would each hear it at another step.
        listens = (
            threading.current_thread() is threading.main_thread() and not torch.distributed.is_initialized()
        )
        if listens:
            signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            if listens:
                signal.signal(signal.SIGINT, usual)

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._first_step, self._began = state.global_step, time.monotonic()
        self._last_save = self._began
        if state.global_step and state.is_world_process_zero:
            logger.info("Resuming from step %s.", f"{state.global_step:,}")

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        step, every = (
            state.global_step,
            min(max(state.max_steps // _LOGS_PER_RUN, 1), _MAX_STEPS_BETWEEN_LOGS),
        )
        control.should_evaluate = step % self._eval_steps == 0 or step >= state.max_steps
        control.should_log = control.should_evaluate or step % every == 0 or step == _FIRST_LOGGED_STEP
        is_due = torch.tensor(time.monotonic() - self._last_save > _SECONDS_BETWEEN_SAVES)
        if args.world_size > 1:  # They must agree, and their clocks need not.
            is_due = is_due.to(args.device, torch.uint8)
            torch.distributed.broadcast(is_due, src=0)
        control.should_save = control.should_evaluate or bool(is_due) or self._is_interrupted

    def on_evaluate(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_training_stop = is_finished(state, self._patience)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._last_save = time.monotonic()
        if self._is_interrupted:
            raise KeyboardInterrupt

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: Any) -> None:
        prefix = "eval_" * ("eval_loss" in logs)
        shown = ", ".join(f"{name} {logs[prefix + name]:.4g}" for name in _SHOWN if prefix + name in logs)
        if not shown or not state.is_world_process_zero:
            return
        step = f"Step {state.global_step:,} of {state.max_steps:,}"
        if prefix:
            logger.info("%s, validation: %s.", step, shown)
            return
        pace = (time.monotonic() - self._began) / (state.global_step - self._first_step)
        left = timedelta(seconds=round(pace * (state.max_steps - state.global_step)))
        logger.info("%s: %s. Up to about %s left.", step, shown, left)
