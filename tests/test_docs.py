import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_python_examples_run_and_print(page, capsys):
    for block in blocks(page):
        exec(block, {})
        assert capsys.readouterr().out


def test_links_lead_somewhere():
    for page in PAGES:
        for path in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / path).exists(), (page, path)


def test_the_page_of_settings_is_current(capsys):
    runpy.run_path(ROOT / "docs/settings_page.py")
    assert capsys.readouterr().out == (ROOT / "docs/settings.md").read_text("utf-8")
