"""Public data sets, fetched from pinned sources and written as clean files."""

import csv
import gzip
import hashlib
import io
import logging
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pooch

from wordshape.errors import UserError
from wordshape.text.files import FilePath, make_folder, read_lines, write_text
from wordshape.text.pairs import COLUMNS, Layout, Pair, read_pairs, split_pairs

log = logging.getLogger(__name__)

_TABLES = ("train.tsv", "valid.tsv", "test.tsv")
_ERROR_TABLES = ("cs.natural", "de.natural", "en.natural", "fr.natural")
_GITHUB = "https://raw.githubusercontent.com"
_MULTI30K = f"{_GITHUB}/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw"
_TATOEBA = {
    "de": (
        f"{_GITHUB}/jhamburg/dats6450_nlp/fc38d83c4353d753fb9b34d98e945cbc5fab2811/deu-eng.zip",
        "deu.txt",
    ),
    "fr": (
        f"{_GITHUB}/modelexlab/data/adddaf33ac35572bcfeb421efec29435e7ea9332/fra-eng.zip",
        "fra-eng/fra.txt",
    ),
}
_TYPOS = f"{_GITHUB}/ybisk/charNMT-noise/590cd5430e30452114393bd1f9499bbc60d03805/noise"
_SHA256 = {
    "cs.natural": "8a83db2e13ec2abb021b762caf9b66101b7411a80e94ab8e2e4ab2337ea265db",
    "de.natural": "eab42d70009e39f15c2ca0ac2e0eb9c6b2b38095c701f144d5cb109cca76fff7",
    "en.natural": "5680fcaefb6ee002c4dcf6a2f5445ebb2eb41138a758d4cbbe7480c6496e3cb3",
    "fr.natural": "bc2553cd7c3f4a85b5ecc05bbe0144512d13ec653dfa78827e1fa642a34c48a2",
    "train.de.gz": "726e39b2fa9eb9ffb6dc763fb35a179f80fae06ffc5d28b6ace5faa883de28a6",
    "train.en.gz": "d79cfa999dd4c51d2cb42499b6796d5a882c3a8a961923c25a898c90f8bbd56f",
    "train.fr.gz": "622e75069e9f4c577425c4f277116ce66e63a2401c0a2312d90073cb12379a3c",
    "train.cs.gz": "a65adb8b32e3bc664f21ecba7a6e7f6950fd1f405e135f7c312faabdb6255077",
    "val.de.gz": "f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a",
    "val.en.gz": "14f7d25ddd868909a9213e361768460edcacdd6ab9d1e77b92560dc10c10dc28",
    "val.fr.gz": "ca3106f1a72390591d25f6c45cb4cd39dec4cd3f123e099748a3ce5256c160e9",
    "val.cs.gz": "b63226e05c4bd5dd6a42897d74b86a1b9d2c31498252c572b1ea7f7996927fcc",
    "test_2016_flickr.de.gz": "9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8",
    "test_2016_flickr.en.gz": "611d361c6334bc7246101d48097c13cf5c4413c5befc793cc629934359d532d9",
    "test_2016_flickr.fr.gz": "6d326e188d259fb1d04ac19eae3af956559b3a0b93d7635e56c90987c40c8b90",
    "test_2016_flickr.cs.gz": "200a4a74cc9560f051924abb9803be008d1908d77f747e9141aeb86dfd2797f1",
    "deu-eng.zip": "71750f704aeb6b0a01fe57341c3051b9efd98f63b61ee266b2c2283d1b80cb71",
    "fra-eng.zip": "161c93f18da3a7e6df611ed961426613260de8af06ccf8c79c977afe5135ac44",
}


@dataclass(frozen=True)
class Dataset:
    languages: tuple[str, ...]
    files: tuple[str, ...]
    read: Callable[[str], list[str]]
    """From a source language to the content of each file."""
    credit: str


