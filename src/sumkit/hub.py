"""Files of a model, from a folder, the Hugging Face cache or the hub, in that order."""

from pathlib import Path

from sumkit.errors import ModelError

_CONFIG = "config.json"


def find_file(model: str, filename: str) -> Path | None:
    """The local path of one file of `model`, or None if the model has no such file.

    A cached file is used without asking the network.
    """
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder / filename if (folder / filename).is_file() else None

    import huggingface_hub
    from huggingface_hub import errors

    try:
        cached = huggingface_hub.try_to_load_from_cache(model, filename)
        if cached is not None:
            return Path(cached) if isinstance(cached, str) else None
        return Path(huggingface_hub.hf_hub_download(model, filename))
    except errors.RemoteEntryNotFoundError:
        return None
    except (errors.HFValidationError, errors.HfHubHTTPError) as error:
        raise _unknown(model) from error
    except errors.LocalEntryNotFoundError as error:
        answer = error.__cause__
        if isinstance(answer, errors.HfHubHTTPError) and answer.response.status_code < 500:
            # A mirror may not say whether it is the file or the model that it lacks.
            if answer.response.status_code == 404 and filename != _CONFIG and find_file(model, _CONFIG):
                return None
            raise _unknown(model) from error
        raise ModelError(
            f"'{model}' is not in the local cache, and the Hugging Face hub cannot be reached. "
            "Connect once to download it, or give the path of a folder that holds it."
        ) from error


def _unknown(model: str) -> ModelError:
    return ModelError(
        f"'{model}' is neither a folder nor a model that the Hugging Face hub will serve. "
        "Check the spelling; for a private or gated model, run `hf auth login` first."
    )
