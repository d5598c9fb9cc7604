import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WORDS = "the bridge closed on monday after a barge struck it ferry will run not . , :"
DEBERTA_V3 = {
    **{"relative_attention": True, "share_att_key": True, "pos_att_type": ["p2c", "c2p"]},
    **{"position_biased_input": False, "position_buckets": 16, "norm_rel_ebd": "layer_norm"},
    "pooler_hidden_size": 32,
}


@pytest.fixture(scope="session")
def tiny_nli(tmp_path_factory):
    """tiny_nli("bert") is the folder of a random NLI model: also "deberta-v2", "roberta" and "bart"."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    root = tmp_path_factory.mktemp("nli")

    def build(kind="deberta-v2", labels=("contradiction", "ENTAILMENT", "neutral"), more_words=""):
        if (folder := root / f"{kind}-{labels[1]}-{len(more_words)}").exists():
            return folder
        names = dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", *f"{WORDS} {more_words}".split()])
        names |= dict.fromkeys(
            f"{mark}{letter}" for mark in ("", "##") for letter in "abcdefghijklmnopqrstuvwxyzäöüéñãGR"
        )
        tokenizer = Tokenizer(
            models.WordPiece({name: row for row, name in enumerate(names)}, unk_token="<unk>")
        )
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.add_special_tokens(["<s>", "<pad>", "</s>", "<unk>"])
        tokenizer.post_processor = processors.TemplateProcessing(
            "<s> $A </s>", "<s> $A </s> $B:1 </s>:1", [("<s>", 0), ("</s>", 2)]
        )
        sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
        sizes |= {"initializer_range": 0.4, "type_vocab_size": {"bert": 2, "roberta": 1}.get(kind, 0)}
        if kind == "bart":
            stack = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
            sizes = {
                f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in stack.items()
            }
            sizes |= {"d_model": 32, "init_std": 0.4}
        config = transformers.AutoConfig.for_model(
            kind,
            **sizes | (DEBERTA_V3 if kind == "deberta-v2" else {}),
            vocab_size=len(names),
            max_position_embeddings=128,
            pad_token_id=1,
            eos_token_id=2,
            id2label=dict(enumerate(labels)),
        )
        torch.manual_seed(0)
        transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
        tokenizer.save(str(folder / "tokenizer.json"))
        return folder

    return build
