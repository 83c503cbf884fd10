"""Monitoring gives the same answer however often the job runs."""

from tests.e2e.job.wards import INPATIENTS, NORMAL, admission, day, observation
from tests.unit.scoring.invented_releases import carm_n


def test_a_run_before_the_first_vital_signs_does_not_lower_the_share_scored(sites):
    site = sites.new()
    site.promote(carm_n())
    # All arrive at 04:00. One has a round at once, one never has, and the rest at 06:00.
    first, *others, _ = INPATIENTS
    times = {first: day(0, -3)} | dict.fromkeys(others, day(0, -1))
    site.deliver(
        patients=[{"patient_id": f"patient-{name}", "sex": "male"} for name in INPATIENTS],
        admissions=[admission(name) for name in INPATIENTS],
        observations=[
            observation(name, code, value, time)
            for name, time in times.items()
            for code, value in NORMAL.items()
        ],
    )
    query = "select live_scores, share_scored from model_performance"
    query += " where model = 'carm_n' and is_everyone"
    site.run_steps(day(0, -2))
    assert site.row(query) == {"live_scores": 30, "share_scored": 1 / 30}
    site.run_steps(day(0))
    assert site.row(query) == {"live_scores": 30, "share_scored": 29 / 30}
