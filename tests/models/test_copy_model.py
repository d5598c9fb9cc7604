import math
import subprocess
import sys

import pytest
import torch
import transformers
from tiny_models import edit_json

import sumkit
from sumkit.jobs.ragged import Ragged, pack
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.copy_model import Copying, with_copy_head
from sumkit.models.loading import load_generator
from sumkit.training.batching import collate
from sumkit.training.summarizer import SummarizerMethod

families = pytest.mark.parametrize("kind", ["bart", "pegasus", "t5"])
variants = pytest.mark.parametrize("copy", ["labels", "sagcopy", "coconet"])
INPUTS = ("input_ids", "attention_mask", "labels")


def batch_of(method, rows):
    examples = Ragged([pack(method.examples(*zip(*(row.values() for row in rows), strict=True)))])
    return collate([examples[index] for index in range(len(examples))], method.padding)


@pytest.fixture
def copier(tiny, pairs):
    """A model whose gate is half open, so that the head matters, its method, and a padded batch."""

    def make(kind, copy="labels"):
        method = SummarizerMethod(model=str(tiny(kind)), copy=copy)
        model = method.load().eval()
        torch.manual_seed(0)
        for name, weight in model.copy_head.named_parameters():
            if not name.startswith(("query", "key")):  # Centrality is small, so its weights are large.
                torch.nn.init.normal_(weight, std=20 if "centrality" in name else 0.1)
        torch.nn.init.constant_(model.copy_head.gate.bias, -12)
        return model, method, batch_of(method, pairs(3))

    return make


@families
@variants
def test_the_loss_is_that_of_the_whole_mixed_distribution(copier, kind, copy):
    model, _, batch = copier(kind, copy)
    ids, mask, labels = (batch[name] for name in INPUTS)
    mixed = model(ids, mask, model.prepare_decoder_input_ids_from_labels(labels)).logits
    torch.testing.assert_close(mixed.exp().sum(dim=-1), torch.ones(labels.shape))
    expected = torch.nn.functional.nll_loss(mixed.flatten(0, 1), labels.flatten())
    torch.testing.assert_close(model(ids, mask, labels=labels).loss, expected, rtol=1e-5, atol=1e-5)
    assert model(ids, mask, labels=labels, num_items_in_batch=2 * (labels >= 0).sum()).loss < 0.51 * expected


@families
@variants
def test_cached_equals_uncached_and_padded_equals_unpadded(copier, kind, copy):
    model, _, batch = copier(kind, copy)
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
@variants
def test_the_loss_and_gradients_are_finite_in_bfloat16(copier, kind, copy):
    model, method, batch = copier(kind, copy)
    with torch.autocast("cpu", torch.bfloat16):
        loss = method.losses(model, batch)["loss"][0]
    loss.backward()
    assert loss.isfinite()
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.grad is not None)


@families
@variants
def test_it_saves_and_reloads_and_no_engine_drops_the_head(copier, tiny, tmp_path, kind, copy):
    model, _, batch = copier(kind, copy)
    model.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny(kind)).save_pretrained(tmp_path)
    inputs = {name: batch[name] for name in INPUTS}
    torch.testing.assert_close(
        load_generator(Checkpoint(tmp_path), "float32")(**inputs).loss, model(**inputs).loss
    )
    assert "engine:torch" in sumkit.Summarizer(tmp_path).signature
    with pytest.raises(sumkit.SumkitError, match="engine='torch'"):
        sumkit.Summarizer(tmp_path, engine="ctranslate2")
    if (kind, copy) == ("bart", "labels"):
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


