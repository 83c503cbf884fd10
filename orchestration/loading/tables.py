"""The tables that each source delivers."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class InputTable:
    name: str
    """Its files' names start with this."""
    required: tuple[str, ...]
    optional: tuple[str, ...]
    key: tuple[str, ...]
    """Rows with equal values here are versions of one fact."""
    owner: str
    """The column that staging looks rows up by. Raw holds '' in place of its nulls."""
    row_id: str | None = None
    """A column that, when filled, is the whole key."""
    pools_files: bool = False
    """Whether a load's files count as one delivery. Otherwise the later file name wins."""
    must_exist: bool = False
    raw_prefix: str = ""
    times: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    lookups: tuple[str, ...] = ()
    """Columns besides the owner that dbt finds rows by."""
    second_owner: str | None = None
    """The contract's owner column, where a source's own differs. It too holds '' for null."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def raw_name(self) -> str:
        return self.raw_prefix + self.name

    @property
    def owners(self) -> tuple[str, ...]:
        return (self.owner, self.second_owner) if self.second_owner else (self.owner,)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if name.endswith("_id") or name == self.owner)


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


NATIVE = (
    InputTable(
        "patients",
        required=_names("patient_id"),
        optional=_names("birth_date sex ethnicity display_id"),
        key=_names("patient_id"),
        owner="patient_id",
        times=_names("birth_date"),
    ),
    InputTable(
        "admissions",
        required=_names("admission_id patient_id admitted_at"),
        optional=_names(
            "discharged_at outcome died_at age admission_type specialty hospital"
            " expected_discharge_at status"
        ),
        key=_names("admission_id"),
        owner="admission_id",
        must_exist=True,
        times=_names("admitted_at discharged_at died_at expected_discharge_at"),
        numbers=_names("age"),
        lookups=_names("patient_id"),
    ),
    InputTable(
        "observations",
        required=_names("patient_id code value observed_at"),
        optional=_names("admission_id unit specimen available_at observation_id status"),
        key=_names("patient_id code specimen observed_at"),
        owner="patient_id",
        row_id="observation_id",
        pools_files=True,
        must_exist=True,
        times=_names("observed_at available_at"),
        numbers=_names("value"),
        lookups=_names("observation_id"),
    ),
    InputTable(
        "ward_stays",
        required=_names("admission_id ward started_at"),
        optional=_names("ended_at bed level_of_care status"),
        key=_names("admission_id started_at"),
        owner="admission_id",
        times=_names("started_at ended_at"),
    ),
    InputTable(
        "diagnoses",
        required=_names("patient_id code"),
        optional=_names("admission_id recorded_at status"),
        key=_names("patient_id admission_id code"),
        owner="patient_id",
        times=_names("recorded_at"),
        lookups=_names("admission_id"),
    ),
    InputTable(
        "medications",
        required=_names("admission_id drug given_at"),
        optional=_names("dose unit route status"),
        key=_names("admission_id drug route given_at"),
        owner="admission_id",
        times=_names("given_at"),
        numbers=_names("dose"),
    ),
    InputTable(
        "interventions",
        required=_names("patient_id kind started_at"),
        optional=_names("admission_id ended_at status"),
        key=_names("patient_id kind started_at"),
        owner="patient_id",
        times=_names("started_at ended_at"),
        lookups=_names("admission_id"),
    ),
    InputTable(
        "wards",
        required=_names("ward"),
        optional=_names("beds hospital"),
        key=_names("ward"),
        owner="ward",
        numbers=_names("beds"),
    ),
)


def _mimic(name: str, required: str, optional: str, key: str, **rest: Any) -> InputTable:
    """MIMIC-IV has subject_id in every table, and names its times alike."""
    columns = _names(f"{required} {optional}")
    return InputTable(
        name,
        required=_names(f"subject_id {required}"),
        optional=_names(optional),
        key=_names(key),
        owner="subject_id",
        raw_prefix="mimic_",
        times=tuple(column for column in columns if column.endswith(("time", "date"))),
        numbers=tuple(column for column in columns if column in _MIMIC_NUMBERS),
        **rest,
    )


_MIMIC_VITAL_SIGNS = "temperature heartrate resprate o2sat sbp dbp"
_MIMIC_NUMBERS = _names(f"valuenum amount dose_given {_MIMIC_VITAL_SIGNS}")

MIMIC_IV = (
    _mimic("patients", "gender anchor_age anchor_year", "", "subject_id", must_exist=True),
    _mimic(
        "admissions",
        "hadm_id admittime dischtime hospital_expire_flag",
        "deathtime edregtime admission_type race",
        "hadm_id",
        second_owner="hadm_id",
        must_exist=True,
    ),
    _mimic(
        "services",
        "hadm_id transfertime curr_service",
        "",
        "hadm_id transfertime",
        second_owner="hadm_id",
    ),
    _mimic(
        "transfers",
        "hadm_id transfer_id eventtype careunit intime outtime",
        "",
        "transfer_id",
        second_owner="hadm_id",
    ),
    _mimic("diagnoses_icd", "hadm_id icd_code icd_version", "", "hadm_id icd_code"),
    _mimic(
        "labevents",
        "labevent_id hadm_id specimen_id itemid charttime storetime value valuenum valueuom",
        "comments",
        "labevent_id",
        lookups=("labevent_id",),
        pools_files=True,
        must_exist=True,
    ),
    _mimic(
        "omr",
        "chartdate result_name result_value",
        "",
        "subject_id chartdate result_name",
        pools_files=True,
    ),
    _mimic(
        "emar",
        "hadm_id emar_id charttime medication event_txt",
        "",
        "emar_id",
        second_owner="hadm_id",
    ),
    _mimic(
        "emar_detail",
        "emar_id parent_field_ordinal dose_given dose_given_unit route",
        "",
        "emar_id parent_field_ordinal",
        lookups=("emar_id",),
    ),
    _mimic(
        "chartevents",
        "hadm_id charttime itemid value valuenum valueuom",
        "storetime",
        "subject_id charttime itemid",
        pools_files=True,
        must_exist=True,
    ),
    _mimic(
        "inputevents",
        "hadm_id orderid itemid starttime endtime amount",
        "",
        "hadm_id orderid itemid",
        second_owner="hadm_id",
    ),
    _mimic("procedureevents", "hadm_id orderid itemid starttime endtime", "", "hadm_id orderid"),
    _mimic("edstays", "hadm_id stay_id intime", "", "stay_id"),
    _mimic("triage", f"stay_id {_MIMIC_VITAL_SIGNS}", "", "stay_id", pools_files=True),
    _mimic(
        "vitalsign",
        f"stay_id charttime {_MIMIC_VITAL_SIGNS}",
        "",
        "stay_id charttime",
        pools_files=True,
    ),
)

TABLES: dict[str, tuple[InputTable, ...]] = {"native": NATIVE, "mimic-iv": MIMIC_IV}
