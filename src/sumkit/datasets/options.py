"""The options that say which rows and columns of a dataset are read."""

from sumkit.options import Options, option, options

DATASETS = "Datasets"


@options(DATASETS)
class RowOptions(Options):
    split: str | None = option(default=None, help="The split of a folder or hub dataset, or an Excel sheet.")
    config: str | None = option(default=None, help="The configuration of a Hugging Face dataset.")
    limit: int | None = option(default=None, at_least=1, help="Read only this many rows.")
    skip_bad_rows: bool = option(
        default=False, help="List rows that cannot be read and go on, instead of stopping."
    )


@options(DATASETS)
class DocumentColumnOptions(Options):
    document_column: str | None = option(default=None, help="The documents' column, if not a usual name.")


@options(DATASETS)
class SummaryColumnOptions(Options):
    summary_column: str | None = option(default=None, help="The summaries' column, if not a usual name.")


@options(DATASETS)
class IdColumnOptions(Options):
    id_column: str | None = option(default=None, help="The ids' column. Without one, rows count from 1.")


@options(DATASETS)
class ColumnOptions(IdColumnOptions, SummaryColumnOptions, DocumentColumnOptions):
    """The keywords of `find_columns`, as `RowOptions` are those of `open_dataset`."""
