"""From findings to the admissions that each one affects, and for how long."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from scoring.feeds.checks import FEED_CHECKS
from scoring.feeds.findings import NEVER, Finding
from scoring.feeds.names import COMBINED, CONCEPT_KINDS, TIME_FEEDS
from scoring.measures import VITAL_SIGNS
from scoring.withholding import EXPOSURE_COLUMNS

# Usually charted once, on arrival.
_CHARTED_ONCE = ("frailty", "weight", "height", "bmi", "spo2_scale")
# A value stands until another takes its place.
_LASTING = (*_CHARTED_ONCE, *COMBINED["oxygen"], "gcs")
# A value counts in the patient's later stays too, for so many hours.
CARRIED_HOURS = {"creatinine": 365 * 24, "weight": 365 * 24, "bmi": 365 * 24, "height": NEVER}
# A result joins a stay that begins within this many hours.
CATCHMENT_HOURS = 96


def entry_feeds(findings: list[Finding]) -> set[str]:
    """Return the feeds whose entries `find_exposures` needs."""
    feeds = {feed for finding in findings for feed in _renewed_by(finding.feed)}
    return feeds - {"vital_signs", *TIME_FEEDS}


def find_exposures(
    findings: list[Finding], spells: pd.DataFrame, entries: pd.DataFrame
) -> pd.DataFrame:
    """Return the periods in which each admission's values of a feed were missing or wrong.

    `spells` are rows of dbt's `place_spells`. `entries` has a row for each admission, feed and
    hour with a usable value.
    """
    parts = []
    for finding in findings:
        check = FEED_CHECKS[finding.check_name]
        own = entries[entries["feed"].isin(_renewed_by(finding.feed))]
        affected = pd.concat(_affected(finding, spells, own))
        parts += [
            affected.assign(
                feed=feed,
                loses_values=check.loses_values,
                reason=check.reason.format(feed=finding.feed),
            )
            for feed in _scoring_feeds(finding)
        ]
    exposures = pd.concat(parts, ignore_index=True)
    for column in ("since", "until"):
        hours = exposures[column].to_numpy(np.int64)
        exposures[column] = hours.astype("datetime64[h]").astype("datetime64[us]")
    return exposures[EXPOSURE_COLUMNS]


def _affected(
    finding: Finding, spells: pd.DataFrame, entries: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    """Yield admissions, each with a period in which the finding affects its values."""
    began, until, feed = finding.began, finding.until, finding.feed

    def periods(admissions: pd.Series, persists: bool) -> pd.DataFrame:
        """End each at the fault's end or, if its effect persists, at the next entry."""
        rows = pd.DataFrame({"admission_id": admissions.unique(), "since": began, "until": until})
        if persists:
            later = entries[entries["hour_number"] >= until]
            renewed = later.groupby("admission_id")["hour_number"].min() + 1
            rows["until"] = renewed.reindex(rows["admission_id"]).fillna(NEVER).array
        return rows

    present = spells[(spells["start_hour"] < until) & (spells["end_hour"] >= began)]
    present = present[_is_within(present, finding.places)]
    if feed not in _CHARTED_ONCE:
        yield pd.DataFrame(
            {
                "admission_id": present["admission_id"],
                "since": present["start_hour"].clip(lower=began),
                "until": np.minimum(present["end_hour"] + 1, until),
            }
        )
    if FEED_CHECKS[finding.check_name].loses_values:
        if feed in COMBINED["oxygen"]:
            yield periods(present["admission_id"], persists=True)
        elif feed in _CHARTED_ONCE:
            arrived = spells.loc[(spells["ward"] == "") & (spells["start_hour"] >= began - 24)]
            charted = entries.loc[entries["hour_number"] < began, "admission_id"]
            lacking = present["admission_id"].isin(arrived["admission_id"])
            lacking &= ~present["admission_id"].isin(charted)
            yield periods(present.loc[lacking, "admission_id"], persists=True)
        return
    wrong = entries[entries["hour_number"].between(began, until - 1)].assign(ward="")
    wrong = wrong[_is_within(wrong, finding.places)]
    admissions = wrong["admission_id"]
    if feed in CARRIED_HOURS:
        later = spells[spells["start_hour"].astype(int).between(began, until + CARRIED_HOURS[feed])]
        later = later.loc[later["patient_id"].isin(wrong["patient_id"]), "admission_id"]
        admissions = pd.concat([admissions, later])
    yield periods(admissions, persists=feed in _LASTING)


def _is_within(rows: pd.DataFrame, places: tuple[str, ...]) -> pd.Series:
    within = pd.Series("" in places, index=rows.index)
    for kind, _, name in (place.partition(":") for place in places if place):
        within |= rows[kind] == name
    return within


def _renewed_by(feed: str) -> tuple[str, ...]:
    return COMBINED["oxygen"] if feed in COMBINED["oxygen"] else (feed,)


def _scoring_feeds(finding: Finding) -> tuple[str, ...]:
    """Return the feeds that a finding is about, as the models' variables name them."""
    if finding.feed == "vital_signs":
        return (*VITAL_SIGNS, "diastolic_bp")
    if timed := TIME_FEEDS.get(finding.feed):
        concepts = [name for name, kind in CONCEPT_KINDS.items() if kind == timed]
        # A shift of hours makes no difference to what is charted once.
        charted = (*COMBINED, "alertness", "oxygen_device") if timed == "bedside" else ()
        return (
            *(name for name in concepts if name not in (*_CHARTED_ONCE, "comorbidity_count")),
            *charted,
        )
    # Most sites chart alertness beside GCS, and lose nothing else when only GCS stops.
    if finding.feed == "gcs" and FEED_CHECKS[finding.check_name].loses_values:
        return ("gcs",)
    return (finding.feed, *(name for name, parts in COMBINED.items() if finding.feed in parts))
