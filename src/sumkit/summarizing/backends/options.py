"""The options of a model that is called and waited for: a service, or a Python function."""

from sumkit.options import Options, option, options
from sumkit.summarizing.backends.endpoint import parse_endpoint

DEFAULT_WINDOW, DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT, DEFAULT_RETRIES = 8192, 8, 600, 4


@options("A service or a function as the model")
class ServiceOptions(Options):
    endpoint: str | None = option(
        default=None,
        check=parse_endpoint,
        is_secret=True,
        metavar="URL",
        help="An OpenAI-compatible service to send the text to, such as http://localhost:11434/v1.",
    )
    api_key_env: str | None = option(
        default=None,
        is_secret=True,
        if_unset="OPENAI_API_KEY, for OpenAI and the host of OPENAI_BASE_URL only",
        help="The environment variable that holds the service's key.",
    )
    api_key: str | None = option(default=None, is_secret=True, python_only=True, help="The key itself.")
    window: int | None = option(
        default=None,
        at_least=1,
        if_unset=f"{DEFAULT_WINDOW} for a service",
        help="The tokens that the model holds, with its answer.",
    )
    concurrency: int | None = option(
        default=None,
        at_least=1,
        at_most=512,
        changes_result=False,
        if_unset=f"{DEFAULT_CONCURRENCY}, or 1 for a function that is not async",
        help="The most requests at once.",
    )
    timeout: float | None = option(
        default=None,
        at_least=0.001,
        at_most=86_400,
        changes_result=False,
        metavar="SECONDS",
        if_unset=f"{DEFAULT_TIMEOUT} for a service",
        help="How long to wait for one answer.",
    )
    retries: int = option(
        default=DEFAULT_RETRIES, at_least=0, changes_result=False, help="Further tries of a failed request."
    )
    dry_run: bool = option(default=False, help="Count the requests and tokens, and send nothing.")
    model_name: str | None = option(
        default=None,
        python_only=True,
        help="A name for a function, which lets its runs resume. Change it when the function changes.",
    )
