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

    @property
    def columns(self) -> tuple[str, ...]:
        return self.required + self.optional

    @property
    def raw_name(self) -> str:
        return self.raw_prefix + self.name


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


NATIVE = (
    InputTable(
        "patients",
        required=_names("patient_id"),
        optional=_names("birth_date sex ethnicity display_id"),
        key=_names("patient_id"),
        owner="patient_id",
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
    ),
    InputTable(
        "ward_stays",
        required=_names("admission_id ward started_at"),
        optional=_names("ended_at bed level_of_care status"),
        key=_names("admission_id started_at"),
        owner="admission_id",
    ),
    InputTable(
        "diagnoses",
        required=_names("patient_id code"),
        optional=_names("admission_id recorded_at status"),
        key=_names("patient_id admission_id code"),
        owner="patient_id",
    ),
    InputTable(
        "medications",
        required=_names("admission_id drug given_at"),
        optional=_names("dose unit route status"),
        key=_names("admission_id drug route given_at"),
        owner="admission_id",
    ),
    InputTable(
        "interventions",
        required=_names("patient_id kind started_at"),
        optional=_names("admission_id ended_at status"),
        key=_names("patient_id kind started_at"),
        owner="patient_id",
    ),
    InputTable(
        "wards",
        required=_names("ward"),
        optional=_names("beds hospital"),
        key=_names("ward"),
        owner="ward",
    ),
)

TABLES = {"native": NATIVE}
