"""Progress on standard error: a bar on a terminal, and otherwise a note every ten seconds."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

logger = logging.getLogger("sumkit")


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the number of rows just done. It follows the logger's level."""
    if logger.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from tqdm import tqdm
        from tqdm.contrib.logging import logging_redirect_tqdm

        with logging_redirect_tqdm([logger]), tqdm(desc=label, total=total, unit=" rows", leave=False) as bar:
            yield bar.update
        return
    done, last_note = 0, time.monotonic()

    def advance(rows: int) -> None:
        nonlocal done, last_note
        done += rows
        if time.monotonic() - last_note >= 10:
            logger.info("%s: %s%s rows", label, f"{done:,}", f" of {total:,}" if total else "")
            last_note = time.monotonic()

    yield advance
