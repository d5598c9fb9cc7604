"""Where a trained filter or model may be saved."""

from collections.abc import Iterable
from pathlib import Path

from sumkit.errors import InputError
from sumkit.models.checkpoint import FILTER_FOLDER
from sumkit.options import PathLike
from sumkit.output_folder import OutputFolder
from sumkit.outputs import check_folder
from sumkit.stored import MANIFEST, read_manifest

_COVERAGE_FILES = (MANIFEST, "README.md", "filter.safetensors")
_MODEL_FILES = (
    *(MANIFEST, "README.md", "training.json", "config.json", "generation_config.json"),
    *("model.safetensors", "bertsum.safetensors", "chat_template.jinja"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
)


def training_folder(
    path: PathLike, method: str, inputs: Iterable[PathLike], *, holds_filter: bool = False
) -> OutputFolder:
    """The folder for what `method` learns. Only an earlier result of the same method is replaced."""
    check_folder(path)
    earlier, settings = read_manifest(Path(path))
    if earlier not in (None, method):
        raise InputError(f"{path} holds another kind of result ({earlier}). Choose a new folder.")
    earlier_files = _files(method, settings.get("scorer") == FILTER_FOLDER) if earlier else []
    folder = OutputFolder(Path(path), "train", lambda _: earlier_files)
    folder.check(_files(method, holds_filter), inputs)
    return folder


def _files(method: str, holds_filter: bool) -> list[str]:
    """Those that training may write."""
    of_filter = [f"{FILTER_FOLDER}/{name}" for name in (*_COVERAGE_FILES, *_MODEL_FILES) if holds_filter]
    return [*(_COVERAGE_FILES if method == "coverage" else _MODEL_FILES), *of_filter]
