"""Read lines from files and pipes, and write files so that a crash leaves the old one whole."""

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

BOM = "\ufeff"

_NOT_TEXT = regex.compile("[\0\udc80-\udcff]")


def display_name(path: FilePath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def at_line(path: FilePath, number: int) -> Iterator[None]:
    """Add the place to the message of an error in the block."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{display_name(path)}, line {number}: {error}") from None


def read_lines(path: FilePath, encoding: str = "utf-8", *, raw: bool = False) -> Iterator[str]:
    """The lines of a file, gzipped file or `-`, one at a time. Only LF and CRLF end a line.

    With `raw`, they keep their ends and any byte order mark.
    """
    name = display_name(path)
    if name.lower().endswith((".xlsx", ".xls", ".ods", ".numbers")):
        raise UserError(f"{name} is a workbook. Save its sheet as CSV in UTF-8.")
    try:
        with _open(path, encoding) as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_LINE + 3), ""), 1):
                text = _checked(line, name, number, encoding)
                yield line if raw else text
    except UnicodeError:
        raise UserError(_undecodable(name, encoding)) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UserError(f"{name} is not a whole gzip file. Fetch or compress it again.") from None
    except OSError as error:
        raise UserError(f"{name}: {error.strerror}.") from None


def read_cells(path: FilePath, encoding: str = "utf-8") -> list[list[str]]:
    """The items on each line of a list, separated by white space or by commas or semicolons."""
    lines = [" ".join(line.split()) for line in read_lines(path, encoding) if line.strip(" \t,;")]
    for delimiter in ",;":
        if 2 * sum(delimiter in line.split()[0] for line in lines if line) > len(lines):
            lines = [line.replace(delimiter, " ").replace('"', "") for line in lines]
    return [cells for line in lines if (cells := line.split())]


def _open(path: FilePath, encoding: str) -> IO[str]:
    try:
        "".encode(encoding)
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
        text = text.removeprefix(BOM)
    if len(text) > MAX_LINE:
        raise UserError(f"{name}, line {number}, has over {MAX_LINE:,} characters. Split it.")
    return text


def _undecodable(place: str, encoding: str) -> str:
    return (
        f"{place} is not {encoding} text. Save the file as plain text in UTF-8, or name its "
        "encoding with --encoding (Windows programs often write cp1252 or utf-16)."
    )


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from None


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
