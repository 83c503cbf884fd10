"""Frequent runs store only the terms that have changed, and every reader still gets them all."""

import pytest

from orchestration.warehouse import connect
from tests.e2e.job.wards import NORMAL, admission, day, observation, rounds
from tests.unit.scoring.invented_releases import dynamic_48h, trees

NAMES = ["same", "faster", "shocked"]
SHOCK = {
    "respiratory_rate": 30,
    "heart_rate": 140,
    "spo2": 85,
    "systolic_bp": 80,
    "temperature": 39,
}
INPUTS = """select admission_id, model, term, value, contribution from score_inputs
    where kind = 'current' and prediction_time = :time order by 1, 2, 3"""


def ward(sites):
    site = sites.new()
    site.promote(dynamic_48h(), trees())
    later = {"faster": NORMAL | {"heart_rate": 95}, "shocked": NORMAL | SHOCK}
    site.deliver(
        admissions=[admission(name) for name in NAMES],
        observations=rounds(0, 1, NAMES)
        + [
            observation(name, code, value, day(1, 0.5))
            for name, values in later.items()
            for code, value in values.items()
        ],
    )
    return site


@pytest.fixture(scope="module")
def hourly(sites):
    site = ward(sites)
    for hours in (0, 1):
        site.run_steps(day(1, hours))
    return site


def test_the_terms_are_those_of_a_run_with_none_before_it(sites, hourly):
    alone = ward(sites)
    alone.run_steps(day(1, 1))
    timeline = "select * from patient_timeline where prediction_time = :time order by 1"
    for query in (INPUTS, timeline):
        assert hourly.rows(query, time=day(1, 1)) == alone.rows(query, time=day(1, 1)) != []


def test_only_the_changed_terms_are_stored_unless_most_have_changed(hourly):
    with connect(hourly.site) as warehouse:
        stored = warehouse.execute(
            "select admission_id, count(term) as terms from {ledger}.score_revisions as revisions"
            " left join {ledger}.score_terms using (revision_id)"
            " where revisions.run_id = 2 and kind = 'current' and model = 'news2' group by 1"
        )
    assert dict(map(dict.values, stored)) == {"same": 0, "faster": 1, "shocked": 7}


def test_what_changed_since_yesterday_reads_the_shared_terms(hourly):
    hourly.deliver(observations=[observation(name, "gcs", 15, day(2)) for name in NAMES])
    calm = [observation("faster", code, value, day(2)) for code, value in NORMAL.items()]
    hourly.deliver(observations=calm)
    hourly.run_steps(day(2, 1))
    changes = hourly.value("select news2_changes from ward_board where admission_id = 'faster'")
    assert changes == "pulse 95 to 78 /min"
