"""`sumkit study`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import sumkit
from sumkit.cli import options


def study_command(
    kind: Annotated[str, Argument(metavar="KIND", help="filtering, extractivity or copying.")],
    config: Annotated[Path, Argument(metavar="CONFIG.toml", help="See examples/studies.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="For models, cells and results.")],
    as_json: options.Json = False,
) -> None:
    """Run one of the papers' experiments, with controls. Run it again to resume."""
    result = sumkit.study(kind, config, output)
    sys.stdout.buffer.write(
        (result.to_json() if as_json else result.to_text(color=sys.stdout.isatty())).encode()
    )
    sys.stdout.flush()
    logging.getLogger("sumkit").info("Saved. Open %s in a browser.", output / "report.html")
