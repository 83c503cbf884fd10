"""Why a model could not be fitted. Messages hold counts and column names, never values."""

from collections.abc import Sequence


class FitError(Exception):
    """The data do not support the requested fit. The message gives the cause and the cure."""


class TooFewRowsError(FitError):
    """There are too few rows or patients for the number of parameters."""


class NoEventsError(FitError):
    """Nobody died, or nobody survived."""


class ConvergenceError(FitError):
    """The optimiser stopped before it found a solution."""


class NothingSelectedError(FitError):
    """Selection kept no predictor."""


class ColumnError(FitError):
    """A fault in certain columns, whose positions `columns` holds so a caller can drop them."""

    def __init__(self, message: str, columns: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(int(column) for column in columns)


class SeparationError(ColumnError):
    """Some predictors foretell the outcome perfectly, so their coefficients are infinite."""


class AliasingError(ColumnError):
    """Some columns are constant, or are linear combinations of earlier ones."""
