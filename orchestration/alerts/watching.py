"""Raising an alert once for each problem, and keeping it until it has been delivered."""

import sys
from datetime import timedelta

from orchestration.alerts.health import Health, check_health
from orchestration.alerts.record import Alert, Failure, Record, editing_record, unsent_alerts
from orchestration.alerts.sending import SendingError, destinations, send
from orchestration.site import Site
from orchestration.times import now

# A killed run goes on record as a failed one, which is no second problem.
_ALERTED_AS = {
    "interrupted": "failed",
    "failed": "failed",
    "blocked": "blocked",
    "overdue": "overdue",
    "late": "late",
}
_QUIET = timedelta(hours=12)
_KEPT_PER_DESTINATION = 20


def watch(site: Site, failure: Failure | None = None) -> bool:
    """Alerts on whatever is new. Returns whether all went out, and says on stderr if not.

    It raises nothing, so that it can neither stop the job nor hide a run's own error.
    """
    try:
        with editing_record(site) as record:
            record.failure = failure or record.failure
            _deliver(site, record, _next_alert(site, record))
    except OSError as error:
        print(f"Warning: alerts cannot be kept on record: {error.strerror}.", file=sys.stderr)
        return False
    for sentence in unsent_alerts(record):
        print(f"Warning: {sentence}", file=sys.stderr)
    return not record.unsent


def _next_alert(site: Site, record: Record) -> Alert | None:
    health, _ = check_health(site, record)
    was_alerted = bool(record.alerted)
    if health.published_at != record.published_at:
        record.published_at, record.alerted = health.published_at, {}
    if not destinations(site):
        return None
    if _note_new_problems(record, health):
        reasons = [name for name in health.problems if name in (*_due(health), "unreachable")]
    elif was_alerted and not record.alerted:
        reasons = ["recovered"]
    else:
        return None
    return Alert(reasons=reasons, raised_at=now(), published_at=health.published_at)


def _due(health: Health) -> list[str]:
    """Data that has aged since it was published is left to the deadline."""
    return [
        name
        for name, arose_at in health.problems.items()
        if name in _ALERTED_AS and (name != "late" or arose_at <= (health.published_at or arose_at))
    ]


def _note_new_problems(record: Record, health: Health) -> bool:
    arisen = {_ALERTED_AS[name]: health.problems[name] for name in _due(health)}
    new = {
        name: at
        for name, at in arisen.items()
        if name not in record.alerted or at >= record.alerted[name] + _QUIET
    }
    record.alerted |= new
    return bool(new)


def _deliver(site: Site, record: Record, alert: Alert | None) -> None:
    waiting, record.unsent, record.send_errors = record.unsent, {}, {}
    for destination in destinations(site):
        queue = [*waiting.get(destination, []), *([alert] if alert else [])]
        try:
            while queue:
                send(site, queue[0], destination)
                del queue[0]
        except SendingError as error:
            record.unsent[destination] = queue[-_KEPT_PER_DESTINATION:]
            record.send_errors[destination] = str(error)
