"""Presets: small TOML files of settings, which may differ with the amount of data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wordshape.errors import UserError
from wordshape.settings import Settings, flatten, read_config


def read_preset(folder: Path, name: str, pairs: int) -> dict[str, Any]:
    """The settings by dotted key. In `a+b`, what `b` itself sets goes on top of `a`."""
    first, *others = (_own_settings(folder, part.strip(), pairs) for part in name.split("+"))
    settings = read_preset(folder, first["extends"], pairs) if "extends" in first else {}
    for changes in (first, *others):
        settings |= {key: value for key, value in changes.items() if key != "extends"}
    return settings


def _own_settings(folder: Path, name: str, pairs: int) -> dict[str, Any]:
    """A table `[under.5000]` applies to fewer pairs than that."""
    presets = {path.stem: path for path in sorted(folder.glob("*.toml"))}
    if name not in presets:
        raise UserError(f"There is no preset '{name}'. Choose from: {', '.join(presets)}.")
    settings = read_config(presets[name])
    limits = [int(key.removeprefix("under.")) for key in settings if key.startswith("under.")]
    for limit in sorted(limits, reverse=True):
        changes = flatten(settings.pop(f"under.{limit}"))
        settings |= changes if pairs < limit else {}
    return settings


def require(settings: Settings, **choices: Sequence[object]) -> None:
    """Refuse values in the section `model` that a task cannot build."""
    for name, allowed in choices.items():
        if (value := getattr(settings.model, name)) not in allowed:
            raise UserError(
                f"model.{name}={value} does not suit this task or architecture. "
                f"Choose from: {', '.join(map(str, allowed))}."
            )
