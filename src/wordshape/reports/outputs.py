"""Run a system on each copy of the test text, keeping what is finished on disk."""

import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from wordshape.errors import UserError
from wordshape.reports.copies import Copy
from wordshape.reports.systems import System, digest
from wordshape.text.files import make_folder, write_text

log = logging.getLogger(__name__)

_SPOT_CHECK = 2  # Lines from each finished copy.


class Outputs:
    """One system's outputs.

    A model's are reused for as long as its weights stay the same. A command or function may
    have changed unseen, so its outputs only carry an unfinished run on, after a spot check.
    """

    def __init__(self, system: System, out: Path | None) -> None:
        self.system = system
        self.folder = out / "outputs" / system.key if out else None

    def collect(self, copies: Sequence[Copy], *, trust: bool, discard: bool) -> Iterator[list[str]]:
        known = {}
        if self.folder:
            make_folder(self.folder)
            marker, is_trusted = self.folder / "unfinished", trust or self.system.model
            if discard or not (is_trusted or marker.exists()):
                for path in self.folder.glob("*.json"):
                    path.unlink()
            if (known := _stored(self.folder, copies)) and not is_trusted:
                self._spot_check(copies, known)
            write_text(marker, "")
        for copy in copies:
            if (key := digest(copy.sources)) not in known:
                known[key] = self._run(copy.sources, copy.label)
                if self.folder:
                    write_text(self.folder / f"{key}.json", json.dumps(known[key]))
            yield known[key]

    def finish(self) -> None:
        if self.folder:
            (self.folder / "unfinished").unlink(missing_ok=True)

    def _spot_check(self, copies: Sequence[Copy], known: dict[str, list[str]]) -> None:
        clean = copies[0].sources
        earlier: dict[str, str] = {}
        for copy in copies:
            rows = zip(clean, copy.sources, known.get(digest(copy.sources), ()), strict=False)
            noisiest_first = sorted(rows, key=lambda row: row[0] == row[1])
            earlier |= {source: output for _, source, output in noisiest_first[:_SPOT_CHECK]}
        if self._run(list(earlier), "a spot check") != list(earlier.values()):
            raise UserError(
                f"{self.system.name} answers differently than in the unfinished run. Add "
                "--overwrite to start afresh, or --resume to keep the finished copies."
            )
        log.info("%s: keeping %d finished copies.", self.system.name, len(known))

    def _run(self, sources: list[str], label: str) -> list[str]:
        try:
            return self.system(sources)
        except UserError as error:
            raise UserError(f"{self.system.name}, on {label}: {error}") from None


def _stored(folder: Path, copies: Sequence[Copy]) -> dict[str, list[str]]:
    known = {}
    for key in (digest(copy.sources) for copy in copies):
        with suppress(OSError, ValueError):
            known[key] = json.loads((folder / f"{key}.json").read_bytes())
    return known
