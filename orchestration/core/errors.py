"""Expected failures. Each message gives the cause and the cure, and names no patient."""

UNPURGED = "A forgotten patient's rows are still on disk. Repeat `wardcast forget`."


class WardcastError(Exception):
    """The work failed or was blocked."""

    exit_status = 1


class ConfigurationError(WardcastError):
    """The command or the site's settings are wrong."""

    exit_status = 2


class InputError(WardcastError):
    """An input file cannot be loaded as it stands."""


class QueryError(WardcastError):
    """A query was refused."""


class BlockedError(WardcastError):
    """A check failed, so nothing was published."""


class OutOfTurnError(WardcastError):
    """A step was refused, because one before it has not passed."""


class OvertakenError(WardcastError):
    """A step was refused, because a newer run has started."""


class PublishedError(WardcastError):
    """A step was asked of a run that is already published, and so must not change."""


class StoppedError(WardcastError):
    """Someone pressed Ctrl-C, or sent the process a signal to end."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "The command was stopped. Readers see the last run that was published, whole."
        )


class NothingYetError(WardcastError):
    """There is nothing to read, because the site has never run."""

    def __init__(
        self, message: str = "This site has not run yet. Start with `wardcast run`."
    ) -> None:
        super().__init__(message)


class TransientError(WardcastError):
    """A fault that may clear by itself, such as a database restart, and so is worth a retry."""


class DbtError(WardcastError):
    """dbt failed. Its text may quote a row, so `failures.explained` rewrites it."""

    def __init__(self, message: str) -> None:
        summary = " ".join(line.strip() for line in message.splitlines()[:3])
        super().__init__(f"dbt stopped: {summary}")


def connection_cause(error: object) -> str:
    """Why a driver could not connect, without its account of each address that it tried."""
    return str(error).strip().partition("\n")[0].rpartition("failed: ")[2]
