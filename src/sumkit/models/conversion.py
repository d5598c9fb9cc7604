"""The cache of checkpoints converted for ONNX Runtime and CTranslate2."""

import hashlib
import logging
import os
import shutil
import time
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from huggingface_hub import cached_assets_path

from sumkit.errors import ModelError, require
from sumkit.models.checkpoint import HASH_LENGTH, Checkpoint
from sumkit.models.ctranslate2_files import write_files

log = logging.getLogger("sumkit")

# Raise this when a change here makes earlier conversions wrong.
_FORMAT = 1
_MAX_NAME_LENGTH = 60  # of the model's name in its folder's name


def converted(checkpoint: Checkpoint, precision: str, engine: str) -> Path:
    """The folder of the converted model, which is made if these weights have none yet."""
    origin = hashlib.sha256(os.fsencode(checkpoint.folder.resolve())).hexdigest()[:HASH_LENGTH]
    # CTranslate2's files belong to one release of it, and ONNX is a standard.
    library = f"ctranslate2-{require(engine, 'models').__version__}" if engine == "ctranslate2" else engine
    version = f"{checkpoint.revision}-{library}-format-{_FORMAT}"
    try:
        home = cached_assets_path(
            "sumkit", engine, f"{Path(checkpoint.name).name[:_MAX_NAME_LENGTH]}-{origin}"
        )
        target = home / f"{version}-{precision}"
        if not _is_whole(target):
            with _wait_for(FileLock(home / "lock"), checkpoint.name):
                if not _is_whole(target):
                    _remove_stale(home, checkpoint.revision, target)
                    _convert(checkpoint, precision, engine, target)
    except OSError as error:
        raise ModelError(
            f"Cannot store the converted {checkpoint.name}: {error}. "
            "Set HF_ASSETS_CACHE to a writable folder with free space, or use `engine='torch'`."
        ) from error
    return target


def _is_whole(folder: Path) -> bool:
    """Whether each file has the size it was written with. A full disk or a cleaner can break that."""
    try:
        return (folder / "sizes").read_text() == _sizes(folder)
    except FileNotFoundError:
        return False


def _sizes(folder: Path) -> str:
    return " ".join(
        str(file.stat().st_size)
        for file in sorted(folder.iterdir())
        if file.suffix in (".bin", ".json", ".onnx")
    )


def _wait_for(lock: FileLock, name: str) -> Any:
    try:
        return lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another process to finish converting %s.", name)
        return lock.acquire()


def _remove_stale(home: Path, revision: str, target: Path) -> None:
    """Remove what an interrupted run left, and conversions of weights that have since changed."""
    for entry in home.iterdir():
        if entry.is_dir() and (entry == target or not entry.name.startswith(revision)):
            shutil.rmtree(entry)


def _convert(checkpoint: Checkpoint, precision: str, engine: str, target: Path) -> None:
    started = time.perf_counter()
    log.info("Converting %s to %s for this CPU. Later runs skip this step.", checkpoint.name, precision)
    from sumkit.models.libraries import quietly
    from sumkit.models.loading import load_generator

    model = load_generator(checkpoint, "float32")
    log.info("Read the weights. Writing the converted model to %s", target.parent)
    partial = target.with_name("partial")
    try:
        with quietly():
            if engine == "onnx":
                from sumkit.models.bart_graphs import write_graphs

                write_graphs(model, precision, partial)
            else:
                write_files(checkpoint, model, precision, partial)
        (partial / "sizes").write_text(_sizes(partial))
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    log.info("Converted in %.0f s.", time.perf_counter() - started)
