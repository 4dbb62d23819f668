"""The training loop."""

import math
import signal
import threading
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from itertools import islice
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
from wordshape.training.team import SharedLoss, Team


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
        self.team = Team()
        self.loss = SharedLoss(problem, self.team)

    @property
    def state(self) -> State:
        return self.schedule.state

    def run(self, started: float, note: Mapping[str, Any], extras: Arrays) -> None:
        """Train to the end of the budget, which has been running since `started`.

        `note` and `extras` go into each checkpoint, for the caller to find on resuming. The
        module's weights are stored as `module.NAME`, in place of any extra of that name.
        """
        state, schedule, is_leader = self.state, self.schedule, self.team.is_leader
        origin, checkpointed = started - state.seconds, -math.inf
        with (
            _deferred_signals() as signals,
            monitor.progress_bar(schedule, is_shown=is_leader) as show,
            closing(self._updates()) as updates,
        ):
            for batches in updates:
                # Every process must decide alike, so all go by the leader's clock.
                facts = [(time.monotonic() - origin) * is_leader, len(signals)]
                state.seconds, is_stopping = self.team.total(facts)
                if schedule.is_over():
                    break
                is_due = state.seconds - checkpointed >= self.settings.checkpoint_seconds
                keeps = is_leader and (is_stopping or is_due)
                snapshot = self._snapshot(note, extras) if keeps else None
                loss = self.backward(batches)
                if snapshot:  # Its weights have just given a sound loss.
                    write_arrays(self.folder / CHECKPOINT, *snapshot)
                    checkpointed = time.monotonic() - origin
                if is_stopping:
                    message = f"Stopped at step {state.step}. Add --resume to continue."
                    raise TrainingInterrupted(message, next(iter(signals), signal.SIGTERM))
                show(loss)
                self.update(batches, loss)
                if schedule.should_validate():
                    self.validate()
            if state.losses:
                self.validate()
            state.is_finished = True
            if is_leader:
                write_arrays(self.folder / CHECKPOINT, *self._snapshot(note, extras))

    def _updates(self) -> Generator[list[Batch]]:
        """The batches of all processes for each update, through the stages of a curriculum."""
        state, count = self.state, self.settings.accumulate * self.team.size
        while True:
            batches = self.problem.batches(tuple(state.position), state.stage)
            while (stage := self.schedule.stage()) == state.stage:
                yield list(islice(batches, count))
            if state.losses:
                self.validate()
            state.stage, state.position = stage, (state.position[0] + 1, 0)

    def validate(self) -> None:
        """Score the averaged weights, and save them unless they trail others of this stage."""
        state, problem, began = self.state, self.problem, time.monotonic()
        record: dict[str, float] = {
            "step": state.step,
            "epoch": self.schedule.epochs,
            "examples": state.examples,
            "seconds": state.seconds,
            "learning_rate": self.schedule.rate(),
            **({"stage": state.stage} if self.settings.curriculum else {}),
            **({"loss": fmean(state.losses)} if state.losses else {}),
        }
        if self.team.is_leader:
            problem.module.eval()
            with self.average.applied():
                record |= problem.validate()
                if all(record[problem.metric] >= s for s in self.schedule.scores(problem.metric)):
                    problem.save(record)
        record, state.validation_seconds = self.team.share((record, time.monotonic() - began))
        state.history.append(record)
        state.losses.clear()
        self.schedule.note_scores(problem.metric)
        if self.team.is_leader:
            monitor.report(self.schedule, self.folder)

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

    def backward(self, batches: Sequence[Batch]) -> float:
        """Take the mean gradient of the batches, whichever process each falls to."""
        module, team, own = self.problem.module, self.team, self.settings.accumulate
        module.train()
        for dropout in self.dropouts:
            dropout.rate = self.schedule.dropout()
        module.zero_grad()
        buffers = [buffer for buffer in module.buffers() if buffer.is_floating_point()]
        before, changes = [b.clone() for b in buffers], [torch.zeros_like(b) for b in buffers]
        total = 0.0
        for done, batch in enumerate(batches[team.rank :: team.size], 1):
            # So dropout is the same after a restart, and in any number of processes.
            torch.manual_seed(hash((self.problem.seed, *batch.next)))
            with self.loss.holding_back(done < own):
                with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
                    loss = self.loss.module(batch.content) / own
                loss.backward()
            total += loss.item()
            for buffer, old, change in zip(buffers, before, changes, strict=True):
                change += (buffer - old) / own
                buffer.copy_(old)
        for buffer, change in zip(buffers, changes, strict=True):
            team.average(change)  # Running statistics move by their mean over the batches.
            buffer += change
        (mean,) = team.total([total / team.size])
        norm = torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0)
        if not (mean < self.problem.hopeless and norm.isfinite()):
            raise self._diverged(mean)
        return mean

    def update(self, batches: Sequence[Batch], loss: float) -> None:
        state = self.state
        self.optimizer.step(self.schedule.rate())
        state.step += 1
        state.examples += sum(batch.examples for batch in batches)
        state.position = batches[-1].next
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
        sections = {
            "module": self.problem.module.state_dict(),
            "optimizer": self.optimizer.state(),
            "average": self.average.weights,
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
