"""Reading which admissions the findings affect."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import quoted
from scoring.feeds.exposures import CARRIED_HOURS, CATCHMENT_HOURS, entry_feeds, find_exposures
from scoring.feeds.findings import Finding, withholding
from scoring.withholding import EXPOSURE_COLUMNS


def admissions_near(warehouse: Warehouse, findings: list[Finding]) -> str:
    """SQL that is true of every `admission_id` that any of these findings can reach."""
    if not findings:
        return "false"
    rows = [
        {
            "place": place,
            "first_hour": finding.began - CATCHMENT_HOURS,
            "last_hour": finding.until + CATCHMENT_HOURS,
            "is_carried": finding.feed in CARRIED_HOURS,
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
    """Return the exposures to the findings of the admissions that meet an SQL condition."""
    findings = withholding(findings)
    if not findings:
        return pd.DataFrame(columns=EXPOSURE_COLUMNS)
    spells = warehouse.read(f"select * from {{staging}}.place_spells where {admissions}")
    entries = warehouse.read(
        "select patient_id, admission_id, hospital, feed, hour_number"
        " from {staging}.patient_profile"
        f" where feed in ({', '.join(map(quoted, entry_feeds(findings) | {''}))})"
        f" and patient_id in (select patient_id from {{staging}}.place_spells where {admissions})"
        " and not is_rejected"
        " group by patient_id, admission_id, hospital, feed, hour_number having sum(copies) > 0"
    )
    return find_exposures(findings, spells.to_pandas(), entries.to_pandas())
