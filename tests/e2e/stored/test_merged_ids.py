"""Forgetting a person who has several ids, and sparing one who shares a result's id."""

import pytest

from tests.e2e.stored.loads import forget, load, result, stay
from tests.e2e.stored.searching import stored, traces
from tests.shared_sites import migrated


@pytest.fixture
def site(sites):
    return sites.copy(migrated)


def merge(patient, into):
    return {"patient_id": patient, "merged_into": into}


def patients_with_results(site):
    return sorted(each for (each,) in stored(site, "select patient_id from raw.observations"))


@pytest.mark.parametrize("asked", ["Qz7a", "Qz7c"])
def test_every_id_of_a_merged_record_goes_and_stays_out(site, asked):
    everyone = ["Qz7a", "Qz7b", "Qz7c", "ann", "bob"]
    load(
        site,
        patients=[merge("Qz7a", "Qz7b"), merge("Qz7b", "Qz7c"), merge("ann", "Qz7c")],
        admissions=[stay(f"{name}-stay", name) for name in everyone],
        observations=[result(name, 1) for name in everyone],
    )
    load(site, patients=[merge("ann", None), merge("Qz7c", "0"), merge("bob", "0")])
    forget(site, asked)
    load(site, observations=[result(name, 2) for name in everyone[:3]])
    assert patients_with_results(site) == ["ann", "bob"]
    assert traces(site, "Qz7") == set()


def test_a_merge_that_arrives_later_erases_the_other_id(site):
    everyone = ["Qz7a", "Qz7b", "Qz7c", "ann"]
    load(
        site,
        admissions=[stay(f"{name}-stay", name) for name in everyone],
        observations=[result(name, 1) for name in everyone],
    )
    forget(site, "Qz7b")
    load(site, patients=[merge("Qz7a", "Qz7b"), merge("Qz7b", "Qz7c"), merge("ann", None)])
    assert patients_with_results(site) == ["ann"]
    assert traces(site, "Qz7") == set()


def test_another_laboratory_s_result_with_the_same_id_stays(site):
    both = [result("ann", 1, observation_id=7, code="urea"), result("Qz7", 1, observation_id=7)]
    load(site, admissions=[stay("s", "ann")], observations=both)
    forget(site, "Qz7")
    assert patients_with_results(site) == ["ann"]
    load(site, observations=[row | {"value": 2} for row in both])
    assert patients_with_results(site) == ["ann", "ann"]
