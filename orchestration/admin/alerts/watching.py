"""Raising an alert once for each problem, and keeping it until it has been delivered."""

import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from orchestration.admin.alerts.health import PROBLEMS, Health, check_health
from orchestration.admin.alerts.record import (
    Alert,
    Failure,
    Record,
    editing_record,
    read_record,
    unsent_alerts,
)
from orchestration.admin.alerts.sending import SendingError, destinations, send
from orchestration.core.errors import ConfigurationError
from orchestration.core.settings.formats import upgraded
from orchestration.core.site import SETTINGS_FILE, Site, parse_settings
from orchestration.core.times import now
from orchestration.steps.quality.data_docs import mark_outdated

# A killed run goes on record as a failed one, which is no second problem.
_ALERTED_AS = {
    "interrupted": "failed",
    "failed": "failed",
    "blocked": "blocked",
    "overdue": "overdue",
    "late": "late",
}
_REPEAT_AFTER = timedelta(hours=12)
_KEPT_PER_DESTINATION = 20


def watch(folder: Path, failure: Failure | None = None) -> bool:
    """Send an alert for each new problem. Return whether all were sent, and warn if not.

    It raises nothing, so that it can neither stop the job nor hide a run's own error.
    """
    try:
        site, has_wrong_settings = _open_site(folder)
        if site is None:
            return False
        with editing_record(folder) as record:
            record.failure = failure or record.failure
            if not has_wrong_settings:
                keep_settings(site, record)
            health, _ = check_health(site, record)
            _deliver(site, record, _new_alerts(site, record, health, has_wrong_settings))
        if failure and health.unrecorded_failure:
            mark_outdated(site, has_failed=True)
    except OSError as error:
        print(f"Warning: alerts cannot be kept on record: {error.strerror}.", file=sys.stderr)
        return False
    for sentence in unsent_alerts(record):
        print(f"Warning: {sentence}", file=sys.stderr)
    return not record.unsent


def keep_settings(site: Site, record: Record) -> None:
    record.settings = site.settings.model_dump(mode="json")


def _open_site(folder: Path) -> tuple[Site | None, bool]:
    """Return the site, and whether it needed the last good settings. With none, it is None."""
    with suppress(ConfigurationError, OSError):
        return Site.open(folder), False
    if kept := read_record(folder).settings:
        with suppress(ConfigurationError):
            origin = "the last good settings"
            return Site(folder.resolve(), parse_settings(upgraded(kept, origin), origin)), True
    return None, True


def _new_alerts(
    site: Site, record: Record, health: Health, has_wrong_settings: bool
) -> list[Alert]:
    was_alerted = bool(record.alerted)
    if health.published_at != record.published_at:
        record.published_at, record.alerted = health.published_at, {}
    if not destinations(site):
        return []
    run_reasons = []
    if _note_new_problems(record, health):
        run_reasons = [
            name for name in health.problems if name in (*_run_problems(health), "unreachable")
        ]
    elif was_alerted and not record.alerted:
        run_reasons = ["recovered"]
    causes = health.causes | {"wrong_settings": frozenset([SETTINGS_FILE] * has_wrong_settings)}
    return [
        Alert(reasons=reasons, raised_at=now(), published_at=health.published_at)
        for reasons in (run_reasons, _note_changed_conditions(record, causes))
        if reasons
    ]


def _note_changed_conditions(record: Record, causes: dict[str, frozenset[str]]) -> list[str]:
    """Return the conditions that have a new cause, and then those that have cleared."""
    raised, cleared = [], []
    for name in (name for name in PROBLEMS if name in causes):
        alerted = record.alerted_causes.pop(name, set())
        if causes[name]:
            record.alerted_causes[name] = alerted | causes[name]
        if causes[name] - alerted:
            raised.append(name)
        elif alerted and not causes[name]:
            cleared.append(f"{name}_cleared")
    return raised + cleared


def _run_problems(health: Health) -> list[str]:
    """Return the run problems to alert on. Data that aged after publication is not one."""
    return [
        name
        for name, arose_at in health.problems.items()
        if name in _ALERTED_AS and (name != "late" or arose_at <= (health.published_at or arose_at))
    ]


def _note_new_problems(record: Record, health: Health) -> bool:
    arisen = {_ALERTED_AS[name]: health.problems[name] for name in _run_problems(health)}
    new = {
        name: at
        for name, at in arisen.items()
        if name not in record.alerted or at >= record.alerted[name] + _REPEAT_AFTER
    }
    record.alerted |= new
    return bool(new)


def _deliver(site: Site, record: Record, alerts: list[Alert]) -> None:
    waiting, record.unsent, record.send_errors = record.unsent, {}, {}
    for destination in destinations(site):
        queue = [*waiting.get(destination, []), *alerts]
        try:
            while queue:
                send(site, queue[0], destination)
                del queue[0]
        except SendingError as error:
            record.unsent[destination] = queue[-_KEPT_PER_DESTINATION:]
            record.send_errors[destination] = str(error)
