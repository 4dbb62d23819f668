"""Print the page of settings from their definitions.

python docs/settings_page.py > docs/settings.md
"""

import json

from wordshape.settings import Settings, flatten, read_config
from wordshape.tasks import model_class

INTRODUCTION = """\
# Settings

`--set section.name=value` overrides `--config FILE.toml`, which overrides the preset. The sections
`text`, `glyphs` and `model` cannot change on `--resume` or `--from`. The defaults are the preset
`robust`; the last column shows where `subword` differs.

This page is made by `python docs/settings_page.py > docs/settings.md`."""


def shown(value: object) -> str:
    return "unset" if value is None else f"`{json.dumps(value)}`"


subword = flatten(read_config(model_class("translate").presets / "subword.toml"))
print(INTRODUCTION)
for title, section in Settings():
    print(f"\n## {title}\n")
    if type(section).__doc__:
        print(f"{type(section).__doc__}\n")
    print("| Name | Default | Meaning | `subword` |\n|---|---|---|---|")
    for name, field in type(section).model_fields.items():
        other = shown(subword[key]) if (key := f"{title}.{name}") in subword else ""
        print(f"| `{name}` | {shown(field.default)} | {field.description} | {other} |")
