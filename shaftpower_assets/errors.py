"""Errors that users see as one sentence, never as a traceback."""

from dataclasses import dataclass

from shaftpower_assets.messages import Message, say


def as_message(reason: Message | str) -> Message:
    """Text from elsewhere, such as a library's error, is carried word for word."""
    return reason if isinstance(reason, Message) else say("common.text", text=reason)


class ShaftpowerError(Exception):
    """A fault that the user can fix. The message names the cause and the fix."""

    @property
    def message(self) -> Message:
        return as_message(self.args[-1])


class InputError(ShaftpowerError):
    """One of the user's files cannot be used."""

    def __init__(self, file: str, reason: Message | str) -> None:
        super().__init__(file, reason)
        self.file = file

    def __str__(self) -> str:
        return f"{self.file}: {self.message}"


class NotEnoughData(ShaftpowerError):
    """The data cannot support a result. The message says what is needed."""


def message_of(error: Exception) -> Message:
    """An error that is not one of ours is named by its type."""
    if isinstance(error, ShaftpowerError):
        return error.message
    return say("run.error", kind=type(error).__name__, text=str(error))


@dataclass(frozen=True)
class Unavailable:
    """Stands in for a result that the data cannot support, which is no failure."""

    message: Message
