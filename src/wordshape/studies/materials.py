"""The tables that a study's cells train and test on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from filelock import FileLock

from wordshape.datasets import DATASETS, fetch
from wordshape.errors import UserError
from wordshape.folder import WEIGHTS, locate
from wordshape.noise import Noise
from wordshape.studies.recipe import Setup
from wordshape.tasks import model_class
from wordshape.text.files import make_folder
from wordshape.text.pairs import Pair
from wordshape.text.tables import is_table


@dataclass(frozen=True)
class Materials:
    home: Path
    """The recipe's folder, from which its relative paths start."""
    store: Path
    """Where fetched data is kept."""
    download: Path | None
    _digests: dict[Path, bytes] = field(default_factory=dict)

    def path(self, setup: Setup, part: str) -> Path:
        if setup.data in DATASETS:
            return self._fetched(setup.data, setup.source) / f"{part}.tsv"
        folder = self.home / Path(setup.data).expanduser()
        if not folder.is_dir():
            raise UserError(f"{folder} is neither a folder nor one of: {', '.join(DATASETS)}.")
        found = [path for path in sorted(folder.glob(f"{part}.*")) if is_table(path, [])]
        if len(found) > 1:
            raise UserError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one.")
        return found[0] if found else folder / f"{part}.tsv"

    def model(self, name: str) -> Path:
        return locate(self.home / name if (self.home / name).is_dir() else name)

    def stamp(self, setup: Setup) -> str:
        """A digest of the user's own tables and model, so that new ones mean new results."""
        paths = [self.model(setup.model) / WEIGHTS] if setup.model else []
        if setup.data not in DATASETS:
            parts = sorted({"train", "valid", *(test.part for test in setup.tests.values())})
            paths += [path for part in parts if (path := self.path(setup, part)).is_file()]
        for path in set(paths).difference(self._digests):
            self._digests[path] = hashlib.sha256(path.read_bytes()).digest()
        whole = hashlib.sha256(b"".join(self._digests[path] for path in paths))
        return whole.hexdigest()[:6] if paths else ""

    def pairs(self, setup: Setup, part: str) -> list[Pair]:
        pairs = model_class(setup.task).read(self.path(setup, part))
        return Random(0).sample(pairs, min(setup.sample, len(pairs))) if setup.sample else pairs

    def noisy(self, setup: Setup, pairs: Sequence[Pair], kind: str) -> list[Pair]:
        """The same copy for every cell. Only the first field of each source changes."""
        errors = None
        if "natural" in kind:
            errors = self._fetched("typos", None) / f"{setup.source or 'en'}.natural"
        noise = Noise(kind, errors=errors)
        fields = {source: source.partition("\t") for source, _ in pairs}
        copies = {
            source: noise(first) + tab + rest for source, (first, tab, rest) in fields.items()
        }
        return [Pair(copies[source], target) for source, target in pairs]

    def _fetched(self, name: str, source: str | None) -> Path:
        folder = self.store / (f"{name}-{source}" if source else name)
        make_folder(self.store)
        with FileLock(self.store / ".lock"):
            if not all((folder / file).exists() for file in DATASETS[name].files):
                fetch(name, folder, source=source, download=self.download, overwrite=True)
        return folder
