"""The tables that each source delivers."""

from dataclasses import dataclass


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

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def raw_name(self) -> str:
        return self.raw_prefix + self.name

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

TABLES: dict[str, tuple[InputTable, ...]] = {"native": NATIVE}