def directly(model, plain, ids, labels, copy):
    """One unpadded pair by the equations: each step's copy distribution, the NLL and the centrality."""
    seen = plain(ids[None], labels=labels[None], output_attentions=True, output_hidden_states=True)
    graph, encoded = seen.encoder_attentions[-1][0].mean(dim=0).detach(), seen.encoder_last_hidden_state[0]
    head, length, centrality = model.copy_head, len(ids), graph.sum(dim=0) / graph.sum()
    keys = encoded @ head.key.weight.T
    if copy == "sagcopy":
        keys = keys + torch.outer(centrality, head.centrality.weight[:, 0])
    else:
        related, deviation = (
            head.relatedness(encoded).sigmoid(),
            head.deviation(encoded).sigmoid() * length / 2,
        )
        distance = torch.tensor([[min(abs(i - j), 16.0) for j in range(length)] for i in range(length)])
        normal = torch.distributions.Normal(0, deviation).log_prob(distance).exp()
        transition = related * graph + (1 - related) * normal
    steps, nll = [], 0
    for state, logits, label in zip(seen.decoder_hidden_states[-1][0], seen.logits[0], labels, strict=True):
        heads = zip(keys.chunk(head.heads, dim=1), head.query(state).chunk(head.heads), strict=True)
        copying = sum((key @ query / math.sqrt(len(query))).softmax(0) for key, query in heads) / head.heads
        if copy == "coconet" and steps:
            history = steps[-1] @ transition / (steps[-1] @ transition).sum()
            contexts = torch.cat([copying @ encoded, history @ encoded])
            share = (head.balance.weight.flatten() @ contexts + head.balance.bias.sum()).sigmoid()
            copying = share * copying + (1 - share) * history
        steps.append(copying)
        normal = [torch.nn.functional.layer_norm(part, part.shape) for part in (state, copying @ encoded)]
        gate = (head.gate(torch.cat(normal))[0] + 12).sigmoid()
        nll -= (gate * logits.softmax(0)[label] + (1 - gate) * copying[ids == label].sum()).log()
    return torch.stack(steps), nll, centrality


@families
@pytest.mark.parametrize("copy", ["sagcopy", "coconet"])
def test_a_padded_batch_gives_the_loss_and_gradients_of_the_equations(copier, tiny, pairs, kind, copy):
    model, method, _ = copier(kind, copy)
    rows = [row | {"summary": row["summary"][: 12 + 9 * index]} for index, row in enumerate(pairs(3))]
    batch = batch_of(method, rows)
    assert not batch["attention_mask"].all() and (batch["labels"] < 0).any()
    plain = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny(kind), attn_implementation="eager")
    found, expected = model(**{name: batch[name] for name in INPUTS}).copy_attention, 0
    for ids, mask, labels, copying in zip(*(batch[name] for name in INPUTS), found, strict=True):
        steps, nll, centrality = directly(model, plain, ids[mask == 1], labels[labels >= 0], copy)
        padded = torch.nn.functional.pad(steps, (0, len(ids) - mask.sum()))
        torch.testing.assert_close(copying[: len(steps)], padded, atol=2e-4, rtol=1e-3)
        divergence = (torch.xlogy(centrality, centrality) - centrality * (steps.mean(0) + 1e-12).log()).sum()
        expected += nll + (0.4 * len(steps) * divergence if copy == "sagcopy" else 0)
    loss, weights = method.losses(model, batch)["loss"][0], list(model.copy_head.parameters())
    torch.testing.assert_close(loss, expected, atol=0, rtol=1e-4)
    for ours, theirs in zip(
        *(torch.autograd.grad(total, weights) for total in (loss, expected)), strict=True
    ):
        assert (ours - theirs).norm() < 0.01 * theirs.norm()


def test_beams_take_their_history_with_them(copier, monkeypatch):
    model, _, batch = copier("bart", "coconet")

    def scores(**settings):
        settings |= {"num_beams": 4, "min_length": 12, "max_length": 12, "return_dict_in_generate": True}
        output = model.generate(batch["input_ids"], batch["attention_mask"], output_logits=True, **settings)
        return torch.stack(output.logits).exp()

    uncached = scores(use_cache=False)
    torch.testing.assert_close(scores(), uncached, atol=1e-4, rtol=0)
    monkeypatch.delattr(Copying, "_reorder_cache")
    assert not torch.allclose(scores(), uncached, atol=1e-3, rtol=0)


def test_a_stored_head_is_never_taken_for_another(tiny, pairs, tmp_path):
    folder = sumkit.train_summarizer(
        pairs(9), tmp_path / "a", model=tiny("t5"), copy="coconet", max_steps=1
    ).folder
    assert Checkpoint(folder).config["copy_variant"] == "coconet"
    assert sumkit.Summarizer(folder, raw=True, precision="bfloat16", max_new_tokens=5).summarize(
        pairs(1)[0]["document"]
    )
    with pytest.raises(sumkit.SumkitError, match="Train it with `copy='coconet'`"):
        sumkit.train_summarizer(pairs(9), tmp_path / "b", model=folder, copy="labels")
    for variant, message in {"attention": "weights that", "later": "Upgrade sumkit"}.items():
        edit_json(folder / "config.json", copy_variant=variant)
        with pytest.raises(sumkit.SumkitError, match=message):
            load_generator(Checkpoint(folder), "float32")
