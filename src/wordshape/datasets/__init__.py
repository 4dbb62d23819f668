"""Public data sets, fetched from pinned sources and written as clean files."""

import logging
from pathlib import Path

from wordshape.datasets import challenges, iwslt, labels, matches, sentences, words
from wordshape.datasets.dataset import Request
from wordshape.errors import UserError
from wordshape.text.files import FilePath, make_folder, write_text

log = logging.getLogger(__name__)

DATASETS = {
    name: dataset
    for module in (sentences, iwslt, challenges, words, matches, labels)
    for name, dataset in module.DATASETS.items()
}


def fetch(
    name: str,
    out: FilePath,
    *,
    source: str | None = None,
    download: FilePath | None = None,
    overwrite: bool = False,
) -> dict[str, Path]:
    """Write a data set's files into `out`. Returns their paths by stem, such as `train`.

    `download` is the folder of a data set that users must fetch themselves.
    """
    if name not in DATASETS:
        raise UserError(f"There is no data set '{name}'. Choose from: {', '.join(DATASETS)}.")
    dataset = DATASETS[name]
    if source is not None and source not in dataset.languages:
        choices = f"one of: {', '.join(dataset.languages)}" if dataset.languages else "of no use"
        raise UserError(f"--source for {name} is {choices}.")
    folder = Path(out).expanduser()
    paths = [folder / file for file in dataset.files]
    if not overwrite and (taken := [path for path in paths if path.exists()]):
        raise UserError(f"{taken[0]} exists. Choose another --out, or add --overwrite.")
    source = source or next(iter(dataset.languages), "")
    contents = dataset.read(Request(source, Path(download).expanduser() if download else None))
    make_folder(folder)
    for path, content in zip(paths, contents, strict=True):
        write_text(path, content)
        log.info("Wrote %s lines to %s.", format(content.count("\n"), ","), path)
    log.info(dataset.credit)
    return {path.stem: path for path in paths}
