"""Writes the sandbox's table of word meanings. meanings.md, beside the table, describes it.

Run it in an environment of its own, since the product needs none of this:

    apt-get install wamerican wamerican-small wbritish-small wordnet-base
    pip install -e . sentence-transformers
    python docs/generate/meanings.py /usr/share

It takes some minutes. Another processor may round a few bits differently, which is why the
table is committed.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from workiq_mock.sandbox.search.meanings import BITS, FULL_SALIENCE, TABLE, term_of_idiom
from workiq_mock.sandbox.words import terms, terms_of_word

# The two models err differently. The small one is quick enough to read whole sentences too.
SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LARGE_MODEL = "sentence-transformers/all-mpnet-base-v2"
FRAME = "an email about {}"  # it draws out a word's sense in correspondence
WORKPLACE_WORDS = Path(__file__).with_name("workplace_words.txt")
MOST_PIECES = 2
ROTATION_ROUNDS = 20
USUAL_SALIENCE = 0.8
RELUCTANCE = 3  # how much it takes for sentences to move a term from where it stands alone
LARGE_MODELS_SHARE = 0.8
SPECIES_FILES = ("05", "20")  # WordNet's animals and plants, most of which nobody writes about


def listed(path, pattern):
    return {word.lower() for word in path.read_text("utf-8").split() if re.fullmatch(pattern, word)}


def chosen_words(folder, model):
    """Common words, rarer ones that the model reads easily, and places. Not people's names."""
    common = listed(folder / "american-english-small", "[a-z]{2,}")
    common |= listed(folder / "british-english-small", "[a-z]{2,}")
    rare = listed(folder / "american-english", "[a-z]{3,}")
    names = listed(folder / "american-english", "[A-Z][a-z]{3,}") - rare
    names = sorted(names & set(model.tokenizer.get_vocab()))
    place, person = model.encode(["a country, city or language", "a first name or surname"])
    is_place = model.encode(names) @ (place - person) > 0.05
    return (
        common
        | {word for word in rare if len(model.tokenizer.tokenize(word)) <= MOST_PIECES}
        | {name for name, keep in zip(names, is_place, strict=True) if keep}
    )


def texts_by_term(words, model):
    """The forms of each term that the model knows whole, or else its shortest."""
    forms = defaultdict(list)
    for word in sorted(words, key=lambda word: (len(word), word)):
        for term in terms_of_word(word):
            forms[term].append(word)
    whole = model.tokenizer.get_vocab()
    return {
        term: [word for word in spellings if word in whole] or spellings[:1]
        for term, spellings in forms.items()
    }


def workplace_texts():
    lines = WORKPLACE_WORDS.read_text("utf-8").splitlines()
    entries = [line.split(": ") for line in lines if not line.startswith("#")]
    return {
        term_of_idiom(*name.split()): [meaning]
        for names, meaning in entries
        for name in names.split(", ")
    }


def sentences_in(wordnet):
    """Its examples, and its definitions of what is no proper name."""
    for part in ("noun", "verb", "adj", "adv"):
        for line in (wordnet / f"data.{part}").read_text("latin-1").splitlines():
            if line.startswith(" "):
                continue
            head, gloss = line.split("|", 1)
            _, file, _, count, *rest = head.split()
            names = [name.partition("(")[0] for name in rest[: 2 * int(count, 16) : 2]]
            yield from (one for one in re.findall('"([^"]+)"', gloss) if len(one.split()) > 3)
            if names[0].islower() and (file not in SPECIES_FILES or len(names[0]) < 7):
                definition = gloss.partition('"')[0].strip(" ;")
                yield f"{', '.join(names[:3]).replace('_', ' ')}: {definition}"


def centred(vectors):
    return normalize(vectors - vectors.mean(axis=0))


def vectors_of(texts, model, frame):
    framed = [frame.format(text) for forms in texts.values() for text in forms]
    starts = np.cumsum([0, *map(len, texts.values())])[:-1]
    return centred(normalize(np.add.reduceat(model.encode(framed, batch_size=512), starts)))


def shifts_in_use(known, vectors, sentences, model):
    """How to move the vectors so that a sentence's terms add up to the model's reading of it.

    That gives a term the sense that it mostly has, and a length that tells how much it says.
    """
    all_known = set(known)
    readable = [
        sentence
        for sentence in sentences
        if (held := terms(sentence)) and sum(term in all_known for term in held) > 0.8 * len(held)
    ]
    counter = CountVectorizer(analyzer=terms, vocabulary=known, binary=True, dtype=np.float32)
    bags = normalize(counter.transform(readable))
    missing = centred(model.encode(readable, batch_size=256)) - bags @ vectors
    return Ridge(RELUCTANCE, fit_intercept=False, tol=0.01).fit(bags, missing).coef_.T


def signs_of(vectors):
    """The main directions, turned so that keeping only each one's sign loses least."""
    _, directions = np.linalg.eigh(vectors.T @ vectors)
    reduced = normalize(vectors @ directions[:, -BITS:])
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(BITS, BITS)))
    for _ in range(ROTATION_ROUNDS):
        left, _, right = np.linalg.svd(reduced.T @ np.sign(reduced @ rotation))
        rotation = left @ right
    return reduced @ rotation > 0


def main(share):
    # Half precision is several times quicker, and only signs are kept.
    small, large = (SentenceTransformer(name).bfloat16() for name in (SMALL_MODEL, LARGE_MODEL))
    glossed = workplace_texts()
    texts = texts_by_term(chosen_words(share / "dict", small), small) | glossed
    texts = dict(sorted(texts.items()))
    alone = USUAL_SALIENCE * vectors_of(texts, small, FRAME)
    shifts = shifts_in_use(list(texts), alone, sentences_in(share / "wordnet"), small)
    shifts[[term in glossed for term in texts]] = 0  # a dictionary's "churn" makes butter
    in_use, lengths = normalize(alone + shifts, return_norm=True)
    vectors = np.hstack([in_use, LARGE_MODELS_SHARE * vectors_of(texts, large, "{}")])
    signs = np.packbits(signs_of(centred(vectors)), axis=1)
    records = np.column_stack([signs, (lengths * FULL_SALIENCE).astype(np.uint8)])
    TABLE.write_bytes(" ".join(texts).encode() + b"\n" + records.tobytes())
    print(f"{len(texts)} terms, {TABLE.stat().st_size} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
