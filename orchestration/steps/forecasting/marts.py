"""Reading the recent census, at a cost that does not grow with history."""

from collections.abc import Mapping
from datetime import datetime

import pandas as pd

from orchestration.core.site import Site
from orchestration.warehouse import Warehouse
from scoring.forecast.census import DAY, STATE_LASTS, Census, daily_origins
from scoring.forecast.flows import LEVEL_DAYS

# How long the last sound NEWS2 and oxygen may be carried forward over withheld ones.
_CARRY_FORWARD = 7 * DAY


def read_census(
    site: Site, warehouse: Warehouse, run_id: int, as_of: datetime, days: int
) -> tuple[Census, pd.DatetimeIndex]:
    """Return the census, and the forecast origins: now, and each of the last `days` days."""
    timezone = site.settings.timezone
    runs = _runs_since(warehouse, as_of - (days + 1) * DAY) | {as_of: run_id}
    origins = daily_origins(as_of, days, timezone, list(runs))
    spells = warehouse.read(
        "select * from {marts}.census where ended_at is null or ended_at > :since",
        since=as_of - max(days + 1, LEVEL_DAYS) * DAY,
    )
    states = _states(warehouse, run_id, (origins[0] - STATE_LASTS).to_pydatetime())
    plans = _plans(warehouse, {runs[time]: time for time in origins if time in runs})
    return Census(spells.to_pandas(), states, plans, timezone), origins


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


def _plans(warehouse: Warehouse, times: Mapping[int, datetime]) -> pd.DataFrame:
    """Return the expected discharges that these runs' boards showed.

    The input keeps only each stay's last expected date, which would leak its real end.
    """
    plans = warehouse.read(
        "select run_id, admission_id, expected_discharge_at from {ledger}.board_patients"
        f" where run_id in ({', '.join(map(str, times))}) and expected_discharge_at is not null"
    ).to_pandas()
    as_of = pd.Series(times, dtype="datetime64[us]")[plans.pop("run_id")]
    return plans.assign(as_of=as_of.to_numpy())
