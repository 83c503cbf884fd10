"""Reading the recent past, whose length does not depend on how much history there is."""

from collections.abc import Mapping
from datetime import datetime

import pandas as pd

from orchestration.warehouse import Warehouse
from scoring.forecast.census import DAY, STATE_LASTS, Census, daily_origins
from scoring.forecast.flows import LEVEL_DAYS


def read_census(
    warehouse: Warehouse, run_id: int, as_of: datetime, days: int
) -> tuple[Census, pd.DatetimeIndex]:
    """What it takes to forecast from now and from each of the last `days` days, and those times."""
    timezone = warehouse.site.settings.timezone
    runs = _runs_since(warehouse, as_of - (days + 1) * DAY) | {as_of: run_id}
    origins = daily_origins(as_of, days, timezone, list(runs))
    spells = warehouse.read(
        "select * from {marts}.census where ended_at is null or ended_at > :since",
        since=as_of - max(days + 1, LEVEL_DAYS) * DAY,
    )
    states = warehouse.read(
        "select admission_id, prediction_time, news2, on_oxygen from {marts}.landmark_features"
        " where kind = 'landmark' and prediction_time >= :since and admission_id in"
        " (select admission_id from {marts}.census where ended_at is null or ended_at > :since)",
        since=(origins[0] - STATE_LASTS).to_pydatetime(),
    )
    plans = _plans(warehouse, {runs[time]: time for time in origins if time in runs})
    return Census(spells.to_pandas(), states.to_pandas(), plans, timezone), origins


def _runs_since(warehouse: Warehouse, since: datetime) -> dict[datetime, int]:
    rows = warehouse.execute(
        "select as_of, max(run_id) as run_id from {ledger}.run_ends"
        " where status = 'published' and as_of >= :since group by as_of",
        since=since,
    )
    return {row["as_of"]: row["run_id"] for row in rows}


def _plans(warehouse: Warehouse, times: Mapping[int, datetime]) -> pd.DataFrame:
    """From the boards, since the input keeps only a stay's last date, which foretells its end."""
    plans = warehouse.read(
        "select run_id, admission_id, expected_discharge_at from {ledger}.board_rows"
        f" where run_id in ({', '.join(map(str, times))}) and expected_discharge_at is not null"
    ).to_pandas()
    as_of = pd.Series(times, dtype="datetime64[us]")[plans.pop("run_id")]
    return plans.assign(as_of=as_of.to_numpy())
