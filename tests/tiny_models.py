"""Tiny random models with their own tokenizers, and made-up text for them to read."""

import json
import random

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

WORDS = (
    "the a bridge river council road storm town ferry crew engineer closed opened repaired crossed near after"
)
TEMPLATE = (
    "{% for message in messages %}<s>{{ message.role }}\n{{ message.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)
SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
CHAT_MODELS = ("llama", "gemma3")


def made_up_prose(sentences, seed=0):
    draw = random.Random(seed)
    return " ".join(
        " ".join(draw.choices(WORDS.split(), k=draw.randint(5, 12))).capitalize() + "."
        for _ in range(sentences)
    )


@pytest.fixture(scope="session")
def prose():
    return made_up_prose


@pytest.fixture(scope="session")
def pairs():
    """pairs(40) gives rows whose summary is the one sentence of the document that begins "The storm"."""

    def row(seed):
        draw = random.Random(seed)
        sentences = [
            made_up_prose(1, draw.random()).replace("storm", "town") for _ in range(draw.randint(3, 9))
        ]
        summary = "The storm " + " ".join(draw.sample(["closed", "the", "ferry", "after", "storm"], 5)) + "."
        sentences.insert(draw.randint(0, len(sentences)), summary)
        return {"document": " ".join(sentences).replace("Storm", "Town"), "summary": summary}

    return lambda count, start=0: [row(seed) for seed in range(start, start + count)]


@pytest.fixture(scope="session")
def conversions(tmp_path_factory):
    """Keeps converted test models out of the user's cache."""
    from huggingface_hub import constants

    folder = tmp_path_factory.mktemp("conversions")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", str(folder))
        patch.setattr(constants, "HF_ASSETS_CACHE", str(folder))
        yield folder


def _tokenizer(kind):
    if kind in ("pegasus", "t5", "longt5"):
        tokenizer = Tokenizer(models.Unigram())
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
        trainer = trainers.UnigramTrainer(
            special_tokens=SPECIALS, unk_token="<unk>", initial_alphabet=list("<>/mkp"), show_progress=False
        )
        frame = "$A </s>"
    else:
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(special_tokens=SPECIALS, initial_alphabet=alphabet, show_progress=False)
        frame = "$A" if kind in CHAT_MODELS else "<s> $A </s>"
    tokenizer.train_from_iterator([made_up_prose(300)], trainer)
    tokenizer.post_processor = processors.TemplateProcessing(frame, special_tokens=[("<s>", 0), ("</s>", 2)])
    return tokenizer


def build_model(kind, folder, seed=0, **changes):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    tokenizer = _tokenizer(kind)
    shared = {
        "vocab_size": tokenizer.get_vocab_size(),
        "bos_token_id": 0,
        "pad_token_id": 1,
        "eos_token_id": 2,
    }
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 64}
    stacks = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    stacks |= {"d_model": 32, "max_position_embeddings": 128, "init_std": 0.4, "forced_eos_token_id": 2}
    layers = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}
    layers["initializer_range"] = 0.3
    t5 = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 2, "num_heads": 2, "initializer_factor": 3.0}
    task = {"summarization": {"prefix": "the crew "}}
    led = {
        "attention_window": 4,
        "max_encoder_position_embeddings": 256,
        "max_decoder_position_embeddings": 64,
    }
    text = shared | layers | {"num_key_value_heads": 2, "head_dim": 16}
    gemma = {"text_config": text, "vision_config": layers | {"image_size": 32}, "mm_tokens_per_image": 4}
    auto, settings = {
        "bart": ("Seq2SeqLM", stacks | {"decoder_start_token_id": 2}),
        "pegasus": ("Seq2SeqLM", stacks | {"decoder_start_token_id": 1, "scale_embedding": True}),
        "t5": ("Seq2SeqLM", t5 | {"decoder_start_token_id": 1, "task_specific_params": task}),
        "longt5": ("Seq2SeqLM", t5 | {"decoder_start_token_id": 1, "n_positions": 4096}),
        "led": ("Seq2SeqLM", stacks | led | {"decoder_start_token_id": 2}),
        "gemma3": ("CausalLM", gemma),
        "llama": ("CausalLM", layers | {"max_position_embeddings": 256}),
        "roberta": ("MaskedLM", layers | {"max_position_embeddings": 66}),
    }[kind]
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, **shared | settings | changes)
    model = getattr(transformers, f"AutoModelFor{auto}").from_config(config)
    if auto == "Seq2SeqLM":
        model.generation_config.update(min_length=9, max_length=21, no_repeat_ngram_size=2)
    if kind == "bart":
        model.generation_config.forced_bos_token_id = 0
    if auto == "CausalLM":
        model.generation_config.max_new_tokens = 20
    model.save_pretrained(folder)
    wrapper = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="</s>", pad_token="<pad>"
    )
    wrapper.chat_template = TEMPLATE if kind in CHAT_MODELS else None
    wrapper.save_pretrained(folder)
    return folder


def edit_json(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def texts_of(summaries):
    return [summary.text for summary in summaries]


def generated(folder, text, **options):
    """What plain transformers writes."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    if tokenizer.chat_template:
        messages = [{"role": "user", "content": f"{text}\n\nSummarize the text above."}]
        inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        output = transformers.AutoModelForCausalLM.from_pretrained(folder).generate(**inputs, **options)
        output = output[:, inputs["input_ids"].shape[1] :]
    else:
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
        prefix = "the crew " if model.config.model_type == "t5" else ""
        output = model.generate(tokenizer(prefix + text, return_tensors="pt").input_ids, **options)
    return tokenizer.backend_tokenizer.decode(output[0].tolist()).strip()


@pytest.fixture(scope="session")
def build(conversions):
    """build("bart", folder, seed=1) saves a fresh model that a test may change."""
    return build_model


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, conversions):
    """tiny("bart") is the folder of a shared model: also each other kind that `build_model` lists."""
    root = tmp_path_factory.mktemp("models")
    return lambda kind: root / kind if (root / kind).exists() else build_model(kind, root / kind)


@pytest.fixture
def requests_of(monkeypatch):
    """Swaps a summarizer's engine for one that writes `reply`, and returns the list of what it is asked."""
    from sumkit.models.engine import Generated

    def spy(summarizer, reply="The road closed.", finished=True):
        seen, writer = [], summarizer._writer.backend

        def generate(requests):
            seen.extend(requests)
            return [Generated(writer._subwords.plain(reply), finished)] * len(requests)

        monkeypatch.setattr(writer._engine, "generate", generate)
        return seen

    return spy
