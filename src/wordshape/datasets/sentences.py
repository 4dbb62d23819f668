"""Parallel sentences, and tables of real errors."""

from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from wordshape.datasets.dataset import Dataset, Request, table
from wordshape.datasets.download import GITHUB, download
from wordshape.text.files import read_lines
from wordshape.text.pairs import Layout, read_pairs, split_pairs

_ERROR_TABLES = ("cs.natural", "de.natural", "en.natural", "fr.natural")
_MULTI30K = f"{GITHUB}/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw"
_TATOEBA = {
    "de": (
        f"{GITHUB}/jhamburg/dats6450_nlp/fc38d83c4353d753fb9b34d98e945cbc5fab2811/deu-eng.zip",
        "deu.txt",
    ),
    "fr": (
        f"{GITHUB}/modelexlab/data/adddaf33ac35572bcfeb421efec29435e7ea9332/fra-eng.zip",
        "fra-eng/fra.txt",
    ),
}
_TYPOS = f"{GITHUB}/ybisk/charNMT-noise/590cd5430e30452114393bd1f9499bbc60d03805/noise"


def _multi30k(request: Request) -> list[str]:
    def file(name: str) -> Path:
        return download(f"{_MULTI30K}/{name}.gz", "translation/multi30k")

    stems = ("train", "val", "test_2016_flickr")
    return [
        table(read_pairs([file(f"{stem}.{request.source}"), file(f"{stem}.en")])) for stem in stems
    ]


def _tatoeba(request: Request) -> list[str]:
    url, member = _TATOEBA[request.source]
    with ZipFile(download(url, "translation/tatoeba")) as archive, TemporaryDirectory() as folder:
        pairs = read_pairs(archive.extract(member, folder), Layout(columns=("2", "1")))
    test, valid, train = split_pairs(list(dict.fromkeys(pairs)), [3000, 2000], 0, by_target=True)
    return [table(part) for part in (train, valid, test)]


def _typos(request: Request) -> list[str]:
    paths = (download(f"{_TYPOS}/{file}", "noise/belinkov-bisk") for file in _ERROR_TABLES)
    return ["".join(read_lines(path, raw=True)) for path in paths]


DATASETS = {
    "multi30k": Dataset(
        _multi30k,
        "Multi30k is by Elliott, Frank, Sima'an, Specia, Barrault, Bougares and Lala (2016–2018). "
        "It derives from Flickr30K and is for non-commercial research and education.",
        ("de", "fr", "cs"),
    ),
    "tatoeba": Dataset(
        _tatoeba,
        "The sentences are from www.manythings.org/anki and tatoeba.org, under CC BY 2.0.",
        ("de", "fr"),
    ),
    "typos": Dataset(
        _typos,
        "The tables are by Belinkov and Bisk (2018), from WiCoPaCo, MERLIN, RWSE and CzeSL-GEC. "
        "They state no licence, and hold grammar edits and profanity beside misspellings.",
        ("de", "cs", "en", "fr"),
        _ERROR_TABLES,
    ),
}
