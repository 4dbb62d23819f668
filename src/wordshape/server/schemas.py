"""The bodies of requests and responses."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from wordshape.server import limits

Line = Annotated[str, Field(max_length=limits.LINE_CHARACTERS)]
Input = Line | Annotated[list[Line], Field(min_length=2, max_length=2)]
Width = Annotated[int, Field(ge=1, le=limits.BEAM)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class ModelRequest(Body):
    model: Annotated[str, Field(max_length=255)]
    """A name from `/v1/models`."""


class PredictRequest(ModelRequest):
    inputs: Annotated[list[Input], Field(max_length=limits.INPUTS)]
    """Texts. For a model that reads two fields, pairs, or texts with a tab between the two."""
    beam: Width | None = None
    nbest: Width | None = None


class ExplainRequest(ModelRequest):
    source: Input
    target: Line | None = None
    """For a transducer, by default its own output."""


class GlyphRequest(ModelRequest):
    text: Annotated[str, Field(max_length=200)]


class NoiseRequest(Body):
    inputs: Annotated[list[Line], Field(max_length=limits.INPUTS)]
    kind: Annotated[str, Field(max_length=60)]
    """As for `wordshape noise`."""
    rate: Annotated[float, Field(ge=0, le=1)] = 0.1
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0


class Result(BaseModel, extra="allow"):
    """For a prediction, the fields of `wordshape predict --json`."""

    output: str | float


class Results(BaseModel):
    results: list[Result]


class ModelInfo(BaseModel):
    name: str
    task: str
    fields: int
    is_exported: bool
    has_glyphs: bool


class Models(BaseModel):
    models: list[ModelInfo]
    noise: list[str]
    """The kinds that `/v1/noise` takes."""


Json = dict[str, Any]
