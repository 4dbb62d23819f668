"""The tables that a study's cells train and test on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from filelock import FileLock

from wordshape.datasets import DATASETS, fetch
from wordshape.errors import UserError
from wordshape.folder import DESCRIPTION, WEIGHTS, locate
from wordshape.noise import Noise
from wordshape.studies.recipe import Setup
from wordshape.tasks import model_class
from wordshape.text.files import make_folder
from wordshape.text.pairs import COLUMNS, Data, Layout, Pair
from wordshape.text.tables import is_table


@dataclass(frozen=True)
class Materials:
    home: Path
    """The recipe's folder, from which its relative paths start."""
    store: Path
    """Where fetched data is kept."""
    download: Path | None
    tagger: str | None = None
    _digests: dict[Path, bytes] = field(default_factory=dict)

    def path(self, setup: Setup, part: str, data: str | None = None) -> Path:
        if (data := data or setup.data) in DATASETS:
            is_chosen = data == setup.data or DATASETS[data].languages
            source = setup.source if is_chosen else None
            return self.fetched(data, source) / f"{part}.tsv"
        homes = [home / Path(data).expanduser() for home in (self.download, self.home) if home]
        if not (folder := next(filter(Path.is_dir, homes), None)):
            raise UserError(f"{homes[0]} is neither a folder nor one of: {', '.join(DATASETS)}.")
        found = [path for path in sorted(folder.glob(f"{part}.*")) if is_table(path, [])]
        if len(found) > 1:
            raise UserError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one.")
        return found[0] if found else folder / f"{part}.tsv"

    def model(self, name: str) -> Path:
        return locate(self.home / name if (self.home / name).is_dir() else name)

    def stamp(self, setup: Setup, *, tests: bool = True) -> str:
        """A digest of the user's own tables and model, so that new ones mean new results."""
        paths = [self.model(setup.model) / n for n in (WEIGHTS, DESCRIPTION) if setup.model]
        tables = {(test.data or setup.data, test.part) for test in setup.tests.values() if tests}
        tables |= {(setup.data, part) for part in ("train", "valid", "back")}
        own = (
            self.path(setup, part, data) for data, part in sorted(tables) if data not in DATASETS
        )
        paths += filter(Path.is_file, own)
        for path in set(paths).difference(self._digests):
            with path.open("rb") as file:
                self._digests[path] = hashlib.file_digest(file, "sha256").digest()
        whole = hashlib.sha256(b"".join(self._digests[path] for path in paths))
        return whole.hexdigest()[:6] if paths else ""

    def pairs(self, setup: Setup, part: str, data: str | None = None) -> list[Pair]:
        layout = Layout(COLUMNS[::-1] if setup.reverse else None)
        pairs = model_class(setup.task).read(self.path(setup, part, data), layout)
        return Random(0).sample(pairs, min(setup.sample, len(pairs))) if setup.sample else pairs

    def training(self, setup: Setup, part: str) -> Data | None:
        """Unless it is sampled, the file itself, since it may be larger than memory."""
        if part != "train" and not self.path(setup, part).exists():
            return None
        return self.pairs(setup, part) if setup.sample else self.path(setup, part)

    def layout(self, setup: Setup) -> Layout:
        """Of what `training` gives."""
        return Layout(COLUMNS[::-1] if setup.reverse and not setup.sample else None)

    def noisy(self, setup: Setup, pairs: Sequence[Pair], kind: str, seed: int = 0) -> list[Pair]:
        """The same copy for every cell. Only the first field of each source changes."""
        errors = None
        if "natural" in kind:
            errors = self.fetched("typos") / f"{setup.languages[0]}.natural"
        noise = Noise(kind, seed=seed, errors=errors)
        fields = {source: source.partition("\t") for source, _ in pairs}
        copies = {
            source: noise(first) + tab + rest for source, (first, tab, rest) in fields.items()
        }
        return [Pair(copies[source], target) for source, target in pairs]

    def fetched(self, name: str, source: str | None = None) -> Path:
        folder = self.store / (f"{name}-{source}" if source else name)
        make_folder(self.store)
        with FileLock(self.store / ".lock"):
            if not all((folder / file).exists() for file in DATASETS[name].files):
                fetch(name, folder, source=source, download=self.download, overwrite=True)
        return folder
