"""BERTScore beside the bert-score package, for one system and for four, with roberta-large on news summaries.

bert-score is right only under transformers 4, so it runs in an environment of its own:

    python benchmarks/bertscore_speed.py PEER_PYTHON [--pairs 24] [--systems 1 4]

Both times include loading the model, once, and neither includes imports.
"""

import argparse
import json
import subprocess

import numpy as np
from harness import corpus, print_table, seconds

from sumkit.hub import find_file
from sumkit.measures.bertscore import DEFAULT_MODEL, bertscore_systems
from sumkit.models.checkpoint import Checkpoint

SYSTEMS = ("M22", "M23", "M17", "M0")
PEER = """
import json, sys, time
import bert_score
from transformers import RobertaModel, RobertaTokenizer
folder, systems, references = json.load(sys.stdin)
start = time.perf_counter()
scorer = bert_score.BERTScorer(model_type=folder, num_layers=17, device="cpu")
scores = [scorer.score(predictions, references)[2].tolist() for predictions in systems.values()]
print(json.dumps([time.perf_counter() - start, scores]))
"""


def compare(peer_python, systems, references):
    for name in ("vocab.json", "merges.txt"):  # Only the peer reads these.
        find_file(DEFAULT_MODEL, name)
    job = json.dumps([str(Checkpoint(DEFAULT_MODEL).folder), systems, references])
    done = subprocess.run([peer_python, "-c", PEER], input=job, stdout=subprocess.PIPE, text=True, check=True)
    peer_seconds, theirs = json.loads(done.stdout.splitlines()[-1])

    ours = {}
    options = {"systems": systems, "references": references, "rescale": False, "device": "cpu"}
    our_seconds = seconds(lambda: ours.update(bertscore_systems(**options)))
    gap = np.abs(np.array([scores.columns["bertscore"] for scores in ours.values()]) - theirs).max()
    pairs = len(systems) * len(references)
    return len(systems), pairs / our_seconds, pairs / peer_seconds, peer_seconds / our_seconds, f"{gap:.0e}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer_python", help="a Python with bert-score and transformers 4")
    parser.add_argument("--pairs", type=int, default=24, help="for each system, up to 100")
    parser.add_argument("--systems", type=int, nargs="+", default=[1, 4], choices=range(1, 5))
    arguments = parser.parse_args()
    # As for the peer, the slow imports come before the clock starts.
    from transformers import RobertaModel  # noqa: F401

    news = {name: column[: arguments.pairs] for name, column in corpus("summeval/test").items()}
    print_table(
        ["systems", "sumkit pairs/s", "bert-score pairs/s", "ratio", "largest F1 difference"],
        (
            compare(arguments.peer_python, {name: news[name] for name in SYSTEMS[:count]}, news["summary"])
            for count in arguments.systems
        ),
    )


if __name__ == "__main__":
    main()
