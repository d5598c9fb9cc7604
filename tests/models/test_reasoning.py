import pytest
from tiny_models import TEMPLATE
from tokenizers import Tokenizer

from sumkit import Summarizer
from sumkit.models.engine import Generated
from sumkit.models.reasoning import strip_reasoning


@pytest.mark.parametrize(
    ("reply", "opened", "answer"),
    [
        ("Hm.\n</think>\n\nIt closed.", True, "It closed."),
        ("Hm.\n</think>\n\nIt closed.", None, "It closed."),
        ("\n<think>Hm.</think>It closed.", None, "It closed."),
        ("[THINK]Hm.[/THINK]It closed.", False, "It closed."),
        ("<think>Hm, the", None, ""),
        ("Hm, the", True, ""),
        ("It closed.", None, "It closed."),
        ("It writes <think> and </think> tags.", None, "It writes <think> and </think> tags."),
        ("It ends on </think>.", False, "It ends on </think>."),
        ("<think>Hm.</think>It ends on </think>.", None, "It ends on </think>."),
    ],
)
def test_only_the_answer_is_left(reply, opened, answer):
    assert strip_reasoning(reply, opened) == answer


def reasoning_model(build, folder, opening, are_controls=False):
    build("llama", folder, max_position_embeddings=1024)
    (folder / "chat_template.jinja").write_text(TEMPLATE + opening)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    (tokenizer.add_special_tokens if are_controls else tokenizer.add_tokens)(["<think>", "</think>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    return tokenizer


@pytest.mark.parametrize("are_controls", [False, True])
@pytest.mark.parametrize(
    ("opening", "reasoning"),
    [("<think>\n", "Hm.</think>\n"), ("", "<think>Hm.</think>\n"), ("<think>\n\n</think>\n\n", "")],
)
def test_a_summary_has_no_reasoning(build, tmp_path, prose, opening, reasoning, are_controls):
    ids = (
        reasoning_model(build, tmp_path, opening, are_controls).encode(reasoning + "The road closed.</s>").ids
    )
    summarizer = Summarizer(tmp_path, scorer="lead")
    summarizer._writer.backend._engine.generate = lambda requests: [Generated(ids, True)]
    summary = summarizer.summarize(prose(9))
    assert (summary.text, summary.stop_reason) == ("The road closed.", "finished")


def test_reasoning_has_room_and_is_no_summary_when_cut_off(build, tmp_path, prose, requests_of, caplog):
    reasoning_model(build, tmp_path, "<think>\n")
    summarizer = Summarizer(tmp_path, scorer="lead")
    requests = requests_of(summarizer, "The user wants a summary. So the", finished=False)
    summary = summarizer.summarize(prose(200))
    assert (summary.text, summary.stop_reason) == ("", "length") and "max_new_tokens" in caplog.text
    ids, decoding = requests[0]
    assert decoding.max_new_tokens == 20 + 1024 // 4 and len(ids) + decoding.max_new_tokens <= 1024
