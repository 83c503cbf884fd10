"""An unexpected error keeps its kind and its cure, and loses its text."""

import errno

import pytest

from orchestration.core.errors import DbtError, TransientError
from orchestration.core.failures import DEBUG_VARIABLE, explained


@pytest.fixture(autouse=True)
def no_debugging(monkeypatch):
    monkeypatch.delenv(DEBUG_VARIABLE, raising=False)


@pytest.mark.parametrize(
    ("error", "kept"),
    [
        (KeyError(2718281828), "KeyError"),
        (ValueError("2718281828 is not in list"), "ValueError"),
        (
            DbtError(
                "Database Error in model census (census.sql)\n new row violates check constraint\n"
                " DETAIL: Failing row contains (2718281828)."
            ),
            "(violates check constraint) in the model census",
        ),
        (
            DbtError("Database Error\n permission denied for schema marts\n LINE 1: 2718281828"),
            ": permission denied for schema marts. Give this account",
        ),
        (RuntimeError("Out of Memory Error at row 2718281828"), "Out of Memory. Raise warehouse"),
        (
            OSError(errno.ENOSPC, "No space left on device", "state/spill"),
            "No space left on device (state/spill). Free some disk space",
        ),
        (OSError(errno.EMFILE, "2718281828"), "Too many open files"),
    ],
)
def test_a_step_passes_on_no_text_of_an_error(error, kept):
    message = str(explained(error, "build"))
    assert kept in message
    assert "2718281828" not in message


def test_a_lost_connection_is_worth_a_retry():
    error = DbtError("Database Error\n server closed the connection unexpectedly")
    assert isinstance(explained(error, "build"), TransientError)
