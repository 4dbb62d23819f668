"""The routes under `/v1`."""

from collections.abc import Callable, Mapping
from typing import Any

from fastapi import APIRouter, HTTPException

from wordshape.errors import UserError
from wordshape.glyphs import GlyphTable
from wordshape.noise import KINDS, corrupt
from wordshape.server import limits, schemas
from wordshape.server.batching import Batcher, Job
from wordshape.server.schemas import Json
from wordshape.tasks.model import Model
from wordshape.text.records import joined
from wordshape.text.words import nfc

_SINGLE_WORK = 5000  # What a request that is no prediction counts as.


class Api:
    def __init__(self, models: Mapping[str, Model]) -> None:
        self.models, self.batcher, self.router = models, Batcher(), APIRouter(prefix="/v1")
        self.router.post("/predict", response_model=schemas.Results)(self.predict)
        self.router.post("/explain")(self.explain)
        self.router.post("/noise", response_model=schemas.Results)(self.noise)
        self.router.post("/glyphs")(self.glyphs)
        self.router.get("/models", response_model=schemas.Models)(self.list_models)

    async def predict(self, request: schemas.PredictRequest) -> Json:
        """One result for each input, in order."""
        model, beam, nbest = self._model(request), request.beam, request.nbest
        if model.fields == 1 and not all(isinstance(given, str) for given in request.inputs):
            raise UserError("This model takes single texts, not pairs.")
        lines, decoding = list(map(joined, request.inputs)), model.settings.decoding
        width = max(
            beam or decoding.beam, nbest or 1, decoding.samples * (decoding.method == "mbr")
        )
        if (
            work := limits.work(lines, width if "decoding" in model.sections else 0)
        ) > limits.REQUEST_WORK:
            raise UserError(
                f"Characters times beam may be at most {limits.REQUEST_WORK:,}, and each sentence "
                f"counts {limits.SENTENCE} more. Send less at once."
            )

        def run(texts: list[str]) -> list[Json]:
            return [found.as_json() for found in model.stream(texts, beam=beam, nbest=nbest)]

        job = Job((request.model, beam, nbest), run, lines, work)
        return {"results": await self.batcher.submit(job)}

    async def explain(self, request: schemas.ExplainRequest) -> Json:
        """The fields of `wordshape explain --json`, and the lattice."""
        model = self._model(request)
        found = await self._alone(lambda: model.explain(joined(request.source), request.target))
        script = found.script
        lattice = {"source": script.source, "target": script.target, "path": script.path}
        return {**found.as_json(), "lattice": lattice | {"visits": script.visits.round(3).tolist()}}

    async def noise(self, request: schemas.NoiseRequest) -> Json:
        """A noisy copy of each input. The same seed gives the same noise."""
        if sum(map(len, request.inputs)) > limits.NOISE_CHARACTERS:
            raise UserError(f"Noise takes at most {limits.NOISE_CHARACTERS:,} characters at once.")
        if len(request.kind.replace(",", "+").split("+")) > limits.NOISE_KINDS:
            raise UserError(f"Noise takes at most {limits.NOISE_KINDS} kinds at once.")
        noisy = await self._alone(
            lambda: corrupt(request.inputs, request.kind, request.rate, request.seed)
        )
        return {"results": [{"output": text} for text in noisy]}

    async def glyphs(self, request: schemas.GlyphRequest) -> Json:
        """Each character's image as the model's vector keeps it, with ink from 0 to 255."""
        if not isinstance(table := self._model(request).alphabet, GlyphTable):
            raise UserError("This model does not read shapes.")

        def seen(character: str) -> Json:
            ink = (
                (255 * table.basis.image(table.project(character)).clip(0, 1)).astype(int).tolist()
            )
            return {"character": character, "resembles": table.anchor(character), "pixels": ink}

        glyphs = await self._alone(lambda: list(map(seen, nfc(request.text))))
        return {"size": table.settings.size, "glyphs": glyphs}

    async def list_models(self) -> Json:
        """The models that were loaded at the start."""
        models = [
            {
                "name": name,
                "task": model.task,
                "fields": model.fields,
                "is_exported": model.graphs is not None,
                "has_glyphs": isinstance(model.alphabet, GlyphTable),
            }
            for name, model in self.models.items()
        ]
        return {"models": models, "noise": [kind for kind in KINDS if kind != "natural"]}

    def _model(self, request: schemas.ModelRequest) -> Model:
        if request.model not in self.models:
            raise HTTPException(
                404, f"There is no such model. Choose from: {', '.join(self.models)}."
            )
        return self.models[request.model]

    async def _alone(self, function: Callable[[], Any]) -> Any:
        job = Job(object(), lambda _: [function()], [None], _SINGLE_WORK)
        return (await self.batcher.submit(job))[0]
