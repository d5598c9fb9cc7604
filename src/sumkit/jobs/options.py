"""The options that say where a job runs."""

from sumkit.options import Options, option, options


@options("Where it runs")
class RunnerOptions(Options):
    workers: int | None = option(
        default=None, at_least=1, if_unset="all", changes_result=False, help="The cores to use."
    )
    ray: str | None = option(
        default=None,
        metavar="ADDRESS",
        changes_result=False,
        help="Run on this Ray cluster: auto, or HOST:PORT.",
    )