def fetch(
    name: str, out: FilePath, *, source: str = "de", overwrite: bool = False
) -> dict[str, Path]:
    """Write a data set's files into `out`. Returns their paths by stem, such as `train`."""
    if name not in DATASETS:
        raise UserError(f"There is no data set '{name}'. Choose from: {', '.join(DATASETS)}.")
    dataset = DATASETS[name]
    if source not in dataset.languages:
        raise UserError(f"--source for {name} is one of: {', '.join(dataset.languages)}.")
    folder = Path(out).expanduser()
    paths = [folder / file for file in dataset.files]
    if not overwrite and (taken := [path for path in paths if path.exists()]):
        raise UserError(f"{taken[0]} exists. Choose another --out, or add --overwrite.")
    contents = dataset.read(source)
    make_folder(folder)
    for path, content in zip(paths, contents, strict=True):
        write_text(path, content)
        log.info("Wrote %s lines to %s.", format(content.count("\n"), ","), path)
    log.info(dataset.credit)
    return {path.stem: path for path in paths}


def _table(pairs: list[Pair]) -> str:
    text = io.StringIO()
    rows = ([side.replace("\t", " ") for side in pair] for pair in pairs)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows([COLUMNS, *rows])
    return text.getvalue()


def _multi30k(source: str) -> list[str]:
    def file(name: str) -> Path:
        return _download(f"{_MULTI30K}/{name}.gz", "translation/multi30k")

    stems = ("train", "val", "test_2016_flickr")
    return [_table(read_pairs([file(f"{stem}.{source}"), file(f"{stem}.en")])) for stem in stems]


def _tatoeba(source: str) -> list[str]:
    url, member = _TATOEBA[source]
    with ZipFile(_download(url, "translation/tatoeba")) as archive, TemporaryDirectory() as folder:
        pairs = read_pairs(archive.extract(member, folder), Layout(columns=("2", "1")))
    test, valid, train = split_pairs(list(dict.fromkeys(pairs)), [3000, 2000], 0, by_target=True)
    return [_table(part) for part in (train, valid, test)]


def _typos(source: str) -> list[str]:
    paths = (_download(f"{_TYPOS}/{file}", "noise/belinkov-bisk") for file in _ERROR_TABLES)
    return ["".join(read_lines(path, raw=True)) for path in paths]


def _download(url: str, mirror_folder: str) -> Path:
    """The checked file, from the mirror that WORDSHAPE_DATA names or else from the cache or web."""
    name = url.rpartition("/")[2]
    if mirror := os.environ.get("WORDSHAPE_DATA"):
        path = Path(mirror, mirror_folder, name)
        is_packed = not path.is_file() and Path(f"{path}.gz").is_file()
        path = Path(f"{path}.gz") if is_packed else path
        if _checksum(path, is_packed=is_packed) != _SHA256[name]:
            raise UserError(f"{path} is missing or altered. Restore it, or unset WORDSHAPE_DATA.")
        return path
    try:
        return Path(pooch.retrieve(url, _SHA256[name], name, pooch.os_cache("wordshape")))
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot fetch {url} ({type(error).__name__}). Check the connection, or put the file "
            f"in {mirror_folder}/ under a folder that WORDSHAPE_DATA names."
        ) from None


def _checksum(path: Path, *, is_packed: bool) -> str | None:
    try:
        content = path.read_bytes()
        return hashlib.sha256(gzip.decompress(content) if is_packed else content).hexdigest()
    except (OSError, EOFError, zlib.error):
        return None


DATASETS = {
    "multi30k": Dataset(
        ("de", "fr", "cs"),
        _TABLES,
        _multi30k,
        "Multi30k is by Elliott, Frank, Sima'an, Specia, Barrault, Bougares and Lala (2016–2018). "
        "It derives from Flickr30K and is for non-commercial research and education.",
    ),
    "tatoeba": Dataset(
        ("de", "fr"),
        _TABLES,
        _tatoeba,
        "The sentences are from www.manythings.org/anki and tatoeba.org, under CC BY 2.0.",
    ),
    "typos": Dataset(
        ("cs", "de", "en", "fr"),
        _ERROR_TABLES,
        _typos,
        "The tables are by Belinkov and Bisk (2018), from WiCoPaCo, MERLIN, RWSE and CzeSL-GEC. "
        "They state no licence, and hold grammar edits and profanity beside misspellings.",
    ),
}
