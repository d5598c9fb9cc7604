"""Copy labels, PureText's classifier and training, each beside the usual way to do it.

    python benchmarks/training_speed.py [labels] [classifier] [step] [epoch]
    python benchmarks/training_speed.py head [--examples 4] [--batch-size 1]
    python benchmarks/training_speed.py gpu [--examples 2048] [--batch-size 16]

`step` and `epoch` run each side in a process of its own, for its peak memory. Their times include tokenizing
and labelling, and leave out loading, validation and saving. `gpu` trains bart-large's shape from random
weights, on 1,024 tokens of news, in bfloat16. `head` counts the CPU seconds of steps on bart-large-cnn:
full fine-tuning beside each head on the frozen model, whose states the first of them computes.
"""

import argparse
import gc
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import peers
import torch
import transformers
from harness import corpus, long_pairs, peak_megabytes, print_table, seconds

import sumkit
from sumkit.filtering.puretext import PureText
from sumkit.jobs.ragged import Ragged, pack
from sumkit.training.recipe import Recipe
from sumkit.training.trainer import build_trainer
from sumkit.training.tuning import SUMMARIZER_METHODS

SOURCE_LIMIT, TARGET_LIMIT = 1024, 128


def labels():
    def row(split):
        columns = corpus(split)
        label = partial(sumkit.copy_labels, tokenizer="facebook/bart-base")
        label(documents=columns["document"][:20], summaries=columns["summary"][:20])
        texts = {"documents": columns["document"][20:], "summaries": columns["summary"][20:]}
        return split, len(texts["documents"]), len(texts["documents"]) / seconds(lambda: label(**texts), 3)

    print_table(
        ["copy labels", "pairs", "pairs/s"], map(row, ["cnndm/test", "dailymail/test", "pubmed/test"])
    )


def classifier():
    sentences = [one for text in corpus("wikihow/test")["document"][:40] for one in peers.sentences_of(text)]
    warm_up, timed = sentences[:32], list(dict.fromkeys(sentences[32:]))
    with tempfile.TemporaryDirectory() as folder:
        settings = {"model": "sentence-transformers/all-MiniLM-L6-v2", "max_steps": 1, "limit": 40}
        sumkit.train_filter(corpus("wikihow/validation"), folder, method="puretext", **settings)
        ours = PureText(folder, batch_size=32).probabilities
        peer = partial(transformers.pipeline("text-classification", folder), batch_size=32)
        ours(warm_up), peer(warm_up)
        rates = [len(timed) / seconds(partial(score, timed)) for score in (ours, peer)]
    header = ["sentences", "sumkit, a second", "pipeline, a second", "ratio"]
    print_table(header, [[len(timed), *rates, rates[0] / rates[1]]])


def our_trainer(model, texts, recipe, folder, copy, tune="all"):
    limits = {"source_limit": SOURCE_LIMIT, "target_limit": TARGET_LIMIT}
    method = SUMMARIZER_METHODS[tune](model=model, copy=copy, tune=tune, **limits)
    examples = Ragged([pack(method.examples(*texts))])
    method.use_cache(Path(folder), examples)
    trainer = build_trainer(method, examples, examples, recipe, Path(folder))
    trainer.remove_callback(trainer.checkpoints)
    return trainer


def our_training(model, texts, batch_size, precision, folder, copy):
    trainer = our_trainer(
        model, texts, Recipe(epochs=1, batch_size=batch_size, precision=precision), folder, copy
    )
    return lambda: (trainer.model.method.examples(*texts), trainer.train())


