"""Corrections, old extracts and reversed outcomes, through each source that is not native."""

import gzip
import shutil

import pytest

from orchestration.core.errors import BlockedError
from orchestration.synthetic import write_codes
from tests.sql.sources import writers
from tests.sql.sources.test_same_scores import new_site

pytestmark = pytest.mark.slow
AS_OF = writers.END.isoformat()
OUTCOMES = "select admission_id, ended_at, outcome from admission_outcomes order by 1"


def deliver(site, source, tables, folder):
    getattr(writers, f"write_{source}")(tables, site)
    (site.input / folder).mkdir()
    for path in list(site.input.glob("*.*")):
        # The writers give a table that has no rows no header either.
        if path.read_text(encoding="utf-8").strip():
            path.rename(site.input / folder / path.name)
        path.unlink(missing_ok=True)


def with_rates(tables, value):
    rate_codes = {"respiratory_rate", "9279-1"}
    rows = [
        row | {"value": value} if row["code"] in rate_codes else row
        for row in tables["observations"]
    ]
    return tables | {"observations": rows}


@pytest.mark.parametrize("source", ["mapped", "omop", "fhir"])
def test_deliveries(source, tmp_path):
    (tmp_path / "extract").mkdir()
    tables = writers.native_tables(tmp_path / "extract")
    unended = dict.fromkeys(("discharged_at", "outcome", "died_at"), "")
    old = tables | {"admissions": [row | unended for row in tables["admissions"]]}
    terms = {} if source == "mapped" else writers.TERMS
    site = new_site(tmp_path / "site", source=source, terms=terms)
    write_codes(site.site.codes_file)
    deliver(site, source, with_rates(old, "8"), "2024-06-30")
    deliver(site, source, with_rates(tables, "30"), "2024-07-01")
    site.run(AS_OF)
    rates = "select distinct respiratory_rate_min as rate from marts.landmark_features"
    assert {row["rate"] for row in site.rows(rates)} - {None} == {30}
    outcomes = site.rows(OUTCOMES)
    assert "died" in {row["outcome"] for row in outcomes}

    shutil.copytree(site.input / "2024-06-30", site.input / "archive", copy_function=shutil.copy)
    for path in list(site.input.glob("2024-06-30/*")):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert site.run(AS_OF).counts["files_loaded"] == 0

    deliver(site, source, with_rates(old, "30"), "2024-07-02")
    with pytest.raises(BlockedError, match=r"Load 3 would reopen \d\d ended stays"):
        site.run(AS_OF)
    assert site.rows(OUTCOMES) == outcomes
