"""A run's bed forecast, written to the ledger, where no reader sees it until the run publishes."""

from datetime import datetime, timedelta

import pandas as pd

from orchestration.core.site import Site
from orchestration.ledger.rows import append_rows, stored_part
from orchestration.steps.forecasting.marts import read_bookings, read_census, risks_in_use
from orchestration.steps.forecasting.places import as_stored, census_faults, read_places
from orchestration.steps.quality.history import read_findings
from orchestration.warehouse import Warehouse
from scoring.estimators.errors import TooFewRowsError
from scoring.forecast.calendar import SAME_TIME_WITHIN, daily_origins, local_times
from scoring.forecast.census import Census
from scoring.forecast.fit import TRAINING_DAYS
from scoring.forecast.places import HOSPITAL, KEY, WARD, Places
from scoring.forecast.predict import chance_over, predict
from scoring.forecast.release import ForecastRelease
from scoring.forecast.selection import fit_and_test

TABLES = (
    *("forecast_rows", "forecast_releases", "backtest_rows"),
    *("discharge_chances", "discharge_backtest_rows", "recent_occupancy", "bookings"),
)
_RELEASE_LASTS = timedelta(days=6, hours=12)
_RECENT_DAYS = 14
_FEWEST_WARD_DAYS = 7
_NEW_WARD = f"It has had patients on fewer than {_FEWEST_WARD_DAYS} of the days fitted to."


def record_forecast(site: Site, warehouse: Warehouse, run_id: int, as_of: datetime) -> None:
    places = read_places(warehouse, run_id)
    faults = census_faults(places, read_findings(warehouse, run_id))
    withheld = places.assign(status="withheld", reason=faults)[faults.notna()]
    _append(warehouse, "forecast_rows", withheld, run_id)
    if (places := places[faults.isna()]).empty:
        return
    append_rows(warehouse, "bookings", read_bookings(warehouse, as_of), run_id)
    census, now = read_census(site, warehouse, run_id, as_of, days=0)
    _append(warehouse, "recent_occupancy", _recent_occupancy(census, as_of, places), run_id)
    try:
        release = _recent_release(site, warehouse, as_of) or _refit(site, warehouse, run_id, as_of)
    except TooFewRowsError as error:
        _append(warehouse, "forecast_rows", _too_new(places, str(error)), run_id)
        return
    # The backtest bore out one release's risks, and says nothing of another's.
    risk_release_id = release.risk_release_id
    if risk_release_id != risks_in_use(site, warehouse):
        risk_release_id = None
    forecast = predict(release.model_copy(update={"risk_release_id": risk_release_id}), census, now)
    ward_days = places["place"].map(dict(zip(release.wards, release.ward_days, strict=True)))
    is_known = (places["level"] != WARD) | (ward_days >= _FEWEST_WARD_DAYS)
    predicted = forecast.beds.drop(columns=["occupied_now", "hospital"])
    rows = places[is_known].merge(predicted, "left", KEY)
    rows = rows.assign(
        status="forecast",
        release_id=release.release_id,
        risk_release_id=risk_release_id,
        chance_over_capacity=chance_over(rows, rows["beds"]),
    )
    _append(warehouse, "forecast_rows", rows, run_id)
    _append(warehouse, "forecast_rows", _too_new(places[~is_known], _NEW_WARD), run_id)
    is_sound = forecast.patients["ward"].isin(places.loc[places["level"] == WARD, "place"])
    chances = stored_part(warehouse, "discharge_chances", forecast.patients[is_sound])
    append_rows(warehouse, "discharge_chances", chances, run_id)


def record_failure(warehouse: Warehouse, run_id: int, reason: str) -> None:
    rows = read_places(warehouse, run_id).assign(status="failed", reason=reason)
    _append(warehouse, "forecast_rows", rows, run_id)


def _too_new(places: pd.DataFrame, reason: str) -> pd.DataFrame:
    return places.assign(status="too_little_history", reason=reason)


def _recent_occupancy(census: Census, as_of: datetime, sound: pd.DataFrame) -> pd.DataFrame:
    """Count each hospital's and the site's inpatients at this time on the days before."""
    times = daily_origins(as_of, _RECENT_DAYS, census.timezone)[:-1]
    # Before its first departure, an extract holds only the stays that went on.
    times = times[times >= census.spells["ended_at"].min()]
    counts = census.occupancy(times)
    places = Places(counts.columns, census.hospitals)
    rows = places.names.merge(pd.DataFrame({"counted_at": times}), "cross")
    rows["occupied"] = (counts.to_numpy() @ places.totals).T.ravel().astype("int32")
    return rows.merge(sound.loc[sound["level"] != WARD, ["level", "place"]].drop_duplicates())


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
    tested = fit_and_test(
        census, origins, risks_in_use(site, warehouse), is_synthetic=site.settings.demo
    )
    release = tested.release
    warehouse.insert(
        "{ledger}.forecast_releases",
        run_id=run_id,
        release_id=release.release_id,
        training_start=release.training_window.start,
        training_end=release.training_window.end,
        document=release.model_dump_json(),
    )
    if len(tested.beds):
        # Only places that the run shows, so that each has a row in the wards view.
        places = read_places(warehouse, run_id)
        rows = tested.beds.merge(places.loc[places["level"] != HOSPITAL, [*KEY, "hospital"]])
        _append(warehouse, "backtest_rows", rows.assign(release_id=release.release_id), run_id)
        append_rows(warehouse, "discharge_backtest_rows", tested.discharges, run_id)
    return release


def _append(warehouse: Warehouse, table: str, rows: pd.DataFrame, run_id: int) -> None:
    if len(rows):
        append_rows(warehouse, table, stored_part(warehouse, table, as_stored(rows)), run_id)
