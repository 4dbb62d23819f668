"""Put one model through the tests of a recipe."""

import logging
import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wordshape.diagnostics.alignment import alignment_f1, symmetrized
from wordshape.diagnostics.analyses import Lemmatiser, Tagger
from wordshape.diagnostics.finding import Findings
from wordshape.diagnostics.gender import WinoMT
from wordshape.diagnostics.morphology import Suite
from wordshape.diagnostics.novelty import novelty
from wordshape.errors import UserError
from wordshape.metrics import Estimate, Scoring
from wordshape.metrics.measure import Numbers
from wordshape.reports.analysis import sensitivity
from wordshape.reports.copies import NATURAL_RATES
from wordshape.studies.materials import Materials
from wordshape.studies.recipe import Setup, Test
from wordshape.tasks.model import Model
from wordshape.tasks.transduce.links import links, sides
from wordshape.tasks.transduce.transducer import Transducer
from wordshape.text.pairs import Pair

log = logging.getLogger(__name__)

_TIMED = 500  # Inputs.


@dataclass(frozen=True)
class Examination:
    model: Model
    setup: Setup
    test: Test
    materials: Materials

    def figures(self) -> dict[str, Estimate]:
        found: dict[str, Estimate | None] = getattr(self, f"_{self.test.measure}")()
        shown = self.test.show or found
        if unknown := [name for name in shown if name not in found]:
            log.warning("There is no figure '%s', only: %s.", unknown[0], ", ".join(found))
        return {name: Estimate(e.value, e.low, e.high) for name in shown if (e := found.get(name))}

    def speed(self) -> float:
        """Inputs a second."""
        sources, began = [pair.source for pair in self.pairs[:_TIMED]], time.perf_counter()
        self.model.predict(sources)
        return len(sources) / (time.perf_counter() - began)

    @cached_property
    def pairs(self) -> list[Pair]:
        return self.materials.pairs(self.setup, self.test.part, self.test.data)

    def _draws(self, kind: str | None, seed: int = 0) -> dict[str, Numbers]:
        setup = self.setup
        pairs = self.materials.noisy(setup, self.pairs, kind, seed) if kind else self.pairs
        metrics = self.test.metrics or setup.metrics
        scoring = Scoring(metrics=metrics, positive=setup.positive, beta=setup.beta)
        return {name: m.draws for name, m in self.model.score(pairs, scoring).measures.items()}

    def _scores(self) -> dict[str, Estimate | None]:
        kinds = self.test.noise  # A kind that is named again gets another seed.
        found = [self._draws(kind, kinds[:at].count(kind)) for at, kind in enumerate(kinds)]
        found = found or [self._draws(None)]
        return {m: Estimate.of(np.mean([each[m] for each in found], axis=0)) for m in found[0]}

    def _sensitivity(self) -> dict[str, Estimate | None]:
        """In percent of the clean score, which a line through the rates of real errors gives."""
        rates = (0, *NATURAL_RATES)
        scores = [next(iter(self._draws(f"natural:{rate}").values())) for rate in rates]
        return {"sensitivity": sensitivity(rates, scores, scale=100)}

    def _novelty(self) -> Findings:
        sources, references = zip(*self.pairs, strict=True)
        training = list({pair.target for pair in self.materials.pairs(self.setup, "train")})
        language = self.setup.languages[1]
        lemmatiser = Lemmatiser(language) if language else tagger(self.materials)
        return novelty(self.model.predict(list(sources)), references, training, lemmatiser)

    def _winomt(self) -> Findings:
        folder = self.materials.fetched("winomt")
        winomt = WinoMT.read([folder / name for name in ("en.txt", "en_pro.txt", "en_anti.txt")])
        winomt = replace(winomt, items=winomt.items[: self.setup.sample])
        return winomt.judge(self.model.predict(winomt.sources), tagger(self.materials))

    def _morphology(self) -> Findings:
        own = self.test.data and self.materials.path(self.setup, self.test.part, self.test.data)
        suite = Suite.read(own or self.materials.fetched("morpheval") / "suite.tsv")
        suite = replace(suite, groups=dict(list(suite.groups.items())[: self.setup.sample]))
        outputs = self.model.predict([suite.sources[at] for at in suite.scored])
        return suite.judge(outputs, tagger(self.materials))

    def _alignment(self) -> Findings:
        """Against an aligner that saw the training pairs too."""
        model, pairs = self.model, self.pairs
        assert isinstance(model, Transducer)
        everything = sides(model, [*pairs, *self.materials.pairs(self.setup, "train")])
        return alignment_f1(links(model, pairs), symmetrized(everything)[: len(pairs)])


def tagger(materials: Materials) -> Tagger:
    if materials.tagger is None:
        raise UserError("This recipe needs --tagger: a command that prints CoNLL-U for its input.")
    return Tagger(materials.tagger)


def needs_tagger(setup: Setup) -> bool:
    measures = {test.measure for test in setup.tests.values()}
    return bool(
        measures & {"winomt", "morphology"} or ("novelty" in measures and not setup.languages[1])
    )
