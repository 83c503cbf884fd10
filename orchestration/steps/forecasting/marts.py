"""Reading the recent census, at a cost that does not grow with history."""

from collections.abc import Mapping
from datetime import date, datetime

import pandas as pd

from orchestration.core.calendars import country_of, public_holidays
from orchestration.core.site import Site
from orchestration.ledger.releases import active_release
from orchestration.ledger.suspensions import suspensions
from orchestration.steps.forecasting.places import read_wards
from orchestration.warehouse import Warehouse
from scoring.board.priority import RISK
from scoring.forecast.backtest import BACKTEST_DAYS
from scoring.forecast.calendar import DAY, daily_origins
from scoring.forecast.census import STATE_LASTS, Census
from scoring.forecast.flows import LEVEL_DAYS
from scoring.forecast.places import UNNAMED
from scoring.forecast.release import HORIZONS

# How long the last sound NEWS2 and oxygen may be carried forward over withheld ones.
_CARRY_FORWARD = 7 * DAY


def read_census(
    site: Site, warehouse: Warehouse, run_id: int, as_of: datetime, days: int
) -> tuple[Census, pd.DatetimeIndex]:
    """Return the census, and the forecast origins: now, and each of the last `days` days."""
    timezone = site.settings.timezone
    runs = _runs_since(warehouse, as_of - (days + 1) * DAY) | {as_of: run_id}
    origins = daily_origins(as_of, days, timezone, list(runs))
    since = as_of - max(days + 1, LEVEL_DAYS) * DAY
    spells = warehouse.read(
        "select * from {marts}.census where ended_at is null or ended_at > :since", since=since
    )
    used = {runs[time]: time for time in origins if time in runs}
    wards = read_wards(warehouse, run_id)
    risks_since = as_of - min(days, BACKTEST_DAYS + 4) * DAY
    census = Census(
        spells=spells.to_pandas(),
        states=_states(warehouse, run_id, (origins[0] - STATE_LASTS).to_pydatetime()),
        risks=_risks(warehouse, run_id, risks_in_use(site, warehouse), risks_since, as_of),
        # The input keeps only each stay's last dates, which would give away what happened.
        plans=_as_recorded(
            warehouse, "board_patients", ["admission_id", "expected_discharge_at"], used
        ),
        bookings=_as_recorded(
            warehouse, "bookings", ["hospital", "horizon_hours", "planned_arrivals"], used
        ),
        hospitals=dict(zip(wards["place"], wards["hospital"], strict=True)),
        timezone=timezone,
        holidays=_holidays(site, range(since.year - 1, as_of.year + 2)),
    )
    return census, origins


def read_bookings(warehouse: Warehouse, as_of: datetime) -> pd.DataFrame:
    """Count the admissions that are planned within each horizon, by hospital."""
    due = warehouse.read(
        "select coalesce(hospital, :unnamed) as hospital, planned_at"
        " from {marts}.planned_admissions where planned_at > :now and planned_at <= :last",
        unnamed=UNNAMED,
        now=as_of,
        last=as_of + pd.Timedelta(hours=HORIZONS[-1]),
    ).to_pandas()
    due = due.merge(pd.DataFrame({"horizon_hours": HORIZONS}), "cross")
    due = due[due["planned_at"] <= as_of + pd.to_timedelta(due["horizon_hours"], "h")]
    return due.groupby(["hospital", "horizon_hours"]).size().reset_index(name="planned_arrivals")


def risks_in_use(site: Site, warehouse: Warehouse) -> str | None:
    """Return the release whose 48-hour risks the wards see, if there is one."""
    release = active_release(site, warehouse, RISK.name)
    if any(row["model"] == RISK.name for row in suspensions(warehouse)):
        return None
    return release.release_id if release and release.horizon_hours == HORIZONS[-1] else None


