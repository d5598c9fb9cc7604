"""The words that tell whether a full stop ends a sentence, by language."""

import re
from functools import cache

import numpy as np

from sumkit.errors import InputError
from sumkit.jit import Ints
from sumkit.text.hashing import hash_spans
from sumkit.text.texts import Texts

TITLE = 1  # never ends a sentence: "Dr."
ABBREVIATION = 2  # ends one only before a STARTER: "Inc."
NUMBERING = 4  # does not end one before a number: "No."
STARTER = 8  # capitalized only at the start of a sentence
BESIDE_ORDINAL = 16  # shows that the number next to it is an ordinal: "am 3.", "3. Oktober"
AFTER_ORDINAL = 32  # the same, but only of the number before it, since English has "April 4."
LOWER_CASED = 8  # how far the flags are shifted for a word's spelling in all-lower-case text

# Where a stop after a short number usually makes an ordinal.
ORDINAL_LANGUAGES = frozenset("bs cs da de et fi hr hu is lv nb nn no pl sk sl sr tr".split())  # noqa: SIM905

_WORDS = {
    "en": {
        TITLE: """Mr Mrs Ms Messrs Dr Drs Prof Rev Fr Gen Lt Col Maj Capt Cmdr Sgt Cpl Pvt Adm Gov Sen Sens
            Rep Reps Pres Hon Supt Det Insp Mt e.g i.e eg ie cf viz vs v""",
        ABBREVIATION: """etc al co Corp Inc Ltd Bros Jr Sr Esq st Ave Blvd Rd ft dept Univ Assn approx est esp
            incl resp misc Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Tue Tues Thu Thurs Fri Calif Fla
            Conn Mich Minn Tenn Ariz Colo Okla oz lb lbs tsp tbsp hr hrs sq spp sp var ed eds ibid Proc Natl
            Acad Sci Phys Chem Biol Supp Cir Ct App Stat""",
        NUMBERING: """no nos fig figs eq eqs eqn ref refs vol vols pp sec sect ch chap art para tab ca op ext
            tel min max ver rev pt Rs""",
        STARTER: """A An The This That These Those There Here It Its He She They We You I His Her Their Our
            My Your But And Or So Yet However Then Now If When While Although Though Because Since As After
            Before In On At For With By From To Of What Who Why How Where Which Do Does Did Is Are Was Were
            Can Could Would Should Some Many Most All Both Each One No Not Also Thus Therefore Meanwhile
            Moreover Furthermore Finally Instead Still Such Despite During According Please Let Once Even
            Other""",
    },
    "de": {
        TITLE: """Hr Hrn Frl bzw vgl sog ggf inkl evtl zzgl bspw geb gest Dipl Ing z.B d.h lt bzgl einschl
            exkl ggü abzgl zzt allg ehem eigtl entspr mtl tägl zw urspr vorauss gesetzl ausschl i.d.R i.V.m
            u.U z.T o.g""",
        ABBREVIATION: """usw Chr Jh Jhd Mio Mrd Str Okt Dez Hrsg lat griech engl franz insb gem u Tsd Std Stk
            Pkt Fa Abt Aufl MwSt USt Bhf Verf österr Kfm Anm Bsp Az insges zus""",
        NUMBERING: "Nr Abs Abb Bd Kap Ziff Anl Rn Buchst",
        STARTER: """Der Die Das Ein Eine Er Sie Es Wir Ich Im Am Auch Aber Doch Und Dann Danach Dabei Damit
            Daher Diese Dieser Dieses Nach Bei Mit Von Für Als Wenn Seit Zu Um Aus Auf Sein Seine Ihr Ihre
            Man""",
        BESIDE_ORDINAL: """im vom zum zur beim dem den der des das seinem seinen ihrem ihren Januar Jänner
            Februar März Mai Juni Juli Oktober Dezember Jahrhundert Jahrhunderts Jahrtausend""",
        AFTER_ORDINAL: "April August September November",
    },
    "fr": {
        TITLE: "MM Mme Mmes Mlle Mgr Pr Ste",
        ABBREVIATION: "av apr bd env janv févr juil déc éd",
        STARTER: "Il Elle Ils Elles Nous Vous Je Les Une Ce Cette Ces Mais Dans Pour Selon Après En Et",
    },
    "es": {
        TITLE: "Sra Sres Srta Dra Lic Dña Avda Sto Sta ej",
        ABBREVIATION: "Ud Uds Cía EE UU aprox",
        NUMBERING: "pág págs núm",
        STARTER: "Los Las Una Pero Este Esta Por Para Sin Según",
    },
    "it": {TITLE: "Sig Dott Avv", ABBREVIATION: "ecc", NUMBERING: "pag", STARTER: "Gli Questo Questa Nel"},
    "pt": {TITLE: "Exmo Exma Profa", ABBREVIATION: "Ltda séc", STARTER: "Os Um Uma Ele Ela Mas Não"},
    "nl": {TITLE: "dhr mevr bijv drs", ABBREVIATION: "enz", NUMBERING: "blz", STARTER: "Het Een Hij Zij Dit"},
    "pl": {TITLE: "np tzw tzn ul inż mgr m.in", ABBREVIATION: "itd itp tys"},
    "ru": {
        TITLE: "ул проф акад тов напр св",
        ABBREVIATION: "г гг вв др пр руб коп тыс млн млрд обл англ",
        NUMBERING: "стр рис табл см ст",
        STARTER: "Он Она Они Мы Я Это Этот В На Но А И По После Однако Если Когда",
    },
}


@cache
def lexicon(language: str | None) -> tuple[Ints, Ints, bool]:
    """Sorted word hashes, their flags, and whether "3." is an ordinal unless shown otherwise.

    With no language, the words of all listed languages count. With one, its own and the English ones.
    """
    if language is not None:
        if not re.fullmatch(r"[A-Za-z]{2,3}([-_]\w+)*", language):
            raise InputError(f"language={language!r} is not a language code. Give one such as 'en' or 'de'.")
        language = re.split("[-_]", language)[0].lower()
    flags: dict[str, int] = {}
    for code, groups in _WORDS.items():
        if language in (None, code) or code == "en":
            for flag, words in groups.items():
                for word in words.split():
                    for form in (word, word[0].upper() + word[1:]):
                        flags[form] = flags.get(form, 0) | flag
                    flags[word.lower()] = flags.get(word.lower(), 0) | flag << LOWER_CASED
    listed = Texts(list(flags))
    hashes = hash_spans(listed.chars, listed.offsets[:-1], listed.offsets[1:])
    order = hashes.argsort()
    return hashes[order], np.array(list(flags.values()))[order], language in ORDINAL_LANGUAGES
