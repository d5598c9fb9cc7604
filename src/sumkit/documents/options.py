"""The options for reading documents."""

from sumkit.options import Options, option, options


@options("Documents")
class DocumentOptions(Options):
    whole_page: bool = option(
        default=False, help="Read all that a web page shows, with menus and comments, not only its article."
    )
