"""Test sets with no training part: other domains, and challenges."""

import json

from wordshape.datasets.dataset import Dataset, Request, table
from wordshape.datasets.download import GITHUB, download
from wordshape.text.files import read_lines
from wordshape.text.pairs import read_aligned

_NEWS = f"{GITHUB}/wmt-conference/wmt21-news-systems/f41750dadbf2ba6ab01ca5380347d253298a3427/txt"
_IT = f"{GITHUB}/salesforce/localization-xml-mt/ac1523a7179363d8f42932e95f6008ab826769b5/data/ende"
_TICO = f"{GITHUB}/Helsinki-NLP/OPUS-MT-testsets/ac0f19c0be3cb4e0d9450fcb2d7a9847c4bdd180/testsets"
_WINOMT = f"{GITHUB}/gabrielStanovsky/mt_gender/586292861cf2efdda2dec03c69c3408995a8b293/data"
_SUITE = f"{GITHUB}/Helsinki-NLP/en-fi-testsuite/ba11995805411525ca4441457e86da2714c6c66a"
_WINOMT_FILES = ("en.txt", "en_pro.txt", "en_anti.txt")
_MISALIGNED_FRENCH = {*range(425, 699), *range(786, 811)}
_TEST = ("test.tsv",)


def _news(request: Request) -> list[str]:
    stem = f"newstest2021.en-{request.source}"
    urls = (f"{_NEWS}/references/{stem}.ref.A.{request.source}", f"{_NEWS}/sources/{stem}.src.en")
    sides = read_aligned([download(url, "translation/wmt21-news") for url in urls], "utf-8")
    return [table(zip(*sides, strict=True))]


def _software_help(request: Request) -> list[str]:
    urls = (f"{_IT}/ende_{language}_dev.json" for language in ("de", "en"))
    files = (download(url, "translation/salesforce-localization") for url in urls)
    german, english = (json.loads("".join(read_lines(file)))["text"] for file in files)
    return [table((german[key], english[key]) for key in english)]


def _tico19(request: Request) -> list[str]:
    code = {"fr": "fra", "ar": "ara"}[request.source]
    urls = (f"{_TICO}/eng-{code}/tico19-test.{code}", f"{_TICO}/eng-fra/tico19-test.eng")
    sides = read_aligned([download(url, "translation/tico19") for url in urls], "utf-8")
    rows = enumerate(zip(*sides, strict=True), 1)
    return [table(row for line, row in rows if code != "fra" or line not in _MISALIGNED_FRENCH)]


def _winomt(request: Request) -> list[str]:
    paths = (download(f"{_WINOMT}/aggregates/{f}", "translation/winomt") for f in _WINOMT_FILES)
    return ["".join(read_lines(path, raw=True)) for path in paths]


def _morpheval(request: Request) -> list[str]:
    url = f"{_SUITE}/select_shuf/morpheval-enfi-2018.en"
    return ["".join(read_lines(download(url, "translation/morpheval-en-fi"), raw=True))]


DATASETS = {
    "wmt21-news": Dataset(
        _news,
        "By the WMT21 organisers and translators (Akhbardeh et al. 2021).",
        ("de", "cs"),
        _TEST,
    ),
    "software-help": Dataset(
        _software_help, "By Salesforce (Hashimoto et al. 2019). CC BY-NC 4.0.", ("de",), _TEST
    ),
    "tico19": Dataset(
        _tico19, "By the TICO-19 initiative (Anastasopoulos et al. 2020). CC0.", ("fr", "ar"), _TEST
    ),
    "winomt": Dataset(
        _winomt, "By Stanovsky, Smith and Zettlemoyer (2019). MIT licence.", (), _WINOMT_FILES
    ),
    "morpheval": Dataset(
        _morpheval,
        "The English side of the WMT18 suite for Finnish, by Burlot, Scherrer et al. (2018).",
        (),
        ("suite.tsv",),
    ),
}
