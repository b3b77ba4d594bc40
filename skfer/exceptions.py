"""The errors that skfer raises for problems that the user can mend."""


class SkferError(ValueError):
    """Base of the errors below. The message gives the cause and the way out."""

    samples: tuple[int, ...] = ()
    """The place of the sample that the message names, or of the first and last of several."""
    problem: str | None = None
    """The message without those names."""


class InputError(SkferError):
    """A sample, file or array cannot be used."""


class MissingFileError(InputError, FileNotFoundError):
    """A file or folder does not exist."""


class NoFaceError(InputError):
    """No face was found in a clip."""


class FlowMethodError(SkferError):
    """A flow method is unknown, failed to load, or returned something that is not a flow."""


class ModelFileError(SkferError):
    """A model cannot be saved or loaded."""
