"""The training loop."""

import math
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from wordshape.arrays import Arrays, prefixed, section
from wordshape.errors import TrainingInterrupted, UserError
from wordshape.folder import CHECKPOINT, blaming, write_arrays
from wordshape.nn.dropout import Dropout
from wordshape.settings import Budget, TrainingSettings
from wordshape.training import monitor
from wordshape.training.hardware import training_dtype
from wordshape.training.optimizer import Average, Optimizer
from wordshape.training.problem import Batch, Problem
from wordshape.training.schedule import Schedule, State


class Trainer:
    """Trains a problem's module, keeping its best average and a checkpoint in `folder`."""

    def __init__(
        self, problem: Problem, settings: TrainingSettings, budget: Budget, folder: Path
    ) -> None:
        self.problem, self.settings, self.folder = problem, settings, folder
        self.device = next(problem.module.parameters()).device
        self.dtype = training_dtype(settings.precision, self.device)
        self.optimizer = Optimizer(problem.module, settings.weight_decay, self.dtype)
        self.average = Average(problem.module, settings.averaging)
        self.schedule = Schedule(budget, settings, problem.examples)
        self.dropouts = [m for m in problem.module.modules() if isinstance(m, Dropout)]

    @property
    def state(self) -> State:
        return self.schedule.state

    def run(self, started: float, note: Mapping[str, Any], extras: Arrays) -> None:
        """Train to the end of the budget, which has been running since `started`.

        `note` and `extras` go into each checkpoint, for the caller to find on resuming. The
        module's weights are stored as `module.NAME`, in place of any extra of that name.
        """
        state, schedule = self.state, self.schedule
        origin = started - state.seconds
        checkpointed = -math.inf
        with _deferred_signals() as signals, monitor.progress_bar(schedule) as show:
            for batch in self.problem.batches(tuple(state.position)):
                state.seconds = time.monotonic() - origin
                if schedule.is_over():
                    break
                is_due = time.monotonic() - checkpointed >= self.settings.checkpoint_seconds
                snapshot = self._snapshot(note, extras) if signals or is_due else None
                loss = self._backward(batch)
                if snapshot:  # Its weights have just given a sound loss.
                    write_arrays(self.folder / CHECKPOINT, *snapshot)
                    checkpointed = time.monotonic()
                    if signals:
                        message = f"Stopped at step {state.step}. Add --resume to continue."
                        raise TrainingInterrupted(message, signals[0])
                show(loss)
                self._update(batch, loss)
                if schedule.should_validate():
                    self.validate()
            if state.losses:
                self.validate()
            state.is_finished = True
            write_arrays(self.folder / CHECKPOINT, *self._snapshot(note, extras))

    def validate(self) -> None:
        """Score the averaged weights, and save them unless earlier ones scored higher."""
        state, problem, began = self.state, self.problem, time.monotonic()
        record: dict[str, float] = {
            "step": state.step,
            "epoch": self.schedule.epochs,
            "examples": state.examples,
            "seconds": state.seconds,
            "learning_rate": self.schedule.rate(),
            **({"loss": fmean(state.losses)} if state.losses else {}),
        }
        problem.module.eval()
        with self.average.applied():
            record |= problem.validate()
            if all(record[problem.metric] >= past[problem.metric] for past in state.history):
                problem.save(record)
        state.history.append(record)
        state.losses.clear()
        self.schedule.note_scores(problem.metric)
        monitor.report(self.schedule, self.folder)
        state.validation_seconds = time.monotonic() - began

    def restore(self, arrays: Arrays, note: Mapping[str, Any]) -> None:
        def tensors(prefix: str) -> dict[str, Tensor]:
            return {name: torch.tensor(array) for name, array in section(prefix, arrays).items()}

        with blaming(self.folder / CHECKPOINT):
            self.schedule.state = State(**note["state"])
            stored = tensors("module")
            for name, weight in self.problem.module.state_dict().items():
                weight.copy_(stored[name])
            self.optimizer.restore(tensors("optimizer"))
            for name, weight in tensors("average").items():
                self.average.weights[name].copy_(weight)
            generators = tensors("random")
            torch.set_rng_state(generators["cpu"])
            if "cuda" in generators and self.device.type == "cuda":
                torch.cuda.set_rng_state(generators["cuda"])

    def _backward(self, batch: Batch) -> float:
        module = self.problem.module
        module.train()
        for dropout in self.dropouts:
            dropout.rate = self.schedule.dropout()
        module.zero_grad()
        with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
            loss = self.problem.loss(batch.content)
        torch.autograd.backward(loss)
        norm = torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        if not (loss.item() < self.problem.hopeless and norm.isfinite()):
            raise self._diverged(loss.item())
        return loss.item()

    def _update(self, batch: Batch, loss: float) -> None:
        state = self.state
        self.optimizer.step(self.schedule.rate())
        state.step += 1
        state.examples += batch.examples
        state.position = batch.next
        state.losses.append(loss)
        self.average.update(state.step)

    def _diverged(self, loss: float) -> UserError:
        kept = "The best model so far is kept." if self.state.history else "No model was saved yet."
        rate = min(self.settings.learning_rate / 4, TrainingSettings().learning_rate)
        return UserError(
            f"Training diverged at step {self.state.step + 1} (loss {loss:.3g}). {kept} "
            f"Lower the rate: --resume --set training.learning_rate={rate:g}"
        )

    def _snapshot(self, note: Mapping[str, Any], extras: Arrays) -> tuple[Arrays, dict[str, Any]]:
        generators = {"cpu": torch.get_rng_state()}
        if self.device.type == "cuda":
            generators["cuda"] = torch.cuda.get_rng_state()
        sections = {
            "module": self.problem.module.state_dict(),
            "optimizer": self.optimizer.state(),
            "average": self.average.weights,
            "random": generators,
        }
        arrays = dict(extras)
        for prefix, tensors in sections.items():
            arrays |= prefixed(prefix, {k: t.cpu().numpy().copy() for k, t in tensors.items()})
        return arrays, {**note, "state": asdict(self.state)}


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Collect a first SIGINT or SIGTERM, so that the step can finish. A second acts at once."""
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    previous = {number: signal.getsignal(number) for number in numbers}

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def collect(number: int, frame: object) -> None:
        received.append(number)
        restore()

    for number in numbers:
        signal.signal(number, collect)
    try:
        yield received
    finally:
        restore()
