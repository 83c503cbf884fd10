"""Awkward records and every source give on Trino what they give on DuckDB."""

import json

import pytest
from pandas.testing import assert_frame_equal

from orchestration.synthetic import Hospital, write_codes
from tests.e2e.job.comparing import assert_same, contents
from tests.sites import SiteUnderTest
from tests.sql.marts.awkward_hospital import AS_OF, AwkwardHospital
from tests.sql.sources import writers
from tests.sql.sources.test_kept_rows import assert_kept_rows_are_right

pytestmark = pytest.mark.slow
# In London these never occur, occur twice, border on both, or are no time at all.
ODD_TIMES = [
    *(f"2024-03-31 {time}" for time in ("00:59", "01:00", "01:30", "02:00")),
    *(f"2024-10-27 {time}" for time in ("00:59", "01:00", "01:30", "02:00")),
    *("2024-10-26", "2024-10-26 24:00", "2024-10-27T01:30:00+01:00", "2024-02-30 10:00"),
]
ANALYSES = [
    "select ward_name, horizon_hours, status, expected_occupied from bed_forecast order by 1, 2",
    "select ward_name, horizon_hours, first_day, mean_absolute_error from forecast_backtest"
    " order by 1, 2",
    "select model, state from calibration_status order by 1",
]


def assert_same_on_both(cluster, folder, fill, as_of, timezone, **settings):
    results, sites = [], []
    for name, warehouse in {"duckdb": None, "trino": cluster.new_warehouse()}.items():
        site = SiteUnderTest.create(folder / name, warehouse, timezone, input=settings)
        fill(site)
        site.run(as_of)
        results.append(contents(site))
        sites.append(site)
    assert len(results[0]["landmark_features"]) > 100
    assert_same(*results)
    for query in ANALYSES:
        assert_frame_equal(*(site.frame(query) for site in sites), check_dtype=False, obj=query)
    return sites


def test_awkward_records_around_the_clock_changes(cluster, tmp_path):
    def fill(site):
        site.deliver(**AwkwardHospital(100, seed=2, loads=1).loads[0])
        stays = [
            {"admission_id": f"odd{n}", "patient_id": f"odd{n}", "admitted_at": time}
            | {"discharged_at": "2024-10-28 12:00", "outcome": "alive"}
            for n, time in enumerate(ODD_TIMES)
        ]
        site.deliver(admissions=stays)

    assert_same_on_both(cluster, tmp_path, fill, f"{AS_OF}Z", "Europe/London")


def in_the_form(source, hospital, cluster, folder):
    tables = writers.native_tables(folder / "extract", hospital)

    def fill(site):
        write_codes(site.site.codes_file)
        getattr(writers, f"write_{source}")(tables, site)

    terms = {} if source == "mapped" else writers.TERMS
    as_of = writers.END.isoformat()
    return assert_same_on_both(
        cluster, folder, fill, as_of, hospital.timezone, source=source, terms=terms
    )


@pytest.mark.parametrize("source", ["omop", "fhir"])
def test_a_standard_form(source, cluster, tmp_path):
    in_the_form(source, writers.HOSPITAL, cluster, tmp_path)


def test_mapped_tables_with_enough_history_to_forecast_and_fit(cluster, tmp_path):
    sites = in_the_form("mapped", Hospital(500, 1, writers.END, days=120), cluster, tmp_path)
    assert sites[1].value("select count(*) from forecast_backtest") > 0
    coefficients = []
    for site in sites:
        assert site.cli("fit", "carm_n", "--max-patients", 400).status == 0
        document = site.value("select document from releases where model = 'carm_n'")
        coefficients.append(json.loads(document)["terms"])
    assert coefficients[0] == coefficients[1]


def test_mimic_iv(cluster, public_data, tmp_path):
    settings = {"source": "mimic-iv", "path": str(public_data / "mimic_iv"), "shifted_dates": True}
    assert_same_on_both(cluster, tmp_path, lambda site: None, "latest", "UTC", **settings)


@pytest.mark.parametrize("source", ["mapped", "omop", "fhir"])
def test_kept_rows(source, cluster, tmp_path):
    site = SiteUnderTest.create(tmp_path, cluster.new_warehouse(), input={"source": source})
    assert_kept_rows_are_right(site, source, [3, 1])
