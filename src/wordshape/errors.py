"""The errors that a user can cause and cure."""


class UserError(Exception):
    """A mistake in a file, setting or command. The message names the cause and the remedy."""


class TrainingInterrupted(KeyboardInterrupt):
    """Training stopped on a signal, after writing a checkpoint."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number
