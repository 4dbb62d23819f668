"""A tagger for `--tagger`: lines on standard input, CoNLL-U on standard output.

pip install spacy && python -m spacy download de_core_news_sm
wordshape evaluate MODEL --suite S --tagger "python examples/spacy_conllu.py de_core_news_sm"
"""

import sys

import spacy

# The German models mark negation in the lemma or the fine tag only.
NEGATIONS = {"nicht", "nie", "niemals", "kein"}

for stream in (sys.stdin, sys.stdout):
    stream.reconfigure(encoding="utf-8")
pipeline = spacy.load(sys.argv[1], disable=["parser", "ner"])
for document in pipeline.pipe(line.strip() for line in sys.stdin):
    for number, token in enumerate((token for token in document if not token.is_space), 1):
        features = [*token.morph, *["Polarity=Neg"] * (token.lemma_.lower() in NEGATIONS)]
        known = number, token.text, token.lemma_, token.pos_, token.tag_, "|".join(features) or "_"
        print(*known, *"____", sep="\t")
    print()