def stock_training(model, texts, batch_size, precision, folder):
    """Seq2SeqTrainer as its tutorials set it up: shuffled batches, each padded to its longest example."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(model, dtype=torch.float32)
    arguments = transformers.Seq2SeqTrainingArguments(
        folder,
        num_train_epochs=1,
        per_device_train_batch_size=batch_size,
        bf16=precision == "bfloat16",
        use_cpu=not torch.cuda.is_available(),
        save_strategy="no",
        disable_tqdm=True,
    )
    collator = transformers.DataCollatorForSeq2Seq(tokenizer, network)
    trainer = transformers.Seq2SeqTrainer(network, arguments, collator)
    trainer.remove_callback(transformers.PrinterCallback)

    def train():
        sources, targets = (
            tokenizer(side, truncation=True, max_length=limit)["input_ids"]
            for side, limit in zip(texts, (SOURCE_LIMIT, TARGET_LIMIT), strict=True)
        )
        trainer.train_dataset = [{"input_ids": s, "labels": t} for s, t in zip(sources, targets, strict=True)]
        trainer.train()

    return train


def measure(set_up, *job):
    with tempfile.TemporaryDirectory() as folder:
        taken = seconds(set_up(*job, folder))
    return taken, torch.cuda.max_memory_allocated() / 2**20 if torch.cuda.is_available() else peak_megabytes()


def race(title, sides, model, texts, batch_size, precision="float32"):
    def rows():
        first = None
        for name, set_up in sides.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                taken, memory = pool.submit(measure, set_up, model, texts, batch_size, precision).result()
            first = first or (taken, memory)
            yield name, len(texts[0]) / taken, memory, taken / first[0], memory / first[1]

    print_table([title, "examples/s", "peak MB", "time, to the first", "memory, to the first"], rows())


STOCK = {"Seq2SeqTrainer": stock_training}
PLAIN = {"sumkit": partial(our_training, copy="none")}
LABELS = {"sumkit, copy labels": partial(our_training, copy="labels")}


def step(examples=6, batch_size=2):
    texts = long_pairs("cnndm/train", SOURCE_LIMIT, examples)
    race("bart-base, 1,024 tokens", PLAIN | LABELS, "facebook/bart-base", texts, batch_size)


def epoch(examples=32, batch_size=4):
    texts = [corpus("wikihow/train")[name][:examples] for name in ("document", "summary")]
    race("bart-base, wikihow", STOCK | PLAIN, "facebook/bart-base", texts, batch_size)


class EpochClock(transformers.TrainerCallback):
    """The CPU seconds of each epoch."""

    def __init__(self):
        self.seconds = []

    def on_epoch_begin(self, *_, **__):
        self.began = time.process_time()

    def on_epoch_end(self, *_, **__):
        self.seconds.append(time.process_time() - self.began)


def head(examples=4, batch_size=1):
    texts = [corpus("cnndm/train")[name][:examples] for name in ("document", "summary")]

    def rates(folder, copy, tune):
        gc.collect()  # The trainer before this one still holds its model.
        recipe = Recipe(
            epochs=2, batch_size=batch_size, accumulation=max(examples // batch_size, 1), device="cpu"
        )
        trainer = our_trainer("facebook/bart-large-cnn", texts, recipe, folder, copy, tune)
        if tune == "all":  # This saves AdamW's 3 GB and its time, so it can only lower the ratios.
            trainer.args.optim = "sgd"
        trainer.add_callback(clock := EpochClock())
        trainer.train()
        return [examples / taken for taken in clock.seconds]

    def rows(folder):
        full = rates(folder, "labels", "all")
        yield "labels, all weights", *full, 1.0
        for copy in ("labels", "attention", "sagcopy", "coconet"):
            frozen = rates(folder, copy, "head")
            yield f"{copy}, head only", *frozen, frozen[1] / full[1]

    with tempfile.TemporaryDirectory() as folder:
        print_table(["examples a CPU second", "first epoch", "second", "ratio in the second"], rows(folder))


def gpu(examples=2048, batch_size=16):
    texts = [
        list(islice(cycle(side), examples)) for side in long_pairs("cnndm/train", SOURCE_LIMIT, examples)
    ]
    with tempfile.TemporaryDirectory() as folder:
        transformers.BartForConditionalGeneration(transformers.BartConfig()).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained("facebook/bart-base").save_pretrained(folder)
        precision = "bfloat16" if torch.cuda.is_available() else "float32"
        race(f"bart-large, {precision}", STOCK | PLAIN | LABELS, folder, texts, batch_size, precision)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["labels", "classifier", "step", "epoch"])
    parser.add_argument("--examples", type=int)
    parser.add_argument("--batch-size", type=int)
    sizes = {name: value for name, value in vars(parser.parse_args()).items() if value}
    chosen = sizes.pop("parts")
    parts = {part.__name__: part for part in (labels, classifier)}
    parts |= {part.__name__: partial(part, **sizes) for part in (step, epoch, head, gpu)}
    for part in chosen:
        parts[part]()
