"""The command line: arguments in, results out.

Each command imports what it needs when it runs, so that `--help` is quick.
"""

import io
import logging
import os
import signal
import sys

from cyclopts import App, CycloptsError, Parameter

from wordshape.cli.commands import data, export, predict, train, tune
from wordshape.cli.evaluate import evaluate
from wordshape.cli.explain import explain
from wordshape.cli.glyphs import glyphs
from wordshape.cli.link import link
from wordshape.cli.noise import noise
from wordshape.cli.serve import serve
from wordshape.cli.stress import stress
from wordshape.cli.study import study
from wordshape.errors import TrainingInterrupted, UserError

app = App(
    name="wordshape",
    help="Text models that read letters by their shape.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
COMMANDS = (
    *(train, tune, predict, evaluate, explain, link),
    *(noise, stress, glyphs, data, study, export, serve),
)
for command in COMMANDS:
    app.command(command)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up at each call, since the progress bar swaps it to keep messages above itself.
        label = "warning: " if record.levelno >= logging.WARNING else ""
        print(f"{label}{record.getMessage()}", file=sys.stderr, flush=True)


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status."""
    log = logging.getLogger("wordshape")
    # Under torchrun, one process speaks for all.
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    log.addHandler(handler := _Messages())
    try:
        return app(arguments, print_error=False, exit_on_error=False) or 0
    except (UserError, CycloptsError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except TrainingInterrupted as stop:
        print(stop, file=sys.stderr)
        return 128 + stop.signal_number
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        log.removeHandler(handler)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A broken pipe means that the reader has had enough, as `head` does.
        status = 141 if isinstance(error, BrokenPipeError) else 2
        if status == 2:
            print(f"error: {error}", file=sys.stderr)
    sys.exit(status)
