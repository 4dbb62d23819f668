"""Read lines from files and pipes, and write files so that a crash leaves the old one whole."""

import codecs
import gzip
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import regex

from wordshape.errors import UserError

FilePath = str | os.PathLike[str]

MAX_LINE = 200_000
"""The most characters in one line."""

_NOT_TEXT = regex.compile("[\0\udc80-\udcff]")


def display_name(path: FilePath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_lines(path: FilePath, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a file, gzipped file or `-`, one at a time. Only LF and CRLF end a line."""
    name = display_name(path)
    try:
        with _open(path, encoding) as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_LINE + 3), ""), 1):
                yield _checked(line, name, number, encoding)
    except UnicodeError:
        raise UserError(_undecodable(name, encoding)) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{name} is not a whole gzip file. Fetch or compress it again.") from None
    except OSError as error:
        raise UserError(f"{name}: {error.strerror}.") from None


def _open(path: FilePath, encoding: str) -> IO[str]:
    try:
        codecs.lookup(encoding)
    except LookupError:
        raise UserError(f"There is no encoding '{encoding}'. Try utf-16 or cp1252.") from None
    # Escaping bad bytes, rather than raising at once, lets the message name their line.
    if str(path).lower().endswith(".gz"):
        return gzip.open(path, "rt", encoding=encoding, errors="surrogateescape", newline="\n")
    file = sys.stdin.fileno() if path == "-" else path
    return open(
        file, encoding=encoding, errors="surrogateescape", newline="\n", closefd=path != "-"
    )


def _checked(line: str, name: str, number: int, encoding: str) -> str:
    if _NOT_TEXT.search(line):
        raise UserError(_undecodable(f"{name}, line {number},", encoding))
    text = line.rstrip("\r\n")
    if number == 1:
        if "\r" in text and not line.endswith("\n"):
            raise UserError(
                f"{name} ends its lines with bare carriage returns. Save it with LF or CRLF."
            )
        text = text.removeprefix("\ufeff")
    if len(text) > MAX_LINE:
        raise UserError(f"{name}, line {number}, has over {MAX_LINE:,} characters. Split it.")
    return text


def _undecodable(place: str, encoding: str) -> str:
    return (
        f"{place} is not {encoding} text. Save the file as plain text in UTF-8, or name its "
        "encoding with --encoding (Windows programs often write cp1252 or utf-16)."
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block has succeeded."""
    scratch = path.with_name(f".partial-{path.name}")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