def _holidays(site: Site, years: range) -> frozenset[date]:
    settings = site.settings
    if settings.input.shifted_dates:
        return frozenset()
    try:
        return public_holidays(settings.holidays or country_of(settings.timezone), years)
    except ValueError:  # The settings have been checked, but a zone's country may have no calendar.
        return frozenset()


def _risks(
    warehouse: Warehouse, run_id: int, release_id: str | None, since: datetime, as_of: datetime
) -> pd.DataFrame:
    """Return the risks on this run's board, and those published since. A withheld one is null."""
    query = (
        "select admission_id, prediction_time, risk from {ledger}.board_scores"
        " where run_id = :run and release_id = :release and prediction_time is not null"
    )
    if since < as_of:
        query += (
            " union all select admission_id, prediction_time, max(risk) from {reporting}.scores"
            " where release_id = :release and prediction_time >= :since and prediction_time < :now"
            " group by admission_id, prediction_time"
        )
    times = {"since": since, "now": as_of} if since < as_of else {}
    return warehouse.read(query, run=run_id, release=release_id or "", **times).to_pandas()


def _states(warehouse: Warehouse, run_id: int, since: datetime) -> pd.DataFrame:
    """Return NEWS2 and oxygen at each landmark, carried forward where NEWS2 is withheld.

    Leaving them blank would make a whole ward look like new arrivals with nothing wrong.
    """
    earliest = since - _CARRY_FORWARD
    # No earlier run can hold so recent a score, so this avoids scanning history.
    first_run = warehouse.value(
        "select min(run_id) from {ledger}.run_ends where status = 'published' and as_of >= :since",
        since=earliest,
    )
    states = warehouse.read(
        """
        with stays as (
            select admission_id from {marts}.census where ended_at is null or ended_at > :since
        ),
        withheld as (
            select admission_id, prediction_time from {ledger}.score_revisions
            where run_id >= :first_run and model = 'news2' and kind = 'landmark'
                and prediction_time >= :earliest
            group by admission_id, prediction_time
            having max(case when status = 'withheld' then revision_id end) = max(revision_id)
        )
        select features.admission_id, features.prediction_time, features.news2, features.on_oxygen,
            withheld.admission_id is not null as is_withheld
        from {marts}.landmark_features as features
        left join withheld on features.admission_id = withheld.admission_id
            and features.prediction_time = withheld.prediction_time
        where features.kind = 'landmark' and features.prediction_time >= :earliest
            and features.admission_id in (select admission_id from stays)
        order by features.prediction_time
        """,
        since=since,
        earliest=earliest,
        first_run=first_run or run_id,
    ).to_pandas()
    is_sound = ~states.pop("is_withheld").astype(bool)
    wanted = states.loc[states["prediction_time"] >= since, ["admission_id", "prediction_time"]]
    if wanted.empty:
        return states[:0]
    return pd.merge_asof(
        wanted, states[is_sound], on="prediction_time", by="admission_id", tolerance=_CARRY_FORWARD
    )


def _runs_since(warehouse: Warehouse, since: datetime) -> dict[datetime, int]:
    rows = warehouse.execute(
        "select as_of, max(run_id) as run_id from {ledger}.run_ends"
        " where status = 'published' and as_of >= :since group by as_of",
        since=since,
    )
    return {row["as_of"]: row["run_id"] for row in rows}


def _as_recorded(
    warehouse: Warehouse, table: str, columns: list[str], times: Mapping[int, datetime]
) -> pd.DataFrame:
    """Return these runs' rows that have a value in the last column, each with its run's `as_of`."""
    rows = warehouse.read(
        f"select run_id, {', '.join(columns)} from {{ledger}}.{table}"
        f" where run_id in ({', '.join(map(str, times))}) and {columns[-1]} is not null"
    ).to_pandas()
    as_of = pd.Series(times, dtype="datetime64[us]")[rows.pop("run_id")]
    return rows.assign(as_of=as_of.to_numpy())
