"""From findings to the admissions that each one reaches, and for how long."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from orchestration.core.settings.checks import TIME_FEEDS, concept_kinds
from orchestration.steps.quality.feeds import COMBINED, VITAL_SIGNS
from orchestration.steps.quality.findings import NEVER, Finding
from orchestration.steps.quality.watches import WATCHES
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import quoted
from scoring.withholding import EXPOSURE_COLUMNS

# Usually charted once, on arrival.
_ONCE = ("frailty", "weight", "height", "bmi", "spo2_scale")
# A value stands until another takes its place.
_LASTING = (*_ONCE, *COMBINED["oxygen"], "gcs")
# A value counts in the patient's later stays too, for so many hours.
_CARRIED = {"creatinine": 365 * 24, "weight": 365 * 24, "bmi": 365 * 24, "height": NEVER}
# A result joins a stay that begins within this many hours.
_CATCHMENT = 96


def withholding(findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if each.withholds and each.acceptance_id is None]


def admissions_near(warehouse: Warehouse, findings: list[Finding]) -> str:
    """SQL that is true of every `admission_id` that any of these findings can reach."""
    if not findings:
        return "false"
    rows = [
        {
            "place": place,
            "first_hour": finding.began - _CATCHMENT,
            "last_hour": finding.until + _CATCHMENT,
            "is_carried": finding.feed in _CARRIED,
        }
        for finding in findings
        for place in finding.places
    ]
    warehouse.execute("drop table if exists {staging}.changed_findings")
    warehouse.execute(
        "create table {staging}.changed_findings"
        " (place text, first_hour bigint, last_hour bigint, is_carried boolean)"
    )
    warehouse.append("{staging}.changed_findings", pa.Table.from_pylist(rows))
    return """admission_id in (
        select stays.admission_id from {staging}.changed_findings as changed
        inner join {staging}.place_spells as spells
            on spells.end_hour >= changed.first_hour and spells.start_hour <= changed.last_hour
            and changed.place in ('', 'hospital:' || spells.hospital, 'ward:' || spells.ward)
        inner join {staging}.place_spells as stays on spells.patient_id = stays.patient_id
        where stays.admission_id = spells.admission_id
            or (changed.is_carried and stays.end_hour >= changed.first_hour)
    )"""


def read_exposures(
    warehouse: Warehouse, findings: Iterable[Finding], admissions: str = "true"
) -> pd.DataFrame:
    """What `scoring.withholding.withhold` needs, for the admissions that meet an SQL condition."""
    findings = withholding(findings)
    if not findings:
        return pd.DataFrame(columns=EXPOSURE_COLUMNS)
    spells = warehouse.read(
        f"select * from {{staging}}.place_spells where {admissions}"
    ).to_pandas()
    feeds = {feed for finding in findings for feed in _renewed_by(finding.feed)}
    entries = warehouse.read(
        "select patient_id, admission_id, hospital, feed, hour_number"
        " from {staging}.patient_profile"
        f" where feed in ({', '.join(map(quoted, feeds - {'vital_signs', *TIME_FEEDS} | {''}))})"
        f" and patient_id in (select patient_id from {{staging}}.place_spells where {admissions})"
        " and not is_rejected"
        " group by patient_id, admission_id, hospital, feed, hour_number having sum(copies) > 0"
    ).to_pandas()
    parts = []
    for finding in findings:
        watch = WATCHES[finding.check_name]
        own = entries[entries["feed"].isin(_renewed_by(finding.feed))]
        reached = pd.concat(_reached(finding, spells, own))
        parts += [
            reached.assign(
                feed=feed,
                loses_values=watch.loses_values,
                reason=watch.reason.format(feed=finding.feed),
            )
            for feed in _scoring_feeds(finding)
        ]
    exposures = pd.concat(parts, ignore_index=True)
    for column in ("since", "until"):
        hours = exposures[column].to_numpy(np.int64)
        exposures[column] = hours.astype("datetime64[h]").astype("datetime64[us]")
    return exposures[EXPOSURE_COLUMNS]


def _reached(
    finding: Finding, spells: pd.DataFrame, entries: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    """Admissions, each with hours in which its values of the feed are missing or wrong."""
    began, until, feed = finding.began, finding.until, finding.feed

    def through(admissions: pd.Series, stands: bool) -> pd.DataFrame:
        """To the fault's end or, if its effect stands, to the admission's next entry."""
        rows = pd.DataFrame({"admission_id": admissions.unique(), "since": began, "until": until})
        if stands:
            renewed = entries[entries["hour_number"] >= until].groupby("admission_id")[
                "hour_number"
            ]
            rows["until"] = (renewed.min() + 1).reindex(rows["admission_id"]).fillna(NEVER).array
        return rows

    present = spells[(spells["start_hour"] < until) & (spells["end_hour"] >= began)]
    present = present[_is_within(present, finding.places)]
    if feed not in _ONCE:
        yield pd.DataFrame(
            {
                "admission_id": present["admission_id"],
                "since": present["start_hour"].clip(lower=began),
                "until": np.minimum(present["end_hour"] + 1, until),
            }
        )
    if WATCHES[finding.check_name].loses_values:
        if feed in COMBINED["oxygen"]:
            yield through(present["admission_id"], stands=True)
        elif feed in _ONCE:
            arrived = spells.loc[(spells["ward"] == "") & (spells["start_hour"] >= began - 24)]
            charted = entries.loc[entries["hour_number"] < began, "admission_id"]
            lacking = present["admission_id"].isin(arrived["admission_id"])
            lacking &= ~present["admission_id"].isin(charted)
            yield through(present.loc[lacking, "admission_id"], stands=True)
        return
    wrong = entries[entries["hour_number"].between(began, until - 1)].assign(ward="")
    wrong = wrong[_is_within(wrong, finding.places)]
    admissions = wrong["admission_id"]
    if feed in _CARRIED:
        later = spells[spells["start_hour"].astype(int).between(began, until + _CARRIED[feed])]
        later = later.loc[later["patient_id"].isin(wrong["patient_id"]), "admission_id"]
        admissions = pd.concat([admissions, later])
    yield through(admissions, stands=feed in _LASTING)


def _is_within(rows: pd.DataFrame, places: tuple[str, ...]) -> pd.Series:
    within = pd.Series("" in places, index=rows.index)
    for kind, _, name in (place.partition(":") for place in places if place):
        within |= rows[kind] == name
    return within


def _renewed_by(feed: str) -> tuple[str, ...]:
    return COMBINED["oxygen"] if feed in COMBINED["oxygen"] else (feed,)


def _scoring_feeds(finding: Finding) -> tuple[str, ...]:
    """The feeds, as the models' variables name them, that a finding is about."""
    if finding.feed == "vital_signs":
        return (*VITAL_SIGNS, "diastolic_bp")
    if timed := TIME_FEEDS.get(finding.feed):
        concepts = [name for name, kind in concept_kinds().items() if kind == timed]
        # A shift of hours makes no difference to what is charted once.
        charted = (*COMBINED, "alertness", "oxygen_device") if timed == "bedside" else ()
        return (*(name for name in concepts if name not in (*_ONCE, "comorbidity_count")), *charted)
    # Most sites chart alertness beside GCS, and lose nothing else when only GCS stops.
    if finding.feed == "gcs" and WATCHES[finding.check_name].loses_values:
        return ("gcs",)
    return (finding.feed, *(name for name, parts in COMBINED.items() if finding.feed in parts))
