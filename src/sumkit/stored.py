"""The manifest of a stored filter or model: its format version, its method and its settings."""

import json
from pathlib import Path
from typing import Any

from sumkit.errors import ModelError

# Raise this, and add a migration to `read_manifest`, whenever older folders would be misread. Coverage
# filters depend on the meaning and order of their features, and on the hashes and stems of words.
# Version 2 appended features and settings to coverage filters, so version 1 is read as it is.
FORMAT_VERSION = 2
# Networks and studies have not changed, and say so, which lets earlier releases open them.
NETWORK_FORMAT_VERSION = 1
MANIFEST = "sumkit.json"


def write_manifest(folder: Path, method: str, settings: dict[str, Any]) -> None:
    version = FORMAT_VERSION if method == "coverage" else NETWORK_FORMAT_VERSION
    manifest = {"format_version": version, "method": method, "settings": settings}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> tuple[str | None, dict[str, Any]]:
    """The method and settings. A folder that sumkit did not train has neither."""
    if not (folder / MANIFEST).exists():
        return None, {}
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"{folder} has format version {manifest['format_version']}, and this sumkit reads up to "
                f"{FORMAT_VERSION}. Upgrade sumkit."
            )
        return manifest["method"], dict(manifest["settings"])
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{folder / MANIFEST} is damaged ({error}). Copy or train it again.") from error
