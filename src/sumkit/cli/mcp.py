"""`sumkit mcp`."""

from sumkit.cli.command import Settings, command
from sumkit.integrations.options import ServerOptions
from sumkit.options import Options, options


@options()
class _NoPrinting(Options):
    """Standard output belongs to the protocol."""


@command("mcp", ServerOptions, _NoPrinting)
def mcp_command(settings: Settings, printing: _NoPrinting) -> None:
    """Let an agent filter, summarize and check the files under some folders.

    This is a Model Context Protocol server on standard input and output. The agent's client starts it.
    """
    from sumkit.integrations.mcp import serve

    serve(ServerOptions(**settings))
