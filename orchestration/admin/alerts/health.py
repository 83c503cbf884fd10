"""What is wrong with a site now, for `status` and for alerts alike."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from orchestration.admin.alerts.conditions import Condition, read_conditions
from orchestration.admin.alerts.record import Failure, Record
from orchestration.core.errors import UNPURGED, NothingYetError, WardcastError
from orchestration.core.settings import Settings
from orchestration.core.site import Site
from orchestration.core.times import now, to_local, to_utc
from orchestration.ledger.reading import reading
from orchestration.steps.running import unfinished_run
from orchestration.warehouse.base import Row
from orchestration.warehouse.reader import Reader

PROBLEMS = {
    "wrong_settings": "The settings cannot be read, so the job cannot run.",
    "unreachable": "The warehouse cannot be read.",
    "interrupted": "The last run was killed before it ended.",
    "failed": "The last run failed.",
    "blocked": "The last run was blocked by a data check.",
    "overdue": "Nothing was published by the deadline.",
    "late": "The data is out of date.",
    "never_run": "This site has not run yet.",
    "suspended": "Results are suspended from the ward board.",
    "taken_down": "Figures are off the ward board until the next run.",
    "withheld": "Some inpatients' scores are withheld, because a feed is faulty or absent.",
    "miscalibrated": "A model's risks do not match outcomes.",
    "discrimination_fell": "A model has become worse at telling who will die.",
    "unmonitored": "Monitoring failed, so nothing is checking the models.",
    "unpurged": UNPURGED,
    "unsent_alerts": "An alert could not be sent.",
}
_DEFAULT_ALLOWANCE = timedelta(minutes=90)
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Health:
    problems: dict[str, datetime]
    """Keys of PROBLEMS in its order, gravest first, each with when it last arose."""
    status: Row
    """The row of `reporting.data_status`. Empty if there is none, or it cannot be read."""
    published_at: datetime | None
    is_running: bool
    unrecorded_failure: Failure | None
    """A failure of the last run that the warehouse does not show."""
    conditions: dict[str, Condition]
    """Each condition that could be evaluated, whether or not it holds or is acknowledged."""
    causes: dict[str, frozenset[str]]
    """The unacknowledged causes of each condition."""


def read_health(site: Site, reader: Reader, record: Record) -> Health:
    (status,) = reader.rows("select * from {reporting}.data_status")
    return health_of(site, record, status, read_conditions(reader, status["run_id"]))


def check_health(site: Site, record: Record) -> tuple[Health, str | None]:
    """Return the site's health and, if the warehouse cannot be read, the reason."""
    try:
        with reading(site) as reader:
            return read_health(site, reader, record), None
    except NothingYetError:
        return health_of(site, record, {}, {}), None
    except Exception as error:
        return health_of(site, record, None, {}), safe_cause(error)


def safe_cause(error: Exception) -> str:
    """Describe an error without its text, unless it is wardcast's own and names no patient."""
    if isinstance(error, WardcastError):
        return str(error)
    return (isinstance(error, OSError) and error.strerror) or type(error).__name__


def health_of(
    site: Site, record: Record, status: Row | None, conditions: dict[str, Condition]
) -> Health:
    """`status` is None if the warehouse cannot be read."""
    clock, found = now(), {}
    if status is None:
        found["unreachable"] = clock
        status, published_at = {}, record.published_at
    else:
        published_at = status.get("published_at")
    ended_at, failure = status.get("last_run_finished_at"), record.failure
    is_recorded = status.get("last_run_status") in ("blocked", "failed")
    if failure and (
        (published_at and published_at > failure.ended_at)
        or (is_recorded and ended_at and ended_at >= failure.started_at)
    ):
        failure = None

    unfinished = unfinished_run(site)
    killed_at = unfinished.started_at if unfinished and not unfinished.is_alive else None
    if killed_at and not (failure and failure.started_at > killed_at):
        found["interrupted"], failure = killed_at, None
    elif failure:
        found["failed"] = failure.ended_at
    elif is_recorded:
        found[status["last_run_status"]] = status["last_run_finished_at"]
    elif not ended_at and not found:
        found["never_run"] = clock

    day_began, deadline = last_deadline(site.settings, clock)
    if not site.settings.input.shifted_dates and (published_at or datetime.min) < day_began:
        found["overdue"] = deadline
    if status.get("is_late"):
        found["late"] = status["late_at"]
    causes = {
        name: condition.causes - record.acknowledged.get(name, set())
        for name, condition in conditions.items()
    }
    found |= {name: clock for name in causes if causes[name]}
    if site.unpurged_mark.exists():
        found["unpurged"] = clock
    if record.unsent:
        found["unsent_alerts"] = clock
    problems = {name: found[name] for name in PROBLEMS if name in found}
    is_running = bool(unfinished and unfinished.is_alive)
    return Health(problems, status, published_at, is_running, failure, conditions, causes)


def last_deadline(settings: Settings, clock: datetime) -> tuple[datetime, datetime]:
    """Return the earliest publication time that meets the last deadline, and that deadline."""
    zone, at = settings.zone, min(each.replace(tzinfo=None) for each in settings.schedule.at)
    day = to_local(clock, zone).date()
    while True:
        scheduled = datetime.combine(day, at)
        if chosen := settings.alerts.deadline:
            deadline = to_utc(datetime.combine(day + _DAY * (chosen <= at), chosen), zone)
        else:
            deadline = to_utc(scheduled, zone) + _DEFAULT_ALLOWANCE
        if deadline <= clock:
            midnight = datetime.combine(to_local(deadline, zone).date(), time())
            return to_utc(min(midnight, scheduled), zone), deadline
        day -= _DAY


def in_utc(moment: datetime | None) -> str | None:
    """Format a time in ISO 8601, for other programs."""
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}" if moment else None
