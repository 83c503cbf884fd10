"""A run's wards, hospitals and site, as the forecast names them and as the ledger does."""

import pandas as pd

from orchestration.warehouse import Warehouse
from scoring.feeds.findings import Finding
from scoring.forecast.places import HOSPITAL, SITE, UNNAMED, WARD
from scoring.forecast.release import HORIZONS

_CENSUS_FEEDS = ("admissions", "discharges", "ward_stays")


def read_wards(warehouse: Warehouse, run_id: int) -> pd.DataFrame:
    return warehouse.read(
        "select coalesce(ward, :unnamed) as place, coalesce(hospital, :unnamed) as hospital, beds,"
        " occupied as occupied_now from {ledger}.ward_rows where run_id = :run",
        run=run_id,
        unnamed=UNNAMED,
    ).to_pandas()


def read_places(warehouse: Warehouse, run_id: int) -> pd.DataFrame:
    """Return a row for each place and horizon. A total has beds only if each of its wards has."""

    def total(level: str, name: str, wards: pd.DataFrame) -> dict[str, object]:
        beds = wards.loc[wards["place"] != UNNAMED, "beds"].sum(skipna=False, min_count=1)
        names = {"level": level, "place": name, "hospital": name}
        return names | {"beds": beds, "occupied_now": wards["occupied_now"].sum()}

    wards = read_wards(warehouse, run_id)
    places = [
        total(SITE, UNNAMED, wards),
        *(total(HOSPITAL, name, own) for name, own in wards.groupby("hospital")),
        *wards.assign(level=WARD).to_dict("records"),
    ]
    return pd.DataFrame({**place, "horizon_hours": hours} for hours in HORIZONS for place in places)


def census_faults(places: pd.DataFrame, findings: list[Finding]) -> pd.Series:
    """Return the reason why each place's count of patients cannot be trusted, or null.

    Without movements the census is wrong, and a forecast from it would only look sound.
    """
    reasons = pd.Series(None, places.index, dtype="str")
    is_ward = places["level"] == WARD
    for finding in findings:
        if (
            finding.ended is None
            and finding.acceptance_id is None
            and finding.feed in _CENSUS_FEEDS
        ):
            reached = ("hospital:" + places["hospital"]).isin(finding.places)
            reached |= is_ward & ("ward:" + places["place"]).isin(finding.places)
            reached |= ~is_ward & places["hospital"].isin(places.loc[reached, "hospital"])
            reached |= (places["level"] == SITE) | ("" in finding.places)
            reasons[reached & reasons.isna()] = (
                f"The {finding.feed} feed looks faulty (finding {finding.name}), so the count of "
                "patients may be wrong."
            )
    return reasons


def as_stored(rows: pd.DataFrame) -> pd.DataFrame:
    names = rows[["place", "hospital"]].replace(UNNAMED, None)
    return rows.assign(
        is_whole_hospital=rows["level"] == SITE,
        is_hospital_total=rows["level"] == HOSPITAL,
        ward=names["place"].where(rows["level"] == WARD),
        hospital=names["hospital"],
    )
