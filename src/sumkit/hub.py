"""Files of a model, from a folder, the Hugging Face cache or the hub, in that order.

A hub name may end in `@revision`: a branch, a tag or a commit.
"""

from http import HTTPStatus
from pathlib import Path

from sumkit.errors import ModelError

CONFIG = "config.json"
TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
# What older models have instead of a tokenizer.json.
SENTENCEPIECE_FILES = ("spiece.model", "sentencepiece.bpe.model", "spm.model", "tokenizer.model")
VOCABULARY_FILES = ("vocab.json", "merges.txt", "vocab.txt", *SENTENCEPIECE_FILES)
# The hub answers a private model and a misspelt one alike.
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
# People set a huge time-out to mean none, and the hub's HTTP client overflows on one of 25 days.
LONGEST_TIMEOUT = 24 * 60 * 60


class DownloadError(ModelError):
    """The name may be right, but the hub could not deliver the file."""


def split_revision(model: str) -> tuple[str, str | None]:
    """The name and the revision, if it has one. A folder's name may hold an `@`."""
    name, _, revision = model.partition("@")
    return (name, revision) if revision and not Path(model).expanduser().is_dir() else (model, None)


def find_file(model: str, filename: str) -> Path | None:
    """The local path of one file of `model`, or None if the model has no such file.

    A cached file is used without asking the network.
    """
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder / filename if (folder / filename).is_file() else None

    import huggingface_hub
    from huggingface_hub import constants, errors

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_TIMEOUT)
    name, revision = split_revision(model)
    try:
        cached = huggingface_hub.try_to_load_from_cache(name, filename, revision=revision)
        if cached is not None:
            return Path(cached) if isinstance(cached, str) else None
        return Path(huggingface_hub.hf_hub_download(name, filename, revision=revision))
    except errors.RemoteEntryNotFoundError:
        return None
    except errors.RevisionNotFoundError as error:
        raise ModelError(
            f"'{name}' has no revision '{revision}'. Give one of its branches, tags or commits after the @."
        ) from error
    except Exception as error:  # Its HTTP client and its Xet client share no narrower class.
        has_not_begun = isinstance(error, errors.LocalEntryNotFoundError)
        cause = (error.__cause__ or error) if has_not_begun else error
        status = cause.response.status_code if isinstance(cause, errors.HfHubHTTPError) else None
        # A mirror may not say whether it is the file or the model that it lacks.
        if status == HTTPStatus.NOT_FOUND and filename != CONFIG and find_file(model, CONFIG):
            return None
        if status in _REFUSALS or isinstance(error, errors.HFValidationError):
            raise ModelError(
                f"'{model}' is neither a folder nor a model that the Hugging Face hub will serve. "
                "Check the spelling; for a private or gated model, run `hf auth login` first."
            ) from error
        problem, fix = _explain(cause, status, has_not_begun)
        raise DownloadError(
            f"Cannot download {filename} of '{model}': {problem}. {fix}, or give a folder that holds it."
        ) from error


def _explain(cause: BaseException, status: int | None, has_not_begun: bool) -> tuple[str, str]:
    """What went wrong with a download, and what to do about it."""
    detail = str(cause).partition("\n")[0].rstrip(".") or type(cause).__name__
    # By name, since the HTTP client is another package in each major version of huggingface_hub.
    if type(cause).__name__ == "ProxyError" or status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return (
            f"the proxy refused ({status or detail})",
            "Check the address, user and password in HTTPS_PROXY",
        )
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return "the hub has had too many requests from here (429)", "Wait a few minutes, run `hf auth login`"
    if status:
        return f"the hub answered with error {status}", "Try again later"
    if has_not_begun:
        detail = "HF_HUB_OFFLINE is set" if type(cause).__name__ == "OfflineModeIsEnabled" else detail
        return f"it is not cached, and the Hugging Face hub cannot be reached ({detail})", "Connect once"
    if isinstance(cause, OSError) and cause.errno:
        return f"it cannot be stored ({detail})", "Set HF_HOME to a writable folder with free space"
    return f"the download was interrupted ({detail})", "Run it again"
