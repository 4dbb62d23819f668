"""A shell command as a system: lines in, lines out."""

import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import PurePath
from tempfile import TemporaryFile
from threading import Event, Thread, Timer

import regex

from wordshape.errors import UserError
from wordshape.text.files import BOM, MAX_LINE

_LONGEST_LINE = 4 * MAX_LINE  # In bytes.
_SURPLUS = 1000  # Lines past the expected ones that are still counted.
_PROGRAM = regex.compile(
    r"""(?:\s*cd\ [\w./-]+\ &&)?\s*(?:\w+=[\w.-]*\ +)*   # a folder and plain variables
    ([\w./-]+)(?=\s|$)
    (?:(?:\ -\w)?\ ([\w./-]+\.(?:py|sh|js|pl|rb|R))(?=\s|$))?""",
    regex.VERBOSE,
)


@dataclass(frozen=True)
class Command:
    """Reads UTF-8 lines on standard input and prints one line for each."""

    line: str
    timeout: float = 600
    """Seconds for one run."""

    def __post_init__(self) -> None:
        if not 0 < self.timeout <= 1e6:
            raise UserError("--timeout takes a number of seconds above 0, up to a million.")

    @property
    def name(self) -> str:
        """The program and its script. Other words may be secrets, so no report shows them."""
        if found := _PROGRAM.match(self.line):
            return " ".join(PurePath(word).name for word in found.groups() if word)
        return "command"

    def __call__(self, texts: Sequence[str]) -> list[str]:
        lines = self._run(texts)
        if len(lines) != len(texts):
            count = "far more" if len(lines) > len(texts) + _SURPLUS else f"{len(lines):,}"
            raise UserError(
                f"The command was given {len(texts):,} lines and printed {count}. It must print "
                "one line for each, and anything else to standard error."
            )
        try:
            return [line.decode().rstrip("\r\n").removeprefix(BOM) for line in lines]
        except UnicodeDecodeError:
            raise UserError("The command's output is not UTF-8. Make it write that.") from None

    def _run(self, texts: Sequence[str]) -> list[bytes]:
        with TemporaryFile() as given:
            given.writelines(f"{text}\n".encode() for text in texts)
            given.seek(0)
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                self.line, shell=True, stdin=given, stdout=pipe, stderr=pipe, start_new_session=True
            )
        assert process.stdout
        assert process.stderr
        complaints: deque[bytes] = deque(maxlen=5)
        reading = iter(partial(process.stderr.readline, 500), b"")
        listener = Thread(target=complaints.extend, args=[reading], daemon=True)
        is_late = Event()
        alarm = Timer(self.timeout, lambda: [is_late.set(), _kill(process)])  # type: ignore[func-returns-value]
        try:
            listener.start()
            alarm.start()
            lines, most = [], len(texts) + _SURPLUS + 1
            for line in islice(iter(partial(process.stdout.readline, _LONGEST_LINE), b""), most):
                if len(line) == _LONGEST_LINE:
                    raise UserError(f"The command printed a line of over {MAX_LINE:,} characters.")
                lines.append(line)
            status = 0 if len(lines) == most else process.wait()
        finally:
            alarm.cancel()
            _kill(process)
            process.wait()
            process.stdout.close()
        listener.join(1)
        if is_late.is_set():
            raise UserError(
                f"The command had not finished after {self.timeout:g} seconds, and was stopped. "
                "It must end when its input ends. If it is only slow, raise --timeout."
            )
        if status:
            said = b"".join(complaints).decode(errors="replace").strip()
            ending = f"Its last words:\n{said}" if said else "It gave no message."
            raise UserError(f"The command failed with status {status}. {ending}")
        return lines


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End the shell and all that it started."""
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
