"""The time to start a command, and to the first line from a model.

python benchmarks/start_up.py
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import taking_turns

import wordshape


def main() -> None:
    program = Path(sys.executable).with_name("wordshape")
    with tempfile.TemporaryDirectory() as folder:
        wordshape.export("de-en", folder)
        commands = {
            "import numpy": [sys.executable, "-c", "import numpy"],
            "--help": [program, "--help"],
            "noise": [program, "noise", "--kind", "keyboard"],
            "predict, exported": [program, "predict", folder],
            "predict, PyTorch": [program, "predict", "de-en"],
        }
        run = partial(subprocess.run, input=b"Guten Morgen!\n", capture_output=True, check=True)
        times = taking_turns({name: partial(run, line) for name, line in commands.items()}, 7)
    for name, seconds in times.items():
        base = "predict, PyTorch" if name.startswith("predict") else "import numpy"
        print(f"{name}: {1000 * seconds:.0f} ms, {seconds / times[base]:.2f} times {base}")


if __name__ == "__main__":
    main()
