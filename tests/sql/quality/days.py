"""A small hospital's daily runs, as recipes for shared sites. Its first run is sound."""

import pandas as pd

from tests.sql.quality import faults
from tests.sql.quality.hospitals import deliver, hospital, morning, new_site
from tests.unit.scoring import invented_releases

HOSPITAL = hospital(60, 24, seed=102)
ODD_NAME = "<b>St Mary's</b> $ward: {raw}"
HISTORY = "select * from score_history order by revision_id"


def next_day(site, days_back, *spoilers):
    def spoil(tables):
        tables["ward_stays"]["ward"] = tables["ward_stays"]["ward"].replace(
            "Northfield Respiratory", ODD_NAME
        )
        for spoiler in spoilers:
            tables["observations"] = spoiler(tables["observations"], tables)
        return tables

    since = morning(days_back + 1) if days_back < 4 else None
    deliver(site, HOSPITAL, morning(days_back), since, spoil)


def failures(site, run):
    rows = site.rows("select * from quality_results where not passed and run_id = :run", run=run)
    return {(row["check_name"], row["subject"]): row for row in rows}


def first_build(sites):
    """Run 1, stopped before its checks."""
    site = new_site(sites.folder(), sites.url())
    site.promote(invented_releases.day_4(), invented_releases.carm_n())
    next_day(site, 4)
    site.run_steps(morning(4), last="build")
    return site


def sound(sites):
    site = sites.copy(first_build)
    site.run_steps(first="check")
    return site


def spo2_as_fraction(sites):
    site = sites.copy(sound)
    next_day(site, 3, faults.scaled("spo2", 0.01))
    site.run_steps(morning(3))
    return site


def third_build(sites):
    """CRP shifts from run 2 on, when a ward is silent for a day. Run 3 stops before its checks."""
    site = sites.copy(sound)

    def silent_ward(rows, tables):
        there = site.frame("select admission_id, ward from ward_board")
        stays = pd.concat([there, tables["ward_stays"]])
        names = stays.loc[stays["ward"] == ODD_NAME, "admission_id"]
        return rows[~(rows["admission_id"].isin(names) & rows["available_at"].isna())]

    next_day(site, 3, faults.scaled("crp", 0.1), silent_ward)
    site.run_steps(morning(3))
    site.history = site.rows(HISTORY)
    for days_back in (2, 1, 0):
        next_day(site, days_back, faults.scaled("crp", 0.1))
    site.run_steps(morning(0), last="build")
    return site


def three_runs(sites):
    site = sites.copy(third_build)
    site.run_steps(first="check")
    return site
