"""Synthetic hospitals as sites, whose observations can be spoilt on the way."""

import csv
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from zoneinfo import ZoneInfo

import pandas as pd

from orchestration.core.errors import BlockedError
from orchestration.core.times import to_utc
from orchestration.ledger.runs import newest_run
from orchestration.steps.quality.history import read_findings
from orchestration.steps.quality.results import read_results
from orchestration.synthetic import Hospital, write_codes, write_extract
from orchestration.warehouse import connect
from scoring.feeds.findings import hour_of
from tests.sites import SiteUnderTest

ZONE = ZoneInfo("Europe/London")
LAST_MORNING = datetime(2025, 6, 1, 7)


def morning(days_back):
    """07:00 on the wall clock, when the daily extract is taken."""
    return LAST_MORNING - timedelta(days=days_back)


def instant(local):
    return local.replace(tzinfo=ZONE).astimezone(UTC)


def hour(local):
    return hour_of(to_utc(local, ZONE))


def hospital(inpatients, days, seed):
    return Hospital(round(inpatients * days / 6.4), seed, instant(LAST_MORNING), days=days)


def new_site(folder, url=None):
    site = SiteUnderTest.create(folder, url, ZONE.key)
    write_codes(site.site.codes_file)
    return site


def deliver(site, hospital, until, since=None, spoil=None):
    """`spoil` takes and returns a dict of the tables. Observations have `concept` and `arrived`."""
    paths = write_extract(
        hospital, site.input, until=instant(until), since=since and instant(since), format="parquet"
    )
    if spoil is None:
        return
    parts = {}
    for path in paths:
        parts.setdefault(path.name.partition("_2")[0], []).append(path)
    tables = {
        name: pd.concat(map(pd.read_parquet, found), ignore_index=True)
        for name, found in parts.items()
    }
    rows = tables["observations"]
    rows["concept"] = rows["code"].replace(_concepts(site))
    rows["arrived"] = rows["available_at"].fillna(rows["observed_at"])
    for path in paths:
        path.unlink()
    for name, rows in spoil(tables).items():
        rows.drop(columns=["concept", "arrived"], errors="ignore").to_parquet(parts[name][0])


def _concepts(site):
    listings = [files("dbt_project") / "seeds/loinc_codes.csv", site.site.codes_file]
    return {"urea_nitrogen": "urea"} | {
        row["code"]: row["concept"]
        for listing in listings
        for row in csv.DictReader(listing.read_text(encoding="utf-8").splitlines())
    }


def check_only(site):
    """The job's own steps as far as the checks. Returns their results, and the findings."""
    with suppress(BlockedError):
        site.run_steps(LAST_MORNING, last="check")
    with connect(site.site) as warehouse:
        run_id = newest_run(warehouse)
        return read_results(warehouse, run_id), read_findings(warehouse, run_id)
