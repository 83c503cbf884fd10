"""The checks of a run's deliveries, freshness and stays, and the list of all such checks."""

from collections.abc import Iterator
from datetime import datetime

from orchestration.core.times import duration, hours_between, shown
from orchestration.ingest.tables import tables_of
from orchestration.ledger.raw_tables import LIVE_FILES
from orchestration.steps.quality.accounts import ACCOUNT_CHECKS, commonest_rejections
from orchestration.steps.quality.profile import Measurement, RunProfile, check
from orchestration.steps.quality.reversals import outcomes_not_reversed
from scoring.feeds.absence import absent_feeds, span_of
from scoring.measures import VITAL_SIGNS

# A weekend is half as busy, and ten movements can fail to happen by chance: e⁻¹⁰ is 1 in 22,000.
_SURPRISING_MOVEMENTS = 20
# What the models that every site starts with cannot do without.
_BEDSIDE_FEEDS = (*VITAL_SIGNS, "oxygen", "consciousness")
_LAST_DELIVERY = f"""
    with files as (
        select *, max(rows_read) over (partition by path) as rows_once_held
        from ({LIVE_FILES}) as live where table_name = :name
    )
    select sum(rows_read) as rows_read, max(rows_once_held) as rows_once_held
    from files where load_id = (select max(load_id) from files)"""


def _silent_hours(run: RunProfile, last_at: datetime | None) -> float:
    """Count only the time for which the present inpatients have been in hospital."""
    occupied_since = run.totals["longest_inpatient_since"]
    if not (occupied_since and last_at):
        return 0
    return hours_between(max(last_at, occupied_since), run.fresh_at or run.totals["as_of"])


def _newly_set_aside(run: RunProfile, reason: str) -> int:
    return sum(max(row["added"], 0) for row in run.account if row["reason"] == reason)


@check("admissions", "completeness", "block", "admissions")
def has_admissions(run: RunProfile) -> Iterator[Measurement]:
    """At least one admission was accepted by the as-of time."""
    count = run.totals["admissions"]
    failure = (
        "No admission was accepted by the as-of time. Check that time, the admissions files and "
        f"marts.rejected_rows. {'' if count else commonest_rejections(run)}"
    )
    yield Measurement(count, failure.strip(), lowest=1, highest=None)


@check("input", "completeness", "block", "missing tables")
def tables_delivered(run: RunProfile) -> Iterator[Measurement]:
    """While patients are in hospital, the input holds admissions and observations."""
    if run.totals["longest_inpatient_since"]:
        yield Measurement(
            len(run.absent_tables),
            f"The input folder has no file of {' or '.join(run.absent_tables)}, with "
            f"{run.totals['census']:,} patients in hospital. Deliver it, and run again.",
            since=run.published_as_of,
        )


@check("input", "completeness", "block", "empty tables")
def tables_not_empty(run: RunProfile) -> Iterator[Measurement]:
    """While patients are in hospital, the last admissions and observations were not empty."""
    empty = []
    for table in tables_of(run.site):
        if table.must_exist and run.totals["longest_inpatient_since"]:
            (last,) = run.warehouse.execute(_LAST_DELIVERY, name=table.name)
            # A new file of admissions may be empty on a quiet day; an emptied one is a fault.
            if not last["rows_read"] and (table.holds_observations or last["rows_once_held"]):
                empty.append(table.name)
    yield Measurement(
        len(empty),
        f"The last delivery of {' and '.join(empty)} was empty, with {run.totals['census']:,} "
        "patients in hospital. Deliver its rows, and run again.",
        since=run.published_as_of,
    )


@check("observations", "completeness", "block", "hours")
def vital_signs_fresh(run: RunProfile) -> Iterator[Measurement]:
    """While patients are in hospital, the newest vital signs are recent."""
    # A site that has never sent vital signs is judged on whatever it does send.
    span = span_of(run.feeds, VITAL_SIGNS) or span_of(run.feeds, tuple(run.feeds))
    last_at, settings = span.last_at if span else None, run.site.settings
    hours = _silent_hours(run, last_at)
    yield Measurement(
        hours,
        f"Vital signs are stale: none for {duration(hours)}, with {run.totals['census']:,} "
        "patients in hospital. Deliver newer observations or, to score old data, use --as-of.",
        # With shifted dates the patients share no calendar, so a quiet hospital means nothing.
        highest=None if settings.input.shifted_dates else settings.checks.vital_signs_stale_hours,
        since=last_at,
    )


