"""Fetch a pinned file, and check it against `SHA256SUMS`."""

import gzip
import hashlib
import os
import zlib
from pathlib import Path

import pooch

from wordshape.errors import UserError

GITHUB = "https://raw.githubusercontent.com"


def download(url: str, mirror_folder: str) -> Path:
    """The checked file, from the mirror that WORDSHAPE_DATA names or else from the cache or web."""
    name = url.rpartition("/")[2]
    sums = Path(__file__).with_name("SHA256SUMS").read_text("utf-8").split()
    expected = sums[sums.index(name) - 1]
    if mirror := os.environ.get("WORDSHAPE_DATA"):
        path = Path(mirror, mirror_folder, name)
        is_packed = not path.is_file() and Path(f"{path}.gz").is_file()
        path = Path(f"{path}.gz") if is_packed else path
        if _checksum(path, is_packed=is_packed) != expected:
            raise UserError(f"{path} is missing or altered. Restore it, or unset WORDSHAPE_DATA.")
        return path
    try:
        return Path(pooch.retrieve(url, expected, name, pooch.os_cache("wordshape")))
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
