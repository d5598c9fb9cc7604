"""`sumkit.study`."""

from contextlib import closing
from pathlib import Path

from sumkit.errors import InputError
from sumkit.jobs.journal import Journal
from sumkit.jobs.workspace import workspace
from sumkit.options import PathLike
from sumkit.stored import read_manifest, write_manifest
from sumkit.studies.config import Section
from sumkit.studies.copying import CopyingStudy
from sumkit.studies.corpus import CorpusPlan
from sumkit.studies.extractivity import ExtractivityStudy
from sumkit.studies.filtering import FilteringStudy
from sumkit.studies.lab import Lab
from sumkit.studies.report import Study

_STUDIES: dict[str, type[FilteringStudy | ExtractivityStudy | CopyingStudy]] = {
    "filtering": FilteringStudy,
    "extractivity": ExtractivityStudy,
    "copying": CopyingStudy,
}


def study(kind: str, config: PathLike, output: PathLike) -> Study:
    """Run the "filtering", "extractivity" or "copying" study that a TOML file describes.

    The folder `output` keeps every trained model and finished cell. Run again, after an interruption or a
    change to the file, the study does only what is missing.
    """
    if kind not in _STUDIES:
        raise InputError(f"The study {kind!r} is not known. Choose from {', '.join(_STUDIES)}.")
    folder, method = Path(output), f"{kind} study"
    if folder.is_file() or (any(folder.glob("[!.]*")) and read_manifest(folder)[0] != method):
        raise InputError(f"{output} holds something other than a {method}. Choose a new folder.")
    settings = Section.read(Path(config))
    data = CorpusPlan(settings.table("data", required=True))
    plan = _STUDIES[kind](settings)
    settings.finish()

    folder.mkdir(parents=True, exist_ok=True)
    with workspace(folder), closing(Journal(folder / "cache" / "cells.sqlite")) as journal:
        write_manifest(folder, method, {})
        result = plan.run(Lab(folder, data.prepare(folder / "data"), journal))
        result.save(folder)
    return result
