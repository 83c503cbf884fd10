"""A mapped site whose times are lengths, and whose tables its own SQL reads too."""

from datetime import datetime

import pytest

from orchestration.core.errors import ConfigurationError, WardcastError
from orchestration.warehouse import connect
from tests.sql.sources.accounts import fates

LONG_HEADING = "Breaths counted by the nurse at the bedside"
MAPPING = f"""
[tables.chart]
missing = [-1]
columns = ["{LONG_HEADING}"]
[tables.scales]
missing = [-1]
columns = ["Stay", "Grams"]
times = ["When"]
patient_id = "Stay"
[tables.units]
columns = ["Name", "Size"]
holds = "no_patients"

[[admissions]]
table = "stays"
admission_id = "Stay"
patient_id = "Stay"
admitted_at = "From"
discharged_at = {{ column = "From", plus_days = "Days", missing = [999] }}
outcome = "Outcome"
age = {{ constant = 60 }}

[[ward_stays]]
table = "stays"
admission_id = "Stay"
ward = {{ constant = "North" }}
started_at = {{ constant = "2025-03-29 12:00", plus_hours = "Hours" }}

[[observations]]
table = "chart"
patient_id = "Stay"
observed_at = "When"
code = "Test"
value = {{ column = "Number", fallback = "Text" }}

[[observations]]
model = "breathing"
patient_id = "stay"
observed_at = "taken"
code = {{ constant = "respiratory_rate" }}
value = "rate"
unless = {{ rate = [""] }}

[[observations]]
model = "weighing"
patient_id = "stay"
observed_at = "taken"
code = {{ constant = "weight" }}
unit = {{ constant = "kg" }}
value = "kilograms"
"""
BREATHING = """
select c_stay as stay, c_when as taken, abs({{ try_number('COLUMN') }}) as rate,
    _load_id, _file_id, _line
from {{ site_rows('chart') }} as chart
"""
WEIGHING = """
select c_stay as stay, c_when as taken,
    {{ try_number('c_grams') }} / {{ try_number('c_size') }} as kilograms,
    scales._load_id, scales._file_id, scales._line
from {{ site_rows('scales') }} as scales
cross join {{ newest_site_rows('units', ['c_name']) }} as units
where c_grams is not null
"""
SHORTENED = "c_breathscountedbyt_e4d01a"
WHEN = "2025-04-02 05:00"


def write_model(site, name, sql):
    (site.folder / "models").mkdir(exist_ok=True)
    (site.folder / f"models/{name}.sql").write_text(sql)


@pytest.fixture(scope="module")
def site(sites):
    site = sites.new(timezone="Europe/London", input={"source": "mapped"})
    (site.folder / "mapping.toml").write_text(MAPPING)
    write_model(site, "breathing", BREATHING.replace("COLUMN", SHORTENED))
    write_model(site, "weighing", WEIGHING)
    lengths = {"whole": 2, "same day": 0, "part": 1.5, "open": "", "marked": 999, "word": "two"}
    site.deliver(
        stays=[
            {"Stay": name, "From": "2025-03-29 12:00", "Days": days, "Hours": 24}
            | {"Outcome": "" if name in ("open", "marked") else "alive"}
            for name, days in lengths.items()
        ],
        chart=[
            {"Stay": "open", "When": WHEN, "Test": test, "Number": number, "Text": text}
            | {LONG_HEADING: breaths}
            for test, number, text, breaths in [
                ("heart_rate", 80, "eighty", -1),
                ("spo2", -1, 97, -1),
                ("unknown", 1, "", 18),
                ("also unknown", 1, "", -1),
            ]
        ],
        scales=[{"Stay": "open", "When": WHEN, "Grams": grams} for grams in (70_000, 7, -1)],
        units=[{"Name": "kg", "Size": 1000}],
    )
    site.run_steps("2025-04-02 07:00")
    return site


def staged(site, query):
    with connect(site.site) as warehouse:
        return dict(tuple(row.values()) for row in warehouse.execute(query))


def test_a_stay_ends_its_length_after_it_began(site):
    # The clocks went forward on 30 March. A whole number of days tells only the date.
    query = "select admission_id, ended_at from {staging}.stg_admissions where disposition = 'used'"
    assert staged(site, query) == {
        "whole": datetime(2025, 3, 31, 23),
        "same day": datetime(2025, 3, 30, 0),
        "part": datetime(2025, 3, 30, 23),
        "open": None,
        "marked": None,
    }
    query = "select reason, line from marts.rejected_rows where table_name = 'admissions'"
    assert site.row(query) == {"reason": "unreadable_time", "line": 7}


def test_hours_are_elapsed_ones(site):
    starts = staged(site, "select admission_id, started_at from {staging}.stg_ward_stays")
    assert starts["open"] == datetime(2025, 3, 30, 12)


def test_markers_apply_through_the_sites_sql_and_before_a_fallback(site):
    query = "select concept, value from {staging}.stg_observations where disposition = 'used'"
    assert staged(site, query) == {
        "heart_rate": 80,
        "spo2": 97,
        "respiratory_rate": 18,
        "weight": 70,
    }


def test_the_account_follows_rows_through_the_sites_sql(site):
    assert fates(site, "chart") == {("used", None): 3, ("rejected", "unknown_code"): 1}
    assert fates(site, "scales") == {
        ("used", None): 1,
        ("rejected", "out_of_bounds"): 1,
        ("not_needed", "not_passed_on"): 1,
    }
    assert fates(site, "units") == {("used", "looked_up"): 1}


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        (
            BREATHING.replace("COLUMN", "c_breathscountedbythenurse"),
            r'breathing.sql names a column that does not exist: "c_breathscountedbythenurse"\. '
            rf"chart has {SHORTENED} \({LONG_HEADING}\), c_stay",
        ),
        (
            BREATHING.replace("COLUMN", SHORTENED).replace("as rate", "as pace"),
            'needs a column "rate" from models/breathing.sql, which does not',
        ),
        pytest.param(
            BREATHING.replace("'chart'", "'charts'"),
            "breathing.sql needs mending.*mapped.charts",
            marks=pytest.mark.slow,
        ),
    ],
    ids=["in the model", "in the section", "a table"],
)
def test_a_wrong_name_is_named(site, sql, message):
    write_model(site, "breathing", sql)
    with pytest.raises(ConfigurationError, match=message):
        site.run_steps("2025-04-02 07:00")


@pytest.mark.slow
def test_an_error_that_quotes_a_row_is_not_passed_on(site):
    write_model(
        site,
        "breathing",
        BREATHING.replace("{{ try_number('COLUMN') }}", "cast(c_text as integer)"),
    )
    with pytest.raises(WardcastError, match="DbtError") as failure:
        site.run_steps("2025-04-02 07:00")
    assert "eighty" not in str(failure.value)
