"""One hospital gives the same features and scores in every form."""

import pytest
from pandas.testing import assert_frame_equal

from orchestration.synthetic import write_codes
from tests.e2e.job.comparing import QUERIES
from tests.sites import SiteUnderTest
from tests.sql.sources import writers
from tests.sql.sources.accounts import rows_in

KEYS = {
    "scores": ["admission_id", "model", "kind", "prediction_time"],
    "inputs": ["admission_id", "model", "kind", "prediction_time", "term"],
    "landmark_features": ["admission_id", "kind", "prediction_time"],
    "admission_features": ["admission_id"],
    "board": ["admission_id"],
}
# Not every form here names the hospital or the bed.
UNSCORED = ["hospital", "bed"]


def results(site):
    write_codes(site.site.codes_file)
    site.run_steps(as_of=writers.END.isoformat())
    frames = {name: site.frame(QUERIES[name]) for name in KEYS}
    return {
        name: frame.drop(columns=UNSCORED, errors="ignore").sort_values(
            KEYS[name], ignore_index=True
        )
        for name, frame in frames.items()
    }


def new_site(folder, url=None, **settings):
    return SiteUnderTest.create(folder, url, writers.HOSPITAL.timezone, input=settings)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return writers.native_tables(tmp_path_factory.mktemp("extract"))


@pytest.fixture(scope="module")
def expected(tables, tmp_path_factory):
    site = new_site(tmp_path_factory.mktemp("native"))
    writers.write_native(tables, site)
    expected = results(site)
    assert (expected["scores"]["status"] == "rank_only").sum() > 200
    treatments = ["icu", "invasive_ventilation", "cardiovascular_support", "steroid", "diabetes"]
    assert expected["landmark_features"][treatments].max().min() == 1
    assert "died" in set(expected["admission_features"]["outcome"])
    return expected


def assert_same(site, expected):
    for name, frame in results(site).items():
        assert_frame_equal(frame, expected[name], check_dtype=False, rtol=1e-9, obj=name)


@pytest.mark.parametrize("source", ["mapped", "omop", "fhir"])
def test_as_files(source, tables, expected, tmp_path):
    site = new_site(tmp_path, source=source, terms={} if source == "mapped" else writers.TERMS)
    getattr(writers, f"write_{source}")(tables, site)
    assert_same(site, expected)
    lines = sum(len(path.read_bytes().splitlines()) for path in site.input.iterdir())
    headers = len(list(site.input.glob("*.csv")))
    assert sum(rows_in(site).values()) == lines - headers


def test_as_tables_in_a_postgresql_warehouse(tables, expected, postgres, tmp_path):
    url = postgres.new_database()
    writers.write_postgres(tables, url, "ehr")
    assert_same(new_site(tmp_path, url, path="warehouse:ehr"), expected)
