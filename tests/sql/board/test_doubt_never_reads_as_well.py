"""Generated patients, whose newest round has items deleted, garbled or withheld.

A feed is withheld as it would be in life: in each hospital but one, one vital sign sticks at a
normal value for the last day, and the checks find it.
"""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta

import pytest

from scoring.board.priority import PRIORITIES
from tests.e2e.job.wards import NORMAL, observation
from tests.sql.board import story
from tests.sql.marts.reference.news2 import points

NOW, SEED, BEDS = datetime(2025, 3, 20, 7), 11, 36
# Each sign's usual value, its spread when well and how far illness moves it.
SIGNS = {
    "respiratory_rate": (16, 2, 14),
    "spo2": (97.5, 1, -9),
    "systolic_bp": (130, 9, -40),
    "heart_rate": (75, 7, 55),
    "temperature": (36.9, 0.3, 2),
}
WORDS = {"respiratory_rate": "respiratory rate", "spo2": "SpO2", "heart_rate": "pulse"}
WORDS |= {"systolic_bp": "systolic pressure", "temperature": "temperature"}
WORDS |= {"alertness": "consciousness", "oxygen_device": "oxygen"}
GARBLED = ["#REF!", "see notes", "??", "-4", "99999"]
STUCK = [None, *SIGNS]


@dataclass
class Patient:
    name: str
    stuck: str | None
    days_in: int
    rounds: dict
    spoilt: dict

    @property
    def remaining(self):
        """The points of each item of the newest round that nothing spoilt."""
        return [
            2 * (value != "air") if code == "oxygen_device" else points(code, value)
            for code, value in self.rounds[1].items()
            if code not in self.spoilt and code != self.stuck
        ]


def _patient(rng, stuck, number):
    illness = rng.choice([0, 0, 0, 0.3, 0.6, 1])
    # Long stays give the checks their history, and the rest are due for the discharge review.
    days_in = rng.choice([6, 14])
    rounds = {}
    for hours in range(1, days_in * 24, 4):
        values = {
            code: round(min(rng.gauss(usual + illness * move, spread), 100 + 200 * (move != -9)), 1)
            for code, (usual, spread, move) in SIGNS.items()
        }
        values["alertness"] = "voice" if rng.random() < illness / 3 else "alert"
        values["oxygen_device"] = "mask" if illness > 0.5 else "air"
        rounds[hours] = values | ({stuck: NORMAL[stuck]} if stuck and hours < 24 else {})
    codes = rng.sample(sorted(WORDS), rng.choice([0, 0, 1, 1, 2, 3, 5, 7]))
    spoilt = {code: rng.choice([None, rng.choice(GARBLED)]) for code in codes}
    return Patient(f"{stuck}-{number}", stuck, days_in, rounds, spoilt)


def _observations(patient):
    for hours, values in patient.rounds.items():
        time = NOW - timedelta(hours=hours)
        for code, value in (values | (patient.spoilt if hours == 1 else {})).items():
            if value is not None:
                yield observation(patient.name, code, value, time)
        if hours % 24 == 5:
            wobble = values["heart_rate"] % 1
            yield observation(patient.name, "urea", 4 + wobble, time, unit="mmol/L")
            yield observation(patient.name, "crp", 20 + 9 * wobble, time, unit="mg/L")


def _patients():
    rng = random.Random(SEED)
    return [_patient(rng, stuck, number) for stuck in STUCK for number in range(BEDS)]


def spoilt_rounds(sites):
    patients = _patients()
    site = sites.new(demo=True)
    site.deliver(
        admissions=[
            {
                **{"admission_id": each.name, "patient_id": f"patient-{each.name}", "age": 60},
                **{"hospital": f"H-{each.stuck}", "admitted_at": NOW - timedelta(each.days_in)},
            }
            for each in patients
        ],
        observations=[row for each in patients for row in _observations(each)],
    )
    story.run_once_validated(site, NOW)
    return site


@pytest.fixture(scope="module")
def judged(sites):
    site = sites.shared(spoilt_rounds)
    board = {row["admission_id"]: row for row in site.rows("select * from ward_board")}
    return [(each, board[each.name]) for each in _patients()]


def test_no_priority_falls_below_what_the_remaining_items_give(judged):
    floors = set()
    for patient, row in judged:
        total = sum(patient.remaining)
        floor = (
            "high" if total >= 7 else "raised" if total >= 5 or 3 in patient.remaining else "low"
        )
        assert PRIORITIES.index(row["priority"]) <= PRIORITIES.index(floor), patient.name
        if set(SIGNS) - {*patient.spoilt, patient.stuck}:
            assert row["news2_at_least"] >= total, patient.name
        floors |= {(floor, how) for how in ("spoilt", "stuck") if getattr(patient, how)}
    assert len(floors) == 3 * 2


def test_whatever_was_spoilt_is_named(judged):
    for patient, row in judged:
        # Oxygen lasts until changed, and a round with nothing left in it was never seen.
        unseen = {code for code, value in patient.spoilt.items() if value is None}
        if unseen >= {*SIGNS, "alertness"}:
            continue
        named = {*patient.spoilt, patient.stuck} - {None} - (unseen & {"oxygen_device"})
        assert [code for code in named if WORDS[code] not in (row["doubts"] or "")] == [], row
        if patient.stuck and patient.stuck not in patient.spoilt:
            assert f"{WORDS[patient.stuck]} was stuck at one value" in row["doubts"]


def test_nobody_in_doubt_is_low_or_ranked_for_discharge(judged):
    rows = [row for _, row in judged]
    in_doubt = [row for row in rows if row["doubts"]]
    assert not [row for row in in_doubt if row["priority"] == "low" or row["review_rank"]]
    assert any(row["news2_shown"] == 0 and row["day_of_stay"] == 6 for row in in_doubt)
    assert any(row["priority"] == "low" and row["review_rank"] for row in rows)
