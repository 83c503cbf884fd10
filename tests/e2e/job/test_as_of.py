"""No stray time drags the as-of time forward, and a mistaken one can be taken back."""

from datetime import timedelta

import pytest

from tests.e2e.job.comparing import assert_same, contents
from tests.e2e.job.wards import admission, day, observation, open_ward, rounds
from tests.sites import SiteUnderTest
from tests.unit.scoring.invented_releases import dynamic_48h

YEAR = timedelta(days=365)


def doses(*times):
    return [{"admission_id": "a1", "drug": "dexamethasone", "given_at": time} for time in times]


@pytest.fixture(scope="module")
def shifted(tmp_path_factory, new_warehouse):
    """Each table has a time that lies ahead. The last true event is the round of day 1."""
    folder = tmp_path_factory.mktemp("shifted")
    site = SiteUnderTest.create(folder, new_warehouse(), input={"shifted_dates": True})
    open_ward(site, 1)
    site.deliver(
        observations=[
            observation("a1", "heart_rate", 80, day(1) + 36 * YEAR),
            observation("a2", "crp", 5, day(1, -2), available_at=day(1) + YEAR),
            *rounds(20, 20, ["a3"])[:8],
            observation("one row", "heart_rate", 80, day(1) + 30 * YEAR),
        ],
        admissions=[
            admission("ahead", admitted_at=day(90), discharged_at=day(91), outcome="alive"),
            admission("one row", admitted_at=day(1) + 30 * YEAR),
            admission("a4", discharged_at=day(31), outcome="alive"),
        ],
        medications=doses(day(1, 1), day(1, 9), day(2)),
        ward_stays=[{"admission_id": "a5", "ward": "W", "started_at": day(60)}],
        interventions=[
            {"patient_id": "patient-a6", "kind": "renal_replacement", "started_at": day(10)}
        ],
    )
    assert site.run().as_of == day(1, -1)
    return site


def test_stray_times_are_not_followed_and_one_true_event_is(shifted, tmp_path, postgres):
    site = shifted.copy(tmp_path / "site", postgres)
    assert site.value("select count(*) from ward_board") == 30
    warning = "select message from quality_results where check_name = 'no_stray_times'"
    assert "the last at 2061-02-21" in site.value(warning)
    site.deliver(admissions=[admission("a7", discharged_at=day(2, 5), outcome="alive")])
    assert site.run("latest").as_of == day(2, 5)


def test_a_mistaken_as_of_time_is_taken_back_with_its_history(shifted, tmp_path, postgres):
    site = shifted.copy(tmp_path / "site", postgres)
    site.run_steps(day(9))
    history = "select * from score_history where run_id <= 2 order by revision_id"
    before = site.rows(history)
    refused = site.cli("run", "--as-of", day(2))
    assert refused.status == 2 and "wardcast rewind" in refused.err
    assert site.cli("rewind", day(10), "--reason", "later").status == 2
    assert site.cli("rewind", "--reason", "wrong day typed").status == 0
    assert site.run().as_of == day(1, -1)
    assert_same(contents(site), contents(shifted))
    assert site.rows(history) == before
    assert site.value("select max(prediction_time) from scores") == day(1, -1)
    assert site.row("select from_as_of, to_as_of, reason from rewinds") == {
        "from_as_of": day(9),
        "to_as_of": day(1, -1),
        "reason": "wrong day typed",
    }


def test_a_release_promoted_at_the_mistaken_time_counts_after_the_rewind(
    shifted, tmp_path, postgres
):
    site = shifted.copy(tmp_path / "site", postgres)
    site.promote(dynamic_48h())
    assert site.cli("rewind", day(0), "--reason", "too early").status == 0
    site.run_steps(day(0, 12))
    statuses = site.rows("select distinct dynamic_48h_status as status from ward_board")
    assert statuses == [{"status": "scored"}]
