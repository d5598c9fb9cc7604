"""Rebuilds the checker's list of ordinary English words, which tells a sentence's first word from a name."""

import re
from collections import Counter

from harness import corpus

from sumkit.checking.languages import ORDINARY_WORDS, stems_of

# Openly licensed, cased prose. src/sumkit/checking/ordinary_words.txt credits them.
CORPORA = ("wikipedia_en", "reddit_tldr", "squality", "gov_reports", "us_bills", "plos", "qmsum")
FEWEST_DOCUMENTS = 2
CREDIT = """# Stems of the words that English mostly writes in lower case.
# benchmarks/ordinary_words.py counts them in
# Wikipedia (CC BY-SA), Reddit TL;DR (Dary 2013; PDDL), SQuALITY (Wang et al. 2022; CC BY 4.0), QMSum
# (Zhong et al. 2021; MIT), PLOS articles (CC BY) and US government reports and bills (public domain).
"""

if __name__ == "__main__":
    lower, capitalized = Counter(), Counter()
    for name in CORPORA:
        for document in corpus(f"{name}/train")["document"]:
            words = set(re.findall(r"(?<=[a-z,] )[A-Za-z][a-z]+\b", document))
            lower.update(set(stems_of(" ".join(filter(str.islower, words)))))
            capitalized.update(set(stems_of(" ".join(filter(str.istitle, words)))))
    stems = sorted(
        stem for stem, count in lower.items() if count >= FEWEST_DOCUMENTS and count > 2 * capitalized[stem]
    )
    ORDINARY_WORDS.write_text(CREDIT + "\n".join(stems) + "\n", encoding="utf-8")
