"""The one rule for what followed a score within its horizon, at its edges."""

from datetime import datetime, timedelta

from orchestration.ledger.events import event_within
from orchestration.warehouse import connect
from scoring.follow_up import Event

NOW = datetime(2025, 6, 1, 7)
CASES = [  # horizon, hours since the score, hours from it to the end of the stay, outcome, event
    (48, 47.99, 1, "died", Event.PENDING),
    (48, 48, 48, "died", Event.DEATH),
    (48, 60, 48.01, "died", Event.CENSORED),
    (48, 60, None, None, Event.CENSORED),
    (48, 60, 10, "alive", Event.DISCHARGE),
    (48, 60, 10, "ecmo_transfer", Event.ECMO_TRANSFER),
    (48, 60, 10, "unknown", Event.UNKNOWN),
    (48, 60, 10, None, Event.UNKNOWN),
    (48, 60, 55, "unknown", Event.CENSORED),
    (72, 60, 10, "died", Event.PENDING),
    (72, 100, 60, "died", Event.DEATH),
    (36.5, 100, 36.4, "died", Event.DEATH),
]


def test_events_within_a_horizon(sites):
    found = []
    with connect(sites.new().site) as warehouse:
        for horizon, ago, to_end, outcome, _ in CASES:
            made = NOW - timedelta(hours=ago)
            event = event_within(
                horizon, ":made", "cast(:ended as timestamp)", "cast(:outcome as text)", ":now"
            )
            ended = to_end and made + timedelta(hours=to_end)
            values = {"made": made, "ended": ended, "outcome": outcome, "now": NOW}
            found.append(warehouse.value(f"select {event}", **values))
    assert found == [case[-1] for case in CASES]
