"""The tables of MIMIC-IV that wardcast reads."""

from typing import Any

from orchestration.ingest.input_table import InputTable, names
from orchestration.ingest.sources.source import Source


def _mimic(name: str, required: str, optional: str, key: str, **rest: Any) -> InputTable:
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
        numbers=tuple(column for column in columns if column in _MIMIC_NUMBERS),
        patient_ids=("subject_id",),
        admission_ids=("hadm_id",),
        lists_admissions=name == "admissions",
        **rest,
    )


_MIMIC_VITAL_SIGNS = "temperature heartrate resprate o2sat sbp dbp"
_MIMIC_NUMBERS = names(f"valuenum amount dose_given {_MIMIC_VITAL_SIGNS}")

_TABLES = (
    _mimic("patients", "gender anchor_age anchor_year", "", "subject_id", must_exist=True),
    _mimic(
        "admissions",
        "hadm_id admittime dischtime hospital_expire_flag",
        "deathtime edregtime admission_type race discharge_location",
        "hadm_id",
        other_owners=("hadm_id",),
        counted_by="admission",
        must_exist=True,
    ),
    _mimic(
        "services",
        "hadm_id transfertime curr_service",
        "",
        "hadm_id transfertime",
        other_owners=("hadm_id",),
        counted_by=None,
    ),
    _mimic(
        "transfers",
        "hadm_id transfer_id eventtype careunit intime outtime",
        "",
        "transfer_id",
        other_owners=("hadm_id",),
        counted_by="admission",
    ),
    _mimic("diagnoses_icd", "hadm_id icd_code icd_version", "", "hadm_id icd_code"),
    _mimic(
        "labevents",
        "labevent_id hadm_id specimen_id itemid charttime storetime value valuenum valueuom",
        "comments",
        "labevent_id",
        lookups=("labevent_id",),
        holds_observations=True,
        must_exist=True,
    ),
    _mimic(
        "omr",
        "chartdate result_name result_value",
        "",
        "subject_id chartdate result_name",
        holds_observations=True,
    ),
    _mimic(
        "emar",
        "hadm_id emar_id charttime medication event_txt",
        "",
        "emar_id",
        other_owners=("hadm_id",),
        counted_by="admission",
    ),
    _mimic(
        "emar_detail",
        "emar_id parent_field_ordinal dose_given dose_given_unit route",
        "",
        "emar_id parent_field_ordinal",
        lookups=("emar_id",),
        counted_by=None,
    ),
    _mimic(
        "chartevents",
        "hadm_id charttime itemid value valuenum valueuom",
        "storetime",
        "subject_id charttime itemid",
        holds_observations=True,
        must_exist=True,
    ),
    _mimic(
        "inputevents",
        "hadm_id orderid itemid starttime endtime amount",
        "",
        "hadm_id orderid itemid",
        other_owners=("hadm_id",),
        counted_by="admission",
    ),
    _mimic("procedureevents", "hadm_id orderid itemid starttime endtime", "", "hadm_id orderid"),
    _mimic("edstays", "hadm_id stay_id intime", "", "stay_id", counted_by=None),
    _mimic("triage", f"stay_id {_MIMIC_VITAL_SIGNS}", "", "stay_id", holds_observations=True),
    _mimic(
        "vitalsign",
        f"stay_id charttime {_MIMIC_VITAL_SIGNS}",
        "",
        "stay_id charttime",
        holds_observations=True,
    ),
)

MIMIC_IV = Source("mimic-iv", _TABLES, dbt_folder="mimic_iv", shifted_dates=True)
