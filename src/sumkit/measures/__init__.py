"""ROUGE, extractive fragments and continuity.

Each measure is a function of lists of strings, and a class of settings that scores a `Batch`. A batch is
split into words and sentences once, however many measures and systems read it:

    batch = Batch(documents, references, system_a, system_b)
    documents, references, *systems = batch.columns
    for system in systems:
        Extractivity().score(batch, documents, system)
        Continuity().score(batch, documents, system, references)
        Rouge().score(batch, system, references)
"""
