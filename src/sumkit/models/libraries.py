"""torch and transformers. Importing this without the `models` extra says how to install it."""

from collections.abc import Iterator
from contextlib import contextmanager

from sumkit.errors import require

torch = require("torch", "models")
transformers = require("transformers", "models")


@contextmanager
def quietly() -> Iterator[None]:
    """Hold back transformers' bars and advice, which concern settings that sumkit has already handled."""
    logging = transformers.utils.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
