import pytest

from orchestration.core.errors import ConfigurationError
from orchestration.ingest.mapping.plan import read_plan
from tests.unit.ingest.folders import new_site

MAPPING = """
[[admissions]]
table = "stays"
admission_id = "Stay"
patient_id = "MRN"
admitted_at = "From"
{admissions}
[[patients]]
table = "stays"
patient_id = "MRN"
ethnicity = {{ column = "Group", values = {{ A = "White British" }} }}

[[observations]]
table = "stays"
patient_id = "MRN"
observed_at = "From"
code = {{ constant = "sars_cov_2" }}
value = {{ constant = "positive" }}
unit = {{ constant = "none at all" }}
specimen = {{ constant = "swab" }}
"""


def plan(folder, admissions=""):
    (folder / "mapping.toml").write_text(MAPPING.format(admissions=admissions))
    return read_plan(new_site(folder, source="mapped"))


def test_a_value_unit_specimen_or_ethnicity_can_be_any_text(tmp_path):
    (observations,) = plan(tmp_path).parts["observations"]
    assert observations["columns"]["value"] == {"constant": "positive"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('outcome = { constant = "fine" }', 'makes outcome "fine"'),
        ('age = { column = "Age", plus_days = "LOS" }', "adds a length to age"),
        ('discharged_at = { constant = "1/4/2020", plus_days = "LOS" }', "as YYYY-MM-DD"),
        ('died_at = { column = "From", plus_days = "D", plus_hours = "H" }', "only one of"),
        ('died_at = { date = "D", time = "T", fallback = "F" }', "`fallback` only with `column`"),
    ],
)
def test_mistakes(tmp_path, line, message):
    with pytest.raises(ConfigurationError, match=message):
        plan(tmp_path, line)
