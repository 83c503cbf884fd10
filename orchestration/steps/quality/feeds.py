"""Reading dbt's profiles of the feeds, for the rules in `scoring.feeds`."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from orchestration.core.site import Site
from orchestration.warehouse import Warehouse
from scoring.faults import Fault
from scoring.feeds.absence import PATIENTS_IN_OXYGEN_SILENCE, Span, absent_feeds
from scoring.feeds.series import PROFILE_SUMS, Feed, build_feeds


def read_feeds(warehouse: Warehouse, start: int, end: int) -> Iterator[Feed]:
    """Return the hours in [start, end) of each feed that has rows in them."""
    bounds = {"start": start, "end": end}
    rows = warehouse.read(
        f"select feed, hospital, ward, hour_number, {', '.join(PROFILE_SUMS)}"
        " from {staging}.hourly_profile where hour_number >= :start and hour_number < :end",
        **bounds,
    )
    spells = warehouse.read(
        "select hospital, ward, start_hour, end_hour from {staging}.place_spells"
        " where end_hour > :start and start_hour < :end and start_hour < end_hour",
        **bounds,
    )
    return build_feeds(rows.to_pandas(), spells.to_pandas(), start, end)


def feed_faults(
    site: Site, warehouse: Warehouse, feeds: Mapping[str, Span | None]
) -> dict[str, Fault]:
    """Return the absent feeds that withhold this run's scores."""
    faults = absent_feeds(feeds)
    if site.settings.input.shifted_dates and (until := faults["oxygen"].until):
        patients = warehouse.value(
            "select count(*) from {staging}.int_feed_spans"
            " where feed = 'spo2' and first_at < :until",
            until=until,
        )
        if patients < PATIENTS_IN_OXYGEN_SILENCE:
            del faults["oxygen"]
    return faults


def faults_as_text(faults: Mapping[str, Fault]) -> str:
    content = {feed: asdict(fault) for feed, fault in faults.items()}
    return json.dumps(content, sort_keys=True, default=str)
