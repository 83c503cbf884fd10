"""The tables of MIMIC-IV that wardcast reads."""

from typing import Any

from orchestration.ingest.input_table import InputTable, names
from orchestration.ingest.sources.source import Source


def _mimic(name: str, key: str, required: str, optional: str = "", **rest: Any) -> InputTable:
    """Describe a table. All have subject_id, and their times end in `time` or `date`."""
    columns = names(f"{required} {optional}")
    return InputTable(
        name,
        required=names(f"subject_id {required}"),
        optional=names(optional),
        key=names(key),
        owner="subject_id",
        raw_prefix="mimic_",
        times=tuple(column for column in columns if column.endswith(("time", "date"))),
        numbers=tuple(column for column in columns if column in _NUMBERS),
        patient_ids=("subject_id",),
        admission_ids=("hadm_id",),
        lists_admissions=name == "admissions",
        other_owners=("hadm_id",) if name in _BY_ADMISSION else (),
        **rest,
    )


_VITAL_SIGNS = "temperature heartrate resprate o2sat sbp dbp"
_NUMBERS = names(f"valuenum amount dose_given {_VITAL_SIGNS}")
# Staging looks these tables' rows up by admission too.
_BY_ADMISSION = names("admissions services transfers emar inputevents")

_TABLES = (
    _mimic("patients", "subject_id", "gender anchor_age anchor_year", must_exist=True),
    _mimic(
        "admissions",
        "hadm_id",
        "hadm_id admittime dischtime hospital_expire_flag",
        "deathtime edregtime admission_type race discharge_location",
        counted_by="admission",
        must_exist=True,
    ),
    _mimic(
        "services", "hadm_id transfertime", "hadm_id transfertime curr_service", counted_by=None
    ),
    _mimic(
        "transfers",
        "transfer_id",
        "hadm_id transfer_id eventtype careunit intime outtime",
        counted_by="admission",
    ),
    _mimic("diagnoses_icd", "hadm_id icd_code", "hadm_id icd_code icd_version"),
    _mimic(
        "labevents",
        "labevent_id",
        "labevent_id hadm_id specimen_id itemid charttime storetime value valuenum valueuom",
        "comments",
        lookups=("labevent_id",),
        holds_observations=True,
        must_exist=True,
    ),
    _mimic(
        "omr",
        "subject_id chartdate result_name",
        "chartdate result_name result_value",
        holds_observations=True,
    ),
    _mimic(
        "emar", "emar_id", "hadm_id emar_id charttime medication event_txt", counted_by="admission"
    ),
    _mimic(
        "emar_detail",
        "emar_id parent_field_ordinal",
        "emar_id parent_field_ordinal dose_given dose_given_unit route",
        lookups=("emar_id",),
        counted_by=None,
    ),
    _mimic(
        "chartevents",
        "subject_id charttime itemid",
        "hadm_id charttime itemid value valuenum valueuom",
        "storetime",
        holds_observations=True,
        must_exist=True,
    ),
    _mimic(
        "inputevents",
        "hadm_id orderid itemid",
        "hadm_id orderid itemid starttime endtime amount",
        counted_by="admission",
    ),
    _mimic("procedureevents", "hadm_id orderid", "hadm_id orderid itemid starttime endtime"),
    _mimic("edstays", "stay_id", "hadm_id stay_id intime", counted_by=None),
    _mimic("triage", "stay_id", f"stay_id {_VITAL_SIGNS}", holds_observations=True),
    _mimic(
        "vitalsign",
        "stay_id charttime",
        f"stay_id charttime {_VITAL_SIGNS}",
        holds_observations=True,
    ),
)

MIMIC_IV = Source("mimic-iv", _TABLES, dbt_folder="mimic_iv", shifted_dates=True)
