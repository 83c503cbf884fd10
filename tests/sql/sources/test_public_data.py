"""The mapped, OMOP and FHIR sources on public data."""

import shutil
from pathlib import Path

import pandas as pd

from orchestration.admin.inspection.trial import staged
from orchestration.warehouse import connect
from tests.sites import SiteUnderTest, command_line
from tests.sql.sources.accounts import fates, rows_in

ACCEPTED = """
    select patient_id, concept, observed_at, value from {staging}.stg_observations
    where disposition = 'used'"""
STAYS = """
    select admission_id, admitted_at, ended_at, outcome, age from {staging}.stg_stays order by 1"""


def new_site(folder, source, data, timezone, *options):
    arguments = ["--source", source, "--input", data, "--timezone", timezone, *options]
    assert command_line("init", folder, *arguments, "--population", "all_adults").status == 0
    return SiteUnderTest(folder)


def test_the_tongji_workbook_runs_by_mapping_alone(public_data, tmp_path):
    native = new_site(tmp_path / "native", "native", public_data / "tongji/native", "Asia/Shanghai")
    with staged(native.site, lambda text: None) as warehouse:
        expected = {tuple(row.values()) for row in warehouse.execute(ACCEPTED)}
        expected_stays = warehouse.execute(STAYS)
    site = new_site(tmp_path / "mapped", "mapped", public_data / "tongji", "Asia/Shanghai")
    shutil.copy(Path(__file__).with_name("tongji_mapping.toml"), site.folder / "mapping.toml")
    site.run_steps("latest")
    with connect(site.site) as warehouse:
        accepted = {tuple(row.values()) for row in warehouse.execute(ACCEPTED)}
        assert warehouse.execute(STAYS) == expected_stays
    assert len({row[1] for row in expected}) == 17 + 1
    assert expected <= accepted
    assert {row[1] for row in accepted - expected} == {"wcc"}
    assert rows_in(site) == {"bloods": 6120}


def test_synthea_omop_runs(public_data, tmp_path):
    folder = public_data / "synthea_omop"
    site = new_site(tmp_path, "omop", folder, "UTC")
    site.run_steps("latest")
    visits = pd.read_csv(folder / "VISIT_OCCURRENCE.csv", dtype=str)
    inpatient = visits.query("visit_concept_id == '9201'")["visit_occurrence_id"]
    admitted = site.frame("select admission_id from marts.admission_features")["admission_id"]
    assert sorted(admitted) == sorted(inpatient)
    counted = rows_in(site)
    assert len(counted) == 10
    assert counted == {
        name: len(pd.read_csv(folder / f"{name.upper()}.csv", dtype=str)) for name in counted
    }


def test_mimic_iv_fhir_has_its_admissions_and_deaths(public_data, tmp_path):
    folder = public_data / "mimic_iv_fhir"
    site = new_site(tmp_path, "fhir", folder, "America/New_York", "--shifted-dates")
    site.run_steps("latest")
    outcomes = site.frame("select outcome from marts.admission_features")["outcome"]
    assert outcomes.value_counts().to_dict() == {"alive": 260, "died": 15}
    assert rows_in(site)["observation"] == 2742 + 6300
    assert fates(site, "encounter") == {
        # Stays in intensive care give their admissions a ward.
        ("used", None): 275 + 140,
        ("not_needed", "not_an_admission"): 50,
        ("not_needed", "part_of_an_admission"): 172,
    }
