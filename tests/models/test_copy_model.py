import subprocess
import sys

import pytest
import torch
import transformers

import sumkit
from sumkit.jobs.ragged import Ragged, pack
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.copy_model import with_copy_head
from sumkit.models.loading import load_generator
from sumkit.training.batching import collate
from sumkit.training.summarizer import SummarizerMethod

families = pytest.mark.parametrize("kind", ["bart", "pegasus", "t5"])
INPUTS = ("input_ids", "attention_mask", "labels")


def batch_of(method, rows):
    examples = Ragged([pack(method.examples(*zip(*(row.values() for row in rows), strict=True)))])
    return collate([examples[index] for index in range(len(examples))], method.padding)


@pytest.fixture
def copier(tiny, pairs):
    """A model whose gate is half open, so that the head matters, its method, and a padded batch."""

    def make(kind):
        method = SummarizerMethod(model=str(tiny(kind)), copy="labels")
        model = method.load().eval()
        torch.manual_seed(0)
        torch.nn.init.normal_(model.copy_head.gate.weight, std=0.1)
        torch.nn.init.constant_(model.copy_head.gate.bias, -12)
        return model, method, batch_of(method, pairs(3))

    return make


@families
def test_the_loss_is_that_of_the_whole_mixed_distribution(copier, kind):
    model, _, batch = copier(kind)
    ids, mask, labels = (batch[name] for name in INPUTS)
    mixed = model(ids, mask, model.prepare_decoder_input_ids_from_labels(labels)).logits
    torch.testing.assert_close(mixed.exp().sum(dim=-1), torch.ones(labels.shape))
    expected = torch.nn.functional.nll_loss(mixed.flatten(0, 1), labels.flatten())
    torch.testing.assert_close(model(ids, mask, labels=labels).loss, expected, rtol=1e-5, atol=1e-5)
    assert model(ids, mask, labels=labels, num_items_in_batch=2 * (labels >= 0).sum()).loss < 0.51 * expected


@families
def test_cached_equals_uncached_and_padded_equals_unpadded(copier, kind):
    model, _, batch = copier(kind)
    ids, mask = batch["input_ids"], batch["attention_mask"]
    settings = {"num_beams": 3, "min_length": 12, "max_length": 12}
    cached = model.generate(ids, mask, use_cache=True, **settings)
    assert cached.equal(model.generate(ids, mask, use_cache=False, **settings))
    shortest = mask.sum(dim=1).argmin()
    assert not mask[shortest].all()
    assert cached[shortest].equal(model.generate(ids[shortest][mask[shortest] == 1][None], **settings)[0])


@families
def test_the_divergence_is_from_the_public_matrix_and_ignores_padding(copier, tiny, pairs, kind):
    model, method, batch = copier(kind)
    attention = model(**{name: batch[name] for name in INPUTS}).copy_attention
    texts = {
        "documents": [row["document"] for row in pairs(3)],
        "summaries": [row["summary"] for row in pairs(3)],
    }
    options = {
        "tokenizer": tiny(kind),
        "source_limit": method.source_tokens,
        "prefix": method.checkpoint.prefix,
    }
    expected = 0
    for pair, weights in zip(sumkit.copy_labels(**texts, **options), attention.detach(), strict=True):
        wanted = torch.tensor(pair.matrix())
        expected += (wanted * (wanted / (weights[: len(wanted), : wanted.shape[1]] + 1e-12)).log()).sum()
    sums = method.losses(model, batch)
    assert sums["kl"][0].item() == pytest.approx(expected.item(), rel=1e-4)
    torch.testing.assert_close(sums["loss"][0], sums["nll"][0] + 0.4 * sums["kl"][0])


@families
def test_the_loss_and_gradients_are_finite_in_bfloat16(copier, kind):
    model, method, batch = copier(kind)
    with torch.autocast("cpu", torch.bfloat16):
        loss = method.losses(model, batch)["loss"][0]
    loss.backward()
    assert loss.isfinite()
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.grad is not None)


@families
def test_it_saves_and_reloads_and_no_engine_drops_the_head(copier, tiny, tmp_path, kind):
    model, _, batch = copier(kind)
    model.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny(kind)).save_pretrained(tmp_path)
    inputs = {name: batch[name] for name in INPUTS}
    torch.testing.assert_close(
        load_generator(Checkpoint(tmp_path), "float32")(**inputs).loss, model(**inputs).loss
    )
    assert "engine:torch" in sumkit.Summarizer(tmp_path).signature
    with pytest.raises(sumkit.SumkitError, match="engine='torch'"):
        sumkit.Summarizer(tmp_path, engine="ctranslate2")
    if kind == "bart":
        program = (
            f"import transformers; transformers.AutoModelForSeq2SeqLM.from_pretrained({str(tmp_path)!r})"
        )
        assert (
            "bart-copy"
            in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
        )


@pytest.mark.parametrize("name", ["facebook/bart-base", "google-t5/t5-small", "google/flan-t5-small"])
def test_a_fresh_head_leaves_a_pretrained_loss_within_one_percent(name):
    method = SummarizerMethod(model=name)
    document = (
        "The swing bridge jammed on Monday. It stayed closed for 47 days, and a ferry carried people over."
    )
    batch = batch_of(method, [{"document": document, "summary": "A jammed bridge was closed for 47 days."}])
    plain = method.load()
    with torch.no_grad():
        before = plain(**batch).loss.item()
        assert with_copy_head(plain)(**batch).loss.item() == pytest.approx(before, rel=0.01)
