"""Plan a run: how far along it is, its learning rate, and when it validates and stops."""

import math
from dataclasses import dataclass, field

from wordshape.settings import Budget, TrainingSettings

_VALIDATIONS = 12


@dataclass
class State:
    """Everything about a run, apart from its tensors, that a restart must find again."""

    step: int = 0
    examples: int = 0
    seconds: float = 0.0
    position: tuple[int, ...] = ()
    losses: list[float] = field(default_factory=list)
    """Since the last validation."""
    history: list[dict[str, float]] = field(default_factory=list)
    validation_seconds: float = 0.0
    cooldown: tuple[int, int] | None = None
    """First and last step of the cooldown that a run without a budget has begun."""
    stage: int = 0
    """Of the curriculum."""
    levelled: int | None = None
    """The latest stage in which a run without a budget has stopped improving."""
    is_finished: bool = False


class Schedule:
    """Warm up, hold the rate, then lower it to zero so as to end inside the budget."""

    def __init__(self, budget: Budget, settings: TrainingSettings, epoch: int) -> None:
        """`epoch` is the number of training examples."""
        self.budget, self.settings, self.epoch, self.state = budget, settings, epoch, State()

    @property
    def epochs(self) -> float:
        return self.state.examples / self.epoch

    def progress(self) -> float | None:
        """The share of the run that is done, once its end is known."""
        state = self.state
        if self.budget.steps:
            return state.step / self.budget.steps
        shares = [self._share_of_epochs()] if self.settings.max_epochs else []
        if self.budget.minutes:
            seconds = 60 * self.budget.minutes
            # The last validation, the saving and the interpreter's exit belong to the budget.
            reserve = 4 + 1.5 * (state.validation_seconds or min(20, seconds / 10))
            shares.append(state.seconds / max(seconds - reserve, seconds / 2))
        elif state.cooldown:
            shares.append(state.step / state.cooldown[1])
        return max(shares, default=None)

    def _share_of_epochs(self) -> float:
        return self.epochs / (self.settings.max_epochs or math.inf)

    def is_over(self) -> bool:
        return self.state.step > 0 and (self.progress() or 0) >= 1

    def rate(self) -> float:
        state, settings = self.state, self.settings
        progress = self.progress() or 0
        warming = max((state.step + 1) / settings.warmup_steps, 10 * progress)
        cooling = (1 - progress) / settings.cooldown
        if state.cooldown and not self.budget:
            first, last = state.cooldown
            planned = (1 - first / state.step * self._share_of_epochs()) / settings.cooldown
            cooling = min(1, planned) * (last - state.step) / (last - first)
        return settings.learning_rate * min(1, warming, max(cooling, 0.01))

    def dropout(self) -> float:
        """Data seen once cannot be overfitted, so dropout grows with repetition.

        Text in new units has to be learned anew, so each stage of a curriculum counts from zero.
        """
        ramp, state = self.settings.dropout_epochs, self.state
        earlier = (r["epoch"] for r in state.history if r.get("stage", 0) < state.stage)
        epochs = self.epochs - max(earlier, default=0)
        return self.settings.dropout * (min(1, epochs / ramp) if ramp else 1)

    def should_validate(self) -> bool:
        state, most = self.state, self.settings.max_epochs
        last = state.history[-1] if state.history else {"step": 0, "seconds": 0, "epoch": 0}
        steps, epochs = state.step - last["step"], self.epochs - last["epoch"]
        if self.budget.steps:
            return steps >= max(50, self.budget.steps // _VALIDATIONS)
        is_due = most is not None and epochs >= most / _VALIDATIONS and steps >= 50
        if self.budget.minutes:
            pause = max(60 * self.budget.minutes / _VALIDATIONS, 15 * state.validation_seconds)
            return is_due or state.seconds - last["seconds"] >= pause
        return is_due if most else steps >= 2000 or (steps >= 100 and epochs >= 1)

    def stage(self) -> int:
        """The stage of the curriculum that is due. Stages are never repeated or passed over."""
        state, stages, first = self.state, len(self.settings.curriculum), self.settings.first_stage
        if state.stage >= stages or not state.position or self.is_over():
            return state.stage
        is_due = (self.progress() or 0) >= first + (1 - first) * state.stage / stages
        return state.stage + (is_due or state.levelled == state.stage)

    def scores(self, metric: str) -> list[float]:
        """The validation scores of the present stage."""
        history, stage = self.state.history, self.state.stage
        return [record[metric] for record in history if record.get("stage", 0) == stage]

    def note_scores(self, metric: str) -> None:
        """Without a budget, move on once validation stops improving: a stage, or to the end."""
        state, patience, scores = self.state, self.settings.patience, self.scores(metric)
        if self.budget or state.cooldown or len(scores) <= patience:
            return
        if max(scores[-patience:]) > max(scores[:-patience]):
            return
        if state.stage < len(self.settings.curriculum):
            state.levelled = state.stage
        else:
            state.cooldown = state.step, state.step + max(1, state.step // 5)