@check("admissions", "completeness", "block", "hours")
def admissions_fresh(run: RunProfile) -> Iterator[Measurement]:
    """Admissions and discharges have not stopped for longer than chance allows."""
    last_at, daily = run.totals["last_movement_at"], run.totals["usual_daily_movements"]
    hours, settings, limit = _silent_hours(run, last_at), run.site.settings, None
    if daily and not settings.input.shifted_dates:
        limit = max(settings.checks.admissions_stale_hours, 24 * _SURPRISING_MOVEMENTS / daily)
    yield Measurement(
        hours,
        f"Admissions are stale: nobody has come or gone for {duration(hours)}, where about "
        f"{daily:.0f} do each day. Deliver newer admissions.",
        highest=limit,
        since=last_at,
    )


@check("input", "plausibility", "warn", "sets of events")
def no_stray_times(run: RunProfile) -> Iterator[Measurement]:
    """No event lies so far ahead of the others that the as-of time did not follow it."""
    if last_at := run.warehouse.value("select stray_at from {staging}.int_as_of"):
        yield Measurement(
            1,
            "Some events lie far ahead of all others, the last at "
            f"{shown(last_at, run.site.settings.zone)}. The as-of time has not followed them, so "
            "no score sees them. Correct their times or, if they are true, use --as-of.",
        )


@check("landmark_features", "completeness", "block", "inpatients")
def inpatients_have_features(run: RunProfile) -> Iterator[Measurement]:
    """Every inpatient has a row of features at the as-of time."""
    count = run.warehouse.value(
        "select count(*) from {marts}.inpatients as inpatients"
        " left join {marts}.landmark_features as features"
        " on inpatients.admission_id = features.admission_id and features.kind = 'current'"
        " where inpatients.set_aside_reason is null and features.prediction_time"
        " is distinct from (select as_of from {staging}.int_as_of)"
    )
    failure = "Some inpatients have no current features. Run again with --full-refresh."
    yield Measurement(count, failure)


@check("observations", "completeness", "withhold", "missing feeds")
def bedside_feeds_present(run: RunProfile) -> Iterator[Measurement]:
    """The site has sent each vital sign, oxygen and consciousness."""
    absent = absent_feeds(run.feeds)
    missing = [feed for feed in _BEDSIDE_FEEDS if feed in absent and not absent[feed].until]
    yield Measurement(
        len(missing),
        f"This site has never sent {', '.join(missing)}, so the scores that need them are "
        "withheld. Add them to the extract, or map their codes in codes.csv.",
    )


@check("admissions", "plausibility", "warn", "stays")
def one_bed_each(run: RunProfile) -> Iterator[Measurement]:
    """Nobody was admitted again while an earlier stay was still open."""
    count = max(run.totals["second_open_stays"], _newly_set_aside(run, "overtaken_by_later_stay"))
    yield Measurement(
        count,
        f"Open stays set aside because the patient has been admitted again: {count:,}. Send their "
        "discharges. marts.rejected_rows gives each row, as overtaken_by_later_stay.",
    )


@check("admissions", "plausibility", "warn", "stays")
def none_after_death(run: RunProfile) -> Iterator[Measurement]:
    """No new stay begins after the patient's recorded death."""
    count = _newly_set_aside(run, "admitted_after_death")
    yield Measurement(
        count,
        f"Stays set aside because they begin after the patient's death: {count:,}. If a death is "
        "wrong, that patient is missing from the board. marts.rejected_rows gives each row, as "
        "admitted_after_death.",
    )


@check("admissions", "plausibility", "warn", "stays")
def open_stays_charted(run: RunProfile) -> Iterator[Measurement]:
    """Every open stay has had an entry of some kind in the last two weeks."""
    count = run.totals["quiet_stays"]
    yield Measurement(
        count,
        f"Open stays with no entry of any kind for two weeks or more: {count:,}. They stay on the "
        "board, in doubt. Send their discharges or their records. marts.inpatients names them, "
        "by quiet_since.",
    )


RUN_CHECKS = (
    *(has_admissions, tables_delivered, tables_not_empty, vital_signs_fresh, admissions_fresh),
    *(outcomes_not_reversed, no_stray_times, inpatients_have_features, bedside_feeds_present),
    *(one_bed_each, none_after_death, open_stays_charted, *ACCOUNT_CHECKS),
)
