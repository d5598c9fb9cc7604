"""`sumkit.study`."""

from contextlib import closing
from pathlib import Path

from sumkit.errors import InputError
from sumkit.jobs.journal import Journal
from sumkit.jobs.workspace import workspace
from sumkit.options import takes
from sumkit.stored import read_manifest, write_manifest
from sumkit.studies.config import blamed
from sumkit.studies.copying import CopyingStudy
from sumkit.studies.extractivity import ExtractivityStudy
from sumkit.studies.filtering import FilteringStudy
from sumkit.studies.lab import Lab
from sumkit.studies.options import StudyOptions
from sumkit.studies.report import FILES, Study, study_folder

_STUDIES: dict[str, type[FilteringStudy | ExtractivityStudy | CopyingStudy]] = {
    "filtering": FilteringStudy,
    "extractivity": ExtractivityStudy,
    "copying": CopyingStudy,
}


@takes(StudyOptions)
def study(options: StudyOptions) -> Study:
    """Run the study that a TOML file describes.

    The folder `output` keeps every trained model and finished cell. Run again, after an interruption or a
    change to the file, the study does only what is missing.
    """
    folder, method = Path(options.output), f"{options.kind} study"
    if folder.is_file() or (any(folder.glob("[!.]*")) and read_manifest(folder)[0] != method):
        raise InputError(f"{folder} holds something other than a {method}. Choose a new folder.")
    study_folder(folder).check(FILES)
    plan = _STUDIES[options.kind].read(Path(options.config))
    with blamed(options.config):
        sources = plan.data.open()
        plan.check()

    folder.mkdir(parents=True, exist_ok=True)
    with workspace(folder), closing(Journal(folder / "cache" / "cells.sqlite")) as journal:
        write_manifest(folder, method, {})
        result = plan.run(Lab(folder, plan.data.prepare(sources, folder / "data"), journal))
        result.save(folder)
    return result
