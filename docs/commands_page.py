"""Print the page of commands from their definitions.

python docs/commands_page.py > docs/commands.md
"""

import inspect

from wordshape.cli import COMMANDS, app

print("""\
# Commands

Results go to standard output, and messages to standard error. A mistake exits with status 2 and one
message. This page is made by `python docs/commands_page.py > docs/commands.md`.""")
for command in COMMANDS:
    print(f"\n## {command.__name__}\n\n{inspect.getdoc(command).splitlines()[0]}\n")
    print("| Argument | Meaning |\n|---|---|")
    assemble = app[command.__name__].assemble_argument_collection
    for argument in assemble(default_parameter=app.default_parameter, parse_docstring=True):
        if argument.parameter.help and not argument.children:
            names = ", ".join(f"`{name}`" for name in argument.names)
            print(f"| {names} | {' '.join(argument.parameter.help.split())} |")
