"""Recall of the forms and lemmas that training never showed (Libovický et al. 2022)."""

from collections import Counter
from collections.abc import Sequence

from wordshape.diagnostics.analyses import Analyser, Sentence
from wordshape.diagnostics.finding import Findings, share

_CLASSES = ("novel forms", "seen forms", "novel lemmas", "seen lemmas")


def novelty(
    outputs: Sequence[str], references: Sequence[str], training: Sequence[str], analyse: Analyser
) -> Findings:
    """A form is novel if its lemma was seen in training, but never written this way."""
    sentences = list(map(_pairs, analyse([*outputs, *references, *training])))
    count = len(outputs)
    forms = {pair for sentence in sentences[2 * count :] for pair in sentence}
    lemmas = {lemma for lemma, _ in forms}
    hits, cases = ([Counter[str]() for _ in outputs] for _ in range(2))
    for at, (output, reference) in enumerate(
        zip(sentences[:count], sentences[count:], strict=False)
    ):
        written = {lemma for lemma, _ in output}
        for lemma, form in reference:
            tests = {"seen lemmas" if lemma in lemmas else "novel lemmas": lemma in written}
            if lemma in lemmas:
                kind = "seen forms" if (lemma, form) in forms else "novel forms"
                tests[kind] = (lemma, form) in output
            cases[at].update(list(tests))
            hits[at].update(kind for kind, is_hit in tests.items() if is_hit)
    findings: Findings = {}
    for kind in _CLASSES:
        findings |= share(kind, [each[kind] for each in hits], [each[kind] for each in cases])
    return findings


def _pairs(sentence: Sentence) -> list[tuple[str, str]]:
    words = (token for token in sentence if any(map(str.isalpha, token.form)))
    return [(token.lemma.lower(), token.form.lower()) for token in words]
