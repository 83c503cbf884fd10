"""Worked examples and boundary values, each as one patient of a site that the real job builds."""

import pytest

from tests.sites import SiteUnderTest
from tests.sql.marts.cases import (
    care,
    models,
    patients,
    standard_scores,
    unreadable_oxygen,
    values,
)
from tests.sql.marts.cases.case import NOW, Results, deliver
from tests.unit.scoring.invented_releases import all_releases

CASES = [
    case
    for module in (standard_scores, models, values, unreadable_oxygen, care, patients)
    for case in module.CASES
]


@pytest.fixture(scope="module")
def results(new_warehouse, tmp_path_factory):
    site = SiteUnderTest.create(tmp_path_factory.mktemp("site"), new_warehouse(), "Europe/London")
    (site.folder / "codes.csv").write_text("code,concept,unit,specimen\nCREA,creatinine,mg/dL,\n")
    deliver(site, CASES)
    site.promote(*all_releases())
    site.run_steps(f"{NOW}Z")
    return Results(site)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(results, case):
    results.check(case)


def test_ids_that_a_spreadsheet_damaged_stop_the_load(new_warehouse, tmp_path):
    site = SiteUnderTest.create(tmp_path, new_warehouse())
    stay = {"patient_id": "4.20001E+15", "admitted_at": NOW}
    reading = {"patient_id": "4.20001E+15", "code": "spo2", "value": 97, "observed_at": NOW}
    site.deliver(
        admissions=[stay | {"admission_id": name} for name in "ab"], observations=[reading]
    )
    outcome = site.cli("run", "--as-of", "latest")
    assert outcome.status == 1
    assert "spreadsheet" in outcome.err
