"""Where a trained filter or model may be saved."""

from pathlib import Path

from sumkit.errors import InputError
from sumkit.outputs import check_folder, check_outputs
from sumkit.stored import read_manifest

_REPLACED = ("README.md", "config.json", "model.safetensors", "tokenizer.json", "training.json")


def check_destination(folder: Path, method: str) -> None:
    """Only an earlier result of the same method is replaced."""
    check_folder(folder)
    earlier, _ = read_manifest(folder)
    if earlier not in (None, method):
        raise InputError(f"{folder} holds another kind of result ({earlier}). Choose a new folder.")
    if earlier is None and (taken := [name for name in _REPLACED if (folder / name).exists()]):
        raise InputError(f"{folder} has a {taken[0]}, which training would replace. Choose a new folder.")


def check_inputs_survive(folder: Path, inputs: list[Path]) -> None:
    check_outputs([folder / name for name in _REPLACED], inputs)
