"""Which units repeat one another. The same words under another speaker, heading or label do not."""

import numpy as np

from sumkit.filtering.document import GOVERNOR, Document
from sumkit.filtering.outline import MUTE, WHOLE
from sumkit.jit import Bools, Floats, Ints, kernel
from sumkit.text.hashing import hash_pair, hash_span, intern

# Under more headings or speakers than this, a line such as "Back to top" starts to count as boilerplate.
_MOST_PLACES = 24


def find_repeats(document: Document, wordings: Ints, templates: Ints) -> tuple[Ints, Floats, Ints]:
    """The `twins`, `repeats` and `echoes` of `Terms`. `wordings` are ids for each unit's words."""
    starts, governors = document.units.starts, document.requires[:, GOVERNOR].copy()
    if governors.max(initial=-1) < 0 and not document.roles.any():  # plain prose, which is quicker
        return wordings, np.bincount(templates)[templates].astype(np.float64), governors
    # In code and tables, signs count as much as words: "x < 1" is no repeat of "x > 1".
    spellings = _spellings(document.texts.chars, starts, document.units.ends, document.roles, wordings)
    identities = spellings
    if document.speakers:  # A label's time does not make its speaker another.
        identities, names = spellings.copy(), document.speakers.values()
        ids = {name: len(document) + number for number, name in enumerate(dict.fromkeys(names))}
        identities[starts.searchsorted(list(document.speakers))] = list(map(ids.__getitem__, names))
    # A subtitle's timing, or the name of one of several sources, does not change what is said.
    is_neutral = document.roles & MUTE != 0
    if document.has_titles and len(document.parts) > 2:
        is_neutral[document.parts[:-1]] = True
    # Nor does it matter whose message a legal footer ends, or where an earlier message is quoted.
    is_quoted = document.is_quoted
    labels, contexts = _contexts(governors, identities, is_neutral, is_quoted | (document.emphasis < 1))
    return _compare(labels, contexts, spellings, wordings, templates, is_quoted, document.is_content)


@kernel
def _spellings(chars: Ints, starts: Ints, ends: Ints, roles: Ints, wordings: Ints) -> Ints:
    spellings = np.empty(len(starts), np.uint64)
    for unit in range(len(starts)):
        is_whole = roles[unit] & WHOLE
        spellings[unit] = (
            hash_span(chars, starts[unit], ends[unit]) if is_whole else np.uint64(wordings[unit])
        )
    return spellings


@kernel
def _contexts(
    governors: Ints, identities: Ints, is_neutral: Bools, is_boilerplate: Bools
) -> tuple[Ints, Ints]:
    """For each unit, the very label that it stands under, and a hash of what all its labels say."""
    labels, contexts = np.zeros(len(governors), np.uint64), np.zeros(len(governors), np.uint64)
    source_start = 0
    for unit, governor in enumerate(governors):
        if governor < 0 and is_neutral[unit]:
            source_start = unit
        if governor < 0 or is_boilerplate[unit]:
            continue
        if is_neutral[governor]:
            labels[unit], contexts[unit] = labels[governor], contexts[governor]
        else:
            contexts[unit] = hash_pair(contexts[governor], identities[governor] + np.uint64(1))
            # Counted from the start of its source, so that two copies of a source repeat each other.
            labels[unit] = hash_pair(contexts[unit], np.uint64(governor - source_start))
    return labels, contexts


@kernel
def _compare(
    labels: Ints,
    contexts: Ints,
    spellings: Ints,
    wordings: Ints,
    templates: Ints,
    is_quoted: Bools,
    is_content: Bools,
) -> tuple[Ints, Floats, Ints]:
    count = len(labels)
    keys = np.empty((3, count), np.uint64)
    for unit in range(count):
        keys[0, unit] = hash_pair(labels[unit], spellings[unit])
        keys[1, unit] = hash_pair(contexts[unit], spellings[unit])
        keys[2, unit] = hash_pair(contexts[unit], np.uint64(templates[unit]))
    twins, sayings, routines = intern(keys[0])[0], intern(keys[1])[0], intern(keys[2])[0]

    # How often each occurs, in one context or anywhere. A quotation does not count.
    said_here, said_anywhere = np.zeros(count), np.zeros(count)
    like_here, like_anywhere = np.zeros(count), np.zeros(count)
    originals = np.zeros(count, np.int64)
    for unit in range(count):
        if not is_quoted[unit]:
            said_here[sayings[unit]] += 1
            said_anywhere[wordings[unit]] += 1
            like_here[routines[unit]] += 1
            like_anywhere[templates[unit]] += 1
            originals[wordings[unit]] = unit

    repeats, echoes = np.empty(count), np.empty(count, np.int64)
    for unit in range(count):
        places, alike = said_anywhere[wordings[unit]], like_anywhere[templates[unit]]
        repeats[unit] = max(1, alike if is_quoted[unit] else like_here[routines[unit]], alike / _MOST_PLACES)
        is_echo = is_content[unit] and said_here[sayings[unit]] == 1 and 1 < places <= _MOST_PLACES
        echoes[unit] = wordings[unit] if is_echo and labels[unit] else -1
        if is_quoted[unit] and places:
            twins[unit] = twins[originals[wordings[unit]]]
    return twins, repeats, echoes
