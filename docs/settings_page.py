"""Print the page of settings from their definitions.

python docs/settings_page.py > docs/settings.md
"""

import json

from wordshape.settings import Settings
from wordshape.tasks import TASKS, model_class

INTRODUCTION = """\
# Settings

`--set section.name=value` overrides `--config FILE.toml`, which overrides the preset. The sections
`text`, `words`, `glyphs` and `model` cannot change on `--resume` or `--from`.

The defaults below are those of the translator `robust`. Every other preset is a short file of
changes. It may extend another, and its table `[under.N]` applies to fewer than N rows:
{presets}.

This page is made by `python docs/settings_page.py > docs/settings.md`."""


def shown(value: object) -> str:
    return "unset" if value is None else f"`{json.dumps(value)}`"


links = (f"[{task}](../src/wordshape/tasks/{task}/presets)" for task in TASKS)
print(INTRODUCTION.format(presets=",\n".join(links)))
for title, section in Settings():
    tasks = ", ".join(f"`{task}`" for task in TASKS if title in model_class(task).sections)
    lead = f"For {tasks}. {type(section).__doc__ or ''}"
    print(f"\n## {title}\n\n{lead.strip()}\n")
    print("| Name | Default | Meaning |\n|---|---|---|")
    for name, field in type(section).model_fields.items():
        print(f"| `{name}` | {shown(field.default)} | {field.description} |")
