"""Reading which admissions the findings affect."""

from collections.abc import Iterable

import pandas as pd

from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import quoted
from scoring.feeds.exposures import CARRIED_HOURS, CATCHMENT_HOURS, entry_feeds, find_exposures
from scoring.feeds.findings import NEVER, Finding, withholding
from scoring.withholding import EXPOSURE_COLUMNS


def admissions_to_rescore(warehouse: Warehouse, run_id: int, published_run_id: int) -> str:
    """Return SQL that is true of each `admission_id` near a finding whose effect has changed.

    A finding that is confined to part of the site counts for all of it here, which errs wide.
    """
    effect = "check_name, feed, place, confined_to, began, ended"
    changed = (
        f"select {effect} from {{ledger}}.findings where run_id in ({run_id}, {published_run_id})"
        f" and withholds and acceptance_id is null group by {effect} having count(*) = 1"
    )
    if not warehouse.execute(changed):
        return "false"
    return f"""admission_id in (
        select stays.admission_id from ({changed}) as changed
        inner join {{staging}}.place_spells as spells
            on spells.end_hour >= changed.began - {CATCHMENT_HOURS}
            and spells.start_hour - {CATCHMENT_HOURS} <= coalesce(changed.ended, {NEVER})
            and changed.place in ('', 'hospital:' || spells.hospital, 'ward:' || spells.ward)
        inner join {{staging}}.place_spells as stays on spells.patient_id = stays.patient_id
        where stays.admission_id = spells.admission_id or (
            changed.feed in ({", ".join(map(quoted, CARRIED_HOURS))})
            and stays.end_hour >= changed.began - {CATCHMENT_HOURS}
        )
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
