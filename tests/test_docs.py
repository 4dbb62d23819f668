import re
import runpy
import shlex
from itertools import pairwise
from pathlib import Path

import pytest

from wordshape.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_python_examples_run_and_print(page, capsys):
    for block in blocks(page):
        exec(block, {})
        assert capsys.readouterr().out


def test_links_lead_somewhere():
    for page in PAGES:
        for path in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / path).exists(), (page, path)


@pytest.mark.parametrize("name", ["settings", "commands"])
def test_the_generated_pages_are_current(capsys, name):
    runpy.run_path(str(ROOT / f"docs/{name}_page.py"))
    assert capsys.readouterr().out == (ROOT / f"docs/{name}.md").read_text("utf-8")


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda page: page.name)
def test_the_commands_parse_and_those_that_need_no_file_run(
    page, cli, write, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    for line, following in pairwise([*lines, ""]):
        given, *command = re.split(r"(?:^ *|\| |-- )wordshape ", line)
        if not command:
            continue
        arguments = shlex.split(re.split(" [>|] ", command[0])[0], comments=True)
        app.parse_args(arguments, exit_on_error=False)
        if arguments[0] == "export":
            assert cli(*arguments).status == 0
        elif given.startswith(("echo", "printf")) and arguments[1] != "model":
            text = shlex.split(given)[1].replace(r"\t", "\t").replace(r"\n", "")
            result = cli(*arguments, write("input.txt", text))
            assert (result.status, bool(result.out.strip())) == (0, True)
            assert not following.startswith("# ") or result.out == f"{following[2:]}\n"
