import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings
from toy import TINY, toy_pairs

import wordshape
from wordshape.cli import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli():
    def call(*arguments):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = run([str(argument) for argument in arguments])
        return Result(status, out.getvalue(), err.getvalue())

    return call


@pytest.fixture
def command():
    return [sys.executable, "-m", "wordshape"]


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory):
    """A tiny `robust` model of the toy language. Tests must not change it."""
    folder = tmp_path_factory.mktemp("toy")
    wordshape.train("translate", toy_pairs(2000), out=folder, steps=500, settings=TINY)
    return folder


@pytest.fixture(scope="session")
def toy_model(toy_folder):
    return wordshape.load(toy_folder)


@pytest.fixture
def mirror():
    if not os.environ.get("WORDSHAPE_DATA"):
        pytest.skip("WORDSHAPE_DATA does not name a mirror of the public data sets")
    return Path(os.environ["WORDSHAPE_DATA"])
