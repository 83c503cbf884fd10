"""A run's bed forecast, written to the ledger, where no reader sees it until the run publishes."""

from datetime import datetime, timedelta

import pandas as pd

from orchestration.core.site import Site
from orchestration.ledger.rows import append_rows, stored_part
from orchestration.steps.forecasting.marts import read_census
from orchestration.warehouse import Warehouse
from scoring.estimators.errors import TooFewRowsError
from scoring.forecast.backtest import replay, summarise
from scoring.forecast.census import NO_WARD, SAME_TIME_WITHIN, local_times
from scoring.forecast.fit import TRAINING_DAYS, fit
from scoring.forecast.predict import KEY, chance_over, predict
from scoring.forecast.release import HORIZONS, ForecastRelease

TABLES = ("forecast_rows", "forecast_releases", "backtest_rows")
_RELEASE_LASTS = timedelta(days=6, hours=12)
_FEWEST_WARD_DAYS = 7
_NEW_WARD = f"It has had patients on fewer than {_FEWEST_WARD_DAYS} of the days fitted to."


def record_forecast(site: Site, warehouse: Warehouse, run_id: int, as_of: datetime) -> None:
    try:
        release = _recent_release(site, warehouse, as_of) or _refit(site, warehouse, run_id, as_of)
    except TooFewRowsError as error:
        record_no_forecast(warehouse, run_id, str(error), "too_little_history")
        return
    places = _places(warehouse, run_id)
    predicted = predict(release, *read_census(site, warehouse, run_id, as_of, days=0))
    ward_days = places["ward"].map(dict(zip(release.wards, release.ward_days, strict=True)))
    is_known = places["is_whole_hospital"] | (ward_days >= _FEWEST_WARD_DAYS)
    rows = places[is_known].merge(predicted.drop(columns="occupied_now"), "left", KEY)
    rows = rows.assign(
        status="forecast",
        release_id=release.release_id,
        chance_over_capacity=chance_over(rows, rows["beds"]),
    )
    _append(warehouse, "forecast_rows", rows, run_id)
    unknown = places[~is_known].assign(status="too_little_history", reason=_NEW_WARD)
    _append(warehouse, "forecast_rows", unknown, run_id)


def record_no_forecast(
    warehouse: Warehouse, run_id: int, reason: str, status: str = "failed"
) -> None:
    rows = _places(warehouse, run_id).assign(status=status, reason=reason)
    _append(warehouse, "forecast_rows", rows, run_id)


def _recent_release(site: Site, warehouse: Warehouse, as_of: datetime) -> ForecastRelease | None:
    """Return a release fitted this week, at about this time of day, since the last rebuild."""
    rows = warehouse.execute(
        "select releases.document, runs.as_of from {ledger}.forecast_releases as releases"
        " inner join {ledger}.run_ends as runs on releases.run_id = runs.run_id"
        " where runs.status = 'published' and runs.as_of > :since and runs.run_id >="
        " (select max(run_id) from {ledger}.run_starts where rebuilds_everyone)"
        " order by runs.run_id desc",
        since=as_of - _RELEASE_LASTS,
    )
    for row in rows:
        times = pd.DatetimeIndex([row["as_of"], as_of])
        then, now = local_times(times, site.settings.timezone)
        if abs((now - then) - (now - then).round("D")) <= SAME_TIME_WITHIN:
            return ForecastRelease.model_validate_json(row["document"])
    return None


def _refit(site: Site, warehouse: Warehouse, run_id: int, as_of: datetime) -> ForecastRelease:
    census, origins = read_census(site, warehouse, run_id, as_of, TRAINING_DAYS)
    release = fit(census, origins, is_synthetic=site.settings.demo)
    warehouse.insert(
        "{ledger}.forecast_releases",
        run_id=run_id,
        release_id=release.release_id,
        training_start=release.training_window.start,
        training_end=release.training_window.end,
        document=release.model_dump_json(),
    )
    if len(replayed := replay(census, origins)):
        # Only places that the run shows, so that each has a row in the wards view.
        rows = summarise(replayed).merge(_places(warehouse, run_id)[KEY])
        _append(warehouse, "backtest_rows", rows.assign(release_id=release.release_id), run_id)
    return release


def _places(warehouse: Warehouse, run_id: int) -> pd.DataFrame:
    """Return a row for the hospital and for each of this run's wards, at each horizon."""
    wards = warehouse.read(
        "select ward, beds, occupied as occupied_now from {ledger}.ward_rows where run_id = :run",
        run=run_id,
    ).to_pandas()
    hospital = {
        "ward": NO_WARD,
        "beds": wards.loc[wards["ward"].notna(), "beds"].sum(skipna=False, min_count=1),
        "occupied_now": wards["occupied_now"].sum(),
        "is_whole_hospital": True,
    }
    places = wards.fillna({"ward": NO_WARD}).assign(is_whole_hospital=False).to_dict("records")
    return pd.DataFrame(
        {**place, "horizon_hours": hours} for hours in HORIZONS for place in [hospital, *places]
    )


def _append(warehouse: Warehouse, table: str, rows: pd.DataFrame, run_id: int) -> None:
    rows = rows.assign(ward=rows["ward"].replace(NO_WARD, None))
    append_rows(warehouse, table, stored_part(warehouse, table, rows), run_id)
