"""When a publication is overdue."""

from datetime import datetime

import pytest

from orchestration.admin.alerts.health import last_deadline
from orchestration.core.site import parse_settings


@pytest.mark.parametrize(
    ("at", "deadline", "clock", "earliest", "due"),
    [
        ("06:30", None, "01-10 07:59", "01-09 00:00", "01-09 08:00"),
        ("06:30", None, "01-10 08:00", "01-10 00:00", "01-10 08:00"),
        ("06:30", "07:15", "07-10 06:20", "07-09 23:00", "07-10 06:15"),
        ("23:30", None, "01-10 02:00", "01-09 23:30", "01-10 01:00"),
        ("22:00", "06:00", "01-10 05:00", "01-08 22:00", "01-09 06:00"),
        # The clocks go forward at 01:00 UTC on 28 March, and back at 01:00 UTC on 31 October.
        ("06:30", None, "03-28 07:00", "03-28 00:00", "03-28 07:00"),
        ("01:30", None, "10-31 03:00", "10-30 23:00", "10-31 03:00"),
    ],
)
def test_the_deadline_in_london(at, deadline, clock, earliest, due):
    """The last three times are in UTC."""
    document = {"timezone": "Europe/London", "population": "covid", "input": {"path": "input"}}
    sections = {"schedule": {"at": at}, "alerts": {"deadline": deadline}}
    clock, *expected = (datetime.fromisoformat(f"2027-{each}") for each in (clock, earliest, due))
    assert list(last_deadline(parse_settings(document | sections, "a test"), clock)) == expected
