"""Stream predictions to standard output."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, tee
from queue import Empty, Queue
from threading import Thread
from typing import Any

from wordshape.errors import UserError
from wordshape.tasks.model import CHUNK, Model, Prediction
from wordshape.text.files import at_line, read_lines
from wordshape.text.records import joined
from wordshape.text.tables import Row, Table, is_table

log = logging.getLogger(__name__)

_SHOWN_WARNINGS = 20
_PAUSE = 0.05  # Seconds without new input after which the lines in hand are answered.


@dataclass
class Printer:
    model: Model
    as_json: bool
    beam: int | None
    nbest: int | None
    warnings: int = 0

    def print_lines(self, file: str, encoding: str) -> None:
        number = 0
        for lines in as_they_come(self._checked(file, enumerate(read_lines(file, encoding), 1))):
            for prediction in self._predict(lines):
                number += 1
                if self.as_json:
                    print_json(prediction.as_json())
                else:
                    self._warn(number, prediction)
                    print(self._text(prediction))
            sys.stdout.flush()
        if is_table(file, []) and self.model.fields == 1:
            log.warning("%s was read as whole lines. To read one column, give --column.", file)

    def print_table(self, file: str, column: str, encoding: str) -> None:
        if self.nbest and not self.as_json:
            raise UserError("--nbest with --column needs --json.")
        columns = column.split(",") if self.model.fields > 1 else [column]
        if len(columns) != self.model.fields:
            raise UserError("This model reads two columns. Name both, as in --column first,second.")
        table = Table(file, columns, encoding=encoding)
        remaining = iter(table)
        first = list(islice(remaining, 1))  # Reading a row finds the header.
        if table.header and not self.as_json:
            table.write(sys.stdout, table.header, "output")
        rows, inputs = tee(chain(first, remaining))
        texts = self._checked(file, ((row.line, _input(row)) for row in inputs))
        for row, prediction in zip(rows, self._predict(texts), strict=True):
            if self.as_json:
                named = dict(zip(table.header or (), row.whole, strict=False))
                whole = named if len(named) == len(row.whole) else row.whole
                print_json(prediction.as_json() | {"row": whole})
            else:
                self._warn(row.line, prediction)
                table.write(sys.stdout, row.whole, self._text(prediction))

    def _checked(self, file: str, lines: Iterable[tuple[int, str]]) -> Iterator[str]:
        for number, line in lines:
            with at_line(file, number):
                self.model.check(line)
            yield line

    def _predict(self, texts: Iterable[str]) -> Iterator[Prediction]:
        return self.model.stream(texts, beam=self.beam, nbest=self.nbest)

    def _text(self, prediction: Prediction) -> str:
        if isinstance(prediction.output, float):
            return f"{prediction.output:.4f}"
        outputs = (alternative.output.replace("\t", " ") for alternative in prediction.alternatives)
        return "\t".join(outputs) if self.nbest and prediction.output else prediction.output

    def _warn(self, line: int, prediction: Prediction) -> None:
        for warning in prediction.warnings:
            self.warnings += 1
            if self.warnings <= _SHOWN_WARNINGS:
                log.warning("line %d: %s", line, warning)
            elif self.warnings == _SHOWN_WARNINGS + 1:
                log.warning("There are more warnings. --json gives them all.")


def as_they_come(lines: Iterator[str]) -> Iterator[list[str]]:
    """Group lines into full chunks while they pour in, and into small ones when they pause.

    So a file is decoded in large batches, and a person or program that waits gets an answer.
    """
    queue: Queue[str | Exception | None] = Queue(maxsize=CHUNK)

    def read() -> None:
        try:
            for line in lines:
                queue.put(line)
            queue.put(None)
        except Exception as error:
            queue.put(error)

    Thread(target=read, daemon=True).start()
    chunk: list[str] = []
    while True:
        try:
            item = queue.get(timeout=_PAUSE if chunk else None)
        except Empty:
            yield chunk
            chunk = []
            continue
        if not isinstance(item, str):
            break
        chunk.append(item)
        if len(chunk) == CHUNK:
            yield chunk
            chunk = []
    yield chunk
    if item:
        raise item


def _input(row: Row) -> str:
    return joined(row.values) if len(row.values) > 1 else row.values[0]


def print_json(fields: dict[str, Any]) -> None:
    line = json.dumps(fields, ensure_ascii=False)
    # Valid in JSON as they are, but many readers of JSON Lines would break the line at them.
    print(line.translate({point: f"\\u{point:04x}" for point in (0x85, 0x2028, 0x2029)}))
