"""The options of `study`. The rest of a study's settings are in its file."""

from sumkit.options import Options, PathLike, option, options


@options()
class StudyOptions(Options):
    kind: str = option(
        kw_only=False,
        is_argument=True,
        choices=("filtering", "extractivity", "copying"),
        metavar="KIND",
        help="The experiment: filtering, extractivity or copying.",
    )
    config: PathLike = option(
        kw_only=False, is_argument=True, metavar="CONFIG.toml", help="The study's file. See examples/studies."
    )
    output: PathLike = option(
        kw_only=False,
        flags=["-o", "--output"],
        metavar="DIR",
        help="The folder for models, cells and results.",
    )
