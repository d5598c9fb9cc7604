"""Rebuilds the built-in filter and its card from openly licensed corpora."""

from pathlib import Path

from harness import corpus_path

import sumkit
from sumkit.filtering.coverage.model import BUILT_IN

CREDITS = {
    "reddit_tldr": "Reddit posts and their TL;DR lines, collected by Chris Dary, 2013. PDDL.",
    "scisummnet": "ScisummNet: papers on computational linguistics. Yasunaga et al. 2019. CC BY 4.0.",
    "plos": "Papers from PLOS journals, by each article's authors. CC BY or public domain.",
    "qmsum": "QMSum: meeting transcripts. Zhong et al. 2021. MIT.",
    "squality": "SQuALITY: short stories. Wang et al. 2022. CC BY 4.0.",
    "klexikon_de": "Klexikon: German encyclopedia articles. Aumiller and Gertz 2022. CC BY-SA.",
}
NOTES = """This is the filter that ships with sumkit. Rebuild it with `python benchmarks/built_in_filter.py`.
Its settings were chosen by leaving one domain out at a time; docs/performance.md has the results.
It has seen English and German. In other languages it relies on counts and positions within the document.

### Credits

""" + "\n".join(f"- `{name}`: {credit}" for name, credit in CREDITS.items())


def build(folder: Path, without: str | None = None) -> None:
    sets = [corpus_path(f"{name}/train") for name in CREDITS if name != without]
    sumkit.train_filter(sets, folder, holdout=0, notes=NOTES)


def unseen_by(domain: str) -> str:
    """A scorer made like the built-in one that has never seen `domain`."""
    if domain not in CREDITS:
        return "coverage"
    folder, built_in = Path(__file__).parent / ".cache" / f"without-{domain}", BUILT_IN / "filter.safetensors"
    if not folder.exists() or (folder / built_in.name).stat().st_mtime < built_in.stat().st_mtime:
        build(folder, without=domain)
    return str(folder)


if __name__ == "__main__":
    build(BUILT_IN)
