"""Promise 1, over generated records: deleting what came after a score changes none of its inputs.

Each sampled score gets a twin of its patient, who has only the facts known at the score's time.
"""

import random
from collections import defaultdict

import pytest

from tests.e2e.job.stories import DAYS, HOUR, START, as_known, records
from tests.sites import SiteUnderTest
from tests.unit.scoring import invented_releases

AS_OF = START + (DAYS - 3) * 24 * HOUR
PER_MODEL_AND_KIND = 12


def twin(tables, patient, time, suffix):
    own = {
        table: [row for row in rows if _patient_of(row) == patient]
        for table, rows in tables.items()
    }
    return {
        table: [
            {name: value + suffix if name.endswith("_id") else value for name, value in row.items()}
            for row in rows
        ]
        for table, rows in as_known(own, time).items()
    }


def _patient_of(row):
    return row.get("patient_id") or row["admission_id"].partition("-")[0]


def score_key(row):
    return row["admission_id"], row["model"], row["kind"], row["prediction_time"]


@pytest.mark.parametrize(
    ("seed", "population"), [(3, "all_adults"), pytest.param(4, "covid", marks=pytest.mark.slow)]
)
def test_deleting_later_facts_changes_no_input(seed, population, new_warehouse, tmp_path):
    tables = records(seed, patients=20)
    # So many twins with the same results would look like a feed that is stuck.
    checks = {"standard_errors": 1000}
    site = SiteUnderTest.create(tmp_path, new_warehouse(), "UTC", population, checks=checks)
    site.promote(*invented_releases.all_releases())
    site.deliver(**tables)
    site.run_steps(AS_OF)

    groups = defaultdict(list)
    for score in site.rows(
        "select * from scores where status = 'scored' order by admission_id, prediction_time"
    ):
        groups[score["model"], score["kind"]].append(score)
    assert len(groups) == 11
    rng = random.Random(seed)
    sampled = [
        score
        for _, scores in sorted(groups.items())
        for score in rng.sample(scores, min(PER_MODEL_AND_KIND, len(scores)))
    ]
    twins = defaultdict(list)
    for number, score in enumerate(sampled):
        made = twin(tables, score["patient_id"], score["prediction_time"], f"~{number}")
        for table, rows in made.items():
            twins[table] += rows
    site.deliver(**twins)
    site.run_steps(AS_OF)

    inputs = defaultdict(dict)
    for row in site.rows("select * from score_inputs"):
        inputs[score_key(row)][row["term"]] = row["value"], row["contribution"]
    features = {
        (row.pop("admission_id"), row["kind"], row["prediction_time"]): row | {"patient_id": None}
        for row in site.rows("select * from {marts}.landmark_features")
    }
    for number, score in enumerate(sampled):
        admission, model, kind, time = score_key(score)
        original = inputs[admission, model, kind, time]
        assert original
        assert inputs[f"{admission}~{number}", model, kind, time] == original, score_key(score)
        if kind in ("landmark", "current"):
            assert features[f"{admission}~{number}", kind, time] == features[admission, kind, time]
