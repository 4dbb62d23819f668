"""Pronunciations and transliterations, in their published splits."""

from wordshape.datasets.dataset import Dataset, Request, table
from wordshape.datasets.download import GITHUB, download
from wordshape.text.files import read_lines
from wordshape.text.pairs import read_pairs

_AR2EN = f"{GITHUB}/google/transliteration/b2265a6494f4db49458fd79d586287f1fbbcf2f4"
_CMUDICT = (
    f"{GITHUB}/microsoft/CNTK/0ba41da07b9cef9e25c80777f48dbf0c041bbeee"
    "/Examples/SequenceToSequence/CMUDict/Data"
)
_SIGMORPHON = f"{GITHUB}/sigmorphon/2021-task1/821bcdece5a47820872215969f275004b0abe80c/data"
_SIZES = {"fre": "medium", "kor": "medium", "gre": "low"}


def _ar2en(request: Request) -> list[str]:
    urls = (f"{_AR2EN}/ar2en-{part}.txt" for part in ("train", "eval", "test"))
    return [table(read_pairs(download(url, "words/ar2en"))) for url in urls]


def _cmudict(request: Request) -> list[str]:
    parts = ("train-dev-20-21", "train-dev-1-21", "test")
    paths = (download(f"{_CMUDICT}/cmudict-0.7b.{part}", "words/cmudict") for part in parts)
    return [table(line.split(maxsplit=1) for line in read_lines(path)) for path in paths]


def _sigmorphon(request: Request) -> list[str]:
    stem = f"{_SIGMORPHON}/{_SIZES[request.source]}/{request.source}"
    urls = (f"{stem}_{part}.tsv" for part in ("train", "dev", "test"))
    return [table(read_pairs(download(url, "words/sigmorphon2021-g2p"))) for url in urls]


DATASETS = {
    "sigmorphon": Dataset(
        _sigmorphon,
        "The pronunciations are those of SIGMORPHON 2021, task 1, taken from Wiktionary with "
        "WikiPron (Lee et al. 2020). CC BY-SA 3.0.",
        tuple(_SIZES),
    ),
    "ar2en": Dataset(
        _ar2en, "The names were mined from Wikipedia by Rosca and Breuel (2016). Apache 2.0."
    ),
    "cmudict": Dataset(
        _cmudict,
        "The CMU Pronouncing Dictionary 0.7b is © 1993–2015 Carnegie Mellon University, under a "
        "BSD-style licence. The split, without stress marks, is that of Microsoft's CNTK.",
    ),
}
