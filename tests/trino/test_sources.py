"""Awkward records and every source give on Trino what they give on DuckDB."""

import pytest

from orchestration.synthetic import write_codes
from tests.dbt_project.awkward_hospital import AS_OF, AwkwardHospital
from tests.orchestration.job.comparing import assert_same, contents
from tests.orchestration.sources import writers
from tests.sites import SiteUnderTest

pytestmark = pytest.mark.slow
# In London these never occur, occur twice, border on both, or are no time at all.
ODD_TIMES = [
    *(f"2024-03-31 {time}" for time in ("00:59", "01:00", "01:30", "02:00")),
    *(f"2024-10-27 {time}" for time in ("00:59", "01:00", "01:30", "02:00")),
    *("2024-10-26", "2024-10-26 24:00", "2024-10-27T01:30:00+01:00", "2024-02-30 10:00"),
]


def assert_same_on_both(cluster, folder, fill, as_of, timezone, **settings):
    results = []
    for name, warehouse in {"duckdb": None, "trino": cluster.new_warehouse()}.items():
        site = SiteUnderTest.create(folder / name, warehouse, timezone, input=settings)
        fill(site)
        site.run(as_of)
        results.append(contents(site))
    assert len(results[0]["landmark_features"]) > 100
    assert_same(*results)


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


@pytest.mark.parametrize("source", ["mapped", "omop", "fhir"])
def test_the_synthetic_hospital_in_another_form(source, cluster, tmp_path):
    tables = writers.native_tables(tmp_path / "extract")

    def fill(site):
        write_codes(site.site.codes_file)
        getattr(writers, f"write_{source}")(tables, site)

    as_of, zone = writers.END.isoformat(), writers.HOSPITAL.timezone
    terms = {} if source == "mapped" else writers.TERMS
    assert_same_on_both(cluster, tmp_path, fill, as_of, zone, source=source, terms=terms)


def test_mimic_iv(cluster, public_data, tmp_path):
    settings = {"source": "mimic-iv", "path": str(public_data / "mimic_iv"), "shifted_dates": True}
    assert_same_on_both(cluster, tmp_path, lambda site: None, "latest", "UTC", **settings)
