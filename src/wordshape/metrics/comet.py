"""COMET (Rei et al. 2020), with a checkpoint that the user names."""

import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from wordshape.errors import UserError
from wordshape.metrics.measure import Measure, References


def comet(
    outputs: Sequence[str], references: References, sources: Sequence[str], checkpoint: Path
) -> Measure:
    """100 times the mean sentence score against the first reference, with a Student-t interval."""
    model, signature = load_comet(checkpoint)
    import torch
    from scipy import stats

    samples = [
        {"src": source, "mt": output, "ref": choices[0]}
        for source, output, choices in zip(sources, outputs, references, strict=True)
    ]
    gpus = int(torch.cuda.is_available())
    scores = 100 * np.array(model.predict(samples, gpus=gpus, progress_bar=False).scores)
    margin = stats.t.ppf(0.975, len(scores) - 1) * stats.sem(scores) if len(scores) > 1 else 0
    interval = scores.mean() - margin, scores.mean() + margin
    return Measure(signature, len(scores), lambda w: w @ scores / w.sum(), interval)


@cache
def load_comet(checkpoint: Path) -> tuple[Any, str]:
    if not checkpoint.is_file():
        raise UserError(
            f"{checkpoint} is not a file. Download a COMET model, and name the "
            "checkpoints/model.ckpt inside it."
        )
    try:
        from comet import load_from_checkpoint
    except ImportError:
        raise UserError("COMET is an extra. Install it: pip install 'wordshape[comet]'") from None
    try:
        model = load_from_checkpoint(str(checkpoint))
    except Exception as error:  # It raises a bare Exception for a folder without hparams.yaml.
        cause = " ".join(str(error).split())[:200]
        raise UserError(f"COMET cannot load {checkpoint} ({cause}).") from None
    with checkpoint.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return model, f"checkpoint:{digest[:12]}|version:{version('unbabel-comet')}"
