"""Tokenizers by a hosted model's name. The encoding is made up, and nothing is downloaded."""

import pytest
import requests
import tiktoken
import tiktoken.load
import tiktoken.registry

from sumkit import Filter, SumkitError
from sumkit.text.encodings import tiktoken_encoding
from sumkit.text.tokens import token_counter

TEXT = "The ferry ran all night. <|endoftext|> Gulls nest on the crane. The tide rose by a metre."


@pytest.fixture(autouse=True)
def no_network(monkeypatch, tmp_path):
    def refuse(address):
        raise requests.ConnectionError("a long story about connection pools")

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(tiktoken.load, "read_file", refuse)
    monkeypatch.setattr(tiktoken.registry, "ENCODINGS", {})


@pytest.mark.parametrize("name", ["o200k_base", "gpt-4o", "GPT-4o", "gpt-4o-mini-2024-07-18", "gpt-5", "o3"])
def test_an_encoding_or_a_model_counts_the_budget(name):
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"he": 256}
    encoding = tiktoken.Encoding(
        "o200k_base", pat_str=r" ?\S+|\s", mergeable_ranks=ranks, special_tokens={"<|endoftext|>": 257}
    )
    tiktoken.registry.ENCODINGS["o200k_base"] = encoding
    kept = Filter().select(TEXT, budget=60, tokenizer=name)
    assert 0 < kept.tokens == len(encoding.encode_ordinary(kept.text)) <= 60
    assert (kept.tokenizer, kept.document_tokens) == ("o200k_base", len(TEXT) - TEXT.count("he"))


def test_a_failed_download_is_one_message():
    with pytest.raises(SumkitError, match=r"Cannot download .*'cl100k_base'.*TIKTOKEN_CACHE_DIR") as raised:
        token_counter("gpt-4")
    assert "pools" not in str(raised.value)


@pytest.mark.parametrize(
    "name",
    ["claude", "claude-sonnet-4-5", "us.anthropic.claude-3-haiku-v1:0", "google/gemini-2.5-pro", "Gemini"],
)
def test_a_model_without_a_public_tokenizer_gets_advice(name):
    with pytest.raises(SumkitError, match=r"no public tokenizer.*o200k_base"):
        token_counter(name)


def test_a_misspelt_encoding_lists_the_real_ones():
    with pytest.raises(SumkitError, match="cl100k_base"):
        token_counter("o200_base")


@pytest.mark.parametrize(
    "name", ["gpt2", "gpt2-large", "t5-small", "google/gemma-3-1b-it", "Xenova/claude-tokenizer"]
)
def test_hub_names_are_left_to_the_hub(name):
    assert tiktoken_encoding(name) is None
