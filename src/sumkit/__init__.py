"""Filter, summarize, audit and evaluate long text for summarization models."""

import lazy_loader

__version__ = "0.1.0"

# The names in __init__.pyi load on first use, so that `import sumkit` and `sumkit --help` stay instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
