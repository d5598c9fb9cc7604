"""The papers' full-size files, as they stand, with tiny stand-ins for their models and data."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import sumkit
from sumkit.datasets.sources import open_dataset
from sumkit.studies.copying import CopyingStudy
from sumkit.training.callback import CheckpointCallback

EXAMPLES = Path(__file__).parents[2] / "examples" / "studies"
FULL_SIZE = sorted(file.name for file in EXAMPLES.glob("*.toml") if "at full size" in file.read_text())


class Stepped(Exception):
    pass


@pytest.fixture(scope="module")
def folder(build, tmp_path_factory):
    """A model's name that is a folder beside the study's file is read from there."""
    folder = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("full") / "studies")
    build("roberta", folder / "google-bert/bert-base-uncased", max_position_embeddings=514)
    build("bart", folder / "facebook/bart-base", max_position_embeddings=1024)
    build("bart", folder / "facebook/bart-large-cnn", max_position_embeddings=1024)
    # The real one is published without safetensors.
    large = build("bart", folder / "facebook/bart-large", max_position_embeddings=1024)
    torch.save(load_file(large / "model.safetensors"), large / "pytorch_model.bin")
    (large / "model.safetensors").unlink()
    return folder


def test_all_seven_are_found():
    assert len(FULL_SIZE) == 7


@pytest.mark.parametrize("name", FULL_SIZE)
def test_it_loads_and_takes_its_first_steps(folder, pairs, tmp_path, monkeypatch, name):
    starts = iter(range(0, 1000, 12))

    def stop(self, args, state, control, **_):
        if state.global_step == 2:
            raise Stepped

    def stand_in(source, **_):
        return open_dataset(source if Path(source).exists() else pairs(12, next(starts)))

    monkeypatch.setenv("SUMKIT_CORPORA", str(tmp_path))
    monkeypatch.setattr("sumkit.studies.corpus.open_dataset", stand_in)
    monkeypatch.setattr(
        "huggingface_hub.try_to_load_from_cache", lambda *given: pytest.fail(f"No stand-in: {given}")
    )
    # A frozen model's baseline takes no step, so it is scored before any head trains.
    monkeypatch.setattr(CopyingStudy, "measures", lambda _: {"check_model": "lexical"})
    monkeypatch.setattr(CheckpointCallback, "on_step_begin", stop)
    with pytest.raises(Stepped):
        sumkit.study(name.split("-")[0], folder / name, tmp_path / "out")
