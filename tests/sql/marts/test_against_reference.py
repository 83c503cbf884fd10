"""The marts agree with the plain reference, on awkward records and on the synthetic hospital."""

import os
from dataclasses import dataclass
from datetime import UTC

import pytest

from orchestration.synthetic import Hospital, write_codes, write_extract
from tests.sites import SiteUnderTest
from tests.sql.marts.awkward_hospital import AS_OF, AwkwardHospital
from tests.sql.marts.comparison import INPUTS_OF, KEYS, assert_same, expected_marts, mart_rows
from tests.sql.marts.reference.constants import DAY
from tests.sql.marts.reference.records import read_stays

# The clocks go back ten days before the as-of time.
ZONE = "Europe/London"
PATIENTS = int(os.environ.get("WARDCAST_AWKWARD_PATIENTS", "100"))


@dataclass
class Built:
    site: SiteUnderTest
    stays: list
    expected: dict


@pytest.fixture(scope="module", params=["covid", "all_adults"])
def built(request, new_warehouse, tmp_path_factory):
    """The COVID-19 site is built in two runs, and the other in one, with synthetic patients too."""
    population = request.param
    site = SiteUnderTest.create(tmp_path_factory.mktemp("site"), new_warehouse(), ZONE, population)
    if population == "covid":
        first, second = AwkwardHospital(PATIENTS, seed=1, loads=2).loads
        site.deliver(**first)
        site.run_steps(f"{AS_OF - 3 * DAY}Z")
        site.deliver(**second)
    else:
        site.deliver(**AwkwardHospital(PATIENTS, seed=2, loads=1).loads[0])
        end = AS_OF.replace(tzinfo=UTC)
        write_extract(Hospital(admissions=40, seed=1, end=end, days=20), site.input, until=end)
        write_codes(site.folder / "codes.csv")
    site.run_steps(f"{AS_OF}Z", last="build")
    stays = read_stays(site.input, ZONE, AS_OF)
    return Built(site, stays, expected_marts(stays, AS_OF, ZONE, population))


@pytest.mark.parametrize("mart", KEYS)
def test_mart_equals_the_reference(built, mart):
    assert_same(mart_rows(built.site, mart), built.expected[mart])


@pytest.mark.parametrize("model", INPUTS_OF)
def test_an_admission_score_had_all_its_inputs_at_its_time(built, model):
    rows = mart_rows(built.site, "admission_features")
    at_its_time = {
        (stay.id,): INPUTS_OF[model](stay, rows[stay.id,][f"{model}_time"])
        for stay in built.stays
        if model != "isaric_4c" or rows[stay.id,]["has_covid"]
    }
    assert_same({key: rows[key] for key in at_its_time}, at_its_time)


def test_the_records_exercise_every_feature(built):
    rows = built.expected["landmark_features"].values()
    constant = {name for name in next(iter(rows)) if len({row[name] for row in rows}) == 1}
    assert not constant
